"""Chooses the new cases to act on: by a share, by a count or by the cut-off."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from optclass.core import inputs
from optclass.core.inputs import Floats
from optclass.reporting._benchmark import Benchmark
from optclass.reporting._budgets import Wish, as_asked
from optclass.reporting._cases import Cases
from optclass.reporting._clients import clients_of
from optclass.reporting._columns import column_of, has_column, require_no_totals
from optclass.reporting._decision import Decision
from optclass.reporting._rankers import ModelRanker, ScoreRanker
from optclass.tables import cells


@dataclass(frozen=True, eq=False)
class Selector:
    """All that a list needs of the report, which is none of its rows."""

    leader: ScoreRanker | ModelRanker
    named: dict[Wish, ScoreRanker | ModelRanker]  # for the wishes that the page speaks of
    default: Wish
    roles: dict[str, Any]
    seed: int

    @classmethod
    def of(cls, cases: Cases, decision: Decision, benchmark: Benchmark, seed: int) -> "Selector":
        names = {Wish(share=choice.budget.share): choice.name for choice in decision.choices}
        names |= {Wish.of(choice.budget.asked): choice.name for choice in decision.choices}
        default = Wish.of(decision.choices[0].budget.asked)
        if best := decision.best:
            default = Wish(cutoff=best.cutoff)
            names = {Wish(share=best.share): best.name, default: best.name} | names
        rankers = {
            name: ScoreRanker.of(cases, name) if cases.scores else ModelRanker.of(cases, benchmark)
            for name in {decision.leader, *names.values()}
        }
        named = {wish: rankers[name] for wish, name in names.items()}
        return cls(rankers[decision.leader], named, default, cases.roles, seed)

    def wish(self, budget: Any, count: Any) -> Wish:
        if budget is not None and count is not None:
            raise ValueError(f"Give budget or count, and not both; found {budget!r} and {count!r}.")
        if count is not None:
            return Wish(count=inputs.as_count(count, "count", least=0))
        if isinstance(budget, Integral) and budget == 1:
            raise ValueError(
                "budget=1 is ambiguous: it could mean one case or all of them. Pass count=1 for "
                "one case, or budget=1.0 for all."
            )
        return self.default if budget is None else Wish.of(as_asked(budget, allow_zero=True))

    def ranker(self, wish: Wish) -> ScoreRanker | ModelRanker:
        return self.named.get(wish, self.leader)

    def select(self, table: pd.DataFrame, wish: Wish) -> pd.DataFrame:
        if not len(table):
            return table.copy()
        ranker, present = (
            self.ranker(wish),
            [n for n in self.roles.values() if has_column(table, n)],
        )
        if "groups" in self.roles and self.roles["groups"] in present:
            clients_of(column_of(table, self.roles["groups"], "groups"))  # a list needs whole ids
        order, values = ranker.rank(table, for_cutoff=wish.cutoff is not None)
        require_no_totals(table, [*ranker.columns, *present], "new_table")

        lottery = np.random.default_rng(self.seed).permutation(len(table))
        queue = np.lexsort((lottery, -order))
        if wish.cutoff is not None:
            passes = values > wish.cutoff if wish.cutoff > -np.inf else ~np.isnan(values)
            places = int(np.count_nonzero(passes))
        elif wish.count is not None:
            places = min(wish.count, len(table))
        else:
            places = _places(wish.share or 0, self._weights(table)[queue])
        # To ask for the whole table is to ask for an order, in which the unscored come last.
        if (n_scored := np.count_nonzero(~np.isnan(values))) < places < len(table):
            raise ValueError(
                f"The list has {places:,} places, but only {n_scored:,} of the {len(table):,} "
                f"cases have a score, and {len(table) - n_scored:,} have a gap in "
                f"{' or '.join(map(str, ranker.columns))}. Fill the gaps, or ask for fewer cases."
            )
        return table.take(queue[:places])

    def _weights(self, table: pd.DataFrame) -> Floats:
        """Equal, unless the table has the report's weights. A gap counts as an average case."""
        name = self.roles.get("sample_weight")
        if name is not None and has_column(table, name):
            weight = cells.strict_numbers(column_of(table, name, "sample_weight"))
            if (given := weight[~np.isnan(weight)]).any():
                inputs.as_weights(given)
                return np.where(np.isnan(weight), 1, weight / given.mean())
        return np.ones(len(table))


def _places(share: float, weight: Floats) -> int:
    """How many of these rows, taken in order, come nearest to a share of the weight."""
    if share == 1 or (weight == weight[0]).all():
        return round(share * len(weight))
    return int(np.abs(np.r_[0, np.cumsum(weight)] - share * weight.sum()).argmin())
