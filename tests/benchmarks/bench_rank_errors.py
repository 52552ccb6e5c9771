"""Exactness and power of the rank test."""

from itertools import product

import numpy as np
from scipy.stats import chisquare

import optclass as oc
from measure import percent, report
from studies import scenarios


def rank_row(case, statistic):
    runs = oc.simulate(scenarios.rank_trial(case, statistic), 5000, rng=1, n_jobs=-1)
    flat = chisquare(np.bincount(runs["rank"], minlength=21)[1:]).pvalue
    return {
        "Sample": case,
        "Statistic": statistic,
        "Coverage at 95% (%)": percent(runs["rank"] <= 19),
        "p-value for uniform ranks": f"{flat:.2f}",
        "Power against scale 1.4 (%)": percent(runs["rejects 1.4"]) if "Laplace" in case else "",
    }


if __name__ == "__main__":
    cases = product(scenarios.RANK_CASES, ["deviance", "score", "mle"])
    report("rank_errors", [rank_row(*case) for case in cases])
