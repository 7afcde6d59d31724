# Where should k depots stand, to be near the customers? K-means moves each to the middle of its nearest customers, until none moves.
#
#   mrspec run examples/k-means.yaml
#   mrspec run examples/k-means.yaml -D k=2
version: 1
name: k-means

params:
  k: 3

functions:
  squared: {args: [x], is: x * x}

inputs:
  customers:
    path: ../testdata/customers.csv
    fields: {id: int, x: float, y: float}

steps:
  # Any k customers will do for a start. random picks the same ones on every run.
  seeds:
    reduce:
      order: random(id)
      keep: params.k
      window: {depot: rowNumber()}
      select: [depot, {east: x, north: y, served: 0}]
  depots:
    loop:
      start: seeds
      steps:
        # Without a key, every customer pairs with every depot.
        pairs:
          map:
            - {from: customers}
            - {from: depots}
          reduce: {join: inner}
        nearest:
          map: {key: [id, x, y]}
          reduce:
            aggregate:
              depot: minBy(depot, squared(x - east) + squared(y - north))
        moved:
          map: {key: depot}
          reduce:
            # Averages are exact, so the same customers give the very same place, and the loop ends.
            aggregate: {east: avg(x), north: avg(y), served: count()}
    sort: east

tests:
  finds two towns:
    params: {k: 2}
    given:
      customers:
        - {id: 1, x: 0, y: 0}
        - {id: 2, x: 2, y: 0}
        - {id: 3, x: 20, y: 10}
        - {id: 4, x: 22, y: 11}
        - {id: 5, x: 24, y: 12}
    expect:
      depots:
        - {east: 1, north: 0, served: 2}
        - {east: 22, north: 11, served: 3}
