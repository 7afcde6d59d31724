# How many patents are cited once, twice, and so on? Two rounds, the second reading the first.
#
#   mrspec run examples/citation-histogram.yaml
version: 1
name: citation-histogram

inputs:
  citations:
    path: ../testdata/citations.csv
    fields: {citing: int, cited: int}

steps:
  counts:
    map:
      key: cited
    reduce:
      aggregate:
        times_cited: count()

  # Without from, a step reads the one before it.
  histogram:
    map:
      key: times_cited
    reduce:
      aggregate:
        patents: count()

tests:
  counts the citations of each patent:
    given:
      citations:
        - {citing: 1, cited: 10}
        - {citing: 2, cited: 10}
        - {citing: 2, cited: 11}
    expect:
      counts:
        - {cited: 10, times_cited: 2}
        - {cited: 11, times_cited: 1}
  counts the patents with each count:
    # A test can replace a step too, and so try the next one alone.
    given:
      counts:
        - {cited: 10, times_cited: 3}
        - {cited: 11, times_cited: 1}
        - {cited: 12, times_cited: 3}
    expect:
      histogram:
        - {times_cited: 1, patents: 1}
        - {times_cited: 3, patents: 2}
