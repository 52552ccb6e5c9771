import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import optclass as oc

scores = st.lists(st.integers(0, 4), min_size=1, max_size=30).map(np.array)
budgets = st.floats(0.001, 1)


@given(scores, budgets, st.integers(0, 99))
def test_takes_the_right_number_from_the_top(score, budget, seed):
    chosen = oc.select_top(score, budget, rng=seed)
    assert chosen.dtype == bool
    assert chosen.sum() == round(budget * len(score))
    assert score[chosen].min(initial=9) >= score[~chosen].max(initial=-1)


@given(scores, budgets, budgets, st.integers(0, 99))
def test_a_larger_budget_keeps_the_rows_of_a_smaller_one(score, a, b, seed):
    smaller, larger = (oc.select_top(score, budget, rng=seed) for budget in sorted([a, b]))
    assert larger[smaller].all()


def test_tied_rows_have_equal_chances():
    rng, runs = np.random.default_rng(0), 4000
    chance = np.mean([oc.select_top([5, 9, 5, 5, 1], 0.4, rng=rng) for _ in range(runs)], axis=0)
    expected = np.array([1 / 3, 1, 1 / 3, 1 / 3, 0])
    assert (abs(chance - expected) <= 4 * np.sqrt(expected * (1 - expected) / runs)).all()


def test_one_budget_at_a_time():
    with pytest.raises(ValueError, match="budget must be a single number"):
        oc.select_top([1, 2], [0.5, 1])
