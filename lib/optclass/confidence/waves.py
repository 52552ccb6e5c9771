"""The patterns that the model check looks for among the residuals."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from optclass.confidence.design import BATCH
from optclass.core.inputs import Floats

# A column alone gets cosines with up to this many half periods.
_MOST_HALF_PERIODS = 6
# Every pair of columns gets its product. Beyond that it gets products of these cosines, unless the
# pairs are too many, when a random few do.
_FOR_PAIRS = [(1, 2), (2, 1), (2, 2)]
_MOST_PAIRS = 100


class Waves:
    """Cosines in the ranks of one column, and products of those of two.

    Ranks ignore units and codes such as 9999. Waves in all columns at once would fade as columns
    are added.
    """

    def __init__(self, x: Floats, rng: np.random.Generator) -> None:
        self._ranks = np.empty(x.shape)
        for j, column in enumerate(x.T):
            self._ranks[:, j] = (stats.rankdata(column) - 0.5) / len(x)
        width = x.shape[1]
        pairs = np.transpose(np.triu_indices(width, 1))
        # A wave is two (column, speed) factors, of which one has speed 0 if it is in one column.
        waves = [
            (j, speed, j, 0) for j in range(width) for speed in range(1, _MOST_HALF_PERIODS + 1)
        ]
        waves += [(a, 1, b, 1) for a, b in pairs]
        some = rng.permutation(pairs)[:_MOST_PAIRS]
        waves += [(a, first, b, second) for a, b in some for first, second in _FOR_PAIRS]
        self._factors = np.reshape(waves, (-1, 2, 2)).astype(int).T
        self.size = len(waves)

    def blocks(self, n_samples: int) -> Iterator[slice]:
        """Rows, so few at a time that memory does not grow with them."""
        size = max(64, 8 * BATCH // max(n_samples, self.size))
        return (slice(start, start + size) for start in range(0, len(self._ranks), size))

    def at(self, rows: slice) -> Floats:
        """With a row for each of these rows, and a column for each wave."""
        cosines = np.cos(np.pi * self._ranks[rows, :, None] * np.arange(_MOST_HALF_PERIODS + 1))
        columns, speeds = self._factors
        return np.asarray(cosines[:, columns[0], speeds[0]] * cosines[:, columns[1], speeds[1]])
