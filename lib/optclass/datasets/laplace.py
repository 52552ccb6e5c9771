"""Paper B's simulated example."""

from __future__ import annotations

import numpy as np
import pandas as pd

from optclass.core import inputs


def make_laplace(n: int, *, rng: inputs.Seed = None) -> pd.DataFrame:
    """**Simulated** cases: ``target`` is a fair coin, and ``x`` is Laplace with scale 1.

    Its centre is 1 for the positives and −1 for the negatives. So the truth is
    :class:`~optclass.LaplaceMixture` with θ = (0.5, 1). See Chapter 9.

    Examples
    --------
    >>> import optclass as oc
    >>> sample = oc.datasets.make_laplace(2000, rng=0)
    >>> print(sample.groupby("target")["x"].median().round(1).to_string())
    target
    0   -1.1
    1    1.0
    """
    generator = np.random.default_rng(rng)
    target = generator.integers(2, size=inputs.as_count(n, "n"))
    return pd.DataFrame({"x": generator.laplace(2 * target - 1), "target": target})
