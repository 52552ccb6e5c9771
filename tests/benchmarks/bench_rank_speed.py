"""A grid of ranks, against a loop over statsmodels fits; and how time and memory grow.

With the argument `memory`, it measures only the memory for a million rows.
"""

import sys
import time

import numpy as np
from scipy.special import logit

import optclass as oc
from measure import machine, peak_megabytes, report, seconds
from support.slow_ranks import statsmodels_rank

STATISTICS = ["deviance", "score", "mle"]


def grid(side):
    """Paper B's grid for its Figure 2, as an intercept and a slope."""
    mesh = np.meshgrid(logit(np.linspace(0.4, 0.575, side)), 1 / np.linspace(0.78, 1.25, side))
    return np.stack(mesh, axis=-1).reshape(-1, 2)


def region(n, m, statistic):
    x, y = oc.datasets.make_laplace(n, rng=0).to_numpy().T
    feature = 2 * np.clip(x, -1, 1)
    return oc.confidence_set(feature, y, oc.Logistic(), m=m, statistic=statistic, rng=0), feature, y


def measure(statistic, loop_seconds):
    small, tenfold = region(500, 20, statistic)[0], region(5000, 20, statistic)[0]
    points, more = grid(51), np.tile(grid(51), (10, 1))
    calls = {
        "base": lambda: small.rank(points),
        "rows": lambda: tenfold.rank(points),
        "points": lambda: small.rank(more),
    }
    taken = seconds(calls, rounds=3)
    memory = peak_megabytes(lambda: region(10_000, 200, statistic)[0].rank(points))
    return {
        "Statistic": statistic,
        "Speed against the loop": f"{loop_seconds / taken['base']:,.0f}×",
        "Time for ten times the rows": f"{taken['rows'] / taken['base']:.1f}×",
        "Time for ten times the points": f"{taken['points'] / taken['base']:.1f}×",
        "Peak memory, 10,000 rows and m = 200": f"{memory:.0f} MB",
    }


def million_rows(statistic):
    rng = np.random.default_rng(0)
    X, theta = rng.normal(size=(1_000_000, 2)), [-1, 0.5, 0.5]
    y = rng.random(len(X)) < oc.Logistic().probability(theta, X)

    def make_and_rank():
        return oc.confidence_set(X, y, oc.Logistic(), statistic=statistic, rng=0).rank(theta)

    return {
        "Statistic": statistic,
        "Peak memory, a million rows and m = 200": f"{peak_megabytes(make_and_rank):.0f} MB",
    }


def report_memory():
    report("rank_memory", [million_rows(statistic) for statistic in STATISTICS], machine())


def report_speed():
    ours, feature, y = region(500, 20, "mle")
    statsmodels_rank(ours, feature, y, ours.estimate)  # to warm up
    start = time.perf_counter()
    slow = [statsmodels_rank(ours, feature, y, theta) for theta in grid(51)]
    loop_seconds = time.perf_counter() - start
    agreed = (ours.rank(grid(51)) == slow).sum()
    same = f'The loop and `"mle"` agree on {agreed:,} of {len(slow):,} ranks.'
    rows = [measure(statistic, loop_seconds) for statistic in STATISTICS]
    report("rank_speed", rows, f"{same} {machine('statsmodels')}")


if __name__ == "__main__":
    if sys.argv[1:] != ["memory"]:
        report_speed()
    report_memory()
