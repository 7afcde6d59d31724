# String and time functions on every row.
version: 1
inputs:
  visits:
    path: visits.csv
    fields: {time: timestamp, url: string, email: string}
steps:
  traffic:
    map:
      where: url matches "[a-m]+/[0-9]"
      key:
        month: formatTime(time, "%Y-%m")
        hour: hour(time)
        host: upper(split(email, "@")[1])
    reduce:
      aggregate:
        hits: count()
        letters: sum(len(replace(lower(url), "/", "")))
