version: 1
inputs:
  rows: {path: rows.csv, fields: {id: int, n: int}}
steps:
  all: {}
outputs:
  parts: {path: "${dir}/", partition_by: id, replace: written}
params: {dir: parts}
