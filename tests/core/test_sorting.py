"""Long weighted samples, which are sorted by packed keys and summed in blocks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import optclass as oc

N = 70_000
TINY, HUGE = np.finfo(float).smallest_subnormal, np.finfo(float).max
SCORES = {
    "normal": lambda rng: rng.normal(size=N),
    "two values": lambda rng: rng.random(N) < 0.3,
    "constant": lambda rng: np.zeros(N),
    "rounded": lambda rng: rng.normal(size=N).round(1),
    "last digits": lambda rng: 1 - rng.integers(5000, size=N) * 2.0**-53,
    "last digits, far apart": lambda rng: rng.integers(-99, 99, N) * (1 + rng.random(N) * 1e-13),
    "extremes": lambda rng: rng.choice([-np.inf, -HUGE, -TINY, -0.0, 0, TINY, HUGE, np.inf], N),
    "single precision": lambda rng: rng.normal(size=N).astype(np.float32),
    "long double": lambda rng: 1 + rng.integers(99, size=N) * np.finfo(np.longdouble).eps,
    "large integers": lambda rng: rng.integers(-999, 999, N) + rng.choice([-(2**62), 2**62], N),
    "unsigned": lambda rng: np.uint64(2**64 - 1) - rng.integers(999, size=N, dtype=np.uint64),
}


@pytest.mark.parametrize("kind", SCORES)
def test_corners_are_those_of_a_plain_grouping(kind):
    rng = np.random.default_rng(0)
    score, y, weights = SCORES[kind](rng), rng.random(N) < 0.3, rng.integers(1, 9, N)
    distinct, group = np.unique(score, return_inverse=True)
    count, hits = (np.bincount(group, w)[::-1].cumsum() for w in (weights, weights * y))
    both = oc.compare(y, {"a": score, "b": y}, budget=0.5, counts=weights, rng=0)
    for curve in oc.improvement_curve(y, score, sample_weight=weights), both.curves["a"]:
        corners = curve.corners()
        assert_array_equal(corners["threshold"], distinct[::-1])
        assert_array_equal(corners["budget"], count / count[-1])
        assert_array_equal(corners["cap"], hits / hits[-1])


@pytest.mark.parametrize("n", [1023, 1024, 2**15, 2**15 + 1])
def test_lengths_at_which_the_packing_changes(n):
    rng = np.random.default_rng(n)
    y, score = rng.random(n) < 0.3, pd.Series(1 + rng.integers(n, size=n) * 2.0**-52)
    weighted = oc.improvement_curve(y, score, sample_weight=np.full(n, 0.1))
    assert_allclose(weighted.corners(), oc.improvement_curve(y, score).corners(), rtol=1e-12)
