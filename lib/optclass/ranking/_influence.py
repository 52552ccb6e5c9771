"""How far a sample's curve strays from the true one, from each row's influence on it.

At budget p, row i moves the curve by φ = w (y - Λ) / p + Λ - M(p), where w is the part of the row
inside the top share and Λ is the hit rate at the cut-off. So φ depends only on the row's label and
on where it stands among the cut-offs. We call that its *kind*, and count kinds instead of rows.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from optclass.core.corners import interpolate, starts_group
from optclass.core.inputs import Floats
from optclass.core.ranked import Ranked
from optclass.core.sorting import descending

MOST_POINTS = 2_000
_CLIENTS_AT_ONCE = 2**14


class Influence:
    """φ for every kind of row and every budget of one curve."""

    def __init__(self, ranked: Ranked, budget: Floats) -> None:
        line, self.sample, self.budget = ranked.line, ranked.sample, budget
        corner, count = line.locate(budget)
        # Stretches of rows end at these corners: each group at a cut-off, and all between two such.
        edges = np.unique(np.r_[0, corner - 1, corner, len(line.count) - 1])
        ends = line.count[edges]
        taken = np.clip(count, ends[:-1, None], ends[1:, None]) - ends[:-1, None]
        lengths = np.diff(ends)[:, None]  # 0 where rows are too light to register
        inside = np.divide(taken, lengths, out=np.zeros_like(taken), where=lengths > 0)
        self.inside = np.repeat(inside, 2, axis=0)
        self.label = np.tile([0, 1], len(inside))
        self.estimate = line.hit_rate(budget)

        stretch = np.repeat(2 * np.arange(len(edges) - 1, dtype=np.int32), np.diff(edges))
        self.kinds = stretch.take(ranked.corner - 1) + self.sample.positive
        self.share, self.square = (
            np.bincount(self.kinds, values, len(self.label))
            for values in (self.sample.share, self.sample.square)
        )

        # The slope of the line of hits near the cut-off. Deep inside a tied group, that is the
        # group's own rate. Near its edge, another sample might well cut in the next group.
        reach = line.count[-1] / np.sqrt(self.sample.n_independent)
        window = np.clip([count - reach, count, count + reach], 0, line.count[-1])
        end = np.maximum(np.searchsorted(line.count, window), 1)
        hits = interpolate(line.count, line.hits, end, window)
        self.slope = (hits[2] - hits[0]) / (window[2] - window[0])
        # Where the hit rate jumps, the slope before the cut-off is not the slope after it.
        runs, both = np.diff(window, axis=0), np.tile(self.slope, (2, 1))
        self.one_sided_slopes = np.divide(np.diff(hits, axis=0), runs, out=both, where=runs > 0)

    def phi(self, slope: Floats) -> Floats:
        """With a row for each kind, and a column for each budget."""
        phi = self.inside * (self.label[:, None] - slope) / self.budget + slope - self.estimate
        return self._centred(phi)

    def surplus(self) -> Floats:
        """A row's influence on the share of the sample that lies above the true cut-off."""
        return self._centred(self.inside - self.budget)

    def _centred(self, values: Floats) -> Floats:
        if self.sample.prevalence is not None:
            # Each class then has a fixed share, and a row can only displace others of its class.
            for label in (0, 1):
                share = self.share[label::2]
                values[label::2] -= share @ values[label::2] / share.sum()
        return values

    def one_hit(self) -> Floats:
        """How far the curve moves if one row on the list gives way to one of the other class.

        Heavy negatives matter only in so far as there are hits at the cut-off to replace them.
        """
        sizes = typical_sizes(
            np.array([self.share[y::2] @ self.inside[y::2] for y in (0, 1)]),
            np.array([self.square[y::2] @ self.inside[y::2] for y in (0, 1)]),
            np.array([self.square[y::2].sum() / self.share[y::2].sum() for y in (0, 1)])[:, None],
        )
        copies = self.sample.copies  # of a hit count as one
        return np.asarray(
            copies * (self.slope * sizes[0] + (1 - self.slope) * sizes[1]) / self.budget
        )


def typical_sizes(share: Floats, square: Floats, overall: Floats) -> Floats:
    """The share that one more negative, and one more positive, would bring to a stretch of rows.

    The first axis is the class. A class may have few rows there, or none, so we add one whose size
    is that of its class `overall`, scaled by how heavy the stretch's own rows are for theirs.
    """
    total = share.sum(axis=0)
    heaviness = (square / overall).sum(axis=0) / np.where(total > 0, total, np.inf)
    guess = overall * heaviness
    return np.asarray((square + guess**2) / np.where(guess > 0, share + guess, np.inf))


class Covariance:
    """Of the means of any quantities that depend only on a row's kind under one score."""

    def __init__(self, influences: list[Influence]) -> None:
        self._influences, sample = influences, influences[0].sample
        self._n_clients = sample.n_clients
        # How much of two kinds meet in one client, for each pair of scores.
        if sample.client is None:
            self._meetings = {
                (a, b): _in_one_row(influences[a], influences[b]) for a, b in _pairs(influences)
            }
        else:
            self._meetings = _in_one_client(influences, sample.client, sample.share)

    def of(self, quantity: Callable[[Influence], Floats]) -> Floats:
        """`quantity` gives each score's values by kind and budget. Scores lie side by side."""
        values = [quantity(one) for one in self._influences]
        n_scores, n_budgets = len(values), values[0].shape[1]
        blocks = np.empty((n_scores, n_budgets, n_scores, n_budgets))
        for (a, b), meetings in self._meetings.items():
            blocks[a, :, b] = values[a].T @ (meetings @ values[b])
            blocks[b, :, a] = blocks[a, :, b].T
        return blocks.reshape(n_scores * n_budgets, -1) * self._n_clients / (self._n_clients - 1)

    def at_each_budget(self, first: list[Floats], second: list[Floats]) -> Floats:
        """Between one quantity under score a and another under score b, by a, b and budget."""
        found = np.empty((len(first), len(first), first[0].shape[1]))
        for (a, b), meetings in self._meetings.items():
            found[a, b] = (first[a] * (meetings @ second[b])).sum(axis=0)
            found[b, a] = (second[a] * (meetings @ first[b])).sum(axis=0)
        return found * self._n_clients / (self._n_clients - 1)


def _in_one_row(a: Influence, b: Influence) -> Any:
    if a is b:
        return sparse.diags_array(a.square)
    shape = len(a.label), len(b.label)
    sums = np.bincount(a.kinds * shape[1] + b.kinds, a.sample.square, shape[0] * shape[1])
    return sums.reshape(shape)


def _in_one_client(
    influences: list[Influence], client: NDArray[np.intp], share: Floats
) -> dict[tuple[int, int], Any]:
    order, ordered = descending(client)
    starts = np.r_[np.flatnonzero(starts_group(ordered)), len(client)].astype(np.int32)
    kinds, share = [one.kinds.take(order) for one in influences], share.take(order)
    meetings: dict[tuple[int, int], Any] = dict.fromkeys(_pairs(influences), 0)
    # A block of clients at a time, since a product visits them in no order.
    for first in range(0, len(starts) - 1, _CLIENTS_AT_ONCE):
        bounds = starts[first : first + _CLIENTS_AT_ONCE + 1]
        rows, turned = slice(bounds[0], bounds[-1]), []
        for one, kind in zip(influences, kinds, strict=True):
            shape = len(one.label), len(bounds) - 1
            table = sparse.csc_array((share[rows], kind[rows], bounds - bounds[0]), shape).tocsr()
            table.sum_duplicates()
            turned.append(table)
        tables = [table.T.tocsr() for table in turned]
        for a, b in meetings:
            meetings[a, b] += (turned[a] @ tables[b]).toarray()
    return meetings


def _pairs(influences: list[Influence]) -> list[tuple[int, int]]:
    return list(combinations_with_replacement(range(len(influences)), 2))
