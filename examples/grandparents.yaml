# Who are each child's grandparents? Joins a table of children and parents with itself.
#
#   mrspec run examples/grandparents.yaml
version: 1
name: grandparents

inputs:
  family:
    path: ../testdata/family.txt
    format: whitespace
    fields: {child: string, parent: string}

steps:
  grandparents:
    # Both sides are keyed by the generation in the middle, and tags tell them apart.
    map:
      - {from: family, tag: young, key: parent, value: child}
      - {from: family, tag: old, key: child, value: parent}
    reduce:
      join: inner
      select:
        grandchild: young.child
        grandparent: old.parent
    sort: [grandchild, grandparent]

tests:
  skips exactly one generation:
    given:
      family:
        - {child: a, parent: b}
        - {child: b, parent: c}
        - {child: c, parent: d}
    expect:
      grandparents:
        - {grandchild: a, grandparent: c}
        - {grandchild: b, grandparent: d}
