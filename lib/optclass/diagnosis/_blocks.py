"""Rows grouped by their predicted probability, without a look at their labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from optclass.core.corners import starts_group
from optclass.core.inputs import Floats, Indices

# A band's best runs hold about n^(2/3) rows. With this many blocks to n^(1/3), finer ones gain
# nothing that can be measured.
_FINENESS = 12
_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Blocks:
    """Stretches of rows, from the lowest probability up. Equal probabilities share a block."""

    probability: Floats  # of each row, in order
    starts: Indices

    @classmethod
    def of(cls, ordered: Floats) -> "Blocks":
        first = np.flatnonzero(starts_group(ordered))
        by_rank = (first + np.r_[first[1:], len(ordered)]) / (2 * len(ordered))
        # Rank alone would put a thin tail of high probabilities into one block.
        by_value = np.arcsin(np.sqrt(ordered[first])) / (np.pi / 2)
        block = np.floor((by_rank + by_value) / 2 * _FINENESS * np.cbrt(len(ordered)))
        return cls(ordered, first[starts_group(block)])

    @cached_property
    def size(self) -> Indices:
        return np.diff(self.starts, append=len(self.probability))

    def sums(self, values: NDArray[np.bool_] | Floats) -> Floats:
        """Over each block, along the last axis."""
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1, dtype=float))

    @cached_property
    def group_starts(self) -> Indices:
        """The blocks that begin up to ten groups, each of about a tenth of the rows."""
        middle = (self.starts + self.size / 2) / len(self.probability)
        return np.flatnonzero(starts_group(np.floor(_GROUPS * middle)))
