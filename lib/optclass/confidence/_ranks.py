"""The rank test: the real labels against labels drawn from a candidate function."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optclass._inputs import Floats
from optclass._progress import progress
from optclass._threads import one_thread
from optclass.confidence._logistic import BATCH, Design
from optclass.confidence.families import Family
from optclass.confidence.mixtures import Mixture

Statistic: TypeAlias = str | Callable[[Any, NDArray[np.int64], Floats], float]


class RankTest:
    """Holds the random numbers, which are drawn once and serve for every candidate."""

    def __init__(
        self,
        X: Any,
        x: Floats,
        positive: NDArray[np.bool_],
        family: Family,
        design: Design,
        statistic: Statistic,
        m: int,
        rng: np.random.Generator,
    ) -> None:
        self.X, self.x, self.family, self.design, self.statistic = X, x, family, design, statistic
        # A label is 1 where its uniform is below the probability. Sample 0 is the real one, and
        # gets "uniforms" that force its labels, so that all the samples go through the same code.
        self.uniforms = np.empty((m, len(positive)))
        self.uniforms[0] = np.where(positive, -1.0, 2.0)
        rng.random(out=self.uniforms[1:])
        self.tie_order = rng.permutation(m)
        self.class_wise = family if statistic == "mle" and isinstance(family, Mixture) else None
        self._summed = (
            self.class_wise._summaries(x) if self.class_wise else design.basis[design.which]
        )

    def ranks(self, gamma: Floats) -> NDArray[np.int64]:
        """The real sample's rank, from 1 to m, at each row of coordinates."""
        m, n = self.uniforms.shape
        size = max(1, min(max(32 * BATCH // (m * n), 8), BATCH // (m * self.design.size)))
        ranks = np.empty(len(gamma), dtype=np.int64)
        with one_thread():
            for start in progress(range(0, len(gamma), size), "ranking"):
                part = slice(start, start + size)
                ranks[part] = self._rank_of_real(*self._distances(gamma[part]))
        return ranks

    def _distances(self, gamma: Floats) -> tuple[Floats, float]:
        """Each sample's distance from each candidate, and the gap below which two are equal."""
        design = self.design
        probability = design.probability(gamma)
        by_row = probability.take(design.which, axis=1)
        if callable(self.statistic):
            return self._by_function(self.statistic, by_row), 0
        sums = self._sums(by_row)
        if self.class_wise:
            return self._gaps(self._class_wise_fits(self.class_wise, sums), probability), 1e-9
        # Both statistics start from the gradient g of the log-likelihood, and the information I.
        gradient = sums - (probability @ design.counted)[:, None]
        whitener = np.linalg.inv(np.linalg.cholesky(design.information(probability)))
        whitened = gradient @ whitener.mT
        if self.statistic == "score":
            return np.sqrt(np.einsum("cmd,cmd->cm", whitened, whitened)), 1e-8
        step = whitened @ whitener  # Newton's first, from the candidate
        start = np.where(design.reach(step)[..., None] < 4, gamma[:, None] + step, np.nan)
        fits = design.fit(sums.reshape(-1, design.size), start.reshape(-1, design.size))
        return self._gaps(fits.reshape(sums.shape), probability), 1e-9

    def _sums(self, probability: Floats) -> Floats:
        """For each candidate and sample, the sum of `_summed` over the positive rows."""
        m, n = self.uniforms.shape
        rows = min(n, 512, max(64, BATCH // m))
        candidates = max(1, BATCH // (m * rows))
        sums = np.zeros((len(probability), m, self._summed.shape[1]))
        for first_row in range(0, n, rows):
            block = slice(first_row, first_row + rows)
            uniforms, summed = np.ascontiguousarray(self.uniforms[:, block]), self._summed[block]
            for first in range(0, len(probability), candidates):
                part = slice(first, first + candidates)
                labels = (uniforms < probability[part, None, block]).astype(float)
                sums[part] += (labels.reshape(-1, len(summed)) @ summed).reshape(len(labels), m, -1)
        return sums

    def _class_wise_fits(self, family: Mixture, sums: Floats) -> Floats:
        theta = family._estimate(sums, self.x, 1e-9)
        one_class = (theta[..., 0] == 0) | (theta[..., 0] == 1)
        constant = np.where(theta[one_class, 0] == 1, 1e200, -1e200)
        theta[one_class, 0] = 0.5
        beta = family._to_beta(theta)
        beta[one_class] = 0
        beta[one_class, 0] = constant
        return self.design.to_gamma(beta)

    def _gaps(self, fits: Floats, probability: Floats) -> Floats:
        """The root mean squared gap between each fit's probabilities and its candidate's."""
        design, m = self.design, fits.shape[1]
        squares = np.empty(fits.shape[:2])
        for part in design.batches(len(fits), m):
            for samples in design.batches(m):
                gap = design.probability(fits[part, samples])
                gap -= probability[part, None]
                squares[part, samples] = np.square(gap, out=gap) @ design.count
        return np.sqrt(squares / design.n)

    def _by_function(self, statistic: Callable[..., float], probability: Floats) -> Floats:
        probability.flags.writeable = False
        values = [
            [
                statistic(self.X, (uniforms < row).astype(np.int64), row)
                for uniforms in self.uniforms
            ]
            for row in probability
        ]
        distances = np.array(values, dtype=float)
        if distances.ndim != 2 or np.isnan(distances).any():
            found = "NaN or None" if distances.ndim == 2 else f"shape {distances.shape[2:]}"
            raise ValueError(
                "statistic must return one number for every sample, even one with a single class; "
                f"found {found}."
            )
        return distances

    def _rank_of_real(self, distances: Floats, tolerance: float) -> NDArray[np.int64]:
        # Samples with the same labels in another order can differ in the last digit, and would then
        # be ordered by rounding. So neighbours within rounding are chained into one tie.
        ordered = np.sort(distances, axis=1)
        if not tolerance:  # a user's function, whose scale is unknown
            typical = np.median(np.nan_to_num(np.abs(ordered), posinf=0), axis=1, keepdims=True)
            tolerance = 1e-13 * typical
        tied = np.isclose(ordered[:, 1:], ordered[:, :-1], rtol=1e-10, atol=tolerance)
        real = distances[:, :1]
        low = np.where(~tied & (ordered[:, 1:] <= real), ordered[:, 1:], ordered[:, :1]).max(axis=1)
        high = np.where(~tied & (ordered[:, :-1] >= real), ordered[:, :-1], ordered[:, -1:]).min(
            axis=1
        )
        wins_ties = self.tie_order < self.tie_order[0]
        closer = (distances < low[:, None]) | ((distances <= high[:, None]) & wins_ties)
        return np.asarray(1 + closer.sum(axis=1))
