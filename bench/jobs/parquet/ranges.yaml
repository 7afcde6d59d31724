# Each of 100,000 rows finds the one of 10,000 ranges that holds it.
version: 1
include: [tables.yaml]
steps:
  banded:
    map:
      - {from: facts, where: id < 100000}
      - {from: bands}
    reduce:
      join: inner
      match: customer >= low && customer < high
  counts:
    map: {key: band}
    reduce:
      aggregate: {n: count()}
