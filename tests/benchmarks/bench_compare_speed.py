"""Comparing seven scores, against seven calls of scikit-learn's roc_auc_score; and profit."""

import numpy as np
from sklearn.metrics import roc_auc_score

import optclass as oc
from measure import machine, peak_megabytes, report, seconds


def contenders(n, grouped):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.1
    scores = {name: y + rng.normal(size=n) for name in "abcdefg"}
    groups = rng.integers(n // 2, size=n) if grouped else None
    value = rng.lognormal(2, 1, n)
    return {
        "ours": lambda: oc.compare(y, scores, groups=groups, rng=0),
        "one value": lambda: oc.profit(y, scores, value=9, cost=1, groups=groups, rng=0),
        "a value for each row": lambda: oc.profit(
            y, scores, value=value, cost=1, groups=groups, rng=0
        ),
        "peer": lambda: [roc_auc_score(y, score) for score in scores.values()],
    }


def measure(grouped):
    calls = contenders(300_000, grouped)
    tenfold = contenders(3_000_000, grouped)["ours"]
    time = seconds({"ours": calls["ours"], "peer": calls["peer"], "tenfold": tenfold}, rounds=3)
    return {
        "Rows": "about two per client" if grouped else "independent",
        "Time against seven `roc_auc_score` calls": f"{time['ours'] / time['peer']:.2f}×",
        "Peak memory": f"{peak_megabytes(calls['ours']):.0f} MB",
        "Time for ten times the rows": f"{time['tenfold'] / time['ours']:.1f}×",
    }


def profit_row(n, grouped):
    calls = contenders(n, grouped)
    del calls["peer"]
    time = seconds(calls, rounds=3)
    ratios = {name.capitalize(): f"{time[name] / time['ours']:.2f}×" for name in list(calls)[1:]}
    return {"Rows": f"{n:,}, about two per client" if grouped else f"{n:,}", **ratios}


if __name__ == "__main__":
    report("compare_speed", [measure(False), measure(True)], machine("scikit-learn"))
    sizes = [(2000, False), (300_000, False), (300_000, True)]
    report("profit_speed", [profit_row(*size) for size in sizes])
