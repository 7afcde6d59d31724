# Who are all of each child's ancestors, and how many generations back? A loop climbs one generation in each round.
#
#   mrspec run examples/ancestors.yaml
version: 1
name: ancestors

inputs:
  family:
    path: ../testdata/family.txt
    format: whitespace
    fields: {child: string, parent: string}

steps:
  parents:
    map:
      value: {person: child, ancestor: parent, generations: 1}
  known:
    # In here, known is what the last round gave. The loop ends when a round finds nothing new.
    loop:
      start: parents
      steps:
        further:
          map:
            - {from: known, key: ancestor}
            - {from: family, key: child}
          reduce:
            join: inner
            select: [person, {ancestor: parent, generations: generations + 1}]
        both:
          map:
            - {from: known, key: [person, ancestor]}
            - {from: further, key: [person, ancestor]}
          reduce:
            aggregate: {generations: min(generations)}
    sort: [person, generations]

tests:
  follows a line to its end, by the shortest way:
    given:
      family:
        - {child: a, parent: b}
        - {child: b, parent: c}
        - {child: c, parent: d}
        - {child: a, parent: c}
    expect:
      known:
        - {person: a, ancestor: b, generations: 1}
        - {person: a, ancestor: c, generations: 1}
        - {person: a, ancestor: d, generations: 2}
        - {person: b, ancestor: c, generations: 1}
        - {person: b, ancestor: d, generations: 2}
        - {person: c, ancestor: d, generations: 1}
