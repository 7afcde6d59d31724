# What was each year's highest temperature? Reads made-up records in NOAA's fixed-width layout.
#
#   mrspec run examples/max-temperature.yaml
version: 1
name: max-temperature

inputs:
  readings:
    path: ../testdata/weather.txt
    format: fixed
    fields:
      # Positions count from 1 and include both ends, as in cut -c.
      year: {chars: 16-19, type: int}
      tenths: {chars: 88-92, type: int} # of a degree Celsius
      quality: {chars: 93}

steps:
  hottest:
    map:
      # 9999 stands for a missing reading, and other quality codes for a doubtful one.
      where: tenths != 9999 && quality matches "[01459]"
      key: year
    reduce:
      aggregate:
        celsius: max(tenths) / 10

tests:
  ignores missing and doubtful readings:
    given:
      readings:
        - {year: 2020, tenths: -15, quality: "1"}
        - {year: 2020, tenths: 9999, quality: "9"}
        - {year: 2020, tenths: 480, quality: "2"}
        - {year: 2019, tenths: 317, quality: "1"}
    expect:
      hottest:
        - {year: 2019, celsius: 31.7}
        - {year: 2020, celsius: -1.5}
