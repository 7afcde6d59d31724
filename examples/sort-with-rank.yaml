# Sorts the numbers of several files, and gives each its place.
#
#   mrspec run examples/sort-with-rank.yaml
version: 1
name: sort-with-rank

inputs:
  numbers:
    path: ../testdata/numbers/*.txt
    format: whitespace
    header: false
    fields: {n: int}

steps:
  ranked:
    # With no key, all rows are one group.
    reduce:
      order: n
      window:
        place: rowNumber()
        rank: rank() # equal numbers share one
      select: [place, rank, n]

tests:
  orders by value, and ties share a rank:
    given:
      numbers: |
        10
        9
        10
        200
    expect:
      ranked:
        - {place: 1, rank: 1, n: 9}
        - {place: 2, rank: 2, n: 10}
        - {place: 3, rank: 2, n: 10}
        - {place: 4, rank: 4, n: 200}
