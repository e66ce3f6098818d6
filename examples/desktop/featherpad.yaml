name: Edit a list in FeatherPad
steps:
  - app: featherpad
  - menu: File > Open
  - dialog: accept
    files: packing.txt
  - menu: Search > Replace
  - fill: "Find:"
    value: box
  - fill: Replace with
    value: crate
  - click: Replace all
  - menu: Options > Preferences
  - select: Tab position
    option: South
  - check: Show cursor position on status bar
  - click: { role: button, name: Close, within: { role: dialog } }
  - menu: File > Save As
  - dialog: accept
    files: out/packing.txt
  - expect: { contains: crate of nails }
