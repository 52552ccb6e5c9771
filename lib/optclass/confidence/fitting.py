"""Many logistic regressions on the same rows at once, and what to do where one has no maximum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from optclass.confidence.design import Design, is_moved, null_space
from optclass.core.inputs import Floats

_MOST_STEPS = 1000
# The error left after a step of Newton's is about its square, here in log-odds.
_LAST_STEP = 1e-4
# A fit also ends, as a separated sample's must, when a step promises less deviance than rounding
# could hide. That is this much for each row and each unit of γ's length, with room to spare.
_ROUNDING_OF_A_ROW = 1e-15
_LAST_GAIN = 1e-11  # and at least this
# A start that may move a row's log-odds further than this is no better than γ itself.
_TRUSTED_REACH = 4
# Where the likelihood is flat, a step could go so far that rounding swamps it. So no step is longer
# than this and the length of γ together.
_LONGEST_STEP = 10
# A linear programme's constraints hold to about this much.
_SOLVER_ERROR = 1e-7
# A separated row is fitted far closer to its label than this, so the value affects only the speed.
_NEAR_LABEL = 0.25


def fit(design: Design, sums: Floats, start: Floats | None = None, enough: float = 0) -> Floats:
    """Maximise the likelihood of each sample, given its sums, to within `enough` in deviance.

    Where classes are separated there is no maximum, and the result is so far out that its
    probabilities are the limiting ones. No sample's result depends on the others.
    """
    gamma = np.tile(design.even_odds, (len(sums), 1)) if start is None else start.copy()
    active = np.arange(len(sums))
    for _ in range(_MOST_STEPS):
        if not len(active):
            return gamma
        step, gain = _newton_step(design, gamma[active], sums[active])
        reach = design.reach(step)
        # A step that moves no log-odds by more than 1 always raises the likelihood.
        if (risky := reach > 1).any():
            rows = active[risky]
            step[risky] = _shortened(design, gamma[rows], step[risky], sums[rows])
        gamma[active] += step
        least_gain = np.maximum(enough, _least_gain(design, gamma[active]))
        active = active[(reach > _LAST_STEP) & (gain > least_gain)]
    raise RuntimeError(f"The logistic fit did not converge in {_MOST_STEPS:,} steps.")


def refit(design: Design, sums: Floats, source: Floats, enough: float = 0) -> Floats:
    """The same for samples that were drawn from the coordinates `source`, and so lie near it."""
    probability = design.probability(source[None])
    inverse = np.linalg.inv(design.information(probability)[0])
    gradient = sums - probability @ design.counted
    gamma, step = np.tile(source, (len(sums), 1)), gradient @ inverse
    if not design.is_large:
        return fit(design, sums, starting_point(design, gamma, step), enough)

    # The information is the dear part of a step, so keep the source's for as long as it works well.
    gain, active = (gradient * step).sum(axis=1), np.arange(len(sums))
    least_gain = max(enough, float(_least_gain(design, source)))
    while len(active := active[gain[active] > least_gain]):
        tried = gamma[active] + step[active]
        expected = [
            design.probability(tried[p]) @ design.counted for p in design.batches(len(tried))
        ]
        gradient = sums[active] - np.concatenate(expected)
        next_step = gradient @ inverse
        next_gain = (gradient * next_step).sum(axis=1)
        works = next_gain < gain[active] / 4
        active = active[works]
        gamma[active], step[active], gain[active] = tried[works], next_step[works], next_gain[works]
    slow = gain > least_gain
    gamma[slow] = fit(design, sums[slow], gamma[slow], enough)
    return gamma


def starting_point(design: Design, gamma: Floats, step: Floats) -> Floats:
    """Where to begin a fit, given Newton's first step from γ."""
    is_short = design.reach(step)[..., None] < _TRUSTED_REACH
    is_tame = np.linalg.norm(gamma - design.even_odds, axis=-1, keepdims=True) < _LONGEST_STEP
    return np.where(is_short, gamma + step, np.where(is_tame, gamma, design.even_odds))


def _least_gain(design: Design, gamma: Floats) -> Floats:
    length = 1 + np.linalg.norm(gamma, axis=-1)
    return np.asarray(np.maximum(_ROUNDING_OF_A_ROW * design.n * length, _LAST_GAIN))


def _newton_step(design: Design, gamma: Floats, sums: Floats) -> tuple[Floats, Floats]:
    gradient, step = np.empty_like(gamma), np.empty_like(gamma)
    for part in design.batches(len(gamma)):
        probability = design.probability(gamma[part])
        gradient[part] = sums[part] - probability @ design.counted
        information = design.information(probability)
        step[part] = np.linalg.solve(information, gradient[part, :, None])[..., 0]
    return step, (gradient * step).sum(axis=1)


def _shortened(design: Design, gamma: Floats, step: Floats, sums: Floats) -> Floats:
    longest = _LONGEST_STEP + np.linalg.norm(gamma, axis=1, keepdims=True)
    step *= np.minimum(longest / np.linalg.norm(step, axis=1, keepdims=True), 1)
    # Near the end, a gain can be lost in the rounding of the likelihood.
    before = design.log_likelihood(gamma, sums) - _least_gain(design, gamma)
    pending = np.arange(len(gamma))
    while len(pending):
        after = design.log_likelihood(gamma[pending] + step[pending], sums[pending])
        pending = pending[after < before[pending]]
        step[pending] /= 2
        pending = pending[design.reach(step[pending]) > 1]
    return step


@dataclass(frozen=True, eq=False)
class BestFit:
    """The fit to the real labels."""

    design: Design
    hits: Floats  # in each distinct row
    sums: Floats
    gamma: Floats
    log_likelihood: float
    # The distinct rows whose probability the likelihood drives to exactly 0 or 1, and orthonormal
    # columns for the directions that move no other row.
    separated: NDArray[np.bool_]
    free: Floats

    @classmethod
    def of(cls, design: Design, positive: NDArray[np.bool_]) -> "BestFit":
        hits = np.bincount(design.which, positive).astype(float)
        sums = hits @ design.basis
        gamma = fit(design, sums[None])
        separated = _separated(design, hits, design.probability(gamma)[0])
        free = null_space(design.basis[~separated]) if separated.any() else np.empty((len(sums), 0))
        likelihood = float(design.log_likelihood(gamma, sums)[0])
        return cls(design, hits, sums, gamma[0], likelihood, separated, free)

    @property
    def beta(self) -> Floats:
        """The coefficients, with NaN for each one that the unseparated rows do not settle."""
        rows = self.design.coefficient_rows
        return np.where(is_moved(rows, self.free), np.nan, rows @ self.gamma)

    @property
    def information(self) -> Floats:
        return np.asarray(self.design.information(self.design.probability(self.gamma[None]))[0])

    def deviance(self, gamma: Floats) -> Floats:
        return 2 * np.maximum(self.log_likelihood - self.design.log_likelihood(gamma, self.sums), 0)

    def outwards(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Floats:
        """These rows of one class each, signed so that a rise in log-odds fits them better."""
        return _signs(self.hits[rows]) * self.design.basis[rows]


def _signs(hits: Floats) -> Floats:
    return np.where(hits[:, None] == 0, -1.0, 1.0)


def _separated(design: Design, hits: Floats, fitted: Floats) -> NDArray[np.bool_]:
    # A row of both classes, or one that the fit leaves far from its labels, cannot be separated.
    is_near = np.abs(hits / design.count - fitted) < _NEAR_LABEL
    suspect = ((hits == 0) | (hits == design.count)) & is_near
    free = null_space(design.basis[~suspect])
    suspect &= is_moved(design.basis, free)
    outwards = _signs(hits[suspect]) * (design.basis[suspect] @ free)
    # Is there a direction that pushes some suspects outwards, and moves no row inwards?
    moved = np.zeros(len(outwards), dtype=bool)
    while not moved.all():
        rest = outwards[~moved]
        rest = rest / np.linalg.norm(rest, axis=1, keepdims=True)
        found = optimize.linprog(-rest.sum(axis=0), -rest, np.zeros(len(rest)), bounds=(-1, 1))
        if not found.success:
            raise RuntimeError(f"Could not tell whether X separates the classes. {found.message}")
        if not (pushed := rest @ found.x > _SOLVER_ERROR).any():
            break
        moved[~moved] = pushed
    suspect[suspect] = moved
    return np.asarray(suspect)
