"""Exactness and power of the rank test, and level and power of the model check."""

from itertools import product

import numpy as np
from scipy.stats import chisquare

import optclass as oc
import scenarios
from measure import percent, report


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


def model_check_row(interaction):
    runs = oc.simulate(scenarios.model_check_trial(interaction), 2000, rng=1, n_jobs=-1)
    return {
        "Coefficient of the missed term": interaction,
        "Rejections (%)": percent(runs["rejects"]),
    }


if __name__ == "__main__":
    report(
        "rank_errors", [rank_row(*case) for case in product(scenarios.RANK_CASES, ["score", "mle"])]
    )
    report("model_check", [model_check_row(0), model_check_row(1)])
