"""The allowance for looking at many budgets, and many pairs of scores, at once."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from optclass.core.inputs import Floats

# A difference's variance is mere rounding error below this share of its two sides' variances,
_CANCELLED = 1e-9
# or below this, where the sides are themselves rounding errors of hit rates.
_LEAST_VARIANCE = 1e-24
# A share of the draws can round to just below a whole number, as (1 - 0.9) * 10,000 does.
_NEARLY_WHOLE = 1e-6
# The draws are at least this many, and enough to put this many beyond the critical value.
_LEAST_DRAWS, _LEAST_BEYOND = 10_000, 50


class LargestError:
    """The distribution of the largest of many studentised errors, found by simulation.

    The errors are the differences `first - second` between normal variables with the given
    covariance. They are studentised as in a t test, which matters when there are few clients.
    """

    def __init__(
        self,
        covariance: Floats,
        first: NDArray[np.intp],
        second: NDArray[np.intp],
        n_clients: float,
        confidence_level: float,
        rng: np.random.Generator,
    ) -> None:
        variance = np.diag(covariance)
        total = variance[first] + variance[second]
        variance = total - 2 * covariance[first, second]
        varies = variance > _CANCELLED * total + _LEAST_VARIANCE
        self.standard_error = np.sqrt(np.where(varies, variance, 0))
        first, second, scale = first[varies], second[varies], self.standard_error[varies, None]

        # The symmetric root: unlike the eigenvectors, it is the same on every machine.
        values, vectors = np.linalg.eigh(covariance)
        root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
        n_draws = max(_LEAST_DRAWS, round(_LEAST_BEYOND / (1 - confidence_level)))
        batch = max(64, 30_000 // max(len(first), len(root)))  # to stay in the cache
        largest = np.empty(n_draws - 1)
        for start in range(0, len(largest), batch):
            part = largest[start : start + batch]
            draws = root @ rng.standard_normal((len(part), len(root))).T
            errors = draws[first]
            errors -= draws[second]
            errors /= scale
            part[:] = np.abs(errors, out=errors).max(axis=0, initial=0)
        self.freedom = n_clients - 1
        largest /= np.sqrt(rng.chisquare(self.freedom, len(largest)) / self.freedom)
        self._largest = np.sort(largest)

        # One error alone sets a floor, which counts when no error varies in this sample.
        alone = special.stdtrit(self.freedom, (1 + confidence_level) / 2)
        allowed = int((1 - confidence_level) * n_draws + _NEARLY_WHOLE)
        self.critical = float(max(self._largest[-allowed], alone))

    def pvalue(self, statistic: Floats) -> Floats:
        """The chance of an error this large or larger. Past `critical` it is at most 1 - level."""
        beyond = len(self._largest) - np.searchsorted(self._largest, statistic)
        alone = 2 * special.stdtr(self.freedom, -statistic)
        return np.asarray(np.clip((beyond + 1) / (len(self._largest) + 1), alone, 1))
