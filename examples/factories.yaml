# In which city is each factory? Joins two tables on the city's id.
#
#   mrspec run examples/factories.yaml
version: 1
name: factories

inputs:
  factories:
    path: ../testdata/factories.txt
    format: whitespace
    fields:
      factory: {greedy: true} # a name may have several words
      city_id: int
  cities:
    path: ../testdata/cities.txt
    format: whitespace
    fields:
      id: int
      city: string

steps:
  located:
    map:
      - {from: factories, key: city_id}
      - {from: cities, key: id} # keys pair up by position
    reduce:
      join: inner # left would keep a factory whose city is not listed
      select: [factory, city]
    sort: factory

tests:
  keeps only factories with a known city:
    given:
      factories: |
        factory city_id
        Two Words 1
        Nowhere 9
      cities:
        - {id: 1, city: Beijing}
        - {id: 2, city: Xian}
    expect:
      located:
        - {factory: Two Words, city: Beijing}
