# A window over keys of which one has half the rows.
version: 1
inputs:
  visits:
    path: visits.csv
    fields: {time: timestamp, visitor: int, bytes: int}
steps:
  so_far:
    map: {key: visitor}
    reduce:
      order: time
      window: {total: running(sum(bytes))}
  visitors:
    map: {key: visitor}
    reduce:
      aggregate: {total: max(total), n: count()}
