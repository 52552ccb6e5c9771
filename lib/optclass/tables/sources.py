"""What a table has in any kind of file: a header, named columns, and rows that are cases."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from optclass.tables._arrays import Mask, among
from optclass.tables._text import Column, as_text, simplified, stripped

Record: TypeAlias = tuple[int, list[str]]  # a row, as a spreadsheet counts, and its cells
HEADER_WITHIN = 100  # lines
FIRST_ROWS = 500  # of the other columns, which help to tell the decimal mark


class Header(NamedTuple):
    found: int  # how many of the names it holds
    width: int
    row: int
    cells: list[str]

    def rank(self) -> tuple[int, int, int]:
        return self.found, self.width, -self.row  # a title may hold a name too, but is narrower


def headers(records: Iterable[Record], names: Iterable[str]) -> Iterator[Header]:
    """The records that could be the header. The one of the highest rank is."""
    wanted, under_header = set(map(simplified, names)), False
    for row, cells in records:
        if not "".join(cells).strip():
            continue
        found = len(wanted & set(map(simplified, cells)))
        if under_header and found < len(wanted):
            break  # the rows have begun, and a header below them would drop them
        width = max(i for i, cell in enumerate(cells, 1) if cell.strip())
        yield Header(found, width, row, cells)
        under_header = found == len(wanted) and width > 1


class Batch(NamedTuple):
    """Some rows. A column is fetched by its position, and only when it is needed."""

    rows: "pd.Index[int]"
    column: Callable[[int], Column]

    def holds(self, cells: Iterable[tuple[int, str]], candidates: Mask) -> Mask:
        """Which of the candidate rows have, at each of these positions, that text."""
        found = candidates.copy()
        for i, cell in cells:
            if not found.any():
                break
            column = self.column(i) if found.all() else self.column(i)[found]
            if column.dtype.kind in "biufmM":
                found[found] = column.isna() if cell == "" else False
            else:
                found[found] = among(stripped(column), [cell.strip()])
        return found


class Source(ABC):
    """A table in a file."""

    separator = ""
    footers = "(grand )?totals?|sum|summe|gesamt|average|mean|source"

    def __init__(self, label: str, header: Header) -> None:
        self.label = label
        _, self.width, self.header_row, self.header = header
        self._names = list(map(simplified, self.header))

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The rows under the header."""

    def fail(self, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.label}, row {row}: {problem}")

    def require(self, passes: Any, cells: Column, rule: str) -> None:
        if not np.all(passes):
            i = int(np.argmin(passes))
            found = as_text(cells.iloc[i])[:40]
            raise self.fail(cells.index[i], f"{cells.name} must {rule}; found {found!r}.")

    def has(self, name: str) -> bool:
        return simplified(name) in self._names

    def position(self, name: str) -> int:
        simple = simplified(name)
        alike = [i for i, found in enumerate(self._names) if found == simple]
        matches = [i for i in alike if self.header[i].strip() == name] or alike
        if len(matches) != 1:
            problem = f"has {'more than one' if matches else 'no'} column {name!r}"
            shown = ", ".join(found.strip()[:60] for found in self.header[:30] if found.strip())
            raise ValueError(f"{self.label} {problem}; row {self.header_row} names {shown}.")
        return matches[0]

    def read(self, positions: Collection[int]) -> dict[int, Column]:
        """These columns, indexed by row, without the rows in which every column is empty."""
        parts: dict[int, list[Column]] = {i: [] for i in positions}
        every = dict.fromkeys([*positions, *self._by_cost()], "")  # the asked ones are at hand
        last, last_row = None, self.header_row
        for batch in self.batches():
            filled = ~batch.holds(every.items(), np.ones(len(batch.rows), bool))
            if filled.any():
                self._check_cases(batch, filled, last_row)
                last, last_row = batch, batch.rows[-1 - int(filled[::-1].argmax())]
                for i, part in parts.items():
                    part.append(batch.column(i) if filled.all() else batch.column(i)[filled])
        if last is None:
            raise ValueError(f"{self.label} has no rows under its header.")
        self._check_footer(last, last_row, positions)
        return {i: pd.concat(part) for i, part in parts.items()}

    def others(self, positions: Collection[int]) -> Iterator[Column]:
        first = next(self.batches())
        return (first.column(i).head(FIRST_ROWS) for i in range(self.width) if i not in positions)

    def _check_cases(self, batch: Batch, filled: Mask, last_row: int) -> None:
        if self.width > 1:
            # A lone cell under an empty row is how a footer or a subheading looks.
            apart = filled & np.append(batch.rows[0] > last_row + 1, ~filled[:-1])
            odd = batch.holds(((i, "") for i in range(1, self.width)), apart)
            odd |= batch.holds(enumerate(self.header[: self.width]), filled)
            if odd.any():
                raise self.no_case(batch.rows[odd][0], batch.column(0)[odd].iloc[0])

    def _check_footer(self, batch: Batch, row: int, positions: Iterable[int]) -> None:
        for column in map(batch.column, self._labels(batch, positions)):
            if start := stripped(column.loc[[row]])[0].as_py():
                # A word that other rows have too, as in a rating of "average", is a value.
                is_footer = re.fullmatch(rf"(?i)({self.footers})( ?[:(].*)?", start)
                if is_footer and self.width > 1 and among(stripped(column), [start]).sum() == 1:
                    raise self.no_case(row, start)
                return

    def _by_cost(self) -> Iterable[int]:
        """All columns, the quickest to fetch first."""
        return range(self.width)

    def _labels(self, batch: Batch, positions: Iterable[int]) -> Iterable[int]:
        """The columns in which a footer's label is looked for."""
        return range(self.width)

    def no_case(self, row: int, start: object) -> ValueError:
        problem = f"{as_text(start)[:40]!r} looks like a total, a remark or a second header"
        return self.fail(row, f"{problem}. Delete it or, if it is a case, make it the first row.")
