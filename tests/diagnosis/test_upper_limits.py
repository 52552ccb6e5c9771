"""The proved limits, against linear programmes and against every labelling of tiny tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, entropy

import optclass as oc
from optclass.diagnosis import _upper_limits
from optclass.diagnosis._plans import Ties, best_total
from studies.room import TINY, Table, best_by_programme, own_plan, worst_misses

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, n_levels, n_cells = (draw(st.sampled_from(v)) for v in ([1, 5, 30, 90], [1, 3, 99], [1, 4]))
    _, cell = np.unique(rng.integers(n_cells, size=n), return_inverse=True)
    table = Table(rng.random(n), rng.integers(n_levels, size=n), cell)
    return table, table.labels(rng)


budgets = st.lists(st.integers(1, 99), min_size=1, max_size=3, unique=True).map(
    lambda percent: np.array(percent) / 100
)


@seeded
@given(tables(), budgets)
def test_the_best_plan_is_that_of_a_linear_programme(drawn, budget):
    (psi, score, cell), y = drawn
    ties = Ties.of(cell, score)
    found = best_total(ties.count(y), ties.size, ties.cell, budget * len(y))
    assert found == pytest.approx([best_by_programme(1.0 * y, score, cell, p) for p in budget])

    # The studies' quick truth must agree with the definition too.
    gain = best_by_programme(psi, score, cell, budget[0]) - own_plan(score, budget[0]) @ psi
    assert drawn[0].headroom(budget[0]) == pytest.approx(gain / budget[0] / len(y), abs=1e-7)


@seeded
@given(tables(), budgets)
def test_the_headroom_is_the_formula_of_the_theorem(drawn, budget):
    (_, score, cell), y = drawn
    band = oc.headroom(y, score, cell, budget=budget, confidence_level=0.5, rng=0)
    for p, high in zip(budget, band.high, strict=True):
        own, moved = own_plan(score, p), min(p, 1 - p) * len(y)
        stakes, gains = _upper_limits.stakes(moved), [moved]
        for stake in stakes:
            at_0, at_1 = (-np.log(1 - stake * (a - own)) * y for a in (0, 1))
            best = at_0.sum() + best_by_programme(at_1 - at_0, score, cell, p)
            gains.append((np.log(len(budget) * len(stakes) / 0.5) + best) / stake)
        assert high == pytest.approx(min(gains) / (p * len(y)))


def test_the_level_is_shared_among_the_stakes():
    # With no hit in hand, all that is left of the limit is its share of the level.
    band = oc.headroom(np.zeros(4000), np.arange(4000), np.arange(4000) % 3, budget=[0.5, 0.5, 1])
    stakes = _upper_limits.stakes(2000)
    assert len(stakes) > 1
    assert band.high == pytest.approx([np.log(len(stakes) / 0.05) / stakes.max() / 2000] * 2 + [0])


@seeded
@given(tables(), budgets)
def test_the_ceiling_inverts_chernoffs_bound(drawn, budget):
    (_, score, cell), y = drawn
    band = oc.ceiling(y, cell, budget=budget, rng=0)
    for p, high in zip(budget, band.high, strict=True):
        places = p * len(y)
        seen = min(best_by_programme(1.0 * y, 0 * score, cell, p) / places, 1)
        assert high >= seen - 1e-9
        rate = min(high, 1 - 1e-6)
        surprise = places * entropy([seen, 1 - seen], [rate, 1 - rate])
        allowed = np.log(len(budget) / 0.05)
        assert surprise == pytest.approx(allowed) if rate == high else surprise < allowed


@pytest.mark.parametrize(("name", "budget"), list(zip(TINY, [[0.4, 0.5], [0.5]], strict=True)))
def test_no_labelling_makes_the_upper_limits_miss_too_often(name, budget):
    # At the usual levels so small a table would hardly ever miss, whatever the formula.
    for chance in worst_misses(name, np.array(budget), 0.5).values():
        assert 0 < chance <= 0.5


def test_one_cell_is_no_tighter_than_the_exact_binomial_limit():
    for hits in 0, 1, 17, 99:
        high = oc.ceiling(np.arange(100) < hits, np.zeros(100), budget=1, rng=0).high[0]
        assert 0.001 < binom.cdf(hits, 100, high) <= 0.05 + 1e-12


def test_many_cells_lose_nothing_to_rounding():
    rng = np.random.default_rng(0)
    y, cell = rng.random(60_000) < 0.3, np.arange(60_000) // 2
    ties = Ties.of(cell, -np.arange(60_000))
    first, second = y[::2], y[1::2]
    pooled = np.where(first < second, 0.5, [first, second])
    found = best_total(ties.count(y), ties.size, ties.cell, 20_000)
    assert found == pytest.approx(np.sort(pooled, axis=None)[-20_000:].sum(), rel=1e-12)
