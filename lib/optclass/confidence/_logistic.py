"""Many logistic regressions on the same rows at once. Every family reduces to this."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from optclass._inputs import Floats

# Numbers per array in a batch: few enough to stay in the processor's cache.
BATCH = 2**16
_MOST_STEPS = 100


def sigmoid(log_odds: Floats) -> Floats:
    """Overwrites its argument. Several times as fast as scipy.special.expit."""
    with np.errstate(over="ignore"):
        np.exp(np.negative(log_odds, out=log_odds), out=log_odds)
    log_odds += 1
    return np.reciprocal(log_odds, out=log_odds)


def distinct_rows(matrix: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct rows, and which of them each row is."""
    # Comparing rows as bytes is far faster than axis=0. Adding 0 turns -0.0 into 0.0.
    rows = np.ascontiguousarray(np.c_[matrix + 0.0, np.zeros(len(matrix))])
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[first], which


class Design:
    """Log-odds `offset + features @ β`, whose first feature is the constant 1.

    The work is done on distinct rows and in coordinates γ in which the features are orthonormal, so
    that repeated rows cost nothing and units do not matter.
    """

    def __init__(self, features: Floats, offset: Floats, names: list[str], advice: str) -> None:
        rows, self.which = distinct_rows(np.c_[features, offset])
        self.count = np.bincount(self.which).astype(float)
        self.offset, features = rows[:, -1].copy(), rows[:, :-1]
        self.n, self.size = len(offset), features.shape[1]

        self._centre = np.r_[0, self.count @ features[:, 1:] / self.n]
        centred = (features - self._centre) * np.sqrt(self.count / self.n)[:, None]
        root = np.asarray(np.linalg.qr(np.r_[centred, np.zeros((self.size, self.size))], mode="r"))
        # What is left of each feature, once the earlier ones have explained what they can.
        noise = 1e-9 * np.linalg.norm(centred, axis=0) + 1e-13 * np.abs(self._centre)
        if (redundant := np.abs(np.diag(root)) <= noise).any():
            raise ValueError(
                f"The parameters {names} must be identifiable from X; found that "
                f"{names[redundant.argmax()]!r} adds nothing to those before it. {advice}"
            )
        self._root, self._inverse = root, np.linalg.inv(root)
        self.basis = self.coordinates(features)
        self._longest_row = float(np.linalg.norm(self.basis, axis=1).max())
        self._has_offset = bool(self.offset.any())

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

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.basis.T)

    @cached_property
    def counted(self) -> Floats:
        """Each distinct row of the basis, times the number of its copies."""
        return np.asarray(self.basis * self.count[:, None])

    def log_odds(self, gamma: Floats) -> Floats:
        log_odds = gamma @ self._columns
        if self._has_offset:
            log_odds += self.offset
        return log_odds

    def probability(self, gamma: Floats) -> Floats:
        return sigmoid(self.log_odds(gamma))

    @cached_property
    def _products(self) -> Floats | None:
        if len(self.basis) * self.size**2 > 4_000_000:
            return None
        return (self.counted[:, :, None] * self.basis[:, None, :]).reshape(len(self.basis), -1)

    def information(self, probability: Floats) -> Floats:
        """Fisher's information for each row of probabilities. A tiny ridge keeps it invertible."""
        variance = 1 - probability
        variance *= probability
        if self._products is None:
            matrices = np.array([(self._columns * row) @ self.counted for row in variance])
        else:
            matrices = (variance @ self._products).reshape(-1, self.size, self.size)
        return np.asarray(matrices + 1e-13 * self.n * np.eye(self.size))

    def fit(self, sums: Floats, start: Floats | None = None) -> Floats:
        """Maximise the likelihood of each sample, given as the sum of its positives' basis rows.

        Where classes are separated there is no maximum, and the result is so far out that its
        probabilities are the limiting ones. No sample's result depends on the others.
        """
        even_odds = -self.offset @ self.counted / self.n
        gamma = np.tile(even_odds, (len(sums), 1))
        if start is not None:
            usable = np.isfinite(start).all(axis=1)
            gamma[usable] = start[usable]
        active = np.arange(len(sums))
        for _ in range(_MOST_STEPS):
            step, gain = self._newton_step(gamma[active], sums[active])
            reach = self.reach(step)
            # A step that moves no log-odds by more than 1 always raises the likelihood.
            if (risky := reach > 1).any():
                step[risky] = self._shortened(
                    gamma[active[risky]], step[risky], sums[active[risky]]
                )
            gamma[active] += step
            # The error left after a step is about the square of that step.
            active = active[(reach > 1e-4) & (gain > 1e-11 * max(1, self.n / 1000))]
            if not len(active):
                break
        return gamma

    def reach(self, step: Floats) -> Floats:
        """A bound on how far a step moves any row's log-odds."""
        return np.asarray(np.linalg.norm(step, axis=-1) * self._longest_row)

    def batches(self, n_items: int, per_item: int = 1) -> list[slice]:
        size = max(1, BATCH // (per_item * max(len(self.basis), self.size**2)))
        return [slice(start, start + size) for start in range(0, n_items, size)]

    def _newton_step(self, gamma: Floats, sums: Floats) -> tuple[Floats, Floats]:
        gradient, step = np.empty_like(gamma), np.empty_like(gamma)
        for part in self.batches(len(gamma)):
            probability = self.probability(gamma[part])
            gradient[part] = sums[part] - probability @ self.counted
            information = self.information(probability)
            step[part] = np.linalg.solve(information, gradient[part, :, None])[..., 0]
        return step, (gradient * step).sum(axis=1)

    def _shortened(self, gamma: Floats, step: Floats, sums: Floats) -> Floats:
        def likelihood(at: Floats, sums: Floats) -> Floats:
            parts = [
                np.logaddexp(0, self.log_odds(at[p])) @ self.count for p in self.batches(len(at))
            ]
            return np.asarray((at * sums).sum(axis=1) - np.concatenate(parts))

        before, pending = likelihood(gamma, sums), np.arange(len(gamma))
        while len(pending):
            after = likelihood(gamma[pending] + step[pending], sums[pending])
            pending = pending[after < before[pending] - 1e-9]
            step[pending] /= 2
            pending = pending[self.reach(step[pending]) > 1]
        return step

    def separated(self, hits: Floats) -> NDArray[np.bool_]:
        """The distinct rows whose probability the likelihood drives to exactly 0 or 1."""
        fitted = self.probability(self.fit((hits @ self.basis)[None]))[0]
        sign = np.where(hits == 0, -1.0, 1.0)
        suspect = ((hits == 0) | (hits == self.count)) & (np.abs(hits / self.count - fitted) < 0.25)
        found = np.zeros(len(hits), dtype=bool)
        free = null_space(self.basis[~suspect])
        if not free.size:
            return found
        # Is there a direction that pushes some suspects outwards, and moves no row inwards?
        outwards = (sign[:, None] * self.basis)[suspect] @ free
        moved = np.zeros(len(outwards), dtype=bool)
        while not moved.all():
            rest = outwards[~moved]
            push = optimize.linprog(-rest.sum(axis=0), -rest, np.zeros(len(rest)), bounds=(-1, 1)).x
            if push is None or not (rest @ push > 1e-7).any():
                break
            moved[~moved] = rest @ push > 1e-7
        found[suspect] = moved
        return found


def null_space(rows: Floats) -> Floats:
    """Orthonormal columns for the directions that move none of the rows."""
    size = rows.shape[1]
    _, values, vectors = np.linalg.svd(np.r_[rows, np.zeros((size, size))], full_matrices=False)
    return np.asarray(vectors[values <= 1e-9 * max(values[0], 1)].T)
