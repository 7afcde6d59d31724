version: 1
params:
  dir: {type: string}
inputs:
  facts: {path: "${dir}/facts.parquet"}
  parcels: {path: "${dir}/parcels.parquet"}
  bands: {path: "${dir}/bands.parquet"}
