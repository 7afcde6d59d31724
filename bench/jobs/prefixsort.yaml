# A sort of strings that share a long prefix.
version: 1
inputs:
  visits:
    path: visits.csv
    fields: {url: string, bytes: int}
steps:
  sorted:
    sort: [url, bytes]
