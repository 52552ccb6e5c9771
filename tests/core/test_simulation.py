import nbformat
import pytest
from nbclient import NotebookClient

import optclass as oc


def test_the_same_table_for_any_number_of_jobs_and_a_longer_run_extends_it():
    def trial(rng):
        x = rng.normal(size=50_000)
        return {"first": x[0], "sum of squares": x @ x}

    table = oc.simulate(trial, 60, rng=1)
    assert table.shape == (60, 2)
    assert table["first"].is_unique
    assert table.equals(oc.simulate(trial, 60, rng=1, n_jobs=2))
    assert table.head(7).equals(oc.simulate(trial, 7, rng=1))
    assert not table.equals(oc.simulate(trial, 60, rng=2))


def test_long_work_shows_one_bar_and_short_work_none(capsys, monkeypatch):
    oc.simulate(lambda rng: {}, 3)
    assert not capsys.readouterr().err
    monkeypatch.setattr("optclass.core.progress.SECONDS_BEFORE_SHOWING", 0)
    oc.simulate(lambda rng: {"inner": oc.split_test([0, 1], {"a": [0, 1], "b": [1, 0]})}, 3)
    shown = capsys.readouterr().err
    assert "simulating" in shown
    assert "splitting" not in shown


def test_a_stored_notebook_gets_no_bar():
    source = "import optclass as oc; from optclass.core import progress\n"
    source += "progress.SECONDS_BEFORE_SHOWING = 0\n"
    cell = nbformat.v4.new_code_cell(source + "table = oc.simulate(lambda rng: {}, 3)")
    assert NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute().cells[0].outputs == []


@pytest.mark.parametrize(
    ("trial", "n_runs", "message"),
    [(lambda rng: 1, 2, "return a dictionary"), ({}, 2, "be a function"), (dict, 0, "n_runs must")],
)
def test_bad_input(trial, n_runs, message):
    with pytest.raises(ValueError, match=message):
        oc.simulate(trial, n_runs)
