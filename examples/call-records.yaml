# How long were the calls with each number, on each phone bill? The bills are Excel workbooks.
#
#   mrspec run examples/call-records.yaml
#   cat examples/out/calls/*/part-r-00000.csv
#
# It also writes a report, examples/out/calls.html. For a workbook, add -o report=calls.xlsx.
version: 1
name: call-records

inputs:
  calls:
    path: ../testdata/calls/*.xls
    header: false # pick the columns by number
    fields:
      duration: {column: 4} # such as 1时2分3秒
      type: {column: 5} # 主叫 for a call made, 被叫 for one received
      tel: {column: 6}

steps:
  timed:
    map:
      # A bill has a title, a header and a total around its calls.
      where: tel matches "^[0-9]+$"
      value:
        - bill: trimSuffix(_file, ".xls")
        - tel
        - type
        - seconds: parseSeconds(duration)
  totals:
    map:
      key: [bill, tel, type]
    reduce:
      aggregate:
        calls: count()
        talked: formatSeconds(sum(seconds), "zh")
  minutes:
    map:
      from: timed
      key: [tel, type]
    reduce:
      aggregate:
        minutes: sum(seconds) / 60

outputs:
  totals:
    path: out/calls/ # the final slash makes it a folder
    format: csv
    partition_by: bill # bill=june/, bill=july/
  report:
    path: out/calls.html
    title: Phone calls 通话记录
    sheets:
      Minutes by number:
        from: minutes
        pivot: {columns: type, values: minutes} # a column for calls made, and one for those received
        formats: {minutes: "0.0"}
        chart: {type: bar, x: tel}
      Calls on each bill:
        from: totals

tests:
  adds up the calls and skips the header:
    given:
      calls:
        - {duration: 通话时长, type: 呼叫类型, tel: 对方号码}
        - {duration: 59分30秒, type: 主叫, tel: "13800000001"}
        - {duration: 45秒, type: 主叫, tel: "13800000001"}
    expect:
      totals:
        - {tel: "13800000001", type: 主叫, calls: 2, talked: 1时0分15秒}
