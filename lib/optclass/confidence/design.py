"""The rows of a model whose log-odds are linear, in the form that is best for computing."""

from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from optclass.core.inputs import Floats

# Numbers per array in a batch: few enough to stay in the processor's cache.
BATCH = 2**16
# A part of a vector that is this small, beside the whole, is taken for rounding error.
NEGLIGIBLE = 1e-9
# So is a variation of a column this small beside its mean, which is near its last digits.
_LAST_DIGITS = 1e-13
# Keeps information invertible: a little more than its own rounding error, as a share of its trace.
_RIDGE = 1e-14
# The same for each row, where all probabilities are 0 or 1 and the trace vanishes too.
_LEAST_VARIANCE = 1e-20
# Storing each row's products of features makes many informations one matrix product.
_MOST_PRODUCTS = 4_000_000
_ALL = slice(None)


def distinct_rows(matrix: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct rows, and which of them each row is."""
    # Comparing rows as bytes is far faster than axis=0. Adding 0 turns -0.0 into 0.0.
    rows = np.ascontiguousarray(np.c_[matrix + 0.0, np.zeros(len(matrix))])
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[first], which


def null_space(rows: Floats) -> Floats:
    """Orthonormal columns for the directions that move none of the rows."""
    # scipy.linalg.null_space would make a square matrix with a side for every row.
    size = rows.shape[1]
    root = np.linalg.qr(np.r_[rows, np.zeros((size, size))], mode="r")
    _, values, vectors = np.linalg.svd(root)
    return np.asarray(vectors[values <= NEGLIGIBLE * values.max(initial=1)].T)


def is_moved(rows: Floats, directions: Floats) -> NDArray[np.bool_]:
    """Which rows are moved by some of these orthonormal directions."""
    along, whole = (np.linalg.norm(part, axis=1) for part in (rows @ directions, rows))
    return np.asarray(along > NEGLIGIBLE * whole)


class Design:
    """Log-odds `offset + features @ β`, whose first feature is the constant 1.

    The work is done on distinct rows, and in coordinates γ in which the features are orthonormal,
    so that repeated rows cost nothing and units do not matter. `basis` has those rows, `count` says
    how often each occurs, `counted` is their product, and `which` says which of them each original
    row is. A sample enters the likelihood only through its sufficient statistic, here called its
    *sums*: the total of its positives' rows of `basis`.
    """

    def __init__(self, features: Floats, offset: Floats, names: list[str], advice: str) -> None:
        rows, self.which = distinct_rows(np.c_[features, offset])
        count, features = np.bincount(self.which).astype(float), rows[:, :-1]
        self.n, self.size = len(offset), features.shape[1]

        self._centre = np.r_[0, count @ features[:, 1:] / self.n]
        centred = (features - self._centre) * np.sqrt(count / self.n)[:, None]
        root = np.asarray(np.linalg.qr(np.r_[centred, np.zeros((self.size, self.size))], mode="r"))
        # What is left of each feature, once the earlier ones have explained what they can.
        noise = NEGLIGIBLE * np.linalg.norm(centred, axis=0) + _LAST_DIGITS * np.abs(self._centre)
        if (redundant := np.abs(np.diag(root)) <= noise).any():
            raise ValueError(
                f"The parameters {names} must be identifiable from X; found that "
                f"{names[redundant.argmax()]!r} adds nothing to those before it. {advice}"
            )
        self._root, self._inverse = root, np.linalg.inv(root)
        self._set_rows(self.coordinates(features), count, rows[:, -1].copy())

    def _set_rows(self, basis: Floats, count: Floats, offset: Floats) -> None:
        self.basis, self.count, self.offset = basis, count, offset
        self.counted = basis * count[:, None]
        self.is_large = len(basis) * self.size**2 > _MOST_PRODUCTS
        self._columns = np.ascontiguousarray(basis.T)
        self._longest_row = float(np.linalg.norm(basis, axis=1).max())
        self._has_offset = bool(offset.any())
        vars(self).pop("_products", None)

    def only(self, rows: NDArray[np.intp]) -> "Design":
        """Some of the distinct rows, in the same coordinates."""
        part = copy(self)
        part._set_rows(self.basis[rows], self.count[rows], self.offset[rows])
        return part

    def coordinates(self, features: Floats) -> Floats:
        """Rows of features, such that `coordinates(features) @ γ == features @ β`."""
        return np.asarray((features - features[:, :1] * self._centre) @ self._inverse)

    def to_gamma(self, beta: Floats) -> Floats:
        shifted = beta.copy()
        shifted[..., 0] += beta @ self._centre
        return np.asarray(shifted @ self._root.T)

    def to_beta(self, gamma: Floats) -> Floats:
        beta = gamma @ self._inverse.T
        beta[..., 0] -= beta @ self._centre
        return beta

    @property
    def coefficient_rows(self) -> Floats:
        """A row for each coefficient, such that `coefficient_rows @ γ == β`."""
        return self.to_beta(np.eye(self.size)).T

    @property
    def even_odds(self) -> Floats:
        """The γ whose log-odds are nearest to 0."""
        return np.asarray(-self.offset @ self.counted / self.n)

    def log_odds(self, gamma: Floats, rows: slice | NDArray[np.intp] = _ALL) -> Floats:
        log_odds = gamma @ self._columns[:, rows]
        if self._has_offset:
            log_odds += self.offset[rows]
        return log_odds

    def probability(self, gamma: Floats, rows: slice | NDArray[np.intp] = _ALL) -> Floats:
        # In place, this is several times as fast as scipy.special.expit.
        odds = self.log_odds(gamma, rows)
        with np.errstate(over="ignore"):
            np.exp(np.negative(odds, out=odds), out=odds)
        odds += 1
        return np.reciprocal(odds, out=odds)

    def log_likelihood(self, gamma: Floats, sums: Floats) -> Floats:
        """For each row of γ, but for a constant that does not depend on it."""
        total = (gamma * sums).sum(axis=1)
        for part in self.batches(len(gamma)):
            log_odds = self.log_odds(gamma[part])
            # log(1 + exp(x)), several times as fast as np.logaddexp.
            terms = np.exp(-np.abs(log_odds))
            terms += 1
            np.log(terms, out=terms)
            terms += np.maximum(log_odds, 0, out=log_odds)
            total[part] -= terms @ self.count
        return np.asarray(total)

    @cached_property
    def _products(self) -> Floats:
        first, second = np.triu_indices(self.size)
        return np.asarray(self.counted[:, first] * self.basis[:, second])

    @cached_property
    def _place_of_product(self) -> NDArray[np.intp]:
        first, second = np.triu_indices(self.size)
        place = np.empty((self.size, self.size), dtype=np.intp)
        place[first, second] = place[second, first] = np.arange(len(first))
        return place

    def weighted(self, weights: Floats) -> Floats:
        """The sum of x x' over the rows x, for each row of weights. It is always invertible."""
        if self.is_large:
            matrices = np.array([(self._columns * row) @ self.counted for row in weights])
        else:
            matrices = (weights @ self._products).take(self._place_of_product, axis=1)
        diagonal = np.einsum("cii->ci", matrices)
        diagonal += _RIDGE * diagonal.sum(axis=1, keepdims=True) + _LEAST_VARIANCE * self.n
        return np.asarray(matrices)

    def information(self, probability: Floats) -> Floats:
        """Fisher's information, for each row of probabilities."""
        variance = 1 - probability
        variance *= probability
        return self.weighted(variance)

    def reach(self, step: Floats) -> Floats:
        """A bound on how far a step moves any row's log-odds."""
        return np.asarray(np.linalg.norm(step, axis=-1) * self._longest_row)

    def batches(self, n_items: int) -> list[slice]:
        """Slices of items, each of which has a number for every distinct row."""
        # Below some sixteen at a time, a matrix product mostly waits for memory.
        least = 16 if len(self.basis) <= 4 * BATCH else 1
        size = max(least, BATCH // max(len(self.basis), self.size**2))
        return [slice(start, start + size) for start in range(0, n_items, size)]
