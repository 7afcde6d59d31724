# The median in each of 10,000 groups.
version: 1
include: [tables.yaml]
steps:
  middles:
    map: {from: facts, key: [city, shop]}
    reduce:
      aggregate: {price: median(price)}
