"""How far the profits of several scores, and their differences, stray from the true ones.

Values are often skewed: a sample that lacks the largest has a low mean and a low variance too. So
we let the variance grow as the true profit moves away from the estimate, at the rate that the third
moment suggests. For a count of rare hits, this gives Wilson's limits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from optclass.core.corners import starts_group
from optclass.core.inputs import Floats
from optclass.core.progress import progress
from optclass.core.sample import Sample
from optclass.decisions._earnings import Earnings
from optclass.ranking._differences import all_pairs, worst_errors
from optclass.ranking._largest_error import LargestError

_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class ProfitErrors:
    """By score, score and budget. A last score does nothing, so a profit is a difference too."""

    variance: Floats
    third_moment: Floats
    one_case: Floats  # how far one more typical hit, or one heavy miss, would move the profit
    critical: float

    @classmethod
    def of(
        cls,
        scores: list[Earnings],
        sample: Sample,
        revenue: Floats,
        level: float,
        rng: np.random.Generator,
    ) -> "ProfitErrors":
        n_scores, n_budgets = len(scores) + 1, len(scores[0].estimate)
        slopes = np.zeros((3, n_budgets, n_scores, 1))
        slopes[:, :, :-1, 0] = np.stack([score.slopes for score in scores], axis=-1)
        covariance = np.zeros((n_scores * n_budgets,) * 2)
        moments = np.zeros((5, n_budgets, n_scores, n_scores))
        for earned, taken, times in _terms(scores, sample):
            central, before, after = earned - slopes * taken
            flat = central.swapaxes(0, 1).reshape(len(covariance), -1)
            covariance += (flat * times) @ flat.T
            pairs = (before, before), (after, after), (before, after), (taken, taken)
            for total, (a, b) in zip(moments, [*pairs, (central**2, central)], strict=True):
                total += (a * times) @ b.swapaxes(1, 2)

        *second, cubes = moments.transpose(0, 2, 3, 1)
        own = np.einsum("aak->ak", cubes)
        third = own[:, None] - 3 * cubes + 3 * cubes.swapaxes(0, 1) - own
        n = sample.n_clients
        errors = LargestError(covariance, *all_pairs(n_scores, n_budgets), n, level, rng)
        one_hit = _typical(sample, np.abs(revenue))
        one_miss = _typical(sample, (~sample.positive).astype(float))
        at_stake = np.array([score.revenue_per_case for score in scores] + [np.zeros(n_budgets)])
        one_case = np.maximum(one_hit, one_miss * np.maximum(at_stake[:, None], at_stake))
        return cls(worst_errors(*second) ** 2 * n / (n - 1), third, one_case, errors.critical)

    def margins(self, a: int, b: int) -> tuple[Floats, Floats]:
        """How far below the estimate of a minus b, and how far above it, the limits lie."""
        # A list with no hit, or with no miss, has no variance to go by. So we add one case.
        one, third = self.one_case[a, b], self.third_moment[a, b]
        variance = self.variance[a, b] + one**2
        # The roots of margin² = critical² (variance + growth × margin).
        growth = np.maximum([one**3 - third, one**3 + third], 0) / np.where(variance, variance, 1)
        half = self.critical**2 * growth / 2
        below, above = half + np.sqrt(half**2 + self.critical**2 * variance)
        return below, above


def _typical(sample: Sample, values: Floats) -> float:
    """What one client adds to the mean of some values, if each is met in proportion to that."""
    total = float(sample.share @ values)
    return sample.variance_of_mean(values) / total if total else 0.0


def _terms(scores: list[Earnings], sample: Sample) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Some clients' parts of the error, by budget, score and client, and how often each occurs."""
    shape = len(scores[0].estimate), len(scores) + 1
    for rows in progress(_batches(sample, _VALUES_AT_ONCE // (shape[0] * shape[1])), "profit"):
        parts = np.zeros((2, *shape, len(rows)))
        for k, score in enumerate(scores):
            parts[0, :, k], parts[1, :, k] = score.influence(rows)
        if sample.client is None:
            parts *= sample.size[rows]
            yield parts[0], parts[1], np.ones(1) if sample.count is None else sample.count[rows]
        else:
            starts = np.flatnonzero(starts_group(sample.client[rows]))
            parts = np.add.reduceat(parts * sample.share[rows], starts, axis=-1)
            yield parts[0], parts[1], np.ones(1)


def _batches(sample: Sample, size: int) -> list[NDArray[np.intp]]:
    """The rows, in batches of about this size that split no client."""
    cuts = np.arange(0, len(sample.positive), max(size, 1024))
    if sample.client is None:
        return np.split(np.arange(len(sample.positive)), cuts[1:])
    order = np.argsort(sample.client, kind="stable")
    ordered = sample.client[order]
    return np.split(order, np.unique(np.searchsorted(ordered, ordered[cuts]))[1:])
