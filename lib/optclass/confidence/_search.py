"""Looking for the accepted points of a confidence set that lie farthest out."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from optclass._inputs import Floats
from optclass._progress import no_progress, progress

Accepts: TypeAlias = Callable[[Floats], NDArray[np.bool_]]

_DOUBLINGS = 10


class Search:
    """Keeps every accepted point that it meets. Steps are in standard errors from `start`."""

    def __init__(
        self, accepts: Accepts, start: Floats, information: Floats, rng: np.random.Generator
    ) -> None:
        self.accepts, self.start, self.rng = accepts, start, rng
        self.unwhiten = np.linalg.inv(np.linalg.cholesky(information))
        self.steps = np.zeros((1, len(start)))

    @property
    def points(self) -> Floats:
        return self.start + self.steps @ self.unwhiten

    def _try(self, steps: Floats) -> NDArray[np.bool_]:
        with no_progress():
            accepted = self.accepts(self.start + steps @ self.unwhiten)
        self.steps = np.r_[self.steps, steps[accepted]]
        return accepted

    def rays(self, basis: Floats, first_length: float) -> Floats:
        """Find the rim along rays. Gives the last step along each ray that seems to have none."""
        # A set's long arms point where the least certain rows' log-odds move most.
        size = len(self.start)
        pulls = basis @ self.unwhiten.T
        pulls = pulls[
            np.argsort(-np.linalg.norm(pulls, axis=1), kind="stable")[: max(6, size // 2)]
        ]
        directions = np.r_[pulls, self.rng.normal(size=(8, size))]
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        directions = np.r_[directions, -directions]

        inside, outside = np.zeros(len(directions)), np.full(len(directions), np.inf)
        length = np.full(len(directions), first_length)
        active = np.arange(len(directions))
        for _ in progress(range(_DOUBLINGS + 6), "enclosing"):
            accepted = self._try(length[active, None] * directions[active])
            inside[active[accepted]] = length[active[accepted]]
            outside[active[~accepted]] = length[active[~accepted]]
            length = np.where(np.isinf(outside), 2 * inside, (inside + outside) / 2)
            endless = inside >= first_length * 2**_DOUBLINGS
            active = np.flatnonzero((inside < 0.95 * outside) & ~(endless & np.isinf(outside)))
            if not len(active):
                break
        return np.asarray((inside[:, None] * directions)[np.isinf(outside)] @ self.unwhiten)

    def climb(self, size_of: Callable[[Floats], Floats]) -> float:
        """The largest size of an accepted point, after trying to beat the largest so far."""
        for spread in progress([0.5, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.03], "enclosing"):
            sizes = size_of(self.points)
            parents = self.steps[self.rng.choice(np.argsort(-sizes, kind="stable")[:3], 120)]
            lengths = np.linalg.norm(parents, axis=1, keepdims=True)
            noise = self.rng.normal(size=parents.shape) / np.sqrt(parents.shape[1])
            steps = parents + spread * lengths * noise
            steps *= lengths / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-300)
            steps *= 1 + 0.3 * spread * np.abs(self.rng.normal(size=lengths.shape))
            better = size_of(self.start + steps @ self.unwhiten) > sizes.max()
            if better.any():
                self._try(steps[better][:12])
        return float(size_of(self.points).max())
