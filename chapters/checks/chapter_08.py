"""The rank test."""

from itertools import product
from math import prod
from typing import Any

import numpy as np
from scipy import special, stats

from optclass.confidence.families import LaplaceMixture, Logistic
from optclass.confidence.region import confidence_set
from optclass.datasets.laplace import make_laplace
from optclass.teaching.answer import Answer


def check_choose_m(smallest_m: Answer, highest_level: Answer, two_sided_level: Answer) -> str:
    smallest_m.equals(
        min(m for m in range(1, 1001) if m * 975 % 1000 == 0),
        "The level is s/m, for a whole number s. Write 97.5% as a fraction in lowest terms.",
        within=0,
        mistakes=[
            (39, "That is the number of fakes. The real sample counts towards m too."),
            *((m, "That gives the level, but so does a smaller m.") for m in (80, 200, 1000)),
        ],
    )
    highest_level.equals(
        9 / 10,
        "The set must reject at least one rank. What share of the ranks is left?",
        within=0.005,
        mistakes=[(10 / 11, "The real sample is one of the m, so there are only m ranks.")],
    )
    two_sided_level.equals(
        len(range(3, 48)) / 50,
        "Count the ranks that the set keeps. Each has the same chance.",
        within=0.005,
        mistakes=[
            (44 / 50, "Both r and s are kept. Count the ranks again."),
            (47 / 50, "The ranks below r are rejected too."),
        ],
    )
    return "The level is the share of the m ranks that the set keeps."


def check_winning_ties(coverage_winning_ties: Answer) -> str:
    for chances, m, s in [
        ([0.5, 0.5], 3, 2),
        ([0.2, 0.7, 0.1], 5, 3),
        ([0.6, 0.1, 0.2, 0.1], 4, 1),
    ]:
        # Every line-up in turn, which owes nothing to the formula that the exercise asks for.
        winning = losing = 0.0
        for real, *fakes in product(range(len(chances)), repeat=m):
            weight = prod(chances[value] for value in (real, *fakes))
            winning += weight * (1 + sum(fake < real for fake in fakes) <= s)
            losing += weight * (1 + sum(fake <= real for fake in fakes) <= s)
        coverage_winning_ties(chances, m, s).equals(
            winning,
            "Fix the real sample's distance. How many fakes are there, what is each one's chance "
            "of being strictly closer, and how many may be so if the rank is at most s?",
            within=0.0005,
            mistakes=[
                (s / m, "That is the coverage with the random ordering. Here it is only a bound."),
                (losing, "There the real sample loses its ties. Count strictly closer fakes only."),
            ],
        )
    return "Without the random ordering the set is still safe, but it is not exact."


def check_no_variables(rate_limits: Answer) -> str:
    rates = np.arange(1, 1000) / 1000
    for hits, n, seed in [(3, 12, 1), (14, 20, 2), (1, 7, 3)]:
        limits = rate_limits(hits, n, seed)
        X, y = np.empty((n, 0)), np.arange(n) < hits
        region = confidence_set(X, y, Logistic(), m=2000, statistic="score", rng=seed)
        right = rates[region.contains(special.logit(rates)[:, None])][[0, -1]]
        limits.require(
            np.ptp(limits.numbers(2)) <= 1, "Give rates. The family's parameter is their log-odds."
        )
        limits.equals(
            right,
            "Use the function's own hits, n and seed, with m = 2000 and the score statistic. Turn "
            "each rate into log-odds before you ask whether the set contains it.",
            within=0.002,
            mistakes=[
                (
                    tuple(stats.binomtest(hits, n).proportion_ci()),
                    "That is Clopper and Pearson's interval. Find the limits of the rank test.",
                )
            ],
        )
    return "With no variables, the rank test gives an exact confidence set for a proportion."


def check_own_distance(my_distance: Answer) -> str:
    def distance(X: Any, y: Any, probability: Any) -> float:
        return my_distance(X, y, probability, shown="X, y, probability").number()

    runs, wanted, scales = 100, 0.8, [1.5, 0.6]
    rng, rejected = np.random.default_rng(8), np.zeros(2)
    for _ in range(runs):
        x, y = make_laplace(500, rng=rng).to_numpy().T
        region = confidence_set(x, y, LaplaceMixture(), m=20, statistic=distance, rng=rng)
        rejected += np.logical_not(region.contains([(0.5, scale) for scale in scales]))
    power = rejected / runs
    enough = power >= wanted - 4 * np.sqrt(wanted * (1 - wanted) / runs)
    found = (
        f"It rejects the scale 1.5 in {power[0]:.0%} of {runs} samples, and 0.6 in {power[1]:.0%}."
    )
    my_distance.require(
        enough.any(),
        f"{found} A wrong scale moves the residuals in opposite ways on the two sides of x = 0. "
        "Keep them from cancelling.",
    )
    my_distance.require(
        enough.all(), f"{found} A distance must be large for a departure in either direction."
    )
    return found


def check_copies_rank(copied_trial: Answer) -> str:
    runs = 250
    mended: list[float] = []
    for copies in (2, 10):
        outcomes = np.array([_one_trial(copied_trial, copies, run) for run in range(runs)])
        found = outcomes[:, 0].mean()
        # For many cases, each fake's statistic is exponential (chi-square, with two parameters),
        # and the real one's is `copies` times such a number. This is the chance that it is not the
        # largest of 20.
        expected = 1 - special.beta(1 / copies, 20) / copies
        copied_trial.require(
            abs(found - expected) <= _margin(expected, runs),
            f"With {copies} copies, its first set holds the truth in {found:.0%} of {runs} trials. "
            "Draw 100 new cases from rng, repeat each x with its label `copies` times, and make "
            "the 95% set with m = 20 and the score statistic.",
        )
        mended.extend(outcomes[:, 1])
    copied_trial.require(
        abs(np.mean(mended) - 0.95) <= _margin(0.95, len(mended)),
        f"Its second set holds the truth in {np.mean(mended):.0%} of {len(mended)} trials. "
        "Make that set from one row for each case.",
    )
    return "Copies cost coverage, more copies cost more, and one row for each case restores it."


def _one_trial(trial: Answer, copies: int, run: int) -> Any:
    result = trial(copies, np.random.default_rng([copies, run]), shown=f"{copies}, rng")
    holds = result.numbers(2)
    result.require(
        np.isin(holds, [0, 1]).all(), "It should say True or False for each set of one trial."
    )
    return holds


def _margin(chance: float, runs: int) -> float:
    """Four Monte Carlo errors of a share."""
    return float(4 * np.sqrt(chance * (1 - chance) / runs))
