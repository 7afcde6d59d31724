# No shuffle at all.
version: 1
inputs:
  orders:
    path: orders.csv
    fields: {order_id: int, day: date, status: string, quantity: int, note: string}
steps:
  large:
    map:
      where: status == "paid" && quantity > 10
      value: [order_id, day, quantity, note]
