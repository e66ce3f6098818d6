name: Sum the month's orders in Calc, and report the total
steps:
  - app: browser
  - click: Download orders
  - extract: { download: orders.csv }
    as: orders
  - app: calc
  - click: OK
    note: A new profile begins with the tip of the day.
  - menu: File > Open
  - dialog: accept
    files: ${orders}
  - click: OK
  - fill: { role: cell, name: E1 }
    value: =SUM(C:C)
  - extract: { role: cell, name: E1 }
    as: total
  - app: browser
  - fill: Total
    value: ${total}
  - click: Report
  - expect: Reported
