"""Numbers and names as the page writes them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

PER_CASES = 1000


def number(x: float) -> str:
    """With enough digits for a reader, and never 0 for what is not."""
    if abs(x) >= 1 or x == 0:
        text = f"{x + 0.0:,.{0 if abs(x) >= 100 or x == 0 else 1}f}"
    else:
        text = np.format_float_positional(x, precision=2, fractional=False, trim="-")
    return text.replace("-", "−")


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def budget_percent(share: float, digits: int = 3) -> str:
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


def counted(n: int | np.integer[Any], noun: str) -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"


def quoted(name: Any) -> str:
    return f"“{name}”"


def listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def names(columns: Iterable[Any]) -> str:
    return listed(map(quoted, columns))


def points(gap: float) -> str:
    return number(100 * gap)


def money(per_case: float) -> str:
    return number(PER_CASES * per_case)


def with_limits(
    limits: tuple[float, float, float], write: Callable[[float], str], unit: str = ""
) -> str:
    estimate, low, high = map(write, limits)
    return f"{estimate}{unit} ({low} to {high})"


def lead_of(limits: tuple[float, float, float], *, by_profit: bool) -> str:
    write, unit = (money, " in profit") if by_profit else (points, " points")
    return with_limits(limits, write, unit)
