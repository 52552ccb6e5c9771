"""The broken line of hits against rows taken, from which every curve and index is read."""

from dataclasses import dataclass
from math import isclose, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optclass.core.inputs import LARGEST_EXACT_WHOLE, ROUNDING, Floats
from optclass.core.sorting import descending

# Rounding grows with the length of a running sum. In blocks of this size, ten million weights of
# 0.1 stay within ROUNDING of their corners.
_SUMMED_AT_ONCE = 2**13


@dataclass(frozen=True, eq=False)
class Corners:
    """Running totals from the highest score down: 0, then one entry per group of equal scores."""

    count: Floats
    hits: Floats
    # Not `count - hits`: with fractional weights that can step backwards, or cancel to nothing.
    misses: Floats
    # The score of each group, so one entry shorter than the totals.
    score: NDArray[Any]

    @property
    def prevalence(self) -> float:
        return float(self.hits[-1] / self.count[-1])

    def locate(self, budget: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The first corner at or after each budget, and the number of rows that the budget buys."""
        count = budget * self.count[-1]
        corner = np.maximum(np.searchsorted(self.count, count * (1 - ROUNDING)), 1)
        on_corner = self.count[corner] <= count * (1 + ROUNDING)
        return corner, np.where(on_corner, self.count[corner], count)

    def hits_at(self, corner: NDArray[np.intp], count: Floats) -> Floats:
        """The hits among the top `count` rows, given the corner that ends their last group."""
        return interpolate(self.count, self.hits, corner, count)

    def hit_rate(self, budget: Floats) -> Floats:
        # The rate is constant within the first group; moving to its end avoids 0/0 by underflow.
        corner, count = self.locate(np.maximum(budget, self.count[1] / self.count[-1]))
        return np.minimum(self.hits_at(corner, count) / count, 1.0)  # sums of weights round

    def is_whole(self) -> bool:
        """Whether all totals are whole numbers, so that arithmetic on them can be exact."""
        return self.count[-1] < LARGEST_EXACT_WHOLE and all(
            np.array_equal(total, np.rint(total)) for total in (self.count, self.hits)
        )


def interpolate(x: Floats, y: Floats, end: NDArray[np.intp], at: Floats) -> Floats:
    """Read y at `at` on the segment from corner `end - 1` to corner `end`."""
    start = end - 1
    width = x[end] - x[start]
    part = np.divide(at - x[start], width, out=np.ones(np.shape(at)), where=width > 0)
    return np.asarray(y[start] + np.clip(part, 0, 1) * (y[end] - y[start]))


def starts_group(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of some sorted keys differ from the one before."""
    is_start = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_start[1:])
    return is_start


def corner_of_rows(keys: NDArray[Any]) -> NDArray[np.int32]:
    """For each row, the corner that ends its group: 1 for the highest score."""
    order, ordered = descending(keys)
    corner = np.empty(len(keys), dtype=np.int32)
    corner[order] = np.cumsum(starts_group(ordered), dtype=np.int32)
    return corner


def count_rows(positive: NDArray[np.bool_], keys: NDArray[Any]) -> Corners:
    """Corners for rows of weight 1.

    Sorting all the scores, and the positives' scores again, is several times faster than one
    `argsort` that carries the labels along.
    """
    ordered = np.sort(keys)
    starts = np.flatnonzero(starts_group(ordered))
    distinct = ordered if len(starts) == len(keys) else ordered[starts]
    count = np.zeros(len(starts) + 1)
    np.subtract(len(keys), starts[::-1], out=count[1:])
    del ordered, starts

    of_positives = np.sort(keys[positive])
    starts = np.flatnonzero(starts_group(of_positives))
    hits = np.zeros_like(count)
    corner = len(distinct) - np.searchsorted(distinct, of_positives[starts])
    hits[corner] = np.diff(starts, append=len(of_positives))
    np.cumsum(hits, out=hits)
    return Corners(count, hits, count - hits, distinct[::-1])


def weigh_rows(
    outcome: NDArray[Any], ordered: NDArray[Any], is_start: NDArray[np.bool_], mass: Floats | None
) -> Corners:
    """Corners for rows that are in order already, each with an outcome or a probability."""
    totals = np.empty((3, np.count_nonzero(is_start) + 1))
    totals[:, 0] = 0
    done, so_far = 0, np.zeros(2)
    for start in range(0, len(ordered), _SUMMED_AT_ONCE):
        part = slice(start, start + _SUMMED_AT_ONCE)
        weights = np.ones(len(outcome[part])) if mass is None else mass[part]
        hits = weights * outcome[part]
        misses = weights - hits
        firsts = is_start[part]
        done += int(firsts[0]) - 1  # a group may go on from the last block
        if not firsts[1:].all():
            starts = np.r_[0, 1 + np.flatnonzero(firsts[1:])]
            hits, misses = np.add.reduceat(hits, starts), np.add.reduceat(misses, starts)
        block = totals[:, done + 1 : done + 1 + len(hits)]
        np.add(np.cumsum(hits, out=hits), so_far[0], out=block[1])
        np.add(np.cumsum(misses, out=misses), so_far[1], out=block[2])
        np.add(block[1], block[2], out=block[0])
        done, so_far = done + len(hits), block[1:, -1].copy()
    distinct = ordered if done == len(ordered) else ordered[is_start]
    return Corners(totals[0], totals[1], totals[2], distinct)


def never_below(upper: Corners, lower: Corners) -> bool:
    """Whether one line is at or above another everywhere, once both have the same length.

    The gap between two broken lines is linear between their corners, so the corners decide.
    """
    if upper.is_whole() and lower.is_whole():
        length = lcm(int(upper.count[-1]), int(lower.count[-1]))
        high, low = _stretched(upper, length), _stretched(lower, length)
        if high[1][-1] == low[1][-1]:
            return bool((_side(high, low) >= 0).all() and (_side(low, high) <= 0).all())
    elif isclose(upper.prevalence, lower.prevalence, rel_tol=ROUNDING):
        budget = np.concatenate([line.count[1:] / line.count[-1] for line in (upper, lower)])
        return bool((upper.hit_rate(budget) >= lower.hit_rate(budget) * (1 - ROUNDING)).all())
    raise ValueError(
        "other must have the same prevalence as this curve, as two scores for the same cases do; "
        f"found {lower.prevalence} against {upper.prevalence}."
    )


def _stretched(line: Corners, length: int) -> list[NDArray[Any]]:
    """Count and hits as integers, scaled to `length` rows and wide enough to multiply."""
    dtype = np.int64 if length < 2**31 else object
    factor = length // int(line.count[-1])
    return [total.astype(np.int64).astype(dtype) * factor for total in (line.count, line.hits)]


def _side(points: list[NDArray[Any]], line: list[NDArray[Any]]) -> NDArray[Any]:
    """Positive for the points above the line, negative below: a cross product, so no division."""
    (x, y), (count, hits) = points, line
    end = np.maximum(np.searchsorted(count, x), 1)
    run, rise = count[end] - count[end - 1], hits[end] - hits[end - 1]
    return np.asarray((y - hits[end - 1]) * run - (x - count[end - 1]) * rise)
