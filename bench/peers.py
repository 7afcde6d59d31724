"""The jobs over text as DuckDB and Polars users would write them, with the same ordered output."""

import sys

LINES = "header=false, delim='\\0', quote='', escape='', auto_detect=false, columns={'line':'VARCHAR'}"
CITE = "read_csv('cite.csv', header=true, auto_detect=false, columns={'citing':'BIGINT','cited':'BIGINT'})"
ORDERS = """read_csv('orders.csv', header=true, auto_detect=false, quote='"', escape='"', columns={'order_id':'BIGINT',
    'customer_id':'BIGINT','day':'DATE','status':'VARCHAR','quantity':'BIGINT','price':'DOUBLE','discount':'DOUBLE','note':'VARCHAR'})"""
VISITS = """read_csv('visits.csv', header=true, auto_detect=false,
    columns={'time':'TIMESTAMP','visitor':'BIGINT','url':'VARCHAR','email':'VARCHAR','bytes':'BIGINT'})"""
WIDE = ", ".join(f"'c{i}':'{'BIGINT' if i % 4 == 1 else 'VARCHAR'}'" for i in range(80))

SQL = {
    "wordcount": f"""SELECT word, count(*) n FROM (SELECT unnest(string_split(line, ' ')) word FROM read_csv('text.txt', {LINES}))
        GROUP BY word ORDER BY word""",
    "maxtemp": f"""SELECT line[16:19]::INT "year", max(line[88:92]::INT) highest FROM read_csv('ncdc.txt', {LINES})
        WHERE line[88:92]::INT <> 9999 AND line[93] IN ('0','1','4','5','9') GROUP BY 1 ORDER BY 1""",
    "invert": f"SELECT cited, array_to_string(list_sort(list(citing)), ',') citers FROM {CITE} GROUP BY cited ORDER BY cited",
    "histogram": f"SELECT citations, count(*) patents FROM (SELECT count(*) citations FROM {CITE} GROUP BY cited) GROUP BY 1 ORDER BY 1",
    "sort": """SELECT row_number() OVER () place, n FROM
        (SELECT n FROM read_csv('numbers.txt', header=false, auto_detect=false, columns={'n':'BIGINT'}) ORDER BY n)""",
    "selfjoin": """WITH f AS MATERIALIZED (FROM read_csv('family.txt', delim=' ', header=true))
        SELECT o.parent grand, y.child FROM f y JOIN f o ON y.parent = o.child ORDER BY 1, 2""",
    "readings": """SELECT station, min(t) lowest, avg(t) mean, max(t) highest FROM
        read_csv('readings.csv', delim=';', header=false, auto_detect=false, columns={'station':'VARCHAR','t':'DOUBLE'}) GROUP BY 1 ORDER BY 1""",
    "revenue": f"""SELECT country, year(day) "year", count(*) orders, sum(quantity * price * (1 - discount)) revenue
        FROM {ORDERS} JOIN 'customers.csv' USING (customer_id) WHERE status <> 'returned' GROUP BY 1, 2 ORDER BY 1, 2""",
    "events": """SELECT "user".plan plan, path, count(*) hits, count(DISTINCT "user".id) users, max(ms) slowest
        FROM read_ndjson('events.jsonl', columns={'user':'STRUCT(id BIGINT, plan VARCHAR)','path':'VARCHAR','status':'BIGINT','ms':'BIGINT'})
        WHERE status >= 400 GROUP BY 1, 2 ORDER BY 1, 2""",
    "topn": f"""SELECT customer_id, row_number() OVER (PARTITION BY customer_id ORDER BY quantity DESC, order_id) place, order_id, quantity, note
        FROM {ORDERS} QUALIFY place <= 3 ORDER BY customer_id, place""",
    "wide": f"""SELECT c40, count(*) n, sum(c1) a, max(c77) b FROM read_csv('wide.csv', header=true, auto_detect=false, columns={{{WIDE}}})
        GROUP BY 1 ORDER BY 1""",
    "longkeys": f"SELECT url, count(*) hits, sum(bytes) bytes FROM {VISITS} GROUP BY 1 ORDER BY 1",
    "skew": f"""SELECT visitor, max(total) total, count(*) n FROM
        (SELECT visitor, sum(bytes) OVER (PARTITION BY visitor ORDER BY time) total FROM {VISITS}) GROUP BY 1 ORDER BY 1""",
    "median": f"SELECT status, median(price) price, count(DISTINCT customer_id) customers FROM {ORDERS} GROUP BY 1 ORDER BY 1",
    "functions": f"""SELECT strftime(time, '%Y-%m') "month", hour(time) "hour", upper(split_part(email, '@', 2)) host, count(*) hits,
        sum(length(replace(lower(url), '/', ''))) letters FROM {VISITS} WHERE regexp_matches(url, '[a-m]+/[0-9]') GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
    "filter": f"SELECT order_id, day, quantity, note FROM {ORDERS} WHERE status = 'paid' AND quantity > 10",
    "prefixsort": f"SELECT url, bytes FROM {VISITS} ORDER BY 1, 2",
    "sortlimit": f"SELECT order_id, price, note FROM {ORDERS} ORDER BY price DESC, order_id LIMIT 100",
    "smallfiles": """SELECT shop, count(*) sales, sum(amount) amount FROM
        read_csv('small/*.csv', header=true, auto_detect=false, columns={'shop':'VARCHAR','amount':'BIGINT'}) GROUP BY 1 ORDER BY 1""",
    "gzip": f"SELECT status, count(*) orders, sum(quantity) quantity FROM {ORDERS.replace('.csv', '.csv.gz')} GROUP BY 1 ORDER BY 1",
}


def polars_plan(job: str):
    import polars as pl
    from polars import col

    def lines(path: str):
        return pl.scan_csv(path, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String})

    def cite():
        return pl.scan_csv("cite.csv", schema={"citing": pl.Int64, "cited": pl.Int64})

    if job == "wordcount":
        return lines("text.txt").select(word=col("line").str.split(" ")).explode("word", empty_as_null=True).group_by("word").len("n").sort("word")
    if job == "maxtemp":
        text = col("line").str
        return (lines("ncdc.txt").select(year=text.slice(15, 4).cast(pl.Int64), t=text.slice(87, 5).cast(pl.Int64), q=text.slice(92, 1))
                .filter(col("t") != 9999, col("q").is_in(list("01459"))).group_by("year").agg(highest=col("t").max()).sort("year"))
    if job == "invert":
        return (cite().with_columns(col("citing").cast(pl.String)).group_by("cited").agg(citers="citing")
                .with_columns(col("citers").list.join(",")).sort("cited"))
    if job == "histogram":
        return cite().group_by("cited").len("citations").group_by("citations").len("patents").sort("citations")
    if job == "sort":
        return pl.scan_csv("numbers.txt", has_header=False, schema={"n": pl.Int64}).sort("n").with_row_index("place", 1)
    if job == "selfjoin":
        family = pl.scan_csv("family.txt", separator=" ")
        return family.join(family, left_on="parent", right_on="child").select(grand="parent_right", child="child").sort("grand", "child")
    if job == "readings":
        t = col("t")
        return (pl.scan_csv("readings.csv", separator=";", has_header=False, schema={"station": pl.String, "t": pl.Float64})
                .group_by("station").agg(lowest=t.min(), mean=t.mean(), highest=t.max()).sort("station"))
    if job == "revenue":
        return (pl.scan_csv("orders.csv", schema_overrides={"day": pl.Date}).filter(col("status") != "returned")
                .join(pl.scan_csv("customers.csv"), on="customer_id").group_by("country", year=col("day").dt.year())
                .agg(orders=pl.len(), revenue=(col("quantity") * col("price") * (1 - col("discount"))).sum()).sort("country", "year"))
    if job == "events":
        schema = {"user": pl.Struct({"id": pl.Int64, "plan": pl.String}), "path": pl.String, "status": pl.Int64, "ms": pl.Int64}
        return (pl.scan_ndjson("events.jsonl", schema=schema).filter(col("status") >= 400).unnest("user").group_by("plan", "path")
                .agg(hits=pl.len(), users=col("id").n_unique(), slowest=col("ms").max()).sort("plan", "path"))
    if job == "topn":
        return (pl.scan_csv("orders.csv").select("order_id", "customer_id", "quantity", "note")
                .sort("customer_id", "quantity", "order_id", descending=[False, True, False])
                .with_columns(place=pl.int_range(1, pl.len() + 1).over("customer_id")).filter(col("place") <= 3)
                .select("customer_id", "place", "order_id", "quantity", "note"))
    raise KeyError(job)


if __name__ == "__main__":
    polars_plan(sys.argv[1]).sink_csv(sys.argv[2])
