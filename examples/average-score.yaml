# What is each student's average, and best subject? There is one file of scores for each subject.
#
#   mrspec run examples/average-score.yaml
version: 1
name: average-score

inputs:
  scores:
    path: ../testdata/scores/*.txt
    format: whitespace
    header: false
    fields: {student: string, score: int}

steps:
  averages:
    map:
      key: student
      value:
        - score
        # Every input row knows its file.
        - subject: trimSuffix(_file, ".txt")
    reduce:
      aggregate:
        average: round(avg(score), 1)
        best: maxBy(subject, score)
    # If this is false for any row, the job fails and writes nothing.
    assert:
      - average >= 0 && average <= 100

tests:
  rounds to one digit:
    given:
      scores: |
        张三 80
        李四 70
        张三 85
        张三 85
    expect:
      averages:
        - {student: 张三, average: 83.3}
        - {student: 李四, average: 70}
