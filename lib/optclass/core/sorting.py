"""Sorting on two cores, and an `argsort` at the speed of a plain sort."""

from bisect import bisect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

# Rows at a time: several passes over a block cost little more than one, while it is in the cache.
BLOCK = 2**15
# Fewer rows than this do not repay a second thread.
_MANY = 2**18
_ALL_BUT_SIGN = 2**63 - 1


def at_once(first: Callable[[], Any], second: Callable[[], Any], n_rows: int) -> tuple[Any, Any]:
    """Both results, from two threads if the rows are many. NumPy's loops release the GIL."""
    if not _repays_threads(n_rows):
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()


def in_blocks(work: Callable[[slice], object], n_rows: int) -> None:
    """Do the work for each block of rows, in no fixed order."""

    def through(first: int, end: int) -> None:
        for start in range(first, end, BLOCK):
            work(slice(start, min(start + BLOCK, end)))

    if n_rows < _MANY:
        through(0, n_rows)
    else:
        at_once(lambda: through(0, n_rows // 2), lambda: through(n_rows // 2, n_rows), n_rows)


def _repays_threads(n_rows: int) -> bool:
    return n_rows >= _MANY and cpu_count() > 1


def take(values: NDArray[Any], order: NDArray[np.int64]) -> NDArray[Any]:
    """`values[order]`, for an order of all the rows."""
    if len(order) < _MANY:
        return values.take(order)
    return _gather(values, lambda part: order[part])


def _gather(values: NDArray[Any], rows_of: Callable[[slice], NDArray[np.int64]]) -> NDArray[Any]:
    values = np.ascontiguousarray(values)  # or else `take` would copy them for every block
    taken = np.empty_like(values)
    # Nothing is clipped. The default mode would write to a buffer first.
    in_blocks(lambda part: values.take(rows_of(part), out=taken[part], mode="clip"), len(values))
    return taken


def ascending(keys: NDArray[Any]) -> NDArray[Any]:
    """A sorted copy of keys that have no NaN."""
    ordered = keys.copy()
    if len(keys) < _MANY or keys.dtype not in (np.float32, np.float64):
        _sort(ordered)
        return ordered
    # Without vector instructions NumPy sorts integers faster than floats, which may be NaN. The
    # bits sort as the floats do, except that they run backwards below zero.
    bits = ordered.view(f"i{keys.itemsize}")
    _sort(bits)
    negative = ordered[: np.searchsorted(bits, bits.dtype.type(0))]
    negative[:] = negative[::-1]
    return ordered


def descending(keys: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The order of the rows from the highest key down, and the keys in that order.

    Each key becomes an integer that sorts as it does, and its last bits make room for the row's
    number. Only keys that agree in all the other bits can be out of order, and are sorted again.
    """
    if len(keys) < 1000:  # too few to repay the packing
        order = np.argsort(keys)[::-1]
        return order, keys[order]
    row_bits = (1 << len(keys).bit_length()) - 1
    packed = _packed(keys, row_bits)
    _sort(packed)
    ordered = _gather(keys, lambda part: packed[part] & row_bits)

    wrong = np.flatnonzero(ordered[1:] > ordered[:-1])
    runs = _runs(packed, wrong, row_bits) if len(wrong) else wrong
    order = np.bitwise_and(packed, row_bits, out=packed)
    if len(runs):
        # The runs are in order among themselves, so one sort mends them all.
        mended = runs[np.argsort(ordered[runs])[::-1]]
        order[runs], ordered[runs] = order[mended], ordered[mended]
    return order, ordered


def _sort(values: NDArray[Any]) -> None:
    """In place. Many values get one round of a parallel merge sort."""
    n = len(values)
    if not _repays_threads(n):
        values.sort()
        return
    low, high = values[: n // 2], values[n // 2 :]
    at_once(low.sort, high.sort, n)
    # Exchange the largest of the first half for the smallest of the second, while that helps.
    count = bisect(range(len(low)), False, key=lambda k: bool(low[-1 - k] <= high[k]))
    largest, smallest = low[len(low) - count :], high[:count]
    largest[:], smallest[:] = smallest, largest.copy()
    # Each half now has the right values, in two sorted runs, which Timsort merges in one pass.
    at_once(lambda: low.sort(kind="stable"), lambda: high.sort(kind="stable"), n)


def _packed(keys: NDArray[Any], row_bits: int) -> NDArray[np.int64]:
    packed = np.empty(len(keys), dtype=np.int64)

    def pack(part: slice) -> None:
        heads = _rising_as_keys_fall(keys[part]) & ~row_bits
        np.bitwise_or(heads, np.arange(part.start, part.stop), out=packed[part])

    in_blocks(pack, len(keys))
    return packed


def _rising_as_keys_fall(keys: NDArray[Any]) -> NDArray[np.int64]:
    # Subtracting from 0 also turns -0.0 into 0.0. A long double may overflow, which keeps order.
    with np.errstate(over="ignore"):
        bits = (0 - keys.astype(np.float64, copy=False)).view(np.int64)
    # A float's bits sort as it does, except that they run backwards below zero.
    bits ^= (bits >> 63) & _ALL_BUT_SIGN
    return bits


def _runs(packed: NDArray[np.int64], places: NDArray[np.intp], row_bits: int) -> NDArray[np.intp]:
    """The places of all the sorted integers that agree, but for the row, with one at `places`."""
    heads = np.unique(packed[places] & ~row_bits)
    first = np.searchsorted(packed, heads)
    lengths = np.searchsorted(packed, heads | row_bits, "right") - first
    before = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(first - before, lengths) + np.arange(lengths.sum()))
