"""How far a sample's curve strays from the true one, from each row's influence on it.

At budget p, row i moves the curve by φ = w (y - Λ) / p + Λ - M(p), where w is the part of the row
inside the top share and Λ is the hit rate at the cut-off. So φ depends only on the row's label and
on where it stands among the cut-offs. We call that its *kind*, and count kinds instead of rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special

from optclass._inputs import Floats
from optclass.ranking._corners import Corners, interpolate
from optclass.ranking._largest_error import LargestError

MOST_POINTS = 2_000


@dataclass(frozen=True, eq=False)
class Rows:
    """What corners forget: the label, the weight and the client of each row."""

    positive: NDArray[np.bool_]
    weight: Floats
    # Numbers from 0. Without them, each row is a client.
    client: NDArray[np.intp] | None

    @cached_property
    def n_clients(self) -> float:
        """How many clients of equal size the sample is worth."""
        if self.client is None:
            return float(self.weight.sum())
        sizes = np.bincount(self.client, self.weight)
        return max(float(sizes.sum() ** 2 / (sizes @ sizes)), 2.0)  # Kish's formula

    @cached_property
    def n_independent(self) -> float:
        """How many independent rows the labels are worth: the clients, if rows are mere copies."""
        n = self.weight.sum()
        centred = self.positive - self.weight @ self.positive / n
        together = self.by_client(self.weight * centred)
        excess = (together @ together) / (self.weight @ centred**2)
        return float(max(n / max(excess, 1), self.n_clients))

    def by_client(self, values: Floats) -> Floats:
        return values if self.client is None else np.bincount(self.client, values).astype(float)


class Influence:
    """φ for every kind of row and every budget of one curve."""

    def __init__(self, line: Corners, budget: Floats, n_independent: float) -> None:
        corner, count = line.locate(budget)
        # Stretches of rows end at these corners: each group at a cut-off, and all between two such.
        self.edges = np.unique(np.r_[0, corner - 1, corner, len(line.count) - 1])
        ends = line.count[self.edges]
        inside = np.clip((count - ends[:-1, None]) / np.diff(ends)[:, None], 0, 1)
        self.inside = np.repeat(inside, 2, axis=0)
        self.estimate = line.hit_rate(budget)
        self.sizes = np.c_[np.diff(line.misses[self.edges]), np.diff(line.hits[self.edges])].ravel()

        # The slope of the line of hits near the cut-off. Deep inside a tied group, that is the
        # group's own rate. Near its edge, another sample might well cut in the next group.
        reach = line.count[-1] / np.sqrt(n_independent)
        window = np.clip([count - reach, count + reach], 0, line.count[-1])
        end = np.maximum(np.searchsorted(line.count, window), 1)
        hits = interpolate(line.count, line.hits, end, window)
        at_cut_off = (hits[1] - hits[0]) / (window[1] - window[0])

        label = np.tile([0, 1], len(inside))[:, None]
        self.phi = self.inside * (label - at_cut_off) / budget + at_cut_off - self.estimate

    def kinds(self, corner: NDArray[np.integer], positive: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The kind of each row, given the corner that ends its group."""
        stretch = np.repeat(np.arange(len(self.edges) - 1, dtype=np.int32), np.diff(self.edges))
        return np.asarray(2 * stretch[corner - 1] + positive)


def kinds_by_client(
    influences: list[Influence], corners: list[NDArray[np.int32]], rows: Rows
) -> sparse.csr_array:
    """How many rows of each kind every client has, with the scores' kinds side by side."""
    n, first = len(rows.positive), np.cumsum([0] + [len(one.phi) for one in influences])
    kinds = np.empty((n, len(influences)), dtype=np.int32)
    for j, (influence, corner) in enumerate(zip(influences, corners, strict=True)):
        kinds[:, j] = first[j] + influence.kinds(corner, rows.positive)
    starts = np.arange(0, kinds.size + 1, len(influences))
    weights = np.repeat(rows.weight, len(influences))
    by_row = sparse.csr_array((weights, kinds.ravel(), starts), shape=(n, first[-1]))
    if rows.client is None:
        return by_row
    return sparse.csr_array((np.ones(n), (rows.client, np.arange(n)))) @ by_row


def covariance(influences: list[Influence], together: sparse.csr_array, n_clients: float) -> Floats:
    """Of all the curves at all the budgets, given how often two kinds meet in one client."""
    phi = linalg.block_diag(*(one.phi for one in influences))
    n_rows = influences[0].sizes.sum()
    return np.asarray(phi.T @ (together @ phi) / n_rows**2 * n_clients / (n_clients - 1))


def curve_limits(
    line: Corners,
    grouped: tuple[NDArray[np.int32], Rows] | None,
    budget: Floats,
    confidence_level: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats, Floats]:
    """One curve's estimate, with limits that hold at all the budgets at once."""
    n_clients = grouped[1].n_clients if grouped else float(line.count[-1])
    influence = Influence(line, budget, grouped[1].n_independent if grouped else n_clients)
    if grouped:
        table = kinds_by_client([influence], [grouped[0]], grouped[1])
        together = table.T @ table
    else:
        together = sparse.diags_array(influence.sizes)
    # A last variable that is always 0 makes each error a difference.
    padded = np.pad(covariance([influence], together, n_clients), (0, 1))
    points = np.arange(len(budget))
    zero = np.full(len(budget), len(budget))
    errors = LargestError(padded, points, zero, n_clients, confidence_level, rng)

    # Normal limits fail near hit rates of 0 and 1. So we find the size of the binomial sample that
    # has the same variance, and take Clopper and Pearson's limits for that. Half an extra hit and
    # half an extra miss give a size even where every case in the top share has the same label.
    rate, inside = influence.estimate, influence.inside
    in_top = (influence.sizes @ inside) ** 2 / (inside * (together @ inside)).sum(axis=0)
    smoothed = (rate * in_top + 0.5) / (in_top + 1)
    spread = smoothed * (1 - smoothed)
    variance = errors.standard_error**2 + (spread - rate * (1 - rate)) / in_top
    # A few clients can agree by chance; they are still worth no more than their rows.
    size = spread / np.maximum(variance, spread / line.count[-1])
    tail = special.ndtr(-errors.critical)
    hits, misses = size * rate, size * (1 - rate)
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, tail), 0)
    high = np.where(misses > 0, special.betainccinv(hits + 1, misses, tail), 1)
    return rate, np.minimum(low, rate), np.maximum(high, rate)
