# One row in 100,000, from all over the file.
version: 1
include: [tables.yaml]
steps:
  found:
    map: {from: facts, where: seller == 4711, value: [id, product, quantity, price]}
