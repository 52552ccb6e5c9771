"""What the cells of an untidy column mean, to the readers and to the report alike."""

from optclass.tables._dates import Dates, dates
from optclass.tables._numbers import looks_numeric, numbers, strict_numbers
from optclass.tables._text import (
    Ambiguous,
    Column,
    categories,
    is_gap,
    simplified,
    spelling,
    texts,
    truth,
)

__all__ = [
    "Ambiguous",
    "Column",
    "Dates",
    "categories",
    "dates",
    "is_gap",
    "looks_numeric",
    "numbers",
    "simplified",
    "spelling",
    "strict_numbers",
    "texts",
    "truth",
]
