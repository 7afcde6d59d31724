# TPC-H query 1: totals of what has been shipped, by status.
version: 1
include: [tpch-tables.yaml]
params:
  delta: 90
steps:
  summary:
    map:
      from: lineitem
      where: l_shipdate <= addDays(date("1998-12-01"), -params.delta)
      key: [l_returnflag, l_linestatus]
    reduce:
      aggregate:
        sum_qty: sum(l_quantity)
        sum_base_price: sum(l_extendedprice)
        sum_disc_price: sum(l_extendedprice * (1 - l_discount))
        sum_charge: sum(l_extendedprice * (1 - l_discount) * (1 + l_tax))
        avg_qty: avg(l_quantity)
        avg_price: avg(l_extendedprice)
        avg_disc: avg(l_discount)
        count_order: count()
