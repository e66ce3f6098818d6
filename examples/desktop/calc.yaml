name: Price a sheet in LibreOffice Calc
steps:
  - app: calc
  - click: OK
    note: A new profile begins with the tip of the day.
  - fill: { role: cell, name: A1 }
    value: Net
  - fill: { role: cell, name: A2 }
    value: 120
  - fill: { role: cell, name: A3 }
    value: 80
  - fill: { role: cell, name: A4 }
    value: =SUM(A2:A3)*1.19
  - expect: { role: cell, name: A4 }
    value: 238
  - click: { role: cell, name: A1 }
  - check: Bold
  - menu: File > Save As
  - dialog: accept
    files: out/prices.csv
  - dialog: accept
    text: Use Text CSV Format
  - click: OK
