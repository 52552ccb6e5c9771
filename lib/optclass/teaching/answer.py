"""A student's answer, and the ways in which a check may look at it."""

import copy
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from optclass.core.inputs import Floats

Mistakes: TypeAlias = Iterable[tuple[Any, str]]

# An answer that is off by exactly the allowed amount must not fail on rounding error.
_SLACK = 1e-9
_SHOWN = 6  # how many entries of a long answer a message prints


class NotAnswered(Exception):
    """The named answer still holds the ``...`` of the starting code."""


@dataclass(frozen=True)
class Answer:
    """A value under the name that the exercise gave it.

    Each method raises :class:`NotAnswered` if it meets ``...``, and an ``AssertionError`` that
    names the value if the answer is wrong.
    """

    name: str
    given: Any

    @property
    def value(self) -> Any:
        """The answer as it was given."""
        if _unfinished(self.given):
            raise NotAnswered(self.name)
        return self.given

    def wrong(self, hint: str) -> NoReturn:
        """Reject the answer."""
        raise AssertionError(f"{self.name} is {_shown(self.value)}. {hint}")

    def require(self, condition: object, hint: str) -> None:
        """Reject the answer unless the condition holds."""
        if not condition:
            self.wrong(hint)

    def number(self, low: float = -np.inf, high: float = np.inf) -> float:
        """The answer as one finite number in a range, whatever its type."""
        return float(self.numbers((), low, high))

    def numbers(
        self, shape: int | tuple[int, ...], low: float = -np.inf, high: float = np.inf
    ) -> Floats:
        """The answer as an array of finite numbers in a range, whatever holds them."""
        shape = (shape,) if isinstance(shape, int) else shape
        wanted = f"{' × '.join(f'{size:,}' for size in shape)} numbers" if shape else "one number"
        value = self.value
        self.require(value is not None, f"It should be {wanted}. Is a `return` missing?")
        self.require(not isinstance(value, str), f"It should be {wanted}, and not text.")
        try:
            found = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            self.wrong(f"It should be {wanted}.")
        # A column, or a list of one number, will do.
        if found.squeeze().shape != tuple(size for size in shape if size != 1):
            self.wrong(f"It should be {wanted}, and has the shape {found.shape}.")
        self.require(np.isfinite(found).all(), "It should be finite. Is something divided by 0?")
        if not ((low - _SLACK <= found) & (found <= high + _SLACK)).all():
            self.wrong(f"It should lie between {low:g} and {high:g}.")
        return found.reshape(shape)

    def equals(
        self, right: ArrayLike | Fraction, hint: str, *, within: float, mistakes: Mistakes = ()
    ) -> None:
        """Require the right numbers. ``mistakes`` pairs the usual wrong ones with their hints."""
        expected = np.asarray(right, dtype=float)
        found = self.numbers(expected.shape)

        def near(other: Any, scale: float = 1) -> bool:
            gap = np.abs(found / scale - np.asarray(other, dtype=float))
            return bool((gap <= within + _SLACK).all())

        if near(expected):
            return
        for mistake, its_hint in mistakes:
            self.require(not near(mistake), its_hint)
        if np.abs(found).max() > 1 >= np.abs(expected).max() and near(expected, scale=100):
            self.wrong("Give a share and not a percentage, so 0.25 for 25%.")
        self.wrong(hint)

    def parts(self, *names: str) -> list["Answer"]:
        """The entries of a tuple, list or array, each as an answer of its own."""
        value = self.value
        ordered = isinstance(value, tuple | list | pd.Series) or np.ndim(value) > 0
        if not ordered or len(value) != len(names):
            self.wrong(f"It should hold {len(names)} things: {', '.join(names)}.")
        return [Answer(f"{n} in {self.name}", v) for n, v in zip(names, value, strict=True)]

    def __getitem__(self, key: Any) -> "Answer":
        """An entry of a dictionary or a Series."""
        if not isinstance(self.value, Mapping | pd.Series) or key not in self.value:
            self.wrong(f"It should be a dictionary with an entry for {key!r}.")
        return Answer(f"{self.name}[{key!r}]", self.value[key])

    def __call__(self, *arguments: Any, shown: str | None = None) -> "Answer":
        """What the student's function returns. ``shown`` describes arguments too long to print.

        The function gets copies, generators included, so it cannot change what the check holds.
        """
        self.require(callable(self.value), "It should be a function, given without brackets.")
        call = f"{self.name}({', '.join(map(_shown, arguments)) if shown is None else shown})"
        try:
            result = self.value(*copy.deepcopy(arguments))
        except Exception as error:
            if "ellipsis" in str(error).lower():
                raise NotAnswered(self.name) from None
            own = traceback.extract_tb(error.__traceback__)[1:2]
            place = "".join(f" in the line `{frame.line}`" for frame in own if frame.line)
            raise AssertionError(f"{call} fails{place}. {type(error).__name__}: {error}") from None
        if _unfinished(result):
            raise NotAnswered(self.name)
        return Answer(call, result)


def _unfinished(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_unfinished, value.values()))
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        entries = np.asarray(value)
        return entries.dtype == object and any(map(_unfinished, entries.flat))
    return any(map(_unfinished, value)) if isinstance(value, tuple | list) else value is ...


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim > 1 and value.size > _SHOWN:
        return f"an array of shape {value.shape}"
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = np.asarray(value).tolist()
    if isinstance(value, tuple | list):
        more = [f"… ({len(value):,} in all)"] if len(value) > _SHOWN else []
        return f"[{', '.join([*map(_shown, value[:_SHOWN]), *more])}]"
    if isinstance(value, dict) and len(value) <= _SHOWN:
        return f"{{{', '.join(f'{_shown(k)}: {_shown(v)}' for k, v in value.items())}}}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if value is None or isinstance(value, int | str | Fraction):
        return repr(value) if isinstance(value, str) else str(value)
    return "your function" if hasattr(value, "__name__") else f"a {type(value).__name__}"
