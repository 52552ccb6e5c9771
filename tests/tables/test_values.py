"""A cell gives the value that its writer meant, or an error."""

import numpy as np
import pandas as pd
import pytest

from optclass.datasets import read_table


def sheet(separator, **columns):
    """Each column's cells are given in one string, with spaces between."""
    rows = zip(*([name, *cells.split(" ")] for name, cells in columns.items()), strict=True)
    return "\n".join(separator.join(f'"{c}"' if separator in c else c for c in r) for r in rows)


POINTS, COMMAS = "1.250 980 12.400", "1,250 980 12,400"
LARGE, SMALL = [1250, 980, 12400], [1.25, 980, 12.4]


@pytest.mark.parametrize(
    ("separator", "amounts", "other", "expected"),
    [
        ("\t", POINTS, "0,5 1 NA", LARGE),
        (";", POINTS, "1 2 -3,5", LARGE),
        ("|", POINTS, "1.234,5 1 2", LARGE),
        ("\t", POINTS, "0.5312 1 2", SMALL),
        ("\t", COMMAS, "0,5 1 2", SMALL),
        (",", COMMAS, "-0.5 1 2", LARGE),
        (",", POINTS, "a b c", SMALL),
        (",", POINTS, "1.2.2024 1,2,3 1,2", SMALL),
        (";", "1.250 980 12.4", "0,5 1 2", SMALL),
        (",", "1.250 980 1.200.000", "a b c", [1250, 980, 1_200_000]),
    ],
)
def test_the_file_settles_the_decimal_mark(read, separator, amounts, other, expected):
    table = read(sheet(separator, amount=amounts, other=other), numbers=["amount"])
    assert table["amount"].tolist() == expected


@pytest.mark.parametrize(
    ("separator", "others"),
    [
        *((separator, {"a": "x y z"}) for separator in "\t;|"),
        ("\t", {}),
        ("\t", {"date": "1.2.2024 3.2.2024 4.2.2024"}),
        ("\t", {"month": "1.2024 2.2024 3.2024"}),
        ("\t", {"version": "1.2 1.10 2.0"}),
        ("\t", {"version": "0.9 1.0 1.0.1"}),
        ("\t", {"version": "0.9 1.0 1.1"}),
        ("\t", {"a": "0.5 1 2"}),
        ("\t", {"products": "1,2 3 2,4"}),
        ("\t", {"address": "10.100.200.250 10.100.200.251 10.100.200.252"}),
        ("\t", {"a": "0,5 1 2", "b": "0.5 1 2"}),
        (";", {"version": "0.9 1.0 1.1"}),
        (",", {"a": "0,5 1 2"}),
        (",", {"a": "12,5 1 2"}),
    ],
)
def test_weak_or_conflicting_evidence_points_to_decimal(read, separator, others):
    content = sheet(separator, amount=POINTS, **others)
    with pytest.raises(ValueError, match=r"row 2: 1\.250 could have .* decimal=','"):
        read(content, numbers=["amount"])
    assert read(content, numbers=["amount"], decimal=",")["amount"].tolist() == LARGE
    assert read(content, numbers=["amount"], decimal=".")["amount"].tolist() == SMALL


def test_columns_that_are_asked_for_share_one_mark(read):
    both = {"numbers": ["amount", "b"]}
    assert read(sheet(";", amount=POINTS, b="1,5 1 2"), **both)["amount"].tolist() == LARGE
    with pytest.raises(ValueError, match="could have a decimal mark"):
        read(sheet(";", amount=POINTS, b="0.5 1 2", c="0,5 1 2"), **both)
    with pytest.raises(ValueError, match="row 2: 1,250 could have a decimal mark"):
        read(sheet(",", amount=COMMAS, b="1 2 3"), **both)
    with pytest.raises(ValueError, match=r"row 3: b must be a number, with '\.'"):
        read(sheet(";", amount="0.5 1 2", b="1 0,5 2"), **both)
    with pytest.raises(ValueError, match="row 2: amount must be a number, with ','"):
        read(sheet(";", amount="0.5 1 2", b="1 1 2"), decimal=",", **both)


def test_a_late_number_settles_the_early_ones(read):
    table = read("id;x / " + "a;1.250 / " * 2000 + "b;0,5", numbers=["x"])
    assert table["x"].tolist() == [1250] * 2000 + [0.5]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["18.0%", "0.7%", "-5%", "0"], [0.18, 0.007, -0.05, 0]),
        (["18,5 %", "1,1\u00a0%"], [0.185, 0.011]),
        (["1,250.50", "-3"], [1250.5, -3]),
        (["1.250,50", "−3"], [1250.5, -3]),
        (["1 250,5", "1'000", ",5", "1,5E-3"], [1250.5, 1000, 0.5, 0.0015]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_a_spreadsheet_shows_them(read, cells, expected):
    assert read(" / a;".join(["id;x", *cells]), numbers=["x"])["x"].tolist() == expected


@pytest.mark.parametrize(
    "cell", ["1-2", "1_000", "e", ".", "-", "1.2.2024", "1 2", "5%%", "1e999", "$", "$5%"]
)
def test_what_is_no_number(read, cell):
    with pytest.raises(ValueError, match="row 3: x must be a"):
        read(f"id;x / a;0.5 / b;{cell}", numbers=["x"], allow_missing=["x"])


@pytest.mark.parametrize("cells", ["18% 20", "0.2 18%"])
def test_mixed_units_are_refused(read, cells):
    with pytest.raises(ValueError, match="row 3: x must keep to one unit"):
        read(sheet(";", id="a b", x=cells), numbers=["x"])


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("space", ["", " "])
def test_floats_keep_every_digit(read, mark, space):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=1000) * 10.0 ** rng.integers(-20, 20, 1000)).tolist()
    content = " / a;".join(["id;x", *(f"{v!r}{space}".replace(".", mark) for v in values)])
    assert read(content, numbers=["x"])["x"].tolist() == values


@pytest.mark.parametrize("first", [2**53, 1234567890123456788, -(2**63), 9999999999999999998])
@pytest.mark.parametrize("form", ["{}", "{}.0", "{:,}"])
def test_long_whole_numbers_are_exact(read, first, form):
    content = f"id;x / a;{form.format(first)} /  / b;{form.format(first + 1)}"
    column = read(content, numbers=["x"])["x"]
    assert column.tolist() == [first, first + 1]
    assert column.dtype == (np.int64 if first < 2**63 else np.uint64)
    column = read(content + " / c;NA", either=["x"], allow_missing=["x"])["x"]
    assert column.tolist() == [first, first + 1, pd.NA]


@pytest.mark.parametrize("cells", [f"1 {2**64 + 1}", f"-1 {2**63 + 1}", f"0.5 {2**53 + 1}"])
def test_a_whole_number_that_would_lose_digits_is_refused(read, cells):
    with pytest.raises(ValueError, match=r"row 3: x must be read as text.*would lose digits"):
        read(sheet(",", id="a b", x=cells), numbers=["x"])


GAPPY = "id,age,score,job / 1,30,0.5,cook / 2,NA,,n/a / 3,n/a,0.1, / 4,,0.2,None"


def test_gaps_are_counted_by_column(read):
    with pytest.raises(ValueError, match=r"row 3: .*1 in job, 1 in score, 3 in age.*allow_missing"):
        read(GAPPY, numbers=["score"], either=["age", "job"])
    with pytest.raises(ValueError, match=r"row 3: score is empty.*values: 1 in score\."):
        read(GAPPY, numbers=["score", "age"], allow_missing=["Age"])


@pytest.mark.parametrize(
    "kinds", [{"either": ["job", "age", "score"]}, {"numbers": ["age", "score"], "text": ["job"]}]
)
def test_gaps_become_na_where_allowed(read, kinds):
    table = read(GAPPY, allow_missing=["age", "score", "job"], **kinds)
    np.testing.assert_array_equal(table["age"], [30, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(table["score"], [0.5, np.nan, 0.1, 0.2])
    assert table["job"].tolist() == ["cook", pd.NA, pd.NA, "None"]


@pytest.mark.parametrize("kind", ["text", "either"])
def test_na_is_text_unless_gaps_are_allowed(read, kind):
    content = "name,country / NA,DE / Nan,NA / n/a,"
    assert read(content, **{kind: ["name"]})["name"].tolist() == ["NA", "Nan", "n/a"]
    assert read("country / DE / NA", **{kind: ["country"]})["country"].tolist() == ["DE", "NA"]
    table = read(content, **{kind: ["name", "country"]}, allow_missing=["name", "country"])
    assert table.to_dict("list") == {"name": [None, "Nan", None], "country": ["DE", "NA", None]}


def test_either_is_decided_by_the_whole_column(read):
    content = "id,x / " + "a, / " * 3000 + "b,5"
    assert read(content, either=["x"], allow_missing=["x"])["x"].iloc[-1] == 5


def test_accents_match_however_they_are_stored(read):
    table = read("id,me\u0301tier / e\u0301,ne\u0301 / é,né", text=["id"], either=["métier"])
    assert table.to_dict("list") == {"id": ["e\u0301", "é"], "métier": ["né", "né"]}


def test_a_stray_word_among_numbers_is_a_gap_only_where_both_are_allowed(tmp_path):
    path = tmp_path / "ages.csv"
    path.write_text("id,age\n" + "1,40\n" * 5 + "2,unknown\n3, ? \n4,#DIV/0!\n5,true\n")
    table = read_table(path, either=["age"], allow_missing=["age"])
    assert table["age"].fillna(-1).tolist() == [40] * 5 + [-1, -1, -1, 1]
    for strict in {"either": ["age"]}, {"numbers": ["age"], "allow_missing": ["age"]}:
        with pytest.raises(ValueError, match="row 7: age must be a number"):
            read_table(path, **strict)
    path.write_text("id,age\n" + "1,40\n" * 5 + "2,4O\n")
    with pytest.raises(ValueError, match="found '4O'"):
        read_table(path, either=["age"], allow_missing=["age"])
