# A join of 10 and 5 million rows, in different orders.
version: 1
include: [tables.yaml]
steps:
  joined:
    map:
      - {from: facts, key: {code: parcel}}
      - {from: parcels, key: code}
    reduce: {join: inner}
  totals:
    map: {key: carrier}
    reduce:
      aggregate: {n: count(), load: sum(weight * quantity)}
