"""Rows that repeat beyond chance, and rows that repeat naturally."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import optclass as oc
from optclass.reporting._copies import find_copies
from studies import reports as studies

NOISE = {"label": "sold", "features": ["x", "kind"], "rng": 0}


def n_originals(table, named, label="sold"):
    others = (column for name, column in table.items() if name not in [*named, label])
    found = find_copies([table[name] for name in named], others, table[label].to_numpy(bool))
    return None if found is None else found.max() + 1


def test_copies_of_noise_promise_nothing_and_the_decision_counts_them():
    rng = np.random.default_rng(0)
    page = oc.report(studies.copied(studies.no_signal(500, rng), 4, rng), **NOISE)
    found, decision = page.to_frame().iloc[0], str(page).split("\n\n")[1]
    assert found["low"] < 0.2 < found["high"]
    assert "No ranking is shown to beat" in decision
    assert "1,500 of the 2,000 rows look like copies" in decision
    assert "500 clients" in decision


def test_copies_are_no_evidence_for_a_score_even_under_ids_of_their_own(table):
    once = oc.report(table, label="sold", scores=["sharp"], rng=0).to_frame()
    copies = studies.copied(table, 4, np.random.default_rng(0)).assign(id=range(6000))
    for groups in None, "id":
        again = oc.report(copies, label="sold", scores=["sharp"], groups=groups, rng=0).to_frame()
        assert again.eval("high - low").iloc[0] > 0.95 * once.eval("high - low").iloc[0]


TIMES = {
    "one to six times": lambda y, rng: rng.integers(1, 7, len(y)),
    "a third twice": lambda y, rng: 1 + (rng.random(len(y)) < 1 / 3),
    "a few thirty times": lambda y, rng: np.where(np.arange(len(y)) < 60, 30, 1),
    "a skewed join": lambda y, rng: np.minimum(rng.zipf(1.7, len(y)), 200),
    "heavily oversampled hits": lambda y, rng: np.where(y, 30, 1),
    "oversampled hits": lambda y, rng: np.where(y, 4, 1),
}


@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("named", [["x"], ["x", "kind", "row", "product"], ["kind"]])
def test_uneven_copies_are_found_whatever_the_join_brought(times, named):
    rng = np.random.default_rng(0)
    people = studies.no_signal(500, rng)
    table = studies.copied(people, TIMES[times](people["sold"], rng), rng)
    table = table.assign(row=range(len(table)), product=rng.integers(5, size=len(table)))
    assert n_originals(table, named) == 500


def test_copies_that_cannot_be_told_from_chance_do_not_flatter_the_model():
    rng, stated = np.random.default_rng(0), []
    for _ in range(4):
        people = pd.DataFrame(rng.integers(4, size=(500, 5))).assign(sold=rng.random(500) < 0.2)
        table = studies.copied(people, rng.integers(1, 9, 500), rng)
        page = oc.report(table, label="sold", features=range(5), rng=rng)
        stated.append(page.to_frame()["hit_rate"].iloc[0])
    assert np.mean(stated) < 0.2 + 3 * 0.04  # four lists of about 40 clients, widened


def test_a_file_that_was_pasted_twice_is_found_in_coarse_columns_alone():
    bank = oc.datasets.load_bank_marketing()[["job", "education", "housing", "target"]]
    assert n_originals(pd.concat([bank[::10]] * 2), bank.columns[:3], "target") == len(bank[::10])


@pytest.mark.parametrize("n", [300, 3000, 45_211])
@pytest.mark.parametrize(
    "named", [["housing"], ["job", "poutcome"], ["age", "job", "month"], ["balance", "previous"]]
)
def test_the_banks_real_clients_are_no_copies(n, named):
    bank = oc.datasets.load_bank_marketing().sample(n, random_state=0)
    assert n_originals(bank, named, "target") is None
    assert n_originals(bank[[*named, "target"]], named, "target") is None


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(2, 40), st.integers(30, 3000), st.floats(0, 3))
def test_independent_rows_of_categories_are_no_copies(seed, n_values, n, strength):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(n_values, size=(n, 2)), columns=["a", "b"])
    log_odds = strength * rng.normal(size=n_values)[table["a"]] - 1
    table["sold"] = rng.logistic(size=n) < log_odds
    assert n_originals(table, ["a", "b"]) is None


def test_nor_are_those_of_a_rule_or_of_a_rounded_score_that_hardly_errs():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.integers(8, size=5000), "b": rng.integers(8, size=5000)})
    assert n_originals(table.assign(sold=table.eval("(a + b) % 2")), ["a", "b"]) is None
    x = rng.normal(size=5000).round(3)
    assert (
        n_originals(pd.DataFrame({"x": x, "sold": rng.logistic(size=5000) < 60 * x}), ["x"]) is None
    )


@pytest.mark.parametrize("named", [["age", "job", "after"], ["age", "job"], ["balance", "after"]])
@pytest.mark.parametrize("n_codes", [1, 8])
def test_a_leak_makes_no_copies_of_rows_that_agree_by_chance(named, n_codes):
    bank = oc.datasets.load_bank_marketing().sample(8000, random_state=0)
    bank["after"] = bank["target"] + 2 * np.random.default_rng(0).integers(n_codes, size=8000)
    assert n_originals(bank, named, "target") is None


def test_nor_does_a_rule_of_several_columns():
    table = pd.DataFrame(np.random.default_rng(0).integers(6, size=(5000, 4)), columns=list("abcd"))
    assert n_originals(table.assign(sold=table.eval("(a + b) % 2")), list("abcd")) is None
