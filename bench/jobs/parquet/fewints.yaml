# Sums by 100 ints.
version: 1
include: [tables.yaml]
steps:
  totals:
    map: {from: facts, key: shop}
    reduce:
      aggregate: {n: count(), quantity: sum(quantity), price: avg(price)}
