"""The data and the SQL of PageRank: the rounds of examples/pagerank.yaml, as a table for each."""

import subprocess
from pathlib import Path

ROUNDS = 20
# Ten links for each page. Squaring gives some pages many more than others, and a tenth of the pages link to none.
LINKS = """SELECT (hash(i * 3 + 1) % ({pages} * 9 // 10))::BIGINT AS source,
    floor(pow((hash(i * 7 + 2) % 1000000007) / 1000000007, 2) * {pages})::BIGINT AS target FROM range({pages} * 10) t(i)"""
START = """CREATE TABLE links AS FROM 'links.parquet';
CREATE TABLE ranks AS SELECT page, sum(out)::BIGINT AS out, 1 / count(*) OVER () AS rank
FROM (SELECT source AS page, 1 AS out FROM links UNION ALL SELECT target, 0 FROM links) GROUP BY page;"""
ROUND = """CREATE OR REPLACE TABLE ranks AS
WITH shares AS (SELECT page, rank / out AS share FROM ranks WHERE out > 0),
received AS (SELECT target AS page, sum(share) AS got FROM links JOIN shares ON source = shares.page GROUP BY target),
spread AS (SELECT count(*) AS pages, coalesce(sum(rank) FILTER (out = 0), 0) AS lost FROM ranks)
SELECT page, out, (1 - 0.85) / pages + 0.85 * (coalesce(got, 0) + lost / pages) AS rank FROM ranks LEFT JOIN received USING (page), spread;"""
SETUP = START + ROUND * ROUNDS
RESULT = "SELECT page, round(100 * rank, 4) AS percent FROM ranks ORDER BY percent DESC, page LIMIT 10"


def make_links(data: Path, scale: str, duckdb: Path) -> None:
    if not (data / "links.parquet").exists():
        sql = f"COPY ({LINKS.format(pages=int(1_000_000 * float(scale)))}) TO 'links.parquet'"
        subprocess.run([duckdb, "-c", sql], cwd=data, check=True, stdout=subprocess.DEVNULL)
