"""Bands, intervals, the ceiling and the headroom."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import optclass as oc
import scenarios

STATISTICS = ["score", "mle"]
LAPLACE = oc.datasets.make_laplace(600, rng=0)
FAMILIES = [
    (oc.Logistic(), LAPLACE["x"]),
    (oc.LaplaceMixture(), LAPLACE["x"]),
    (oc.NormalMixture(mean_pos=1, var_pos=2, mean_neg=-1), LAPLACE["x"]),
    (oc.LogNormalMixture(var_pos=2, mean_neg=-1, var_neg=2), np.exp(LAPLACE["x"])),
]


def at_least(runs):
    return 0.94 - 3 * np.sqrt(0.94 * 0.06 / runs)


@pytest.mark.parametrize("case", [(60, 2, 0.3), (300, 5, 0.3), (300, 5, 0.03)])
def test_the_band_holds_psi_at_every_row(case):
    runs = oc.simulate(scenarios.enclosure_trial(*case), 30, rng=0)
    assert runs["covers"].mean() >= at_least(30)
    if case == (300, 5, 0.3):
        ratio = runs["width"] / runs["Scheffé width"]
        assert 0.95 < ratio.mean() < 1.15 + 3 * ratio.sem()


@pytest.mark.parametrize("case", scenarios.CEILING_CASES)
def test_ceiling_and_headroom_hold_the_truth(case):
    runs = oc.simulate(scenarios.ceiling_trial(case), 15, rng=0)
    assert (runs[["ceiling holds", "headroom holds"]].mean() >= at_least(15)).all()


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize(("family", "x"), FAMILIES)
def test_every_limit_encloses_the_accepted_points_and_is_not_far_from_them(family, x, statistic):
    region = oc.confidence_set(x, LAPLACE["target"], family, m=40, statistic=statistic, rng=0)
    limits = region.intervals()
    grid = {
        name: np.linspace(low - (estimate - low) / 10, high + (high - estimate) / 10, 21)
        for name, (estimate, low, high) in limits.iterrows()
    }
    found = region.rank_map(grid)
    thetas = found.theta[found.accepted]
    curves, band = family.probability(thetas, x), region.band(x)
    assert (
        (limits["low"].to_numpy() <= thetas) & (thetas <= limits["high"].to_numpy())
    ).mean() > 0.99
    assert np.mean([scenarios.holds(band, curve) for curve in curves]) > 0.99
    assert (band.high - band.low).mean() < {"score": 1.8, "mle": 2.2}[statistic] * np.ptp(
        curves, axis=0
    ).mean()

    score = np.cos(x)
    ceiling, headroom = region.ceiling(), region.headroom(score)
    for curve in curves[::10]:
        best = oc.population_curve(curve)(ceiling.at)
        assert scenarios.holds(ceiling, best)
        assert scenarios.holds(headroom, best - oc.population_curve(curve, score)(ceiling.at))
    assert_allclose(ceiling.estimate, oc.population_curve(band.estimate)(ceiling.at))


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("seed", range(3))
def test_separation_frees_only_some_limits(statistic, seed):
    region = oc.confidence_set(
        [1, 2, 3, 4], [0, 0, 1, 1], oc.Logistic(), statistic=statistic, rng=seed
    )
    slope, band = region.intervals().loc["x0"], region.band([1, 2.5, 4])
    assert np.isfinite(slope["low"])
    assert slope["high"] == np.inf
    assert band.low.tolist()[:2] == [0, 0] < band.low.tolist()[2:]
    assert band.high[0] < 1 == band.high[1] == band.high[2]

    y = np.arange(80) < 10
    groups = oc.confidence_set(np.arange(80) >= 40, y, oc.Logistic(), statistic=statistic, rng=seed)
    band = groups.band([0, 1])
    assert band.low[1] == 0
    assert_allclose([band.low[0], *band.high], [0.1, 0.5, 0.15], atol=0.1)
    assert groups.ceiling(0.5).high[0] == pytest.approx(band.high[0])


def test_a_separated_category_leaves_the_other_rows_informative():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=1000), "rare": np.arange(1000) < 30})
    y = X["rare"] | (rng.random(1000) < oc.Logistic().probability([-1, 1], X["x"]))
    region = oc.confidence_set(X, y, oc.Logistic(), rng=0)
    band = region.band(pd.DataFrame({"x": [0, 0], "rare": [0, 1]}))
    assert 0.2 < band.low[0] < 0.27 < band.high[0] < 0.4
    assert 0.6 < band.low[1] < band.high[1] == 1
    assert np.isinf(region.intervals()["high"]).tolist() == [False, False, True]


@settings(max_examples=25)
@given(
    st.integers(0, 999), st.integers(4, 25), st.sampled_from(STATISTICS), st.sampled_from(FAMILIES)
)
def test_limits_are_in_order_on_any_small_sample(seed, n, statistic, case):
    family, x = case[0], np.arange(n) % 4 / 4 + 0.1
    y = np.random.default_rng(seed).random(n) < seed % 5 / 4
    region = oc.confidence_set(x, y, family, m=20, statistic=statistic, rng=seed)
    budgets = [0.3, 1]
    for band in (region.band(x), region.ceiling(budgets), region.headroom(-x, budgets)):
        assert (
            np.diff([0 * band.low, band.low, band.estimate, band.high, 1 + 0 * band.low], axis=0)
            >= -1e-12
        ).all()
    limits = region.intervals()
    assert not (limits["low"] > limits["estimate"]).any()
    assert not (limits["high"] < limits["estimate"]).any()


def test_new_rows_are_matched_by_name_and_never_misread():
    X, y, _ = scenarios.correlated_sample(200, 3, 0.3, np.random.default_rng(0))
    X = pd.DataFrame(X, columns=["a", "b"], index=range(100, 300))
    region = oc.confidence_set(X, y, oc.Logistic(), rng=0)
    assert list(region.intervals().index) == ["intercept", "a", "b"]
    band = region.band(X)
    assert band.to_frame().equals(region.band(X[["b", "a"]]).to_frame())
    assert_allclose(region.band(X.iloc[[7]]).to_frame(), band.to_frame().loc[[107]])
    assert_allclose(region.ceiling(X=X[["b", "a"]]).high, region.ceiling().high)
    for call, message in [
        (lambda: region.band(X.rename(columns={"b": "c"})), "must have the sample's columns"),
        (lambda: region.band(X.assign(c=1)), "must have the sample's columns"),
        (lambda: region.band([1, 2]), "must have 2 columns"),
        (lambda: region.headroom(X["a"][::-1]), "same index"),
        (lambda: region.headroom([1, 2], X=np.ones((2, 2))), "function of X"),
        (
            oc.confidence_set(X, y, oc.Logistic(), statistic=lambda X, y, p: 0).intervals,
            "ranks only",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
