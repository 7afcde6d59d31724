# The two dearest rows of each of 100,000 keys.
version: 1
include: [tables.yaml]
steps:
  dearest:
    map: {from: facts, key: seller, value: [price, id]}
    reduce: {order: [price desc, id], keep: 2}
