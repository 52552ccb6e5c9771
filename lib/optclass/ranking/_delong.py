"""DeLong's paired test of equal ROC indexes, allowing for clients with several rows."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from optclass._inputs import Floats
from optclass.ranking._corners import Corners
from optclass.ranking._influence import Rows


def roc_index_pvalues(
    lines: list[Corners], corners: list[NDArray[np.int32]], indexes: Floats, rows: Rows
) -> Floats:
    """A symmetric matrix of p-values, adjusted over all pairs by Holm's method."""
    n_positive, n_negative = (
        Rows(rows.positive[kept], rows.weight[kept], _subset(rows.client, kept)).n_clients
        for kept in (rows.positive, ~rows.positive)
    )
    influence = []
    for line, corner, index in zip(lines, corners, indexes, strict=True):
        # The share of its duels that a row of each group wins, less the mean of those shares.
        negative = (line.hits[1:] + line.hits[:-1]) / 2 / line.hits[-1] - index
        positive = 1 - (line.misses[1:] + line.misses[:-1]) / 2 / line.misses[-1] - index
        negative *= _unbiased(n_negative) / line.misses[-1]
        positive *= _unbiased(n_positive) / line.hits[-1]
        influence.append(rows.by_client(np.c_[negative, positive][corner - 1, 1 * rows.positive]))
    stacked = np.array(influence)
    covariance = stacked @ stacked.T

    a, b = np.triu_indices(len(lines), 1)
    total = covariance[a, a] + covariance[b, b]
    variance = total - 2 * covariance[a, b]
    # Where the sample shows no variation, as between a perfect score and a constant, we take the
    # largest variance that the difference could have if neither score knew anything.
    unknown = (variance <= 1e-12 * total + 1e-30) | (min(n_positive, n_negative) < 2)
    variance[unknown] = (n_positive + n_negative + 1) / (3 * n_positive * n_negative)
    gap = np.abs(indexes[a] - indexes[b])
    z = np.where(gap > 1e-14, gap, 0) / np.sqrt(variance)
    tail = special.ndtr(-z) if rows.client is None else special.stdtr(rows.n_clients - 1, -z)

    order = np.argsort(tail)
    adjusted = np.maximum.accumulate(2 * tail[order] * np.arange(len(order), 0, -1))
    pvalues = np.ones_like(covariance)
    pvalues[a[order], b[order]] = pvalues[b[order], a[order]] = np.minimum(adjusted, 1)
    return pvalues


def _subset(client: NDArray[np.intp] | None, kept: NDArray[np.bool_]) -> NDArray[np.intp] | None:
    return None if client is None else client[kept]


def _unbiased(n: float) -> float:
    return float(np.sqrt(n / max(n - 1, 1)))
