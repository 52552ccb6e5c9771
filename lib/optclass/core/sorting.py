"""An `argsort` at the speed of a plain sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Rows at a time: several passes over a block cost little more than one, while it is in the cache.
BLOCK = 2**15
_ALL_BUT_SIGN = 2**63 - 1


def descending(keys: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The order of the rows from the highest key down, and the keys in that order.

    Each key becomes an integer that sorts as it does, and its last bits make room for the row's
    number. Only keys that agree in all the other bits can be out of order, and are sorted again.
    """
    if len(keys) < 1000:  # too few to repay the packing
        order = np.argsort(keys)[::-1]
        return order, keys[order]
    row_bits = (1 << len(keys).bit_length()) - 1
    packed = np.empty(len(keys), dtype=np.int64)
    for start in range(0, len(keys), BLOCK):
        rows = np.arange(start, min(start + BLOCK, len(keys)))
        part = slice(start, start + BLOCK)
        np.bitwise_or(_rising_as_keys_fall(keys[part]) & ~row_bits, rows, out=packed[part])
    packed.sort()
    order = np.bitwise_and(packed, row_bits, out=packed)
    ordered = keys.take(order)

    wrong = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(wrong):
        heads = np.unique(_rising_as_keys_fall(ordered[wrong]) & ~row_bits)
        runs = _runs(ordered, heads, row_bits)
        # The runs are in order among themselves, so one sort mends them all.
        mended = runs[np.argsort(ordered[runs])[::-1]]
        order[runs], ordered[runs] = order[mended], ordered[mended]
    return order, ordered


def _rising_as_keys_fall(keys: NDArray[Any]) -> NDArray[np.int64]:
    # Subtracting from 0 also turns -0.0 into 0.0. A long double may overflow, which keeps order.
    with np.errstate(over="ignore"):
        bits = (0 - keys.astype(np.float64, copy=False)).view(np.int64)
    # A float's bits sort as it does, except that they run backwards below zero.
    bits ^= (bits >> 63) & _ALL_BUT_SIGN
    return bits


def _runs(ordered: NDArray[Any], heads: NDArray[np.int64], row_bits: int) -> NDArray[np.intp]:
    """The places of all the keys whose integers begin with one of the `heads`."""
    found = []
    for start in range(0, len(ordered), BLOCK):
        rising = _rising_as_keys_fall(ordered[start : start + BLOCK]) & ~row_bits
        near = heads[
            np.searchsorted(heads, rising[0]) : np.searchsorted(heads, rising[-1], "right")
        ]
        first = np.searchsorted(rising, near)
        lengths = np.searchsorted(rising, near, "right") - first
        before = np.cumsum(lengths) - lengths
        found.append(start + np.repeat(first - before, lengths) + np.arange(lengths.sum()))
    return np.concatenate(found)
