# A few rows by the column that the file is sorted by.
version: 1
include: [tables.yaml]
steps:
  found:
    map: {from: facts, where: id >= 5000000 && id < 5001000, value: [id, product, quantity, price]}
