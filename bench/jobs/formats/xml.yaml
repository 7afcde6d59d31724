# Two of a record's values, summed by group.
version: 1
inputs:
  orders:
    path: orders.xml
    at: order
    fields: {status: string, quantity: int}
steps:
  statuses:
    map: {key: status}
    reduce:
      aggregate: {orders: count(), quantity: sum(quantity)}
