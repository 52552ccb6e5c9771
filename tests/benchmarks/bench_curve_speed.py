"""Building a curve and reading it, against scikit-learn, rapidstats and a bare sort.

NumPy sorts several times as fast on processors whose vector instructions it can use, so we measure
again in a process in which those are switched off.
"""

import json
import os
import subprocess
import sys

import numpy as np
import rapidstats.metrics
from sklearn.metrics import roc_curve

import optclass as oc
from measure import machine, peak_megabytes, report, seconds

ROWS = 5_000_000
BUDGETS = np.arange(1, 21) / 20


def vector_instructions():
    """Those that NumPy uses here, beyond the ones that it requires of every processor."""
    return np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])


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
    time = seconds({**calls, "tenth": tenth}, rounds=3)
    memory = peak_megabytes(calls["ours"]) / peak_megabytes(calls["scikit-learn"])
    row = {
        "Score": name,
        "Vector instructions": "on" if vector_instructions() else "off",
        "Speed against scikit-learn": f"{time['scikit-learn'] / time['ours']:.1f}×",
        "Speed against rapidstats": f"{time['rapidstats'] / time['ours']:.1f}×",
        "Time in sorts": f"{time['ours'] / time['sort']:.1f}",
        "Memory against scikit-learn": f"{memory:.2f}×",
        "Time for ten times the rows": f"{time['ours'] / time['tenth']:.1f}×",
    }
    return row, time["sort"]


def measure_all():
    """The table's rows, and the seconds of a bare sort of continuous scores."""
    rows, sorts = zip(
        measure("continuous"),
        measure("heavily tied", tied=True),
        measure("continuous, weighted", weighted=True),
        measure("tied, weighted", tied=True, weighted=True),
        strict=True,
    )
    return list(rows), sorts[0]


def measure_all_without_vectors():
    """NumPy chooses its instructions as it is imported, so this takes a new process."""
    environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(vector_instructions())}
    command = [sys.executable, __file__, "--without-vectors"]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


if __name__ == "__main__":
    if "--without-vectors" in sys.argv:
        assert not vector_instructions()
        print(json.dumps(measure_all()))
    else:
        rows, sort = measure_all()
        note = machine("scikit-learn", "rapidstats")
        if vector_instructions():
            more, slow_sort = measure_all_without_vectors()
            rows += more
            slower = f"{slow_sort / sort:.1f} times as long"
            note = f"With vector instructions off, a bare sort takes {slower}. {note}"
        report("curve_speed", rows, note)
