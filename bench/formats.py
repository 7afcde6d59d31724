"""The jobs over Avro and XML: their data, made of the first orders, and their baselines.

DuckDB reads neither without an extension from the network. Polars reads Avro; for XML the baseline is Python's expat, a parser in C.
"""

import io
import subprocess
import sys
from pathlib import Path

BASELINES = {"avro": "polars", "xml": "expat"}
ROWS = {"avro": 4_000_000, "xml": 1_000_000}


def make_data(job: str, data: Path, python: Path) -> None:
    if not (data / f"orders.{job}").exists():
        subprocess.run([python, "-B", __file__, "make", job], cwd=data, check=True)


def make(job: str) -> None:
    import polars as pl

    orders = pl.read_csv("orders.csv", n_rows=ROWS[job], schema_overrides={"day": pl.Date})
    if job == "avro":  # Polars writes one block, so many small files are joined to get blocks of Java's size
        with open("orders.avro", "wb") as out:
            for rows in orders.iter_slices(2000):
                packed = io.BytesIO()
                rows.rechunk().write_avro(packed, compression="snappy", name="Order")
                file = packed.getvalue()
                marker = file[-16:]  # the same in all of them; it also ends the header
                out.write(file.partition(marker)[2] if out.tell() else file)
        return
    note = pl.col("note").fill_null("").str.replace_many(["&", "<"], ["&amp;", "&lt;"])
    element = """<order id="{}" status="{}">\n  <customer id="{}"/><day>{}</day>\n  <quantity>{}</quantity><price>{}</price>\n  <note>{}</note>\n</order>"""
    rows = orders.select(pl.format(element, "order_id", "status", "customer_id", "day", "quantity", "price", note)).to_series()
    Path("orders.xml").write_text("<orders>\n" + "\n".join(rows) + "\n</orders>\n")


def avro_baseline(out: str) -> None:
    import polars as pl

    orders = pl.read_avro("orders.avro", columns=["status", "quantity"])
    orders.group_by("status").agg(orders=pl.len(), quantity=pl.col("quantity").sum()).sort("status").write_csv(out)


def xml_baseline(out: str) -> None:
    from xml.etree.ElementTree import iterparse

    totals: dict[str, list[int]] = {}
    for _, element in iterparse("orders.xml"):
        if element.tag == "order":
            total = totals.setdefault(element.get("status"), [0, 0])
            total[0] += 1
            total[1] += int(element.findtext("quantity"))
            element.clear()
    Path(out).write_text("status,orders,quantity\n" + "".join(f"{status},{n},{sum}\n" for status, (n, sum) in sorted(totals.items())))


if __name__ == "__main__":
    {"make": make, "avro": avro_baseline, "xml": xml_baseline}[sys.argv[1]](sys.argv[2])
