# How often does each word occur?
#
#   mrspec run examples/word-count.yaml
#   mrspec run examples/word-count.yaml -D least=3
version: 1
name: word-count

params:
  least: 1 # leave out words that are rarer than this

inputs:
  text:
    path: ../testdata/text # a folder means every file in it
    format: lines # one column, called line

steps:
  counts:
    map:
      # One row for each word, and equal words meet in the reduce.
      explode:
        word: extractAll(lower(line), "\\pL+")
      key: word
    reduce:
      aggregate:
        n: count()
      where: n >= params.least
    # Keys come out in order and the sort is stable, so ties stay alphabetical.
    sort: n desc

tests:
  ignores case and punctuation:
    given:
      text: |
        To be, or not
        to be.
    expect:
      counts:
        - {word: be, n: 2}
        - {word: to, n: 2}
        - {word: not, n: 1}
        - {word: or, n: 1}
  leaves out rare words:
    params: {least: 2}
    given:
      text: a b a
    expect:
      counts:
        - {word: a, n: 2}
