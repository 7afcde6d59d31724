"""The jobs of bench/compare by suite, and how to make each one's data and commands."""
import subprocess
from pathlib import Path

import columnar
import formats
import rounds
from harness import HERE, generate
from peers import SQL

CLASSIC = {
    "wordcount": {"text": "text.txt"},
    "maxtemp": {"ncdc": "ncdc.txt"},
    "invert": {"cite": "cite.csv"},
    "histogram": {"cite": "cite.csv"},
    "sort": {"numbers": "numbers.txt"},
    "selfjoin": {"family": "family.txt"},
    "readings": {"readings": "readings.csv"},
    "revenue": {"orders": "orders.csv", "customers": "customers.csv"},
    "events": {"events": "events.jsonl"},
    "topn": {"orders": "orders.csv"},
}
SHAPES = {
    "wide": {"wide": "wide.csv"},
    "longkeys": {"visits": "visits.csv"},
    "skew": {"visits": "visits.csv"},
    "median": {"orders": "orders.csv"},
    "functions": {"visits": "visits.csv"},
    "filter": {"orders": "orders.csv"},
    "prefixsort": {"visits": "visits.csv"},
    "sortlimit": {"orders": "orders.csv"},
    "smallfiles": {"small": "small"},
    "gzip": {"orders": "orders.csv.gz"},
}
TPCH = [f"q{n:02}" for n in range(1, 23)]
SUITES = {"classic": CLASSIC, "shapes": SHAPES, "parquet": columnar.SQL, "tpch": TPCH, "formats": formats.BASELINES}
TEXT_INPUTS = CLASSIC | SHAPES


def installed(prefix: Path, packages: list[str]) -> Path:
    """Returns the folder with the programs of some packages."""
    if not prefix.exists():
        subprocess.run(["micromamba", "create", "-yq", "-p", prefix, "--override-channels", "-c", "conda-forge", *packages], check=True)
    return prefix / "bin"


def prepare(job: str, folder: Path, scale: str) -> tuple[Path, list[str], dict[str, list[str]]]:
    """Makes a job's data. Returns its folder, the arguments of `mrspec run`, and the commands of the peers."""
    peers = installed(folder / "peers", ["duckdb-cli", "polars", "python=3.12"])
    data = folder / (f"tpch-{scale}" if job in TPCH else f"x{scale}")
    data.mkdir(exist_ok=True)
    if job in formats.BASELINES:
        generate(data, scale, ["orders.csv"])
        formats.make_data(job, data, peers / "python")
        peer = formats.BASELINES[job]
        baseline = [str(peers / "python"), "-B", formats.__file__, job, f"out-{peer}.csv"]
        return data, [f"{HERE}/jobs/formats/{job}.yaml", "-i", f"orders=orders.{job}"], {peer: baseline}
    if job in TPCH:
        if not (data / f"{columnar.TPCH_TABLES[-1]}.parquet").exists():
            columnar.make_tpch(data, scale, peers / "duckdb", installed(folder / "dbgen", columnar.DBGEN_PACKAGES) / "python")
        sql, arguments = (data / f"{job}.sql").read_text(), [f"{HERE}/jobs/tpch/{job}.yaml", "-D", f"dir={data}"]
        views = columnar.views_for(sql, columnar.TPCH_TABLES)
    elif job == "pagerank":
        rounds.make_links(data, scale, peers / "duckdb")
        sql, views = rounds.RESULT, rounds.SETUP
        arguments = [f"{HERE.parent}/examples/pagerank.yaml", "-i", "links=links.parquet", "-D", f"rounds={rounds.ROUNDS}"]
    elif job in columnar.SQL:
        columnar.make_tables(data, scale, peers / "duckdb")
        sql, arguments = columnar.SQL[job], [f"{HERE}/jobs/parquet/{job}.yaml", "-D", f"dir={data}"]
        views = columnar.views_for(sql, list(columnar.TABLES))
    else:
        generate(data, scale, list(TEXT_INPUTS[job].values()))
        sql, views = SQL[job], ""
        arguments = [f"{HERE}/jobs/{job}.yaml", *(word for name, file in TEXT_INPUTS[job].items() for word in ("-i", f"{name}={file}"))]
    commands = {"duckdb": [str(peers / "duckdb"), "-c", f"{views}COPY ({sql}) TO 'out-duckdb.csv'"]}
    if job in CLASSIC:
        commands["polars"] = [str(peers / "python"), "-B", str(HERE / "peers.py"), job, "out-polars.csv"]
    return data, arguments, commands
