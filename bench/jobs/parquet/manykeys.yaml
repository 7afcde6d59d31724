# Sums by three keys, with 300,000 combinations.
version: 1
include: [tables.yaml]
steps:
  totals:
    map: {from: facts, key: [city, shop, day]}
    reduce:
      aggregate: {n: count(), quantity: sum(quantity)}
