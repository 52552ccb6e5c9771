"""Bands for the differences between curves, and the tests that go with them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from optclass.core.inputs import Floats
from optclass.core.ranked import Ranked
from optclass.ranking._influence import Covariance, Influence
from optclass.ranking._largest_error import LargestError


@dataclass(frozen=True, eq=False)
class Differences:
    """The errors of all the differences, by score, score and budget.

    Hits come in whole numbers, and a normal curve does not. So a difference is shrunk by one hit,
    and its standard error is never taken to be less than that.
    """

    budget: Floats
    standard_error: Floats
    one_hit: Floats
    rows_in_one_hit: float  # more than 1 if a client's rows are alike
    critical: float
    pvalue_dominates: Floats  # for "the row is never behind the column", by score and score

    @classmethod
    def of(
        cls, rankings: list[Ranked], budget: Floats, level: float, rng: np.random.Generator
    ) -> "Differences":
        influences = [Influence(ranked, budget) for ranked in rankings]
        covariance = Covariance(influences)
        central = covariance.of(lambda one: one.phi(one.slope))
        n_clients = rankings[0].sample.n_clients
        errors = LargestError(
            central, *all_pairs(len(rankings), len(budget)), n_clients, level, rng
        )

        before, after = ([one.phi(one.one_sided_slopes[k]) for one in influences] for k in (0, 1))
        surplus = [one.surplus() for one in influences]
        pairs = [(before, before), (after, after), (before, after), (surplus, surplus)]
        error = worst_errors(*(covariance.at_each_budget(*pair) for pair in pairs))
        own_hit = np.array([influence.one_hit() for influence in influences])
        one_hit = np.maximum(own_hit[None, :], own_hit[:, None])
        estimate = np.array([influence.estimate for influence in influences])
        shortfall = (estimate[None, :] - estimate[:, None] - one_hit) / np.maximum(error, one_hit)
        pvalues = errors.pvalue(np.maximum(shortfall.max(axis=2), 0))
        return cls(budget, error, one_hit, rankings[0].sample.copies, errors.critical, pvalues)

    def margin(self, a: int, b: int) -> Floats:
        """Half the width of one band."""
        one_hit = self.one_hit[a, b]
        margin = self.critical * np.maximum(self.standard_error[a, b], one_hit) + one_hit
        # At the budget 1 everyone is chosen, whatever the score.
        return np.where((self.budget == 1) | (a == b), 0.0, margin)

    def growth_needed(self, a: int, b: int, gain: Floats, power: float) -> Floats:
        """How many times as large a sample must be, for a true `gain` to clear the margin."""
        one_hit = self.one_hit[a, b]
        # Lists that truly differ by the gain have at least that many rows apart.
        least = np.sqrt(one_hit / self.rows_in_one_hit * gain * (1 - gain))
        error = np.maximum(self.standard_error[a, b], least)
        reach = (self.critical + ndtri(power)) * error
        # The root of gain = reach / √growth + one_hit / growth.
        growth = ((reach + np.sqrt(reach**2 + 4 * one_hit * gain)) / (2 * gain)) ** 2
        return np.asarray(np.maximum(growth, (1 + self.critical) * one_hit / gain))


def all_pairs(n_scores: int, n_budgets: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where the two ends of each difference stand, if the scores' budgets lie side by side."""
    a, b = np.triu_indices(n_scores, 1)
    point = np.arange(n_scores * n_budgets).reshape(n_scores, n_budgets)
    return point[a].ravel(), point[b].ravel()


def worst_errors(left: Floats, right: Floats, mixed: Floats, shifts: Floats) -> Floats:
    """The standard error of each difference. All arrays go by score, score and budget.

    The covariances are those with the slopes before the two cut-offs, after them, and one of each;
    and that of the shares above the cut-offs.

    At a jump in the hit rate, the slope that counts is on the side of the true cut-off. We do not
    know which that is, so we take the worst. But two scores that are alike seldom err on opposite
    sides, and that case counts in proportion to its chance.
    """
    own_left, own_right, own_shift = (np.einsum("aak->ak", c) for c in (left, right, shifts))
    same = np.maximum(
        own_left[:, None] + own_left - 2 * left, own_right[:, None] + own_right - 2 * right
    )
    opposite = own_left[:, None] + own_right - 2 * mixed
    opposite = np.maximum(opposite, opposite.swapaxes(0, 1))
    scale = np.sqrt(np.maximum(own_shift[:, None] * own_shift, np.finfo(float).tiny))
    # Sheppard's chance that two normal errors differ in sign, against 1/2 for unrelated ones.
    weight = np.arccos(np.clip(shifts / scale, 0, 1)) / (np.pi / 2)
    return np.asarray(np.sqrt(np.maximum(same + weight * np.maximum(opposite - same, 0), 0)))
