# TPC-H query 5: a year's revenue in each nation of a region, where customer and supplier are both in that nation.
version: 1
include: [tpch-tables.yaml]
params:
  region: ASIA
  year: 1994
steps:
  buyers:
    map:
      from: customer
      lookup:
        home: {from: nation, key: {n_nationkey: c_nationkey}}
        area: {from: region, key: {r_regionkey: home.n_regionkey}}
      where: area.r_name == params.region
      value: [c_custkey, c_nationkey, home.n_name]
  placed:
    map:
      - {from: orders, where: year(o_orderdate) == params.year, key: {custkey: o_custkey}}
      - {from: buyers, key: {custkey: c_custkey}}
    reduce: {join: inner}
  sold:
    map:
      - {from: lineitem, key: {orderkey: l_orderkey}}
      - {from: placed, key: {orderkey: o_orderkey}}
    reduce: {join: inner}
  revenue:
    map:
      lookup:
        seller: {from: supplier, key: {s_suppkey: l_suppkey}}
      where: seller.s_nationkey == c_nationkey
      key: n_name
    reduce:
      aggregate:
        revenue: sum(l_extendedprice * (1 - l_discount))
    sort: revenue desc
