# The first rows of a sort.
version: 1
inputs:
  orders:
    path: orders.csv
    fields: {order_id: int, price: float, note: string}
steps:
  dearest:
    sort: price desc
    limit: 100
