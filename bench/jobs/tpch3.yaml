# TPC-H query 3: the ten most valuable orders of a market segment that have not been shipped.
version: 1
include: [tpch-tables.yaml]
params:
  segment: BUILDING
  day: {type: date, default: 1995-03-15}
steps:
  placed:
    map:
      - {from: orders, where: o_orderdate < params.day, key: {custkey: o_custkey}}
      - {from: customer, where: c_mktsegment == params.segment, key: {custkey: c_custkey}}
    reduce: {join: semi}
  unshipped:
    map:
      - {from: lineitem, where: l_shipdate > params.day, key: l_orderkey}
      - {from: placed, key: {l_orderkey: o_orderkey}}
    reduce:
      join: inner
      aggregate:
        revenue: sum(l_extendedprice * (1 - l_discount))
        o_orderdate: first(o_orderdate)
        o_shippriority: first(o_shippriority)
    sort: [revenue desc, o_orderdate]
    limit: 10
