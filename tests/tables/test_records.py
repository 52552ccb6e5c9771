"""No row is lost, shifted or made up."""

import csv
import tracemalloc

import pytest

import optclass as oc


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,y,age,score,calls / 1,0,40,0.2,3 / 2,0,0.1,7", "row 3: it has fewer fields"),
        ("id,y,age,score,calls / 2,0,0.1,7 / 1,0,40,0.2,3", "row 2: it has fewer fields"),
        ("id,y,balance,score,note / 1,0,800,0.2, / 2,0,1,250,0.1,", "row 3: it has more fields"),
        ("id,y,balance,score,note / 2,0,1,250,0.1, / 1,0,800,0.2,", "row 2: it has more fields"),
        ("id,age,score / 1,40,0.2,, / 2,0.1,,", "row 3: it has fewer fields than row 2"),
        ("id,score / 1,0,2 / 2,0,1", "row 2: it has more fields than the header"),
        ("id,score / 1,0.2, / 2,0,1", "row 3: it has more fields than the header"),
        ("id,score,calls / 1,0.2 / 2,0.1", "row 2: it has fewer fields than the header"),
        ('Title /  / id,score,note / 1,0.2,"a\nb" /  / 2,0.1', "row 6: it has fewer fields"),
        ("sep=; / id;score / 1;0,2 / 2", "row 3: it has fewer fields"),
        ("id,score / 1,0.2 / 2,0.1 / (2 rows)", r"row 4: .*'\(2 rows\)'.*footer"),
        ("id,score / 1,0.2 / 2,0.1 / Source: sales,", "row 4: 'Source: sales' looks like"),
        ("id,score / 1,0.2 / 2,0.1 / Total,0.3", "row 4: 'Total' looks like a total"),
        ("n,id,score / 1,a,0.2 /  / ,Sum:,0.2", "row 4: 'Sum:' looks like a total"),
        ("n,id,score / 1,a,0.2 /  / ,Sum:,0.2 /  / The end", "row 6: .*'The end'.*footer"),
        ("id,score / 1,0.2 /  / Exported on 1 March / Confidential,", "row 4: .*footer"),
        ("id,score / 1,0.2 /  / Confidential,", "row 4: 'Confidential' looks like .*a remark"),
        ("id,score / 1,0.2 / id,score / 2,0.1", "row 3: 'id' looks like .*a second header"),
        ("score / 0,5 /  / 0,25", "row 2: it has more fields.*unquoted ','"),
        ("id,score / 1,0.2 /  / New clients / 2,0.1", "row 4: it has fewer fields.*'New clients'"),
        ("id,score / 1,0.2 /  / id,y,score / 2,0,0.1", "row 4: it has more fields"),
        ("id,score / 1,0.2 / 2,0.\0001", "row 3: score holds a NUL"),
        ('id,score / 1,"0.5"7', "row 2: a field does not end at its closing quote"),
        ('id,score / 1,0.2 / 2,"0.5"7', "row 3: a field does not end at its closing quote"),
        ('score,note / 0.5,"cut off', "row 2: a field does not end at its closing quote"),
        (" /  / ", "is empty"),
    ],
)
def test_an_irregular_row_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, numbers=["score"], allow_missing=["score"])


def test_separators_after_the_rows_shift_nothing(read):
    table = read("id,old,new / 1,0.1,0.9,, / 2,0.2,0.8,, / 3,0.3,0.7,,", numbers=["id", "old"])
    assert table.to_dict("list") == {"id": [1, 2, 3], "old": [0.1, 0.2, 0.3]}


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Score / id,score / 1,0.5 / 2,0.25", [3, 4]),
        ("Score, / , / id,score / 1,0.5 / 2,0.25", [4, 5]),
        ("Score / id;score / 1;0,5 / 2;0,25", [3, 4]),
        ("Score, March / id,y,score / 1,0,0.5 / 2,1,0.25", [3, 4]),
        ('"March" list / id,score / 1,0.5 / 2,0.25', [3, 4]),
        ('"Two\nlines" / "the\nid",score / 1,0.5 / 2,0.25', [3, 4]),
        ("sep=; / id;score / 1;0,5 / 2;0,25", [2, 3]),
        ("sep=: / Title / id:score / 1:0.5 / 2:0.25", [3, 4]),
        (",kind,score / 0,score,0.5 / 1,score,0.25", [2, 3]),
        ("id,score, / 1,0.5, / 2,0.25,checked", [2, 3]),
        ("id,score\r1,0.5\r\r2,0.25", [2, 4]),
        ("name,score / Total,0.5 / Shell,0.25", [2, 3]),
        ("sep=; / score / 0,5 /  / 0,25", [2, 4]),
        ('score / "0,5" / "0,25"', [2, 3]),
    ],
)
def test_finds_the_table_and_counts_rows_as_a_spreadsheet_does(read, content, rows):
    scores = read(content, numbers=["score"])["score"]
    assert scores.to_dict() == dict(zip(rows, [0.5, 0.25], strict=True))


@pytest.mark.parametrize("ids", [["1", "2"], ["7", "A8"], ["Ann", "Bo Li"]])
def test_a_last_row_with_only_its_id_is_a_case_unless_it_is_set_apart(read, ids):
    content = "id,score / {},0.5 / {},".format(*ids)
    assert read(content, text=["id", "score"], allow_missing=["score"])["id"].tolist() == ids
    with pytest.raises(ValueError, match=f"row 4: '{ids[1]}' looks like"):
        read("id,score / {},0.5 /  / {},".format(*ids), text=["id"])


def test_a_title_is_not_the_header_of_a_lone_column(read):
    with pytest.raises(ValueError, match="row 2: it has more fields"):
        read("Name / id,client / 1,Ann", text=["name"])


def with_notes(layout, notes, end="\n"):
    rows = [layout.format(id=i, score=i / 128, note=notes.get(i, "ok")) for i in range(2, 102)]
    return end.join([layout.format(id="id", score="score", note="note"), *rows])


LAYOUTS = ["{id},{score},{note}", "{id},{note},{score}", "{note};{id};{score}", "c{id}\t{note}"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("second", ['"opens', 'closes"', '12"', 'so, closes"', '12" pipe', "none"])
@pytest.mark.parametrize("row", [11, 60, 101])
def test_a_stray_quote_names_its_row(read, layout, end, second, row):
    with pytest.raises(ValueError, match=r"row 10: .*stray quote"):
        read(with_notes(layout, {10: '"opens', row: second}, end), text=["note"])


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ('id,score,note / 1,0.5,"opens / 2,n/a,closes" / 3,0.1,', 2),
        ('id,score,note / 1,0.5,"opens, then /  / 2,0.2,"" / 3,0.1,12"', 2),
        ('id,score,note / 1,0.5," / 2,0.2," / 3,0.1,', 2),
        ('id,score,"note / 1,0.5,12" / 2,0.1,', 1),
        ('id,note / Ann,"opens / Bo,closes" / Cy,ok', 2),
        ('id / "1 / 2" / 3', 2),
        ('id,job,note / Ann, cook, "opens / Bo, smith, closes" / Cy, cook, ok', 2),
        ('id,job,note / 1,a,"opens / 2,b / 3,c,ok / 4,d,closes" / 5,e,ok', 2),
    ],
)
def test_other_quotes_that_swallow_rows(read, content, row):
    with pytest.raises(ValueError, match=f"row {row}: .*stray quote"):
        read(content, text=["id"])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "note",
    [
        "Called twice.\n\nNo answer.",
        "Called, no answer, left word\nback on 3 May, maybe, or later\r\nyes; no; maybe\tso",
        "Flat 3, 12 High St\nLeeds, LS1 4AB, UK",
        'She wants\nthe 12" one',
    ],
)
def test_a_real_note_of_several_lines_is_one_row(read, layout, note):
    notes = read(with_notes(layout, {10: '"' + note.replace('"', '""') + '"'}), text=["note"])
    assert notes["note"].to_dict() == dict.fromkeys(range(2, 102), "ok") | {10: note}


@pytest.mark.parametrize("row", [2, 101])
def test_the_limit_on_a_field_is_stated_and_left_alone(read, row):
    limit = csv.field_size_limit()
    assert (
        len(read(with_notes(LAYOUTS[0], {row: "x" * limit}), text=["note"])["note"][row]) == limit
    )
    with pytest.raises(ValueError, match=f"row {row}: a field has over 131,072 characters"):
        read(with_notes(LAYOUTS[0], {row: "x" * (limit + 1)}), numbers=["score"])
    assert csv.field_size_limit() == limit


def test_columns_not_asked_for_are_not_kept(tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("score,note\n" + f"0.5,{'x' * 1000}\n" * 20_000)
    tracemalloc.start()
    try:
        assert len(oc.datasets.read_table(file, numbers=["score"])) == 20_000
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 3
    finally:
        tracemalloc.stop()
