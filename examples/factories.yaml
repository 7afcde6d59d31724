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
      city_id: {column: id, type: int} # the header calls it id
      city: string

steps:
  located:
    map:
      - {from: factories, key: city_id}
      - {from: cities, key: city_id}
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
        - {city_id: 1, city: Beijing}
        - {city_id: 2, city: Xian}
    expect:
      located:
        - {factory: Two Words, city: Beijing}
