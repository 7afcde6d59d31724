# Sums by a million strings.
version: 1
include: [tables.yaml]
steps:
  totals:
    map: {from: facts, key: product}
    reduce:
      aggregate: {n: count(), quantity: sum(quantity)}
