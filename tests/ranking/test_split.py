import numpy as np
import pytest
from statsmodels.stats.proportion import proportions_ztest

import optclass as oc


def test_equals_a_plain_loop_over_the_same_splits():
    rng = np.random.default_rng(0)
    y = rng.random(601) < 0.3
    scores = {
        "a": (y + rng.normal(size=601)).round(),
        "b": (0.3 * y + rng.normal(size=601)).round(),
    }
    budgets = [0.1, 0.25, 0.5]
    result = oc.split_test(y, scores, budget=budgets, n_splits=10, rng=5)

    splits = np.random.default_rng(5)
    smallest = {"two-sided": [], "smaller": [], "larger": []}
    for _ in range(10):
        halves = np.split(splits.permutation(601), [300])
        lists = [
            y[half[np.argsort(-score[half], kind="stable")]]
            for half, score in zip(halves, scores.values(), strict=True)
        ]
        tops = [[ranked[: round(p * len(ranked))] for ranked in lists] for p in budgets]
        for side, found in smallest.items():
            tests = [
                proportions_ztest([a.sum(), b.sum()], [len(a), len(b)], alternative=side)
                for a, b in tops
            ]
            found.append(min(pvalue for _, pvalue in tests))
    expected = {side: min(1, 3 * np.median(found)) for side, found in smallest.items()}
    assert result.pvalue_equal.loc["a", "b"] == pytest.approx(expected["two-sided"])
    assert result.pvalue_equal.loc["b", "a"] == pytest.approx(expected["two-sided"])
    assert result.pvalue_dominates.loc["a", "b"] == pytest.approx(expected["smaller"])
    assert result.pvalue_dominates.loc["b", "a"] == pytest.approx(expected["larger"])
    assert expected["larger"] < 1


def test_the_order_of_tied_rows_gives_no_advantage():
    y = np.arange(4000) < 1000
    result = oc.split_test(y, {"flat": np.zeros(4000), "noise": np.arange(4000) % 7}, rng=0)
    assert result.pvalue_equal.loc["flat", "noise"] > 0.05


def test_scores_that_rank_alike_get_pvalue_one():
    x = np.arange(50)
    result = oc.split_test(x % 3 == 0, {"a": x, "b": 2 * x}, budget=0.5, rng=0)
    assert (result.pvalue_equal == 1).all(axis=None)
    assert (result.pvalue_dominates == 1).all(axis=None)
