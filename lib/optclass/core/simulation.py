"""Repeating a random experiment, on any number of cores, with one result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from optclass.core import inputs
from optclass.core.progress import no_progress, progress
from optclass.core.threads import one_thread

Trial: TypeAlias = Callable[[np.random.Generator], Mapping[Any, Any]]

_MOST_BATCHES = 50


def simulate(
    trial: Trial, n_runs: int, *, rng: inputs.Seed = None, n_jobs: int | None = None
) -> pd.DataFrame:
    """Run ``trial(rng)`` many times, and give a table with a row for each run.

    Each run gets a random stream of its own, so the table is the same for any ``n_jobs``, and more
    runs extend it without changing the earlier rows. Long work shows a progress bar, except in a
    notebook that is being run by a program. See Chapter 5.

    Parameters
    ----------
    trial
        Takes a NumPy ``Generator``, draws all its random numbers from it, and returns a dictionary.
    n_runs
        How many times to run it.
    rng
        A seed or a NumPy ``Generator``.
    n_jobs
        The number of processes, as in joblib: -1 uses every core.

    Examples
    --------
    >>> import optclass as oc
    >>> def trial(rng):  # a useless score, judged on 100 cases
    ...     curve = oc.improvement_curve([0, 1] * 50, rng.random(100))
    ...     return {"lucky": curve(0.1) >= 0.7}
    >>> lucky = oc.simulate(trial, 1000, rng=0)["lucky"]
    >>> print(f"7 or more hits in 10: {lucky.mean():.0%} ± {lucky.sem():.0%} of runs")
    7 or more hits in 10: 18% ± 1% of runs
    """
    if not callable(trial):
        raise ValueError(f"trial must be a function of a Generator; found {type(trial).__name__}.")
    n_runs = inputs.as_count(n_runs, "n_runs")
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()
    batches = np.array_split(np.arange(n_runs), min(n_runs, _MOST_BATCHES))
    # Workers that are threads share this one's limit, and may not be allowed to set it themselves.
    with one_thread():
        results = Parallel(n_jobs, return_as="generator")(
            delayed(_run)(trial, entropy, batch.tolist()) for batch in batches
        )
        rows = [row for batch in progress(results, "simulating", len(batches)) for row in batch]
    return pd.DataFrame(rows)


def _run(trial: Trial, entropy: list[int], runs: list[int]) -> list[dict[Any, Any]]:
    rows = []
    # One thread everywhere: a sum that is shared between threads can round differently.
    with no_progress(), one_thread():
        for run in runs:
            row = trial(np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[run])))
            if not isinstance(row, Mapping):
                raise ValueError(f"trial must return a dictionary; found {type(row).__name__}.")
            rows.append(dict(row))
    return rows
