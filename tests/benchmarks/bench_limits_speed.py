"""A band for every row, against statsmodels fits of the same data."""

import numpy as np
from statsmodels.discrete.discrete_model import Logit

import optclass as oc
import scenarios
from measure import machine, peak_megabytes, report, seconds


def contenders(n):
    X, y, _ = scenarios.correlated_sample(n, 10, 0.3, np.random.default_rng(0))
    design = np.c_[np.ones(n), X]
    return {
        "ours": lambda: oc.confidence_set(X, y, oc.Logistic(), rng=0).band(X),
        "peer": lambda: [Logit(y, design).fit(disp=False) for _ in range(200)],
    }


if __name__ == "__main__":
    time = seconds(contenders(10_000), rounds=3)
    row = {
        "Time against 200 fits, 10,000 rows": f"{time['ours'] / time['peer']:.2f}×",
        "Peak memory, 100,000 rows": f"{peak_megabytes(contenders(100_000)['ours']):.0f} MB",
    }
    report("limits_speed", [row], machine("statsmodels"))
