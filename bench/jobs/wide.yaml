# Three of 80 columns, with CRLF line ends.
version: 1
inputs:
  wide:
    path: wide.csv
    fields: {c1: int, c40: string, c77: int}
steps:
  totals:
    map: {key: c40}
    reduce:
      aggregate: {n: count(), a: sum(c1), b: max(c77)}
