# Which patents matter most? PageRank over their citations.
#
#   mrspec run examples/pagerank.yaml
#   mrspec run examples/pagerank.yaml -D rounds=50
version: 1
name: pagerank

params:
  rounds: 10
  damping: 0.85 # how often a reader follows a link, and does not jump to any page

inputs:
  links:
    path: ../testdata/citations.csv
    fields:
      source: {column: 1, type: int}
      target: {column: 2, type: int}

steps:
  pages:
    map:
      - {from: links, key: {page: source}, value: {out: 1}}
      - {from: links, key: {page: target}, value: {out: 0}}
    reduce:
      aggregate: {out: sum(out)}
  even:
    reduce:
      window: {rank: 1 / count()}
  ranks:
    loop:
      start: even
      rounds: params.rounds
      steps:
        shares:
          map:
            where: out > 0
            value: [page, {share: rank / out}]
        received:
          map:
            from: links # it is read once, and kept for all rounds
            lookup:
              giver: {from: shares, key: {page: source}}
            key: {page: target}
          reduce:
            aggregate: {got: sum(share)}
        # A page without links gives its rank to all pages.
        spread:
          map: {from: ranks}
          reduce:
            aggregate:
              pages: count()
              lost: sumIf(rank, out == 0) ?? 0
        next:
          map:
            from: ranks
            lookup:
              linked: {from: received, key: page}
              all: {from: spread}
            value:
              - page
              - out
              - rank: (1 - params.damping) / all.pages + params.damping * ((got ?? 0) + lost / all.pages)
  top:
    map:
      value: [page, {percent: 'round(100 * rank, 4)'}]
    sort: percent desc
    limit: 10

tests:
  # Page 2 has no links. The ranks solve a = 0.075 + 0.425 b and a + b = 1.
  a page without links gives to all:
    params: {rounds: 40}
    given:
      links: [{source: 1, target: 2}]
    expect:
      top:
        - {page: 2, percent: 64.9123}
        - {page: 1, percent: 35.0877}
