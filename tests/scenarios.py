"""Simulated studies of bands and comparisons. Tests run them briefly, and benchmarks at length."""

from functools import cache

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import chi2

import optclass as oc

BUDGETS = np.arange(1, 21) / 20
PSI = {"moderate": lambda x: expit(1.5 * x - 2), "strong": lambda x: expit(6 * x - 6)}
SCORES = {"continuous": lambda x: x, "rounded": np.round, "two-valued": lambda x: x > ndtri(0.78)}


@cache
def true_curve(strength, score):
    x = ndtri((np.arange(200_000) + 0.5) / 200_000)
    return oc.population_curve(PSI[strength](x), SCORES[score](x))(BUDGETS)


def band_trial(strength, score, n):
    truth = true_curve(strength, score)

    def trial(rng):
        x = rng.normal(size=n)
        y = rng.random(n) < PSI[strength](x)
        band = oc.improvement_curve(y, SCORES[score](x)).band(rng=rng)
        covers = holds(band, truth)
        return {"covers": covers, "error": band.estimate - truth, "width": band.high - band.low}

    return trial


def equally_good(case, n, rng):
    """Labels, scores whose true curves are equal, and groups."""
    x = rng.normal(size=n)
    if case == "coarse against continuous":
        # ψ is constant within each grade, so ordering a grade's members gains nothing.
        grade = np.digitize(x, [0, 1])
        y = rng.random(n) < np.array([0.05, 0.15, 0.4])[grade]
        return y, {"a": grade, "b": x}, None
    y = rng.random(n) < expit(1.5 * x - 2)
    scores = {name: x + rng.normal(size=n) for name in ("abcd" if case == "four scores" else "ab")}
    if case == "tied":
        scores = {name: score.round() for name, score in scores.items()}
    if case == "nine copies of each client":
        client = np.repeat(np.arange(n), 9)
        return y[client], {name: score[client] for name, score in scores.items()}, client
    return y, scores, None


NULL_CASES = [
    "continuous",
    "tied",
    "coarse against continuous",
    "four scores",
    "nine copies of each client",
]


def false_alarm_trial(case, n=1000):
    def trial(rng):
        y, scores, groups = equally_good(case, n, rng)
        result = oc.compare(y, scores, groups=groups, rng=rng)
        return {
            "compare": result.pvalue_equal.min(axis=None) <= 0.05,
            "DeLong": result.pvalue_roc_index.min(axis=None) <= 0.05,
        }

    return trial


def sharp_and_blurred(rng, n=5000):
    x = rng.normal(size=n)
    y = rng.random(n) < expit(x - 2)
    return y, {"sharp": x + rng.normal(0, 0.3, n), "blurred": x + rng.normal(0, 0.8, n)}


def rank_trial(case, statistic, m=20):
    """The rank of the true parameters."""

    def trial(rng):
        if case == "logistic, n = 6":
            family, theta, x = oc.Logistic(), [-0.5, 1], np.repeat([0, 1], 3)
            y = rng.random(6) < family.probability(theta, x)
        else:
            family, theta = oc.LaplaceMixture(), [0.5, 1]
            x, y = oc.datasets.make_laplace(int(case.split()[-1]), rng=rng).to_numpy().T
        region = oc.confidence_set(x, y, family, m=m, statistic=statistic, rng=rng)
        return {"rank": region.rank(theta), "rejects 1.4": not region.contains([theta[0], 1.4])}

    return trial


RANK_CASES = ["Laplace, n = 20", "Laplace, n = 500", "logistic, n = 6"]


def model_check_trial(interaction):
    def trial(rng):
        X = rng.normal(size=(400, 2))
        y = rng.random(400) < expit(X @ [1, -0.5] - 1 + interaction * X.prod(axis=1))
        return {"rejects": oc.goodness_of_fit(X, y, oc.Logistic(), rng=rng).pvalue <= 0.05}

    return trial


def correlated_sample(n, d, prevalence, rng):
    """Normal columns with correlation 0.5, and log-odds whose standard deviation is 1."""
    covariance = 0.5 + 0.5 * np.eye(d - 1)
    slopes = np.resize([1, -0.5], d - 1)
    slopes = slopes / np.sqrt(slopes @ covariance @ slopes)
    X = rng.normal(size=(n, d - 1)) @ np.linalg.cholesky(covariance).T
    psi = expit({0.3: -1.0, 0.03: -3.95}[prevalence] + X @ slopes)
    return X, rng.random(n) < psi, psi


def holds(band, truth):
    return ((band.low <= truth + 1e-9) & (truth - 1e-9 <= band.high)).all()


def enclosure_trial(n, d, prevalence, statistic="score"):
    def trial(rng):
        X, y, psi = correlated_sample(n, d, prevalence, rng)
        region = oc.confidence_set(X, y, oc.Logistic(), statistic=statistic, rng=rng)
        band = region.band(X)
        found = {"covers": holds(band, psi), "width": (band.high - band.low).mean()}
        if not np.isnan(region.estimate).any():
            design = np.c_[np.ones(n), X]
            middle = design @ region.estimate
            inverse = np.linalg.inv((design.T * expit(middle) * expit(-middle)) @ design)
            margin = np.sqrt(chi2.ppf(0.95, d) * ((design @ inverse) * design).sum(axis=1))
            low, high = expit(middle - margin), expit(middle + margin)
            found |= {
                "Scheffé covers": ((low <= psi) & (psi <= high)).all(),
                "Scheffé width": (high - low).mean(),
            }
        return found

    return trial


CEILING_CASES = {
    "strong": [3, -1.5],
    "moderate": [1, -0.5],
    "weak": [0.2, -0.1],
    "flat": [0, 0],
    "four cells": None,
}


def ceiling_trial(case):
    def trial(rng):
        X = rng.normal(size=(400, 2))
        score, psi = X[:, 0], expit(X @ (CEILING_CASES[case] or [0, 0]) - 1)
        if case == "four cells":
            score = rng.integers(4, size=400)
            X, psi = np.eye(4)[score, 1:], np.array([0.05, 0.3, 0.2, 0.5])[score]
        region = oc.confidence_set(X, rng.random(400) < psi, oc.Logistic(), rng=rng)
        best = oc.population_curve(psi)(BUDGETS)
        ceiling, headroom = region.ceiling(), region.headroom(score)
        return {
            "ceiling holds": holds(ceiling, best),
            "headroom holds": holds(headroom, best - oc.population_curve(psi, score)(BUDGETS)),
            "ceiling width": (ceiling.high - ceiling.low).mean(),
            "headroom width": (headroom.high - headroom.low).mean(),
        }

    return trial


def grid_trial(n, statistic):
    """The share of a fine grid's accepted points whose curves lie wholly inside the band."""

    def trial(rng):
        X, y, _ = correlated_sample(n, 2, 0.3, rng)
        region = oc.confidence_set(X, y, oc.Logistic(), statistic=statistic, rng=rng)
        steps = np.linspace(-16, 16, 61) / np.sqrt(n)
        found = region.rank_map(
            dict(zip(region.parameters, region.estimate[:, None] + steps, strict=True))
        )
        curves, band = region.family.probability(found.theta[found.accepted], X), region.band(X)
        return {"inside": ((band.low <= curves) & (curves <= band.high)).all(axis=1).mean()}

    return trial
