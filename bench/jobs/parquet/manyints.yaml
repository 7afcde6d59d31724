# Sums by 2 million ints.
version: 1
include: [tables.yaml]
steps:
  totals:
    map: {from: facts, key: customer}
    reduce:
      aggregate: {n: count(), quantity: sum(quantity)}
