"""A band for every row, against statsmodels fits of the same data."""

import warnings

import numpy as np
from statsmodels.discrete.discrete_model import Logit
from statsmodels.tools.sm_exceptions import ConvergenceWarning

import optclass as oc
from measure import machine, peak_megabytes, report, seconds
from studies import contours as studies


def statsmodels_fit(X, y):
    with warnings.catch_warnings():  # it cannot converge on a category with no positives
        warnings.simplefilter("ignore", ConvergenceWarning)
        return Logit(y, np.c_[np.ones(len(y)), X]).fit(disp=False)


def measure(n, d, *, rare=False):
    X, y, _ = studies.correlated(n, d, 0.3, np.random.default_rng(0))
    # The peer gets the sample without the empty category, on which it would take longer.
    fit = seconds({"peer": lambda: statsmodels_fit(X, y)}, rounds=3)["peer"]
    if rare:
        X[:, -1], y[: n // 100] = np.arange(n) < n // 100, False

    def ours():
        return oc.confidence_set(X, y, oc.Logistic(), rng=0).band(X)

    return {
        "Rows, parameters": f"{n:,}, {d}" + ", with an empty category" * rare,
        "Time in statsmodels fits": f"{seconds({'ours': ours}, rounds=1)['ours'] / fit:,.0f}",
        "Peak memory": f"{peak_megabytes(ours):.0f} MB",
    }


if __name__ == "__main__":
    rows = [measure(300, 5), measure(2000, 20)]
    rows += [
        measure(*size, rare=r) for size in [(10_000, 10), (100_000, 30)] for r in (False, True)
    ]
    report("limits_speed", rows, machine("statsmodels"))
