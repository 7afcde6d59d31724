# One gzip file, which cannot be split.
version: 1
inputs:
  orders:
    path: orders.csv.gz
    fields: {status: string, quantity: int}
steps:
  statuses:
    map: {key: status}
    reduce:
      aggregate: {orders: count(), quantity: sum(quantity)}
