import numpy as np
import pandas as pd
import polars as pl
import pytest

import optclass as oc
from support.made_up import SAVED_AS, santander_file

VARIABLES = ["var_6", "var_12", "var_81", "var_139"]


@pytest.fixture(scope="module")
def clients():
    return oc.datasets.make_santander_like(400_000, rng=0)


def test_the_simulated_clients_have_the_stated_moments(clients):
    by_class = clients.groupby("target")[VARIABLES]
    stated = [[5.3896, 14.0284, 14.7812, 7.9505], [5.5820, 13.9845, 14.1623, 6.0566]]
    assert abs(clients["target"].mean() - 0.10049) < 4 * clients["target"].sem()
    assert (abs(by_class.mean() - np.array(stated)) < 4 * by_class.sem()).all(axis=None)
    overall = [0.8666, 0.1901, 2.2996, 7.6864]
    assert np.allclose(clients[VARIABLES].std(), overall, rtol=4 / np.sqrt(2 * 400_000))
    assert np.allclose(by_class.std().loc[1] / by_class.std().loc[0], 1.1, rtol=4 / np.sqrt(72_000))


@pytest.mark.parametrize("variables", [VARIABLES, ["var_139", "var_12"], ["var_81", "target"]])
def test_psi_is_calibrated(clients, variables):
    psi = oc.datasets.santander_like_psi(clients[variables])
    errors = (clients["target"] - psi).groupby(pd.qcut(psi, 10, labels=False))
    assert (abs(errors.mean()) < 4 * errors.sem()).all()


def test_psi_matches_the_columns_of_polars_by_name(clients):
    X = pl.DataFrame({name: clients[name][:50].to_numpy() for name in reversed(VARIABLES)})
    expected = oc.datasets.santander_like_psi(clients[:50])
    np.testing.assert_allclose(oc.datasets.santander_like_psi(X), expected, rtol=1e-12)


def test_psi_refuses_other_columns(clients):
    for X in (clients.rename(columns={"var_6": "var_7"}), clients[["target"]], clients.to_numpy()):
        with pytest.raises(ValueError, match="X must be a DataFrame with"):
            oc.datasets.santander_like_psi(X)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_reads_the_file_as_people_save_it(tmp_path, save):
    table = santander_file(20)
    (tmp_path / "train.csv").write_text(save(table), encoding="utf-8", newline="")
    found = oc.datasets.load_santander(tmp_path / "train.csv")
    pd.testing.assert_frame_equal(found, table.rename(columns=str.lower), check_dtype=False)


def test_finds_the_file_or_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.delenv("OPTCLASS_DATA", raising=False)
    with pytest.raises(FileNotFoundError, match=r"OPTCLASS_DATA is not set.*kaggle"):
        oc.datasets.load_santander()
    monkeypatch.setenv("OPTCLASS_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"no file.*train\.csv.*kaggle"):
        oc.datasets.load_santander()
    santander_file(5).to_csv(tmp_path / "train.csv", index=False)
    assert (
        oc.datasets.load_santander().shape == oc.datasets.load_santander(tmp_path).shape == (5, 202)
    )


HEADER = "target,var_6,var_12,var_81,var_139\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID_code,var_6,var_12,var_81,var_139\na,1,2,3,4\n", r"test\.csv has no labels"),
        ("target,var_6,var_12,var_81\n1,2,3,4\n", "no column 'var_139'"),
        ("target,Var 6,VAR_6,var_12,var_81,var_139\n1,1,2,3,4,5\n", "more than one column 'var_6'"),
        ("", "is empty"),
        (HEADER, "no rows"),
        (HEADER + "1,2,3,4,5\n\n0,2,,4,5\n", "row 4: var_12 is empty"),
        (HEADER + "1,2,3,4,5\n0,2,n/a,4,5\n", "row 3: var_12 is empty or marked as missing"),
        (HEADER + "1,2,3,4,5\n0,2,low,4,5\n", "row 3: var_12 must be a number.*'low'"),
        (HEADER + "1,2,3,inf,5\n", "row 2: var_81 must be a finite"),
        (HEADER + "2,2,3,4,5\n", "row 2: target must be 0 or 1"),
        (HEADER + "1,2,3,4,5\n1,2,3,4,5,6\n", "row 3: it has more fields"),
        (HEADER + "1,2,3,4,5,6,7,8\n", "row 2: it has more fields"),
        (HEADER + '1,2.5,3,4,5\n0,"2,5",3,4,5\n', "row 3: var_6 must be a number"),
        (HEADER.replace(",", ";") + "1;2.500;3;4;5\n", "row 2: 2.500 could have a decimal mark"),
        (HEADER + "é", "not UTF-8"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, message):
    (tmp_path / "file.csv").write_text(text, encoding="latin-1")
    with pytest.raises(ValueError, match=message):
        oc.datasets.load_santander(tmp_path / "file.csv")
