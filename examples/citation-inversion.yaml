# Which patents cite each patent? Turns a list of "a cites b" around.
#
#   mrspec run examples/citation-inversion.yaml
version: 1
name: citation-inversion

inputs:
  citations:
    path: ../testdata/citations.csv
    # The header says CITING and CITED: letter case does not matter.
    # As ints, the keys sort as numbers, 95 before 310.
    fields: {citing: int, cited: int}

steps:
  citers:
    map:
      key: cited
    reduce:
      aggregate:
        # collect keeps the order of the input.
        cited_by: join(collect(citing), " ")

tests:
  lists citers in input order:
    given:
      citations: |
        citing,cited
        7,100
        5,20
        3,100
    expect:
      citers:
        - {cited: 20, cited_by: "5"}
        - {cited: 100, cited_by: 7 3}
