"""Budgets as people give them: a share of the cases, or a number of them.

They are checked here, as they come in. The rest of the package takes a `Budget` on trust.
"""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from optclass.core import inputs
from optclass.core.inputs import Floats

MOST_BUDGETS = 12
_FEWEST_CASES = 20  # on a list that the user did not ask for
_SMALL_SHARES = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12])


@dataclass(frozen=True)
class Budget:
    """How long a list is to be. With a `count`, `share` is its part of the labelled cases."""

    share: float
    count: int | None = None


def read_budgets(budget: Any, n_rows: int, *, is_weighted: bool) -> list[Budget]:
    """For the page: the distinct budgets, in the user's order."""
    given = budget if np.ndim(budget) else [budget]
    budgets = list(dict.fromkeys(_read(each, n_rows, allow_zero=False) for each in given))
    if not 0 < len(budgets) <= MOST_BUDGETS:
        raise ValueError(f"budget must have 1 to {MOST_BUDGETS} values; found {len(budgets):,}.")
    for each in budgets:
        if each.count and is_weighted:
            raise ValueError(
                "budget must be a share under sample_weight or prevalence, since the size of the "
                f"population is unknown. Divide {each.count:,} by the number of cases to choose "
                "from."
            )
        if each.share > 1 or (not is_weighted and each.share * n_rows < 1 - inputs.ROUNDING):
            raise ValueError(
                f"budget must take from one to all of the {n_rows:,} labelled cases; found "
                f"{each.count or each.share:g}. Give a share of the cases that you will choose "
                "from."
            )
    return budgets


def read_list_budget(budget: Any, count: Any, n_rows: int) -> Budget | None:
    """For a list, which may be empty or have one case. None if neither is given."""
    if budget is not None and count is not None:
        raise ValueError(f"Give budget or count, and not both; found {budget!r} and {count!r}.")
    if count is not None:
        count = inputs.as_count(count, "count", least=0)
        return Budget(count / n_rows, count)
    if isinstance(budget, Integral) and budget == 1:
        raise ValueError(
            "budget=1 is ambiguous: it could mean one case or all of them. Pass count=1 for "
            "one case, or budget=1.0 for all."
        )
    return None if budget is None else _read(budget, n_rows, allow_zero=True)


def _read(budget: Any, n_rows: int, *, allow_zero: bool) -> Budget:
    if isinstance(budget, Real | Decimal) and not isinstance(budget, bool):
        number = float(str(budget) if isinstance(budget, np.floating) else budget)
        if 0 < number <= 1 or (number == 0 and allow_zero):
            return Budget(number)
        if number > 1 and number.is_integer():
            return Budget(number / n_rows, int(number))
    raise ValueError(
        "budget must be a share, such as 0.1 for 10%, or a whole number of cases above 1; "
        f"found {budget!r}."
    )


def profit_grid(n_rows: int) -> Floats:
    """The shares at which the profit is drawn, whatever the user asks for."""
    small = _SMALL_SHARES[_SMALL_SHARES * n_rows >= _FEWEST_CASES]
    return np.union1d(small, inputs.as_budgets(None))
