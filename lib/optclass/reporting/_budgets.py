"""Budgets as people give them: a share of the cases, or a number of them."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from optclass.core import inputs

MOST_BUDGETS = 12
_FEWEST_CASES = 20  # on a list that the user did not ask for
_SMALL = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12])


class Budget(NamedTuple):
    asked: float  # a share, or a count if it is above 1
    share: float


@dataclass(frozen=True)
class Wish:
    """How long a list is to be. One of the three is given."""

    share: float | None = None
    count: int | None = None
    cutoff: float | None = None

    @classmethod
    def of(cls, asked: float) -> "Wish":
        return cls(count=int(asked)) if asked > 1 else cls(share=asked)


def as_asked(budget: Any, *, allow_zero: bool = False) -> float:
    if isinstance(budget, Real | Decimal) and not isinstance(budget, bool):
        number = float(str(budget) if isinstance(budget, np.floating) else budget)
        if 0 < number <= 1 or (number.is_integer() and number >= (not allow_zero)):
            return number
    raise ValueError(
        "budget must be a share, such as 0.1 for 10%, or a whole number of cases above 1; "
        f"found {budget!r}."
    )


def as_budgets(budget: Any, n_rows: int, *, weighted: bool) -> list[Budget]:
    """The distinct budgets, in the user's order."""
    listed = list(dict.fromkeys(map(as_asked, budget if np.ndim(budget) else [budget])))
    if not 0 < len(listed) <= MOST_BUDGETS:
        raise ValueError(f"budget must have 1 to {MOST_BUDGETS} values; found {len(listed):,}.")
    for asked in listed:
        if asked > 1 and weighted:
            raise ValueError(
                f"budget must be a share under sample_weight or prevalence, since the size of the "
                f"population is unknown. Divide {asked:,.0f} by the number of cases to choose from."
            )
        if asked > n_rows or (not weighted and asked * n_rows < 1 - inputs.ROUNDING):
            raise ValueError(
                f"budget must take from one to all of the {n_rows:,} labelled cases; found "
                f"{asked:g}. Give a share of the cases that you will choose from."
            )
    return [Budget(asked, asked / n_rows if asked > 1 else asked) for asked in listed]


def to_show(budgets: list[Budget], n_rows: int) -> inputs.Floats:
    """The shares at which to show the profit."""
    usual = np.r_[_SMALL[_SMALL * n_rows >= _FEWEST_CASES], inputs.as_budgets(None)]
    return np.union1d(usual, [budget.share for budget in budgets])
