"""Tables that the site, the PDF and Jupyter can all typeset."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from optclass.core import frames

Format: TypeAlias = str | Callable[[Any], str]

_MARKUP = re.compile(r"[\\`*_{}\[\]|~]")
# Notebooks find formulas before they read backslashes, so these need their HTML names.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "$": "&#36;"})


@dataclass(frozen=True, repr=False)
class Table:
    """Cells of text under headers. As the last value of a notebook's cell, it shows itself.

    Examples
    --------
    >>> import optclass as oc
    >>> oc.teaching.table({"calls": [1200]}).rows
    [['1,200']]
    """

    headers: list[str]
    rows: list[list[str]]
    numeric: list[bool]

    def __repr__(self) -> str:
        lines = [self.headers, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self.numeric]
        return "\n".join(
            "  ".join(pad(c, w) for pad, c, w in zip(pads, line, widths, strict=True)).rstrip()
            for line in lines
        )

    def _repr_markdown_(self) -> str:
        headers, *rows = (
            [_MARKUP.sub(r"\\\g<0>", cell).translate(_ENTITIES) for cell in line]
            for line in [self.headers, *self.rows]
        )
        rule = ["--:" if numeric else ":--" for numeric in self.numeric]
        return "\n".join(f"| {' | '.join(line)} |" for line in [headers, rule, *rows])


def table(
    data: Any,
    formats: Format | Mapping[Any, Format] = ".3f",
    *,
    headers: Mapping[Any, str] | None = None,
) -> Table:
    """Typeset a table for reading: no row numbers, few digits, and "yes" for ``True``.

    Parameters
    ----------
    data
        A data frame of any library, or anything that ``pandas.DataFrame`` takes. The index is shown
        if it has a name, or holds anything but whole numbers. All text is shown as it is, and never
        read as markup.
    formats
        A format such as ``".1%"``, or a function that gives text, for all decimal numbers; or
        ``{column: format}``. By default they get three places. Whole numbers get thousands marks,
        a ``Fraction`` stays one, and a missing value is a dash.
    headers
        ``{column: words}``, for columns and index levels whose names are not fit to print.

    Examples
    --------
    >>> import optclass as oc
    >>> found = {"score": ["old", "new"], "hit_rate": [0.25, 0.4], "best": [False, True]}
    >>> oc.teaching.table(found, ".0%", headers={"hit_rate": "hit rate"})
    score  hit rate  best
    old         25%  no
    new         40%  yes
    """
    if isinstance(data, Mapping):
        data = {name: _column(values, f"data[{name!r}]") for name, values in data.items()}
    frame, headers = pd.DataFrame(frames.as_pandas(data, "data")), headers or {}
    columns = list(frame.items())
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iu":
        columns[:0] = [
            ("" if name is None else name, frame.index.get_level_values(level).to_series())
            for level, name in enumerate(frame.index.names)
        ]

    names = [name for name, _ in columns]
    by_name = formats if isinstance(formats, Mapping) else {}
    for argument, given in [("formats", by_name), ("headers", headers)]:
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"{argument} must name columns among {names}; found {unknown}.")

    default = ".3f" if isinstance(formats, Mapping) else formats
    cells = [
        [_text(value, by_name.get(name), default) for value in column] for name, column in columns
    ]
    return Table(
        headers=[_header(headers.get(name, name)) for name in names],
        rows=[list(row) for row in zip(*cells, strict=True)],
        numeric=[all(map(_is_number, column.dropna())) for _, column in columns],
    )


def _column(values: Any, name: str) -> Any:
    """A series with no index must not gain one, by which pandas would align it."""
    column = frames.as_pandas(values, name)
    by_position = isinstance(column, pd.Series) and frames.index_of(values, name) is None
    return column.array if by_position else column


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _header(name: Hashable) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return ", ".join(" ".join(str(part).split()) for part in parts)


def _text(value: Any, own: Format | None, default: Format) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if callable(own):
        text = own(value)
    elif isinstance(value, bool | np.bool_):
        text = "yes" if value else "no"
    elif not _is_number(value) or (own is None and isinstance(value, Fraction)):
        text = str(value)
    elif own is None and isinstance(value, Integral):
        text = f"{value:,}"
    else:
        chosen = default if own is None else own
        number = value if isinstance(value, Integral | Decimal) else float(value)
        text = chosen(number) if callable(chosen) else format(number, chosen)
    if _is_number(value):
        # A true minus sign, and none on a number that rounds to zero.
        text = re.sub(r"^-", "" if re.fullmatch(r"-[0.]+%?", text) else "−", text)
        text = re.sub(r"inf%?$", "∞", text)
    return " ".join(text.split())
