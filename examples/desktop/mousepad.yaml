name: Write a letter in Mousepad
inputs:
  name: { default: Jürgen }
steps:
  - app: mousepad
  - fill: { role: textbox }
    value: "Dear ${name},\nthe total is 42 €.\n"
  - type: { role: textbox }
    value: Regards
  - menu: Search > Find and Replace
  - fill: Search for
    value: total
  - fill: Replace with
    value: sum
  - check: Match case
  - select: Search direction
    option: Up
  - click: Replace
  - click: Close
  - menu: Document > Line Ending > DOS / Windows (CR LF)
  - menu: File > Save As
  - dialog: accept
    files: out/letter.txt
  - expect: { contains: the sum is 42 }
  - menu: File > Quit
