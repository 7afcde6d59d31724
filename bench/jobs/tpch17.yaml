# TPC-H query 17: the yearly revenue from orders of less than a fifth of a part's usual quantity.
version: 1
include: [tpch-tables.yaml]
params:
  brand: Brand#23
  container: MED BOX
steps:
  small:
    map:
      - {from: lineitem, key: {partkey: l_partkey}}
      - from: part
        where: p_brand == params.brand && p_container == params.container
        key: {partkey: p_partkey}
    reduce:
      join: semi
      window: {usual: avg(l_quantity)}
      where: l_quantity < 0.2 * usual
  yearly:
    reduce:
      aggregate: {avg_yearly: sum(l_extendedprice) / 7}
