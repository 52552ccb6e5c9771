"""A row of totals is found by its numbers, and an honest row is not taken for one."""

import numpy as np
import pandas as pd
import pytest

from optclass.tables.totals import totals_row

LAWS = {
    "flags": lambda rng, n: rng.random(n) < 0.3,
    "counts": lambda rng, n: rng.poisson(1, n),
    "round prices": lambda rng, n: 50 * rng.geometric(0.3, n),
    "mostly zeros": lambda rng, n: (rng.random(n) < 3 / n) * rng.lognormal(3, 2, n).round(),
    "heavy tail": lambda rng, n: rng.pareto(0.7, n).round(),
    "heavy tail in cents": lambda rng, n: rng.pareto(1, n).round(2),
    "either sign": lambda rng, n: rng.standard_cauchy(n).round(1),
    "row numbers": lambda rng, n: np.arange(1, n + 1),
}


def with_totals(n):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"bought": rng.integers(2, size=n), "spent": rng.lognormal(5, 1, n)})
    table.loc[n] = table.sum()
    return table.assign(score=rng.random(n + 1), job="cook")


@pytest.mark.parametrize("n", [30, 300, 20_000])
@pytest.mark.parametrize("decimals", [0, 2, 12])
def test_totals_are_found_as_shown_and_wherever_they_stand(n, decimals):
    table = with_totals(n).round(decimals)
    assert totals_row(table) == n
    assert totals_row(table.sort_values("spent", ascending=False)) == 0
    assert totals_row(table[:-1]) is None


def test_totals_among_written_numbers_and_columns_that_cannot_be_read():
    table = with_totals(30).assign(tags=[[1]] * 31, unclear="1,250").drop(columns="bought")
    assert totals_row(table.assign(spent=table["spent"].map("${:,.2f}".format))) == 30


def test_a_count_of_flags_is_enough_beside_an_empty_label():
    table = pd.DataFrame({"id": [*range(60), None], "bought": [0, 1] * 30 + [30]})
    assert totals_row(table) == 60


@pytest.mark.parametrize("values", [[1, 2, 3], [100, 200, 300], [0, 1, 1, 2], [5, 0, 5], [0], []])
def test_an_accident_of_small_numbers_is_no_total(values):
    assert totals_row(pd.DataFrame(dict.fromkeys("abcdefgh", values))) is None


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
def test_honest_tables_pass(law):
    rng = np.random.default_rng(0)
    for n in [3, 4, 6, 12, 50, 400] * 25:
        assert totals_row(pd.DataFrame({name: 1.0 * law(rng, n) for name in "ab"})) is None
