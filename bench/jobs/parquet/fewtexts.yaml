# Sums by 100 strings.
version: 1
include: [tables.yaml]
steps:
  totals:
    map: {from: facts, key: city}
    reduce:
      aggregate: {n: count(), quantity: sum(quantity), dearest: max(price)}
