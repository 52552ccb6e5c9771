"""Building a curve and reading it, against scikit-learn, rapidstats and a bare sort."""

import numpy as np
import rapidstats.metrics
from sklearn.metrics import roc_curve

import optclass as oc
from measure import machine, peak_megabytes, report, seconds

ROWS = 5_000_000
BUDGETS = np.arange(1, 21) / 20


def contenders(n, tied, weighted):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.1
    score = y + rng.normal(size=n)
    if tied:
        score = score.round(1)
    weights = rng.exponential(size=n) if weighted else None

    def ours():
        curve = oc.improvement_curve(y, score, sample_weight=weights)
        return curve(BUDGETS), curve.roc_index

    calls = {
        "ours": ours,
        "scikit-learn": lambda: roc_curve(y, score, sample_weight=weights),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(y, score, sample_weight=weights),
        "sort": lambda: np.sort(score),
    }
    assert abs(ours()[1] - calls["rapidstats"]()) < 1e-6
    return calls


def measure(name, *, tied=False, weighted=False):
    calls = contenders(ROWS, tied, weighted)
    tenth = contenders(ROWS // 10, tied, weighted)["ours"]
    time = seconds({**calls, "tenth": tenth})
    memory = peak_megabytes(calls["ours"]) / peak_megabytes(calls["scikit-learn"])
    return {
        "Score": name,
        "Speed against scikit-learn": f"{time['scikit-learn'] / time['ours']:.1f}×",
        "Speed against rapidstats": f"{time['rapidstats'] / time['ours']:.1f}×",
        "Time in sorts": f"{time['ours'] / time['sort']:.1f}",
        "Memory against scikit-learn": f"{memory:.2f}×",
        "Time for ten times the rows": f"{time['ours'] / time['tenth']:.1f}×",
    }


if __name__ == "__main__":
    rows = [
        measure("continuous"),
        measure("heavily tied", tied=True),
        measure("continuous, weighted", weighted=True),
        measure("tied, weighted", tied=True, weighted=True),
    ]
    report("curve_speed", rows, machine("scikit-learn", "rapidstats"))
