import pandas as pd
import pytest

import optclass as oc
from made_up import SAVED_AS

TABLE = pd.DataFrame(
    {
        "id": ["007", "1e3", "NA"],
        "job": ["None", "né", "x"],
        "age": [30, 41, 52],
        "score": [0.3125, 1234.5, -2.0],
    }
)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_reads_the_file_as_people_save_it(tmp_path, save):
    (tmp_path / "t.csv").write_text(save(TABLE), encoding="utf-8", newline="")
    found = oc.datasets.read_table(
        tmp_path / "t.csv", numbers=["score"], text=["id"], either=["job", "age"]
    )
    assert found[TABLE.columns].to_numpy().tolist() == TABLE.to_numpy().tolist()


def test_a_stray_word_among_numbers_is_an_error_and_not_a_category(tmp_path):
    (tmp_path / "t.csv").write_text("age\n30\n41\nn/a\n")
    with pytest.raises(ValueError, match="row 4: age must be a number"):
        oc.datasets.read_table(tmp_path / "t.csv", either=["age"])


def test_another_encoding(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", encoding="cp1252")
    assert (
        oc.datasets.read_table(tmp_path / "t.csv", text=["job"], encoding="cp1252")["job"][3]
        == "né"
    )


def test_writing_keeps_ids_disarms_formulas_and_overwrites_nothing(tmp_path):
    (tmp_path / "calls.csv").write_text("mine")
    table = pd.DataFrame({"=id": ["007", "-12", "=1+1", "@SUM(A1)", "a,b"], "score": -1.5})
    written = oc.datasets.write_table(table, tmp_path / "calls.csv")
    assert (tmp_path / "calls.csv").read_text() == "mine"
    back = pd.read_csv(written, dtype=str)
    assert back["'=id"].tolist() == ["007", "-12", "'=1+1", "'@SUM(A1)", "a,b"]
    assert set(back["score"]) == {"-1.5"}
