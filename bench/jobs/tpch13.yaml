# TPC-H query 13: how many customers have placed no order, one, two and so on, leaving out special requests.
version: 1
include: [tpch-tables.yaml]
steps:
  counts:
    map:
      - {from: customer, key: {custkey: c_custkey}}
      - from: orders
        where: o_comment not matches "special.*requests"
        key: {custkey: o_custkey}
    reduce:
      join: left
      aggregate: {c_count: count(o_orderkey)}
  distribution:
    map: {key: c_count}
    reduce:
      aggregate: {custdist: count()}
    sort: [custdist desc, c_count desc]
