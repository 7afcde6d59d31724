# The word count of Hadoop Streaming, with its mapper and reducer as they are. It needs Python.
#
#   mrspec run examples/streaming-word-count.yaml --allow-commands
#   mrspec test examples/streaming-word-count.yaml --allow-commands
version: 1
name: streaming-word-count

inputs:
  text:
    path: ../testdata/text
    format: lines

steps:
  words:
    pipe:
      run: [python3, streaming/mapper.py]
      fields: {word: string, n: int}
  counts:
    map: {key: word} # so that each process gets whole words, in order
    pipe:
      run: [python3, streaming/reducer.py]
      fields: {word: string, n: int}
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
