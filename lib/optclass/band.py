"""Limits that hold at many points at once."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from optclass._inputs import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Band:
    """An estimate with lower and upper limits, which hold at all of its points at once.

    ``at`` holds the points: budgets, or the labels of rows. ``estimate``, ``low`` and ``high`` are
    arrays of the same length. ``confidence_level`` is the chance that no point is missed.
    ``quantity`` says what is estimated, and ``axis`` what the points are.

    Examples
    --------
    >>> curve = oc.improvement_curve([1, 1, 0, 0] * 100, [9, 5, 5, 1] * 100)
    >>> curve.band([0.5, 1], rng=0)
    95% band for the hit rate, holding at all 2 points at once
            estimate    low   high
    budget...
    0.5         0.75  0.6...  0.8...
    1.0         0.50  0.44...  0.55...
    """

    at: NDArray[Any]
    estimate: Floats
    low: Floats
    high: Floats
    confidence_level: float
    quantity: str = "hit rate"
    axis: str = "budget"

    def to_frame(self) -> pd.DataFrame:
        """The columns ``estimate``, ``low`` and ``high``, indexed by ``at``.

        >>> curve = oc.improvement_curve([1, 0] * 50, [2, 1] * 50)
        >>> curve.band(rng=0).to_frame().shape
        (20, 3)
        """
        columns = {"estimate": self.estimate, "low": self.low, "high": self.high}
        return pd.DataFrame(columns, index=pd.Index(self.at, name=self.axis))

    def __repr__(self) -> str:
        scope = f", holding at all {len(self.at):,} points at once" if len(self.at) > 1 else ""
        title = f"{100 * self.confidence_level:.4g}% band for the {self.quantity}{scope}"
        return f"{title}\n{self.to_frame().round(3)!r}"
