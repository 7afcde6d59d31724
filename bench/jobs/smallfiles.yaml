# 10,000 files of 100 rows.
version: 1
inputs:
  small:
    path: small
    fields: {shop: string, amount: int}
steps:
  shops:
    map: {key: shop}
    reduce:
      aggregate: {sales: count(), amount: sum(amount)}
