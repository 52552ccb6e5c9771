"""How printouts write numbers, counts and confidence levels."""

import numpy as np
from numpy.typing import ArrayLike

_USUAL, _MOST = 3, 12


def decimals(estimate: ArrayLike, low: ArrayLike, high: ArrayLike) -> int:
    """Enough to tell each pair of limits apart, or to show an estimate that has none."""
    with np.errstate(invalid="ignore"):  # both limits may be infinite
        width = np.atleast_1d(np.subtract(high, low))
    sizes = np.where(np.isfinite(width), width, np.abs(estimate))
    sizes = sizes[sizes >= 3 * 10.0**-_MOST]  # anything less is the rounding of a zero
    least = sizes.min(initial=1)
    return next(d for d in range(_USUAL, _MOST + 1) if least >= 3 * 10.0**-d)


def level(confidence_level: float) -> str:
    """As in "95%" and "99.99%"."""
    return f"{100 * confidence_level:.4g}%"


def counted(n: int | np.integer, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"
