"""What a hit earns and what acting costs, unless they cannot be meant."""

import numpy as np

from optclass.core.inputs import Floats
from optclass.tables import cells
from optclass.tables.cells import Column

_RULES = {
    "value": "be above 0, since it is what a hit earns",
    "cost": "not be negative: give what is paid as a positive number",
}


def as_price(argument: str, price: float) -> float:
    if not np.isfinite(price):
        raise ValueError(f"{argument} must be finite; found {price}.")
    if price < 0 or (price == 0 and argument == "value"):
        raise ValueError(f"{argument} must {_RULES[argument]}; found {price:g}.")
    return price


def read_prices(argument: str, column: Column) -> Floats:
    """With NaN for a gap. A few may be negative, as a refund is."""
    amounts = cells.strict_numbers(column)
    filled = amounts[~np.isnan(amounts)]
    if len(filled) and not filled.any():
        free = " If acting is free, pass cost=0." if argument == "cost" else ""
        raise ValueError(f"{argument} names {column.name}, which is 0 in every row.{free}")
    if np.sum(filled < 0) > np.sum(filled > 0):
        raise ValueError(
            f"{argument} must {_RULES[argument]}; found {np.sum(filled < 0):,} negative amounts "
            f"among the {len(filled):,} of {column.name}."
        )
    return amounts
