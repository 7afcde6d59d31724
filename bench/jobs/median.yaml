# Aggregates that must see every value.
version: 1
inputs:
  orders:
    path: orders.csv
    fields: {customer_id: int, status: string, price: float}
steps:
  typical:
    map: {key: status}
    reduce:
      aggregate: {price: median(price), customers: countDistinct(customer_id)}
