"""What acting on a score's top share earns, and each row's influence on that.

At budget p, row i moves the profit by φ = w (g - Λ) + Λp - Π(p). Here g is the row's own profit, w
the part of it that is on the list, and Λ the mean profit of the rows at the cut-off.
"""

import numpy as np
from numpy.typing import NDArray

from optclass.core.corners import interpolate
from optclass.core.inputs import Floats
from optclass.core.ranked import Ranked


class Earnings:
    """One score's profit per case of the population, at each budget."""

    def __init__(self, ranked: Ranked, revenue: Floats, cost: Floats, budget: Floats) -> None:
        self._line, self._corner, sample = ranked.line, ranked.corner, ranked.sample
        self._gain, whole = revenue - cost, self._line.count[-1]
        self._end, self._count = self._line.locate(budget)
        self._part = interpolate(
            self._line.count, np.arange(len(self._line.count), dtype=float), self._end, self._count
        )

        mass = np.ones(len(revenue)) if sample.mass is None else sample.mass
        # Divided last, so that whole numbers which break even give exactly 0.
        self.estimate = self._on_list(mass * self._gain) / whole
        self.revenue_per_case = self._on_list(sample.share * np.abs(revenue)) / budget

        # The slopes come from the same stretches around the cut-off as those of a hit rate.
        reach = whole / np.sqrt(sample.n_independent)
        window = np.clip([self._count - reach, self._count, self._count + reach], 0, whole)
        end = np.maximum(np.searchsorted(self._line.count, window), 1)
        earned = interpolate(self._line.count, self._running(mass * self._gain), end, window)
        central = (earned[2] - earned[0]) / (window[2] - window[0])
        runs, both = np.diff(window, axis=0), np.tile(central, (2, 1))
        # Around the cut-off, before it and after it.
        self.slopes = np.vstack(
            [central, np.divide(np.diff(earned, axis=0), runs, out=both, where=runs > 0)]
        )

        # With a known prevalence, a row can only displace others of its class.
        self._stratum = (sample.positive & (sample.prevalence is not None)).astype(np.uint8)
        within = [sample.share * (self._stratum == k) for k in range(self._stratum.max() + 1)]
        self._means = [
            np.transpose([self._on_list(share * values) / share.sum() for share in within])
            for values in (self._gain, 1)
        ]

    def influence(self, rows: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """By budget and row: wg and w, each centred. φ is the first less Λ times the second."""
        inside = np.clip(self._part[:, None] - (self._corner[rows] - 1), 0, 1)
        earned, taken = (mean[:, self._stratum[rows]] for mean in self._means)
        return inside * self._gain[rows] - earned, inside - taken

    def _running(self, values: Floats) -> Floats:
        return np.cumsum(np.bincount(self._corner, values, len(self._line.count)))

    def _on_list(self, values: Floats) -> Floats:
        return interpolate(self._line.count, self._running(values), self._end, self._count)
