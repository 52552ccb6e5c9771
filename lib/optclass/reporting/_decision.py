"""Which score to use at each budget, and what it will bring."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optclass.core.band import Band
from optclass.core.inputs import Floats
from optclass.decisions.profit import Profit, profit
from optclass.diagnosis._rival import widened
from optclass.ranking.comparison import Comparison, compare
from optclass.ranking.curve import improvement_curve
from optclass.reporting._budgets import Budget, to_show
from optclass.reporting._cases import Cases
from optclass.reporting._cutoff import Cutoff
from optclass.reporting._periods import Periods, stretched

ALPHA = 0.05


class Limits(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def at(cls, band: Band, share: float) -> "Limits":
        k = np.flatnonzero(band.at == share)[0]
        return cls(float(band.estimate[k]), float(band.low[k]), float(band.high[k]))


@dataclass(frozen=True)
class Choice:
    """The score to use at one budget."""

    budget: Budget
    name: Any
    hit_rate: Limits
    over_chance: Limits
    # The score whose defeat is least sure, and the lead over it, if there are several.
    rival: tuple[Any, Limits] | None
    profit: Limits | None


class Best(NamedTuple):
    """The most profitable way to act."""

    name: Any
    cutoff: float
    share: float


class Decision:
    """The leader is best on average over the budgets, and gives way where another surely beats it.

    It is picked by these labels, so each limit for one score shares alpha among all of them.
    """

    def __init__(
        self,
        cases: Cases,
        scores: dict[Any, NDArray[Any]],
        budgets: list[Budget],
        cutoffs: dict[Any, Cutoff],
        rng: np.random.Generator,
    ) -> None:
        self.cases, self._scores, self._rng = cases, scores, rng
        self.shares = np.unique([budget.share for budget in budgets])
        self.level = 1 - ALPHA / len(scores)
        y, sample = cases.positive, cases.design
        self.curves = {name: improvement_curve(y, s, **sample) for name, s in scores.items()}

        # Where the prices are the same in every row, the best hit rate is the best profit.
        self.by_profit = bool(cases.price_columns)
        self._judge: Comparison | Profit | None = None
        self.leader = first = next(iter(scores))
        if len(scores) > 1:
            judge = self._judge = (
                self._profit(self.shares)
                if self.by_profit
                else compare(y, scores, budget=self.shares, **sample, rng=rng)
            )
            self.leader = max(scores, key=lambda name: judge.difference(name, first).estimate.sum())

        self.periods = Periods.if_they_differ(cases, scores[self.leader], self.shares)
        paying = [cutoff.share for cutoff in cutoffs.values() if cutoff.share]
        shown = np.union1d(to_show(budgets, len(y)), paying)
        self._money = self._profit(shown) if cases.prices else None
        used = {budget: self._to_use(self._judge, budget.share) for budget in budgets}
        bands = {
            name: (self.hit_rates(name, self.shares), self._over_chance(name))
            for name in dict.fromkeys(used.values())
        }
        self.assumed = next(iter(bands.values()))[0].assumed
        self.choices = [
            Choice(
                budget,
                name,
                Limits.at(bands[name][0], budget.share),
                Limits.at(bands[name][1], budget.share),
                self._rival(name, budget.share),
                Limits.at(self.profits(name), budget.share) if self._money else None,
            )
            for budget, name in used.items()
        ]
        self.best = self._best(self._money, cutoffs) if self._money else None

    def hit_rates(self, name: Any, shares: Floats) -> Band:
        band = self.curves[name].band(shares, confidence_level=self.level, rng=self._rng)
        band = self._honest(band, 0, 1)
        return stretched(band, self.rates_by_period(name, shares)) if self.periods else band

    def rates_by_period(self, name: Any, shares: Floats) -> Floats:
        assert self.periods
        return self.periods.totals(self._scores[name], self.cases.positive, shares) / shares

    def profits(self, name: Any) -> Band:
        assert self._money
        band = self._honest(self._money.band(name), -np.inf, np.inf)
        if self.periods:
            return stretched(
                band, self.periods.totals(self._scores[name], self.cases.gain, band.at)
            )
        return band

    def gains_of(self, held_out: Floats, judged: Cases) -> list[tuple[Choice, Limits]]:
        """The challenger's lead over the score that is used at each budget, smallest first."""
        leads = {
            name: self._lead(judged, held_out, judged.scores[name], is_held_out=True)
            for name in dict.fromkeys(choice.name for choice in self.choices)
        }
        return [
            (choice, Limits.at(leads[choice.name], choice.budget.share))
            for choice in sorted(self.choices, key=lambda choice: choice.budget.share)
        ]

    def _lead(
        self, cases: Cases, score: NDArray[Any], over: NDArray[Any], *, is_held_out: bool
    ) -> Band:
        """In the terms by which the leader was picked."""
        judge: Any = partial(profit, **cases.prices) if self.by_profit else compare
        options = {"budget": self.shares, "confidence_level": self.level, **cases.design}
        result = judge(cases.positive, {0: score, 1: over}, **options, rng=self._rng)
        lead: Band = result.difference(0, 1)
        most = np.inf if self.by_profit else 1
        return widened(lead, -most, most) if is_held_out else lead

    def _over_chance(self, name: Any) -> Band:
        score = self._scores[name]
        return self._lead(
            self.cases, score, np.zeros(len(score)), is_held_out=not self.cases.scores
        )

    def _honest(self, band: Band, least: float, most: float) -> Band:
        """With no score of the user's, ours is the cross-validated challenger."""
        return band if self.cases.scores else widened(band, least, most)

    def _profit(self, shares: Floats) -> Profit:
        options = self.cases.prices | self.cases.design
        return profit(self.cases.positive, self._scores, budget=shares, **options, rng=self._rng)

    def _to_use(self, judge: Comparison | Profit | None, share: float) -> Any:
        if judge is None:
            return self.leader
        leads = {n: Limits.at(judge.difference(n, self.leader), share) for n in self._scores}
        better = [name for name, lead in leads.items() if lead.low > 0]
        return max(better, key=leads.__getitem__, default=self.leader)

    def _rival(self, name: Any, share: float) -> tuple[Any, Limits] | None:
        if self._judge is None or share == 1:
            return None
        others = [other for other in self._scores if other != name]
        leads = [(other, Limits.at(self._judge.difference(name, other), share)) for other in others]
        return min(leads, key=lambda lead: lead[1].low)

    def _best(self, money: Profit, cutoffs: dict[Any, Cutoff]) -> Best:
        """The leader's cut-off, unless another score surely beats the leader at its own."""

        def earned(name: Any) -> float:
            share = cutoffs[name].share
            return Limits.at(money.band(name), share).estimate if share else 0.0

        better = [
            name
            for name, (_, share) in cutoffs.items()
            if share and Limits.at(money.difference(name, self.leader), share).low > 0
        ]
        name = max([self.leader, *better], key=earned)
        return Best(name, *cutoffs[name])
