"""Finds rows that repeat beyond chance, as they do after a bad join or after oversampling.

Rows also agree by chance, above all in a table of a few categories. But then their outcomes differ
about as often as those of rows that only nearly agree, and the outcomes of copies never do.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, tee

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optclass.core.inputs import Indices
from optclass.tables.cells import Column

# Sets of like rows whose outcomes should have differed. That none do has a chance of about e^-12.
_FEWEST_SURPRISES = 12
_STRAYS = 0.05  # of those may differ all the same, since some rows agree by chance
_FEWEST_SETS = 100  # with fewer, a column that settles the outcome is a rule or a leak
_LARGE = 20  # rows of a set
_STRETCHES = 20  # parts of a column's range
_FEWEST_KINDS = 50  # of row, whose counts do not all share a factor by chance or by design
_BEYOND_CHANCE = 2  # times as often as unrelated columns would make rows agree
_SPLIT = 0.3  # a column that splits fewer of the sets was copied with them


def find_copies(
    named: list[Column], others: Iterable[Column], positive: NDArray[np.bool_]
) -> Indices | None:
    """The original of each row, as numbers from 0, or None if no rows seem to be copies.

    The columns that were `named` come first. The `others` can tell copies from chance agreement.
    """
    columns = sorted(_coded(named), key=lambda codes: -codes.max())
    if (original := _if_table_repeats(columns, positive)) is not None:
        return original
    now, later = tee(chain(columns, _coded(others)))
    best, most = None, 0
    for key in chain(columns, _ever_finer(now, positive)):
        # A coarse key can find some copies, and leave the rest in one large category.
        placed = int(np.count_nonzero(~_is_category(key, positive)[key]))
        if placed > most and _are_copies(key, positive):
            best, most = key, placed
        if most == len(key):
            break
    if best is None:
        return None
    for codes in later:
        finer = _crossed(best, codes)
        if finer.max() - best.max() <= _SPLIT * np.count_nonzero(np.bincount(best) > 1):
            best = finer
    alone = _is_category(best, positive)[best]
    return _numbered(np.where(alone, -1 - np.arange(len(best)), best))


def _coded(columns: Iterable[Column]) -> Iterator[Indices]:
    """Codes in the order of the values, for the columns in which values repeat."""
    for column in columns:
        with suppress(TypeError, NotImplementedError):  # lists and the like tell nothing
            if column.dtype.kind in "iuf":  # a sort is the quickest way to see that none repeat
                ordered = np.sort(column.to_numpy(float, na_value=np.nan))
                if np.count_nonzero(~(ordered[1:] > ordered[:-1])) < _FEWEST_SURPRISES:
                    continue
            elif column.is_unique:
                continue
            yield pd.factorize(column, sort=True, use_na_sentinel=False)[0]


def _ever_finer(columns: Iterable[Indices], positive: NDArray[np.bool_]) -> Iterator[Indices]:
    """Keys of more and more columns, on which more rows agree than if the columns were unrelated.

    A column that the join brought splits all the rows, and is left out. So is a leak, since rows
    that agree on it have the same outcome without being copies.
    """
    key, by_chance = np.zeros(len(positive), dtype=np.intp), 1.0
    for codes in columns:
        finer = _crossed(key, codes)
        if _repeats(finer) >= _FEWEST_SURPRISES and not _tells_the_outcome(codes, positive):
            key, by_chance = finer, by_chance * _agreement(codes)
            if _agreement(key) >= _BEYOND_CHANCE * by_chance:
                yield key


def _agreement(key: Indices) -> float:
    """The chance that two different rows agree."""
    rows = np.bincount(key)
    return float(rows @ (rows - 1) / len(key) / (len(key) - 1))


def _tells_the_outcome(codes: Indices, positive: NDArray[np.bool_]) -> bool:
    """Whether its few values, or stretches of its many, explain most of the variance."""
    n_values = codes.max() + 1
    stretch = codes if n_values <= 2 * _STRETCHES else codes * _STRETCHES // n_values
    rate = np.bincount(stretch, positive) / np.bincount(stretch)
    return bool(rate[stretch].var() > positive.var() / 2)


def _crossed(key: Indices, codes: Indices) -> Indices:
    return _numbered(key * (codes.max() + 1) + codes)


def _numbered(key: Indices) -> Indices:
    return np.unique(key, return_inverse=True)[1]


def _repeats(key: Indices) -> int:
    return int(len(key) - key.max() - 1)


def _is_category(key: Indices, positive: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which sets are large, and have both outcomes."""
    rows, hits = np.bincount(key), np.bincount(key, positive)
    return (rows > _LARGE) & (hits > 0) & (hits < rows)


def _are_copies(key: Indices, positive: NDArray[np.bool_]) -> bool:
    """Compares two rows of one set, and one row of it with one of the next set."""
    rows, hits = np.bincount(key), np.bincount(key, positive)
    sets = rows > 1
    within = (2 * hits * (rows - hits))[sets] @ (1 / (rows * (rows - 1))[sets])
    rate, next_rate = hits / rows, np.roll(hits / rows, -1)
    across = (rate + next_rate - 2 * rate * next_rate)[sets].sum()
    enough = len(rows) >= _FEWEST_SETS and across >= _FEWEST_SURPRISES
    return bool(enough and within <= _STRAYS * across)


def _if_table_repeats(columns: list[Indices], positive: NDArray[np.bool_]) -> Indices | None:
    """Where rows agree by chance too, a table that is there k times shows in its counts alone."""
    key, times = positive.astype(np.intp), 1
    for codes in columns:
        key = _crossed(key, codes)
        if (times := np.gcd.reduce(np.bincount(key))) == 1:
            return None
    if key.max() + 1 < _FEWEST_KINDS:
        return None
    original = np.empty(len(key), dtype=np.intp)
    original[np.argsort(key, kind="stable")] = np.arange(len(key)) // times
    return original
