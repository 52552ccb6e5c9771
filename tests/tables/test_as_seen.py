"""A file is read as the person who saved it sees it, or else the cause is named."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from optclass.datasets import read_table
from optclass.tables import cells, csv_files


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, *merges):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for merge in merges:
            book.active.merge_cells(merge)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return workbook


@pytest.fixture(params=[".csv", ".xlsx", ".parquet"])
def save(request, tmp_path):
    def save(table):
        file = tmp_path / f"t{request.param}"
        writer = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
        writer[request.param](file, index=False)
        return file

    return save


def test_every_cell_of_a_merged_range_has_its_value(workbook):
    rows = [["id", "old", "new"], ["Ann", 1, 2], [None, 3, None], [None, None, None], ["Bo", 5, 6]]
    file = workbook([[None, *row] for row in rows], "B2:B4", "C3:D4")
    table = read_table(file, text=["id"], numbers=["old", "new"], allow_missing=["id"])
    assert table.to_numpy().tolist() == [["Ann", 1, 2], ["Ann", 3, 3], ["Ann", 3, 3], ["Bo", 5, 6]]


def test_a_header_of_two_rows_under_a_merged_title(workbook):
    rows = [["id"], ["id", "Scores"], [None, "old", "new"], [7, 0.5, 0.25]]
    file = workbook(rows, "A1:C1", "A2:A3", "B2:C2")
    assert read_table(file, numbers=["id", "new"]).to_dict("index") == {4: {"id": 7, "new": 0.25}}
    with pytest.raises(ValueError, match="row 2: Scores is merged over several columns"):
        read_table(file, numbers=["scores"])
    file = workbook([["id", "x"], [], [7, 0.5]], "A1:A2", "B1:B2")
    assert read_table(file, text=["id"])["id"].to_dict() == {3: "7"}


def test_columns_that_are_merged_only_to_be_wider(workbook):
    file = workbook([["name", None, "x"], ["Ann", None, 1]], "A1:B1", "A2:B2")
    assert read_table(file, text=["name"], numbers=["x"]).loc[2].tolist() == ["Ann", 1]


def test_a_merged_subheading_is_no_case(workbook):
    file = workbook([["id", "x"], ["Ann", 1], ["New clients"], ["Bo", 2]], "A3:B3")
    with pytest.raises(ValueError, match="row 3: 'New clients' looks like"):
        read_table(file, text=["id", "x"])


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(workbook, state):
    book = openpyxl.load_workbook(file := workbook([["x", "y"], [1, 1]]))
    book.active.title, book.active.sheet_state = "Draft", state
    book.active = book.create_sheet("Final")
    book.active["A1"], book.active["A2"] = "x", 2
    book.save(file)
    assert read_table(file, numbers=["x"])["x"][2] == 2
    assert read_table(file, numbers=["x"], sheet="Draft")["x"][2] == 1
    with pytest.raises(ValueError, match=r"\(sheet 'Final'\) has no column 'y'"):
        read_table(file, numbers=["x", "y"])


def with_results(file, results, *, calculated):
    """Gives openpyxl's formulas these results. A spreadsheet would not ask to calculate again."""
    with ZipFile(file) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet, results = "xl/worksheets/sheet1.xml", iter(results)

    def result(cell):
        kind = ' t="str"' if isinstance(value := next(results), str) else ""
        return f"{cell[1]}{kind}>{cell[2]}<v>{value}</v>"

    parts[sheet] = re.sub(r'(<c r="\w+")>(<f>.*?</f>)(<v ?/>|<v></v>)', result, parts[sheet])
    if calculated:
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace('fullCalcOnLoad="1"', "")
    with ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file


COSTS = [[None, "calls", "cost"], [None, 1, 5], [None, 2, "=5*B3"], [None, 4, "=5*B4"]]


@pytest.mark.parametrize("results", [None, [0, 0]], ids=["as openpyxl", "as XlsxWriter"])
def test_a_formula_that_was_never_calculated(workbook, results):
    file = with_results(workbook(COSTS), results, calculated=False) if results else workbook(COSTS)
    with pytest.raises(ValueError, match="row 3: cost has a formula in C3 that was never calc"):
        read_table(file, either=["cost"], allow_missing=["cost"])
    assert read_table(file, numbers=["calls"])["calls"].tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("results", "calculated"), [([0, 0], True), ([0, 20], False), (["", 20], True)]
)
def test_a_formula_that_was_calculated(workbook, results, calculated):
    file = with_results(workbook(COSTS), results, calculated=calculated)
    cost = read_table(file, numbers=["cost"], allow_missing=["cost"])["cost"]
    assert cost.astype(object).where(cost.notna(), "").tolist() == [5, *results]


DAYS = [datetime(2012, 8, 1) + timedelta(23 * i) for i in range(30)]


def test_dates_that_a_spreadsheet_has_half_swapped(workbook, tmp_path):
    swapped = [
        d.replace(month=d.day, day=d.month) if d.day <= 12 else f"{d:%d-%m-%Y}" for d in DAYS
    ]
    file = workbook([["joined"], *zip(swapped)])
    cause = "joined has dates whose day and month a spreadsheet seems to have swapped"
    with pytest.raises(cells.Ambiguous, match=cause):
        cells.dates((table := pd.read_excel(file, engine="openpyxl"))["joined"])
    table.to_csv(tmp_path / "t.csv", index=False)
    for saved in file, tmp_path / "t.csv":
        for kind in "text", "either":
            with pytest.raises(ValueError, match=f"{saved.name}: {cause}"):
                read_table(saved, **{kind: ["joined"]})


@pytest.mark.parametrize(
    "write",
    [
        lambda day: day if day.month % 2 else f"{day:%d-%m-%Y}",
        lambda day: f"{day.day}.{day.month}.{day:%y}" if day.day <= 12 else f"{day:%d.%m.%Y}",
    ],
)
def test_honest_dates_in_two_spellings(workbook, write):
    joined = read_table(workbook([["joined"], *zip(map(write, DAYS))]), text=["joined"])["joined"]
    assert cells.dates(joined).days.tolist() == [(day - datetime(1970, 1, 1)).days for day in DAYS]


@pytest.mark.parametrize("where", [0, 17, 40])
def test_a_row_of_totals_with_no_label(save, where):
    spent = np.random.default_rng(0).lognormal(5, 1, 40).round(2)
    ids = np.insert(np.arange(40).astype(str), where, "")
    file = save(pd.DataFrame({"id": ids, "spent": np.insert(spent, where, spent.sum())}))
    with pytest.raises(ValueError, match=f"row {where + 2}: it holds the sums of the other rows"):
        read_table(file, numbers=["spent"], text=["id"])


def test_a_last_rating_of_average_is_a_case(save):
    table = pd.DataFrame({"rating": ["average", "good", "average"], "x": [1, 5, 3]})
    assert read_table(save(table), numbers=["x"])["x"].tolist() == [1, 5, 3]


def test_money_and_countries(save):
    table = pd.DataFrame({"income": ["$84,835.00", "-$5", "NA"], "land": ["DE", "NA", "N/A"]})
    found = read_table(save(table), either=["income", "land"], allow_missing=["income", "land"])
    np.testing.assert_array_equal(found["income"], [84835, -5, np.nan])
    assert found["land"].tolist() == ["DE", "NA", pd.NA]


def test_the_table_can_be_edited(save):
    table = read_table(save(pd.DataFrame({"x": [0.5], "n": [1]})), numbers=["x", "n"])
    table.loc[2] = 7
    assert table.dtypes.tolist() == [np.float64, np.int64]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_names_the_option(tmp_path, encoding):
    (file := tmp_path / "t.csv").write_text("job\n" + "cook\n" * 50_000 + '"né"', encoding=encoding)
    with pytest.raises(ValueError, match=r"t\.csv is not UTF-8 text\. Pass its encoding"):
        read_table(file, text=["job"])
    assert read_table(file, text=["job"], encoding=encoding)["job"].iloc[-1] == "né"


@pytest.mark.parametrize("stretch", [2, 5, 16, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_where_a_long_file_is_cut_changes_nothing(read, monkeypatch, stretch, end):
    monkeypatch.setattr(csv_files, "_STRETCH", stretch)
    notes = {'"a\nb\n\nc"': "a\nb\n\nc", '12" pipe': '12" pipe', ' "x, ""y"""': 'x, "y"', "é": "é"}
    lines, expected = ["id,note"], {}
    for i, written in enumerate(np.random.default_rng(0).choice([*notes, "", " ", "é", "é"], 200)):
        lines.append(f"{i},{written}" if written in notes else written)
        expected |= {i + 2: notes[written]} if written in notes else {}
    assert read(end.join(lines), text=["note"])["note"].to_dict() == expected
    with pytest.raises(ValueError, match="row 203: 'The end' looks like"):
        read(end.join([*lines, "", "The end,"]), text=["note"])


@pytest.fixture
def parquet(tmp_path):
    def parquet(columns, name="t.parquet", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name, **options)
        return tmp_path / name

    return parquet


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("+05:30", "2026-12-31T05:30:00+05:30"),
        ("UTC", "2026-12-31T00:00:00+00:00"),
        ("America/New_York", "2026-12-30T19:00:00-05:00"),
    ],
)
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_time_zones(parquet, zone, unit, expected):
    seen = pa.array([datetime(2026, 12, 31, tzinfo=UTC)], pa.timestamp(unit, zone))
    file = parquet({"seen": seen, "x": [1]})
    assert read_table(file, numbers=["x"])["x"][2] == 1
    assert read_table(file, text=["seen"])["seen"][2] == expected


def test_a_time_zone_that_is_unknown_here_gives_way_to_utc(parquet):
    file = parquet({"seen": pa.array([0, 1], pa.timestamp("s", "Mars/Olympus")), "x": [1, None]})
    assert len(read_table(file, numbers=["x"], allow_missing=["x"])) == 2
    assert read_table(file, text=["seen"])["seen"][2] == "1970-01-01T00:00:00+00:00"


def test_the_far_dates_of_spark(parquet):
    ends = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(2026, 1, 2, 3, 4, 5, 600)]
    file = parquet({"end": ends}, use_deprecated_int96_timestamps=True)
    expected = ["9999-12-31", "0001-01-01", "2026-01-02T03:04:05.000600"]
    assert read_table(file, text=["end"])["end"].tolist() == expected


@pytest.mark.parametrize("name", ["out", "out.parquet"])
def test_a_folder_as_spark_writes_it(parquet, tmp_path, name):
    for i, code in enumerate(["01234", "98765", "__HIVE_DEFAULT_PARTITION__"]):
        part = parquet({"x": [i, i]}, f"{name}/year=2026/zip={code}/part-0.snappy.parquet")
        part.with_name(f".{part.name}.crc").write_bytes(b"crc")
    (tmp_path / name / "_SUCCESS").touch()
    table = read_table(tmp_path / name, numbers=["x", "year"], text=["zip"], allow_missing=["zip"])
    assert table[::2].to_numpy().tolist() == [
        ["01234", 0, 2026],
        ["98765", 1, 2026],
        [pd.NA, 2, 2026],
    ]


def test_a_partition_that_its_files_hold_too(parquet, tmp_path):
    parquet({"year": [2026], "a.b": [1]}, "out/year=2026/0.parquet")
    assert read_table(tmp_path / "out", numbers=["year", "a.b"]).loc[2].tolist() == [2026, 1]


def test_a_folder_without_parquet_files(tmp_path):
    with pytest.raises(ValueError, match="is empty"):
        read_table(tmp_path, numbers=["x"])
    (tmp_path / "t.csv").write_text("x\n1\n")
    with pytest.raises(ValueError, match="cannot be read as Parquet"):
        read_table(tmp_path, numbers=["x"])


def test_a_lone_average_in_parquet_is_a_case(parquet):
    assert (
        len(read_table(parquet({"rating": ["good", "average"], "x": [1, 1]}), numbers=["x"])) == 2
    )


def test_long_decimals_keep_every_digit(parquet):
    file = parquet({"id": pa.array([Decimal(2**60 + 1), Decimal(7)], pa.decimal128(38, 0))})
    assert read_table(file, numbers=["id"])["id"].tolist() == [2**60 + 1, 7]
    assert read_table(file, text=["id"])["id"].tolist() == [str(2**60 + 1), "7"]


def test_a_long_file_names_its_first_fault(read):
    rows = [f"{i};{i},5;cook" for i in range(60_000)]
    table = read(" / ".join(["id;x;job", *rows]), numbers=["id", "x"], either=["job"])
    np.testing.assert_array_equal(table["x"], table["id"] + 0.5)
    rows[55_000] = "old;new;cook"
    with pytest.raises(ValueError, match="row 55002: id must be a number"):
        read(" / ".join(["id;x;job", *rows]), numbers=["id", "x"])
