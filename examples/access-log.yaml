# How many requests, visitors and server errors did each hour have? Reads a web server's log.
#
#   mrspec run examples/access-log.yaml
#   mrspec run examples/access-log.yaml -i log=- < testdata/access.log
version: 1
name: access-log

inputs:
  log:
    path: ../testdata/access.log
    format: regex
    # Named groups become columns. Single quotes keep YAML away from the backslashes.
    pattern: '^(?P<client>\S+) \S+ \S+ \[(?P<time>[^\]]+)\] "[^"]*" (?P<status>\d+) (?P<size>\S+)'
    nulls: ["-"] # the size of a response without a body
    fields:
      client: string
      time: {type: timestamp, format: "%d/%b/%Y:%H:%M:%S %z"}
      status: int
      size: int

steps:
  hourly:
    map:
      key:
        hour: truncate(time, "hour")
    reduce:
      aggregate:
        requests: count()
        visitors: countDistinct(client)
        errors: countIf(status >= 500)
        bytes: sum(size) ?? 0

tests:
  puts every time zone on one clock:
    given:
      log: |
        192.0.2.1 - - [01/Mar/2024:08:30:00 +0800] "GET / HTTP/1.1" 200 512
        192.0.2.1 - - [01/Mar/2024:00:10:00 +0000] "GET /a HTTP/1.1" 503 -
    expect:
      hourly:
        - {hour: 2024-03-01T00:00:00Z, requests: 2, visitors: 1, errors: 1, bytes: 512}
