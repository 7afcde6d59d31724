version: 1
inputs:
  log:
    path: logs/*.csv
    fields: {time: timestamp, shop: int, user: string, status: int, bytes: int, millis: int}
  shops:
    path: shops.csv
    fields: {shop: int, region: string}
steps:
  daily:
    map:
      from: log
      lookup: {shop_of: {from: shops, key: shop}}
      where: status != 304
      key: {day: date(time), region: shop_of.region}
    reduce:
      aggregate:
        requests: count()
        errors: countIf(status >= 500)
        bytes: sum(bytes)
        mean_millis: avg(millis)
        slowest: max(millis)
        first_user: first(user)
