# Millions of groups with long string keys.
version: 1
inputs:
  visits:
    path: visits.csv
    fields: {url: string, bytes: int}
steps:
  pages:
    map: {key: url}
    reduce:
      aggregate: {hits: count(), bytes: sum(bytes)}
