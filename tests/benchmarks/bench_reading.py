"""read_table against pandas' readers, on the same columns of the same file."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import optclass as oc
from measure import machine, report, seconds

MILLION = 1_000_000
KINDS = {"text": ["id", "joined"], "numbers": ["bought", "score", "age", "balance"]}
KINDS["either"] = ["job", "country"]


def clients(n):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"C{i:07}" for i in rng.permutation(n)],
            "joined": (np.datetime64("2015-01-01") + rng.integers(4000, size=n)).astype(str),
            "bought": rng.integers(2, size=n),
            "score": rng.random(n),
            "age": rng.integers(18, 90, n),
            "balance": rng.lognormal(7, 1.5, n).round(2),
            "job": rng.choice(["cook", "smith", "clerk", "retired"], n),
            "country": rng.choice(["DE", "FR", "ZA"], n),
        }
    )


def row(work, ours, theirs, target=""):
    taken = seconds({"ours": ours, "theirs": theirs})
    return {
        "File": work,
        "`read_table` (ms)": f"{1000 * taken['ours']:,.1f}",
        "pandas (ms)": f"{1000 * taken['theirs']:,.1f}",
        "Ratio": f"{taken['ours'] / taken['theirs']:.2f}",
        "Target": target,
    }


def csv_rows(file):
    def timed(work, table, target="", *, quoting=csv.QUOTE_MINIMAL, spaces=False, **dialect):
        text = table.to_csv(index=False, quoting=quoting, **dialect)
        file.write_text(text.replace(",", ", ") if spaces else text, encoding="utf-8", newline="")
        gaps = list(table.columns[table.isna().any()])
        ours = partial(oc.datasets.read_table, file, **KINDS, allow_missing=gaps)
        theirs = partial(pd.read_csv, file, skipinitialspace=spaces, **dialect)
        return row(f"CSV, {len(table):,} rows{work}", ours, theirs, target)

    table, rng = clients(MILLION), np.random.default_rng(1)
    gappy = table.copy()
    for name in "score", "balance", "job":
        gappy[name] = table[name].mask(rng.random(MILLION) < 0.1)
    notes = table["job"].mask(rng.random(MILLION) < 0.01, "Called twice,\nno answer")
    money = table.assign(balance=table["balance"].map("${:,.2f}".format))
    quoted = {"quoting": csv.QUOTE_NONNUMERIC}
    yield timed("", table, 2)
    yield timed(", semicolons, decimal commas, gaps", gappy, 2, sep=";", decimal=",")
    yield timed(", quoted text", table, 2, **quoted)
    yield timed(", notes of two lines", table.assign(job=notes), 2)
    yield timed(", dollars, which pandas leaves as text", money, 2)
    yield timed(", a space before each quote", table, 2, spaces=True, **quoted)
    inches = table.assign(job=table["job"].mask(rng.random(MILLION) < 0.01, '12" pipe'))
    yield timed(", inch marks outside quotes", inches, 2, quoting=csv.QUOTE_NONE, quotechar="'")
    yield timed("", table[:10_000])
    yield timed("", table[:100])


def parquet_rows(file):
    rng = np.random.default_rng(2)
    for n, target in (MILLION, 3), (1_000, ""):
        table = clients(n).assign(**{f"x{i}": rng.random(n).round(4) for i in range(92)})
        table["x0"] = table["x0"].mask(rng.random(n) < 0.1)
        table["x1"] = table["x1"].astype("float32")
        table["seen"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(3e7, size=n), "s")
        table.to_parquet(file)
        for work, numbers, text in [
            ("three numbers", ["bought", "score", "balance"], []),
            ("an id, a word and two numbers", ["bought", "score"], ["id", "job"]),
            ("one number with gaps", ["x0"], []),
            ("three numbers, one of 32 bits", ["bought", "score", "x1"], []),
            ("two numbers, and times as text", ["bought", "score"], ["seen"]),
        ][: None if target else 2]:
            gaps = [name for name in numbers if name == "x0"]
            options = {"numbers": numbers, "text": text, "allow_missing": gaps}
            ours = partial(oc.datasets.read_table, file, **options)
            theirs = partial(pd.read_parquet, file, columns=numbers + text)
            yield row(f"Parquet, {n:,} rows of 101 columns: {work}", ours, theirs, target)


def workbook_row(file):
    clients(10_000).to_excel(file, index=False, engine="openpyxl")
    ours = partial(oc.datasets.read_table, file, **KINDS)
    return row("Excel, 10,000 rows", ours, partial(pd.read_excel, file, engine="calamine"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = [*csv_rows(Path(folder, "t.csv")), *parquet_rows(Path(folder, "t.parquet"))]
        rows.append(workbook_row(Path(folder, "t.xlsx")))
    report("reading_speed", rows, machine("pandas", "pyarrow"))
