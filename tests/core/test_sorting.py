"""Long samples, which are sorted by packed keys, summed in blocks, and shared by two threads."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import optclass as oc
from optclass.core import sorting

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
    "small integers": lambda rng: rng.integers(-128, 128, N, dtype=np.int8),
    "signed zeros": lambda rng: rng.choice([-0.0, 0.0], N),
    "negative": lambda rng: -rng.exponential(size=N),
}
LAYOUTS = {
    "shuffled": lambda keys: keys,
    "rising": np.sort,
    "falling": lambda keys: np.sort(keys)[::-1],
    "strided, of odd length": lambda keys: keys[2::2],
    "other byte order": lambda keys: keys.astype(keys.dtype.newbyteorder()),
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


@pytest.fixture(params=[1, 2], ids=["one core", "two cores"])
def cores(request, monkeypatch):
    monkeypatch.setattr(sorting, "cpu_count", lambda: request.param)


@pytest.fixture
def few_are_many(cores, monkeypatch):
    monkeypatch.setattr(sorting, "_MANY", 2)


def check_against_a_plain_sort(keys):
    keys.flags.writeable = False
    plain = np.sort(keys)
    assert_array_equal(sorting.ascending(keys), plain, strict=True)
    order, ordered = sorting.descending(keys)
    assert_array_equal(ordered, plain[::-1], strict=True)
    assert_array_equal(np.sort(order), np.arange(len(keys)))
    assert_array_equal(keys[order], ordered)
    assert_array_equal(sorting.take(keys, order), ordered, strict=True)


@pytest.mark.usefixtures("few_are_many")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", SCORES)
def test_the_path_for_many_rows_is_a_plain_sort(kind, layout):
    check_against_a_plain_sort(LAYOUTS[layout](SCORES[kind](np.random.default_rng(0))))


@pytest.mark.usefixtures("cores")
@pytest.mark.parametrize("extra", [-1, 0, 1])
def test_lengths_at_which_the_threads_begin(extra):
    keys = np.random.default_rng(0).normal(size=sorting._MANY + extra)
    check_against_a_plain_sort(keys.round(5))


@pytest.mark.usefixtures("few_are_many")
def test_every_short_list_is_merged():
    for n in range(6):
        for keys in product([-1.0, 0.0, 1.0], repeat=n):
            assert sorting.ascending(np.array(keys)).tolist() == sorted(keys)


@pytest.mark.usefixtures("few_are_many")
@pytest.mark.parametrize("kind", SCORES)
def test_corners_of_many_rows_are_those_of_a_plain_grouping(kind):
    rng = np.random.default_rng(0)
    score, y = SCORES[kind](rng), rng.random(N) < 0.3
    distinct, group = np.unique(score, return_inverse=True)
    for weights in None, rng.integers(1, 9, N):
        line = oc.improvement_curve(y, score, sample_weight=weights)._line
        assert_array_equal(line.score, distinct[::-1])
        for total, counted in (line.count, np.ones(N)), (line.hits, y), (line.misses, ~y):
            terms = counted if weights is None else counted * weights
            assert_array_equal(total, np.r_[0, np.bincount(group, terms)[::-1].cumsum()])


@pytest.mark.parametrize("kind", ["normal", "rounded", "last digits"])
def test_sums_of_weights_round_alike_on_one_core_and_on_two(kind, monkeypatch):
    rng = np.random.default_rng(0)
    score, y, weights = SCORES[kind](rng), rng.random(N) < 0.3, rng.exponential(size=N)
    alone = oc.improvement_curve(y, score, sample_weight=weights).corners()
    monkeypatch.setattr(sorting, "cpu_count", lambda: 2)
    monkeypatch.setattr(sorting, "_MANY", 2)
    assert oc.improvement_curve(y, score, sample_weight=weights).corners().equals(alone)
