"""Reading a table from a CSV file as people and spreadsheets really save it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from optclass.datasets._files import FilePath

_HEADER_WITHIN = 100  # rows
_MARKS = {".": ",", ",": "."}  # the decimal mark, and the other one, which may group thousands
_SPACERS = " '’\u00a0\u202f"


def simplified(name: str) -> str:
    """A column's name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff]", "", name).casefold()


@dataclass(frozen=True)
class Sheet:
    """A file whose header has been found."""

    path: Path
    encoding: str
    separator: str
    header_row: int  # counting from 1, as a spreadsheet does
    header: list[str]

    def has(self, name: str) -> bool:
        return simplified(name) in map(simplified, self.header)

    def position(self, name: str) -> int:
        alike = [i for i, found in enumerate(self.header) if simplified(found) == simplified(name)]
        matches = [i for i in alike if self.header[i].strip() == name] or alike
        if len(matches) != 1:
            problem = "more than one" if matches else "no"
            shown = ", ".join(found.strip() for found in self.header[:30] if found.strip())
            raise ValueError(
                f"{self.path.name} has {problem} column {name!r}; "
                f"row {self.header_row} names {shown}."
            )
        return matches[0]

    def body(self, **options: Any) -> Any:
        """The rows under the header, with one spare column to catch rows that run too long."""
        return pd.read_csv(
            self.path,
            sep=self.separator,
            encoding=self.encoding,
            skiprows=self.header_row,
            names=range(len(self.header) + 1),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            **options,
        )

    def fail(self, row: Any, problem: str) -> ValueError:
        return ValueError(f"{self.path.name}, row {self.header_row + 1 + row}: {problem}")


def open_sheet(path: FilePath, names: Iterable[str], encoding: str = "utf-8-sig") -> Sheet:
    """Find the row, and the separator, under which most of the names appear."""
    path, wanted = Path(path).expanduser(), {simplified(name) for name in names}
    candidates = []
    with path.open(encoding=encoding, newline="") as file:
        try:
            lines = list(islice(file, _HEADER_WITHIN))
        except UnicodeError as error:
            raise _not_text(path, encoding) from error
    for separator in ",;\t|":
        for row, header in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True)):
            found = len(wanted & set(map(simplified, header)))
            candidates.append(((found, -row if found else 0, len(header)), separator, row, header))
    if not candidates:
        raise ValueError(f"{path.name} is empty.")
    _, separator, row, header = max(candidates, key=lambda candidate: candidate[0])
    return Sheet(path, encoding, separator, row + 1, header)


def _not_text(path: Path, encoding: str) -> ValueError:
    name = "UTF-8" if encoding == "utf-8-sig" else encoding
    return ValueError(
        f"{path.name} is not {name} text. Unzip it if it is an archive, or else save it as 'CSV "
        "UTF-8'."
    )


@contextmanager
def _clear_errors(sheet: Sheet) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise _not_text(sheet.path, sheet.encoding) from error
    except pd.errors.ParserError as error:
        raise ValueError(f"{sheet.path.name} is not a regular table: {error}") from error


def read_sheet(
    sheet: Sheet, numbers: Sequence[str], text: Sequence[str], may_be_empty: Sequence[str] = ()
) -> pd.DataFrame:
    """The named columns, indexed by their row under the header."""
    position = {name: sheet.position(name) for name in [*text, *numbers]}
    numeric = [position[name] for name in numbers]
    as_text = {i: str for i in range(len(sheet.header) + 1) if i not in numeric}
    as_text |= {position[name]: str for name in text}
    with _clear_errors(sheet):
        decimal = _decimal_mark(sheet, numeric) if numeric else "."
        body = sheet.body(dtype=as_text, decimal=decimal, low_memory=False)

    if not isinstance(body.index, pd.RangeIndex):  # pandas makes an index of surplus fields
        raise sheet.fail(0, "it has more fields than the header has names.")
    for i in body.columns[[not pd.api.types.is_numeric_dtype(t) for t in body.dtypes]]:
        stripped = body[i].astype("string").str.strip()
        body[i] = stripped.mask(stripped == "")
    body = body.dropna(how="all")
    if body.empty:
        raise ValueError(f"{sheet.path.name} has no rows under its header.")
    if (surplus := body[len(sheet.header)].notna()).any():
        raise sheet.fail(surplus.idxmax(), "it has more fields than the header has names.")

    columns = {}
    for name, i in position.items():
        if name not in may_be_empty and (blank := body[i].isna()).any():
            row = blank.idxmax()
            begins = str(body.loc[row].dropna().iloc[0])[:40]
            raise sheet.fail(
                row,
                f"{name} is empty, in a row that holds {begins!r}. Fill it in, or delete the row.",
            )
        columns[name] = _numbers(sheet, name, body[i], decimal) if name in numbers else body[i]
    return pd.DataFrame(columns)


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_MARKS[decimal]}{_SPACERS}][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"[-+−]?(?:{digits})(?:[eE][-+]?[0-9]+)?"


def looks_numeric(sheet: Sheet, name: str) -> bool:
    """Whether most of a column's first values are numbers, so that the rest are likely mistakes."""
    with _clear_errors(sheet):
        values = sheet.body(dtype=str, nrows=2000)[sheet.position(name)].dropna().str.strip()
    return bool(values.str.fullmatch(f"{_pattern('.')}|{_pattern(',')}").mean() > 0.5)


def _decimal_mark(sheet: Sheet, numeric: list[int]) -> str:
    """Read on until some number can be written with only one of the two marks."""
    doubt = None
    with sheet.body(dtype=str, chunksize=200 + 200_000 // len(sheet.header)) as chunks:
        for chunk in chunks:
            values = (
                chunk[numeric].melt(ignore_index=False)["value"].dropna().astype(str).str.strip()
            )
            values = values[values.str.contains("[.,]")]
            point, comma = (values.str.fullmatch(_pattern(mark)) for mark in _MARKS)
            if (point != comma).any():
                return "." if (point & ~comma).sum() >= (comma & ~point).sum() else ","
            # Where commas or tabs separate the fields, 1.234 is taken at face value.
            unclear = values[point & (values.str.contains(",") | (sheet.separator == ";"))]
            if doubt is None and len(unclear):
                doubt = unclear.index[0], unclear.iloc[0]
    if doubt:
        raise sheet.fail(
            doubt[0],
            f"{doubt[1]} could have a decimal mark or a thousands mark, and no other number "
            "settles it. Save the file with commas between fields, and no thousands marks.",
        )
    return "."


def _numbers(sheet: Sheet, name: str, column: "pd.Series[Any]", decimal: str) -> "pd.Series[Any]":
    if column.dtype.kind not in "iuf":
        column = column.astype(str).str.replace("(?i)^true$", "1", regex=True)
        column = column.str.replace("(?i)^false$", "0", regex=True)
        if not (valid := column.str.fullmatch(_pattern(decimal))).all():
            row = valid.idxmin()
            rule = f"a number, with {decimal!r} as the decimal mark"
            raise sheet.fail(row, f"{name} must be {rule}; found {column.to_dict()[row]!r}.")
        column = column.str.replace(f"[{_MARKS[decimal]}{_SPACERS}]", "", regex=True)
        column = pd.to_numeric(column.str.replace(",", ".").str.replace("−", "-"))
    if not (finite := column.abs() < np.inf).all():
        raise sheet.fail(finite.idxmin(), f"{name} must be a finite number.")
    # Empty rows make pandas read whole numbers as floats.
    whole = (column == column.round()).all() and column.abs().max() < 2**53
    return column.astype("int64") if whole else column


def zero_or_one(sheet: Sheet, name: str, column: "pd.Series[Any]") -> "pd.Series[int]":
    """A column of text as 0/1, whether it says so, or true/false, or yes/no."""
    spelled = column.str.casefold().str.replace(r"^([01])[.,]0+$", r"\1", regex=True)
    values = spelled.map({"0": 0, "false": 0, "no": 0, "1": 1, "true": 1, "yes": 1})
    if values.isna().any():
        row = values.isna().idxmax()
        raise sheet.fail(row, f"{name} must be 0 or 1; found {column.to_dict()[row]!r}.")
    return values.astype("int64")
