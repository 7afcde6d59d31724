# The inputs of the tpch jobs: generated tables in the shape of TPC-H's, not the official data.
version: 1
inputs:
  lineitem:
    path: tpch-lineitem.csv
    fields:
      l_orderkey: int
      l_partkey: int
      l_suppkey: int
      l_quantity: int
      l_extendedprice: decimal(2)
      l_discount: decimal(2)
      l_tax: decimal(2)
      l_returnflag: string
      l_linestatus: string
      l_shipdate: date
  orders:
    path: tpch-orders.csv
    fields: {o_orderkey: int, o_custkey: int, o_orderdate: date, o_shippriority: int, o_comment: string}
  customer:
    path: tpch-customer.csv
    fields: {c_custkey: int, c_nationkey: int, c_mktsegment: string}
  supplier:
    path: tpch-supplier.csv
    fields: {s_suppkey: int, s_nationkey: int}
  part:
    path: tpch-part.csv
    fields: {p_partkey: int, p_brand: string, p_container: string}
  nation:
    path: tpch-nation.csv
    fields: {n_nationkey: int, n_name: string, n_regionkey: int}
  region:
    path: tpch-region.csv
    fields: {r_regionkey: int, r_name: string}
