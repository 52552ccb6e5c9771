"""A table gives the same result, or the same error, as CSV, Excel or Parquet."""

import csv
import subprocess
import sys
import tempfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optclass.datasets import read_table

SUFFIXES = [".csv", ".xlsx", ".parquet"]


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file


def save(file, **columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    if file.suffix.lower() == ".parquet":
        pl.DataFrame(columns).write_parquet(file)
    elif file.suffix.lower() == ".csv":
        with file.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(rows)
    else:
        workbook(file, Data=rows)
    return file


@pytest.fixture(params=SUFFIXES)
def file(request, tmp_path):
    return tmp_path / f"t{request.param}"


@pytest.fixture(params=SUFFIXES[1:])
def typed(request, tmp_path):
    return tmp_path / f"t{request.param}"


ROWS = st.tuples(
    st.integers(-(10**15) + 1, 10**15 - 1),
    st.none() | st.floats(-1e20, 1e20).map(lambda x: float(f"{x:.15g}")),  # as Excel keeps them
    st.none() | st.text('aé0 ,;"', max_size=6).map("[{}]".format),
    st.none() | st.dates(date(1901, 1, 1)),
    st.booleans(),
)


@settings(max_examples=25)
@given(st.lists(ROWS, min_size=1, max_size=5))
def test_the_formats_agree(rows):
    names = ["id", "score", "note", "day", "won"]
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    kinds = {"text": ["id", "note"], "numbers": ["score", "won"], "either": ["day"]}
    with tempfile.TemporaryDirectory() as folder:
        files = [save(Path(folder, f"t{suffix}"), **columns) for suffix in SUFFIXES]
        first, *others = (read_table(f, **kinds, allow_missing=names[1:4]) for f in files)
    assert first["id"].tolist() == list(map(str, columns["id"]))
    assert [None if pd.isna(x) else x for x in first["score"]] == columns["score"]
    for other in others:
        pd.testing.assert_frame_equal(other, first, check_exact=True)


@pytest.mark.parametrize("name", ["T.XLSX", "t.xlsm", "t [1].Parquet", "t.CSV"])
def test_the_suffix_chooses_the_reader_and_names_match_loosely(tmp_path, name):
    file = save(tmp_path / name, **{"Client ID": [7], "^a*$": [2]})
    table = read_table(file, text=["client_id"], numbers=["^a*$", "clientid"])
    assert table.to_dict("index") == {2: {"client_id": "7", "^a*$": 2, "clientid": 7}}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": ["a", "b"], "x": ["1", "old"]}, ", row 3: x must be a number.*'old'"),
        ({"id": ["a", "b"], "x": [0.5, None]}, ", row 3: x is empty.*1 in x"),
        ({"id": ["a", "b"], "x": ["1", "#DIV/0!"]}, ", row 3: x must be a number.*'#DIV/0!'"),
        ({"id": ["a", "Total", None], "x": [1, 1, None]}, ", row 3: 'Total' looks like a total"),
        ({"id": ["a"], "x": [date(2026, 12, 31)]}, ", row 2: x must be a number.*'2026-12-31'"),
        ({"id": ["a"], "x": ["1,250"]}, ", row 2: 1,250 could have a decimal mark"),
        ({"id": ["a"], "y": [1]}, " has no column 'x'; row 1 names id, y"),
        ({"X": [1], "x_": [1]}, " has more than one column 'x'"),
        ({"id": [], "x": []}, " has no rows under its header"),
    ],
)
def test_the_errors_agree(file, columns, message):
    with pytest.raises(ValueError, match=f"^{file.name}{message}"):
        read_table(save(file, **columns), numbers=["x"])


def test_an_empty_row_is_skipped_but_a_gap_is_kept(file):
    save(file, id=["a", " ", "b", "c", "d"], x=["1", None, "2", None, "#N/A"])
    x = read_table(file, numbers=["x"], allow_missing=["x"])["x"]
    assert x.fillna(-1).to_dict() == {2: 1, 4: 2, 5: -1, 6: -1}


def test_another_column_of_text_settles_the_mark(file):
    assert read_table(save(file, x=["1,250"], y=["0,5"]), numbers=["x"])["x"][2] == 1.25


@pytest.mark.parametrize("day", ["31.12.2026", "2026-12-31", "12/31/2026", "1.2.26"])
def test_dates_stay_text(file, day):
    assert read_table(save(file, day=[day] * 2), either=["day"])["day"].tolist() == [day] * 2


def test_a_missing_file(file):
    with pytest.raises(FileNotFoundError, match=file.name):
        read_table(file, numbers=["x"])


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b"x\n1\n"])
def test_a_damaged_or_renamed_file(typed, damage):
    typed.write_bytes(damage(save(typed, x=[1]).read_bytes()))
    with pytest.raises(ValueError, match=f"{typed.name} cannot be read as .*If it is a CSV file"):
        read_table(typed, numbers=["x"])


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_a_stored_number_has_no_mark_to_doubt(typed, decimal):
    save(typed, x=[1.125, 980.0], y=[0.5, 1.5])
    assert read_table(typed, either=["x"], decimal=decimal)["x"].tolist() == [1.125, 980]


def test_a_stored_number_settles_no_mark(typed):
    save(typed, x=["1.250"], y=[0.125], z=[0.5])
    with pytest.raises(ValueError, match=r"row 2: 1\.250 could have a decimal mark"):
        read_table(typed, numbers=["x", "z"])


STORED = [
    (101.0, "101"),
    (0.1, "0.1"),
    (999999999999999.0, "999999999999999"),
    (4.00012e15, "4.00012E+15"),
    (4000123456789010.0, "4.00012345678901E+15"),
    (Decimal("100.00"), "100"),
    (Decimal("1.250"), "1.25"),
    (True, "True"),
    (date(2026, 12, 31), "2026-12-31"),
    (datetime(2026, 12, 31), "2026-12-31"),
    (datetime(2026, 12, 31, 9, 30), "2026-12-31T09:30:00"),
    (time(9, 30), "09:30:00"),
    (timedelta(hours=30), "P1DT6H0M0S"),
]


def test_stored_values_as_text(typed):
    columns = {f"c{i}": [value] for i, (value, _) in enumerate(STORED)}
    table = read_table(save(typed, **columns), text=list(columns))
    assert table.loc[2].tolist() == [text for _, text in STORED]


def test_stored_numbers_beside_numbers_as_text(tmp_path):
    file = save(tmp_path / "t.xlsx", x=[1.125, "0,5", "1.250", 1 / 3, True])
    assert read_table(file, either=["x"])["x"].tolist() == [1.125, 0.5, 1250, 1 / 3, 1]


def test_a_title_and_margins(tmp_path):
    rows = [[], [None, "Score"], [], [None, None, 2026, "Score"], [None, None, 7, 0.5]]
    file = workbook(tmp_path / "t.xlsx", Data=[*rows, [], [None, None, 8, 0.25]])
    table = read_table(file, numbers=["score"], text=["2026"])
    assert table.to_dict("index") == {
        5: {"2026": "7", "score": 0.5},
        7: {"2026": "8", "score": 0.25},
    }


def test_a_remark_under_the_table(tmp_path):
    rows = [[None, "id", "x"], [None, 1, 2], [], [None, "Confidential"]]
    with pytest.raises(ValueError, match="row 4: 'Confidential' looks like"):
        read_table(workbook(tmp_path / "t.xlsx", Data=rows), text=["id"])


def test_the_names_choose_the_sheet(tmp_path):
    march, april = [["id", "x"], [1, 2]], [["id", "x", "y"], [3, 4, "a"]]
    file = workbook(tmp_path / "t.xlsx", Empty=[], Notes=[["x"]], March=march, April=april)
    assert read_table(file, numbers=["x"], text=["y"])["x"][2] == 4
    assert read_table(file, numbers=["id", "x"], sheet="March")["x"][2] == 2
    for options, message in [
        ({"numbers": ["id", "x"]}, "on the sheets 'March', 'April'.*sheet='March'"),
        ({"numbers": ["y"]}, r"t.xlsx \(sheet 'April'\), row 2: y must be a number"),
        ({"numbers": ["y", "z"]}, r"\(sheet 'April'\) has no column 'z'"),
        ({"numbers": ["x"], "sheet": "May"}, "no sheet 'May'; its sheets are 'Empty', 'Notes'"),
        ({"numbers": ["x"], "sheet": "Empty"}, r"\(sheet 'Empty'\) is empty"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_table(file, **options)
    with pytest.raises(ValueError, match=r"t\.csv is no workbook"):
        read_table("t.csv", numbers=["x"], sheet="March")


NOON = datetime(2026, 12, 31, 12, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([2**63 - 1, None], pl.Int64, [2**63 - 1, None]),
        ([2**64 - 1, 0], pl.UInt64, [2**64 - 1, 0]),
        ([0.1, None], pl.Float32, [0.1, None]),
        ([0.1 + 0.2, float("nan")], pl.Float64, [0.1 + 0.2, None]),
        ([Decimal("1.125"), Decimal(10)], pl.Decimal(38, 3), [1.125, 10]),
        (["cook", None], pl.Categorical, ["cook", None]),
        (["cook", None], pl.Enum(["cook"]), ["cook", None]),
        ([False, None], pl.Boolean, ["False", None]),
        ([NOON, None], pl.Datetime("ns", "Europe/Berlin"), ["2026-12-31T12:00:00+01:00", None]),
    ],
)
def test_the_types_of_parquet(tmp_path, values, dtype, expected):
    file = tmp_path / "t.parquet"
    pl.DataFrame({"tags": [[1], []], "x": pl.Series(values, dtype=dtype)}).write_parquet(file)
    x = read_table(file, either=["x"], allow_missing=["x"])["x"]
    assert [None if pd.isna(value) else value for value in x] == expected


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([1, 2], ": x must hold one number, text or date to a row; found .*list"),
        (b"\xff", ": x must hold one .*found .*binary"),
        (float("inf"), ", row 2: x must be a finite number"),
        ("a\0b", ", row 2: x holds a NUL"),
    ],
)
def test_what_parquet_holds_and_a_table_cannot(tmp_path, value, message):
    with pytest.raises(ValueError, match=f"t.parquet{message}"):
        read_table(save(tmp_path / "t.parquet", x=[value]), either=["x"])


@pytest.mark.skipif(not hasattr(pl, "Extension"), reason="needs the extension types of polars")
def test_a_period_of_pandas_is_not_read_as_its_code(tmp_path):
    month = pl.Series([672, 673]).ext.to(pl.Extension("pandas.period", pl.Int64, '{"freq": "M"}'))
    file = save(tmp_path / "t.parquet", month=month, x=[1, None])
    assert len(read_table(file, numbers=["x"], allow_missing=["x"])) == 2
    with pytest.raises(ValueError, match=r"month must hold one .*pandas\.period"):
        read_table(file, either=["month"])


def test_the_rows_of_a_long_parquet_file(tmp_path):
    values = [None if row == 9_000 else row for row in range(2, 25_000)]
    x = read_table(save(tmp_path / "t.parquet", x=values), numbers=["x"])["x"]
    assert x.index.tolist() == x.tolist() == [row for row in values if row]


def test_a_csv_file_imports_neither_reader(tmp_path):
    code = (
        "import sys, optclass as oc; oc.datasets.read_table(sys.argv[1], numbers=['x']);"
        "assert not {'polars', 'pyarrow.dataset', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, save(tmp_path / "t.csv", x=[1])], check=True)
