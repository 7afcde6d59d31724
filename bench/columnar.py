"""The data and the SQL of the jobs over Parquet. DuckDB writes all files, with its default settings."""

import re
import subprocess
from pathlib import Path

# Each column hashes another multiple of the row's number, so they are unrelated.
TABLES = {
    "facts": """SELECT i id, (hash(i * 19 + 8) % 100)::BIGINT shop, (hash(i * 23 + 9) % 2000000)::BIGINT customer,
        'city ' || (hash(i + 7) % 100) city, 'product-' || lpad((hash(i * 3 + 1) % 1000000)::VARCHAR, 8, '0') product,
        DATE '2024-01-01' + (hash(i * 5 + 2) % 30)::INT AS day, (hash(i * 7 + 3) % 100000)::BIGINT seller,
        (hash(i * 11 + 4) % ({rows} // 2))::BIGINT * 1000003 parcel, (hash(i * 13 + 5) % 50)::BIGINT quantity,
        (hash(i * 17 + 6) % 10000000) / 100 price FROM range({rows}) t(i)""",
    "parcels": """SELECT i * 1000003 code, 'carrier ' || (hash(i + 1) % 20) carrier, (hash(i * 3) % 1000)::BIGINT weight
        FROM range({rows} // 2) t(i) ORDER BY hash(i)""",
    "bands": "SELECT i band, i * 200 low, i * 200 + 200 high FROM range(10000) t(i)",
}
SQL = {
    "fewints": "SELECT shop, count(*) n, sum(quantity) quantity, avg(price) price FROM facts GROUP BY 1 ORDER BY 1",
    "manyints": "SELECT customer, count(*) n, sum(quantity) quantity FROM facts GROUP BY 1 ORDER BY 1",
    "fewtexts": "SELECT city, count(*) n, sum(quantity) quantity, max(price) dearest FROM facts GROUP BY 1 ORDER BY 1",
    "manytexts": "SELECT product, count(*) n, sum(quantity) quantity FROM facts GROUP BY 1 ORDER BY 1",
    "manykeys": "SELECT city, shop, day, count(*) n, sum(quantity) quantity FROM facts GROUP BY ALL ORDER BY 1, 2, 3",
    "medians": "SELECT city, shop, median(price) price FROM facts GROUP BY ALL ORDER BY 1, 2",
    "toprows": """SELECT seller, price, id FROM facts QUALIFY row_number() OVER (PARTITION BY seller ORDER BY price DESC, id) <= 2
        ORDER BY seller, price DESC, id""",
    "bigjoin": "SELECT carrier, count(*) n, sum(weight * quantity) AS load FROM facts JOIN parcels ON parcel = code GROUP BY 1 ORDER BY 1",
    "needle": "SELECT id, product, quantity, price FROM facts WHERE seller = 4711",
    "slice": "SELECT id, product, quantity, price FROM facts WHERE id >= 5000000 AND id < 5001000",
    "ranges": "SELECT band, count(*) n FROM facts JOIN bands ON customer >= low AND customer < high WHERE id < 100000 GROUP BY 1 ORDER BY 1",
}

TPCH_TABLES = "customer lineitem nation orders part partsupp region supplier".split()
# This release of DuckDB's Python package has dbgen and the text of the queries built in.
DBGEN_PACKAGES = ["python=3.12", "python-duckdb=1.1.3"]
DBGEN = """
import duckdb, sys
with duckdb.connect("tpch.duckdb", config={"autoinstall_known_extensions": False}) as db:
    db.execute(f"CALL dbgen(sf={sys.argv[1]})")
    for n, text in db.sql("FROM tpch_queries()").fetchall():
        open(f"q{n:02}.sql", "w").write(text.strip().rstrip(";"))
"""


def make_tables(data: Path, scale: str, duckdb: Path) -> None:
    for name, query in TABLES.items():
        if not (data / f"{name}.parquet").exists():
            sql = f"COPY ({query.format(rows=int(10_000_000 * float(scale)))}) TO '{name}.parquet'"
            subprocess.run([duckdb, "-c", sql], cwd=data, check=True, stdout=subprocess.DEVNULL)


def make_tpch(data: Path, scale: str, duckdb: Path, python: Path) -> None:
    (data / "tpch.duckdb").unlink(missing_ok=True)
    subprocess.run([python, "-c", DBGEN, scale], cwd=data, check=True, stdout=subprocess.DEVNULL)
    copies = "".join(f"COPY {table} TO '{table}.parquet';" for table in TPCH_TABLES)
    subprocess.run([duckdb, "-readonly", "tpch.duckdb", "-c", copies], cwd=data, check=True, stdout=subprocess.DEVNULL)
    (data / "tpch.duckdb").unlink()


def views_for(sql: str, tables: list[str]) -> str:
    """Only the tables that a query names get a view, since making one opens its file."""
    named = [table for table in tables if re.search(rf"\b{table}\b", sql)]
    return "".join(f"CREATE VIEW {table} AS FROM '{table}.parquet';" for table in named)
