"""Limits for one curve, which need no slope at the cut-off and so survive a jump in the hit rate.

The true cut-off has the share p of the population above it, but some other share t of the sample.
We try each plausible t. A hit rate M is accepted if, for one of them, the sample's hits above the
cut-off are close enough to Mp and, at the same time, its misses there to (1 - M)p.

"Close enough" treats the rows as six heaps: each class above the cut-off, tied at it, and below it.
A heap may be off by as much as Poisson's exact limits allow, and the deviations add in squares.
"""

from dataclasses import dataclass

import numpy as np

from optclass.core.inputs import ROUNDING, Floats
from optclass.core.ranked import Ranked
from optclass.ranking._influence import Covariance, Influence, typical_sizes
from optclass.ranking._largest_error import LargestError

# The cut-offs that we try, as parts of the furthest that is plausible.
_CUT_OFFS = np.linspace(-1, 1, 17)
_HALVINGS = 13


def curve_limits(
    ranked: Ranked, budget: Floats, confidence_level: float, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """One curve's estimate, with limits that hold at all the budgets at once."""
    influence = Influence(ranked, budget)
    covariance = Covariance([influence])
    # A last variable that is always 0 makes each error a difference.
    padded = np.pad(covariance.of(lambda one: one.phi(one.slope)), (0, 1))
    points, zero = np.arange(len(budget)), np.full(len(budget), len(budget))
    errors = LargestError(padded, points, zero, ranked.sample.n_clients, confidence_level, rng)

    rate, p = influence.estimate, budget[:, None]
    heaps = _Heaping(ranked, _design_effect(influence, covariance), errors.critical)
    reach = errors.critical * heaps.at(p, p).error_of_cut_off(rate[:, None])
    tried = heaps.at(np.clip(p + reach * _CUT_OFFS, 0, 1), p)
    # The lowest hit rate is the highest rate of misses.
    low, high = 1 - tried.swapped().highest(1 - rate), tried.highest(rate)
    # A known prevalence leaves no width at the budget 1, where rounding must not cause a miss.
    return rate, np.minimum(low, rate * (1 - ROUNDING)), np.clip(rate * (1 + ROUNDING), high, 1)


def _design_effect(influence: Influence, covariance: Covariance) -> Floats:
    """At each budget, how many times the variance exceeds that of independent rows."""
    n = influence.sample.n_clients
    # A few clients can agree by chance; they are still worth no more than their rows.
    effect = np.full(len(influence.budget), n / (n - 1))
    if influence.sample.client is None:
        return effect

    def variances(values: Floats) -> Floats:
        together = covariance.at_each_budget([values], [values])[0, 0]
        return np.array([together, influence.square @ values**2])

    # A list of nothing but hits has no variance to go by. So we add a quarter of a miss, and take
    # it that a client's rows on the list all err together.
    whole_clients = variances(influence.inside / influence.budget)
    prior = whole_clients * whole_clients[0] / 4
    for slope in influence.one_sided_slopes:
        together, apart = variances(influence.phi(slope)) + prior
        effect = np.maximum(effect, together / apart)
    return effect


@dataclass(frozen=True, eq=False)
class _Heaps:
    """The axes are the class, the stretch (above, tied, below), the budget and the cut-off."""

    share: Floats
    # The squared standard error of each share, if it has to rise and if it has to fall.
    rising: Floats
    falling: Floats
    inside: Floats  # the part of each stretch that is on the list
    budget: Floats
    prevalence: float | None
    critical: float

    def swapped(self) -> "_Heaps":
        """With the classes' roles exchanged."""
        flipped = self.share[::-1], self.rising[::-1], self.falling[::-1]
        prevalence = None if self.prevalence is None else 1 - self.prevalence
        return _Heaps(*flipped, self.inside, self.budget, prevalence, self.critical)

    def error_of_cut_off(self, rate: Floats) -> Floats:
        """The standard error of the sample's share above the true cut-off."""
        hits, misses = self._surpluses(rate)
        return np.asarray(np.sqrt(_total((hits + misses) ** 2 * self.rising)))

    def highest(self, estimate: Floats) -> Floats:
        """The highest hit rate that is accepted, by halving and then one straight line."""

        def rate(step: Floats) -> Floats:
            # Squared, so that a narrow band is found as precisely as a wide one.
            return np.asarray(estimate + (1 - estimate) * step**2)

        steps = np.array([np.zeros_like(estimate), np.ones_like(estimate)])
        slacks = np.array([np.maximum(self._slack(estimate), 0), self._slack(rate(steps[1]))])
        reaches_one, budgets = slacks[1] >= 0, np.arange(len(estimate))
        for _ in range(_HALVINGS):
            middle = steps.mean(axis=0)
            slack = self._slack(rate(middle))
            end = (slack < 0).astype(int)
            steps[end, budgets], slacks[end, budgets] = middle, slack
        part = slacks[0] / np.where(reaches_one, np.inf, slacks[0] - slacks[1])
        accepted, rejected = rate(steps)
        return np.where(reaches_one, 1.0, accepted + part * (rejected - accepted))

    def _surpluses(self, rate: Floats) -> tuple[Floats, Floats]:
        """What a unit of each heap adds to the list's hits, and to its misses, beyond their due."""
        hits_due, misses_due = rate * self.budget, (1 - rate) * self.budget
        if self.prevalence is None:
            other = np.zeros_like(self.inside)
            hits, misses = np.array([other, self.inside]), np.array([self.inside, other])
            return hits - hits_due, misses - misses_due
        hits = self.inside - hits_due / self.prevalence
        misses = self.inside - misses_due / (1 - self.prevalence)
        return np.array([0 * hits, hits]), np.array([misses, 0 * misses])

    def _slack(self, rate: Floats) -> Floats:
        """Negative if the rate is too high for every cut-off.

        It is too high if the hits fall short, or the misses are too many, or some blend of the two
        is significant. The most telling blend has a closed form, once the variances are fixed.
        """
        hits, misses = self._surpluses(rate[:, None])
        both = hits + misses
        variance = np.where(hits - rate[:, None] * both > 0, self.rising, self.falling)
        hits_squared, cross, both_squared = (
            _total(product * variance) for product in (hits * hits, hits * both, both * both)
        )
        surplus = _total(both * self.share)
        both_squared = np.maximum(both_squared, np.finfo(float).tiny)
        regression = cross / both_squared
        residual = np.maximum(hits_squared - regression * cross, 0)
        room = self.critical**2 * both_squared - surplus**2
        with np.errstate(all="ignore"):  # with no room, the cut-off alone is significant
            blend = regression + surplus * np.sqrt(residual / both_squared / room)
        blend = np.clip(np.where((room > 0) & ~np.isnan(blend), blend, surplus > 0), 0, 1)

        effect = hits - blend * both
        variance = np.where(effect > 0, self.rising, self.falling)
        slack = _total(effect * self.share) + self.critical * np.sqrt(_total(effect**2 * variance))
        return np.asarray(slack.max(axis=1))


def _total(by_heap: Floats) -> Floats:
    return np.asarray(by_heap.sum(axis=(0, 1)))


class _Heaping:
    """Splits a sample into heaps at any cut-off."""

    def __init__(self, ranked: Ranked, design_effect: Floats, critical: float) -> None:
        self._ranked, self._effect, self._critical = ranked, design_effect[:, None], critical
        self._squares = ranked.running_squares()

    def at(self, cut_off: Floats, budget: Floats) -> _Heaps:
        line, last = self._ranked.line, len(self._ranked.line.count) - 1
        taken = cut_off * line.count[-1]
        above = np.searchsorted(line.count, taken, side="right") - 1
        tied = np.minimum(above + 1, last)
        edges = np.array([0 * above, above, tied, np.full_like(above, last)])
        share = np.diff([line.misses[edges], line.hits[edges]], axis=1) / line.count[-1]
        square = np.diff(self._squares[:, edges], axis=1)
        part = (taken - line.count[above]) / np.where(
            above < last, line.count[tied] - line.count[above], np.inf
        )

        overall = square.sum(axis=1, keepdims=True) / share.sum(axis=1, keepdims=True)
        size = typical_sizes(share, square, overall) * self._effect
        count = share / np.where(size > 0, size, np.inf)
        # An untied row at the cut-off is no heap of its own, and should not pay for being small.
        own = np.ones_like(share[0])
        on_list = part * share[:, 1].sum(axis=0)
        own[1] = np.minimum(on_list / np.where(cut_off > 0, cut_off, np.inf), 1)
        rising, falling = (
            size**2 * (count + own * (((limit - count) / self._critical) ** 2 - count))
            for limit in (_poisson(count + 1, self._critical), _poisson(count, -self._critical))
        )
        inside = np.array([np.ones_like(part), part, np.zeros_like(part)])
        prevalence = self._ranked.sample.prevalence
        return _Heaps(share, rising, falling, inside, budget, prevalence, self._critical)


def _poisson(shape: Floats, z: float) -> Floats:
    """Poisson's limits are quantiles of the gamma law, here by Wilson and Hilferty's formula."""
    ninth = 1 / (9 * np.maximum(shape, 1 / 9))
    return np.asarray(shape * np.maximum(1 - ninth + z * np.sqrt(ninth), 0) ** 3)
