"""Tells a student whether an answer is right, and what to try next."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any

from optclass.teaching import exercises
from optclass.teaching.answer import Answer, NotAnswered


def check(exercise: str, /, *answers: Any, **from_chapter: Any) -> None:
    """Check the answers to one of the book's exercises.

    If an answer is still ``...``, it says so and raises nothing. If one is wrong, it raises an
    ``AssertionError`` that names the value and gives a hint. If all are right, it says so.

    Parameters
    ----------
    exercise
        Its name, as in the chapter's cell.
    answers
        The student's values or functions, in the order of that cell.
    from_chapter
        Any data of the chapter that the check needs.

    Examples
    --------
    >>> import optclass as oc
    >>> oc.teaching.check("five-calls", 0.2, ..., ...)
    Not answered yet: by_whole_groups still has `...` where your answer goes.
    """
    __tracebackhide__ = True
    if exercise not in checkers():
        raise ValueError(f"exercise must be one of {sorted(checkers())}; found {exercise!r}.")
    checker = checkers()[exercise]
    bound = inspect.signature(checker).bind(*answers, **from_chapter)
    named = [Answer(name, value) for name, value in zip(bound.arguments, answers, strict=False)]
    try:
        remark = checker(*named, **from_chapter)
    except NotAnswered as missing:
        print(f"Not answered yet: {missing} still has `...` where your answer goes.")
    except AssertionError as mistake:
        # A new error, since the traceback of the first would show the check's own working.
        raise _plain_error(f"Not right yet: {mistake}") from None
    else:
        print(f"Right. {remark}")


@cache
def checkers() -> dict[str, Callable[..., str]]:
    """Each function ``check_some_name`` in ``exercises``, under the name ``"some-name"``."""
    found = {}
    for entry in pkgutil.iter_modules(exercises.__path__, f"{exercises.__name__}."):
        for name, function in vars(importlib.import_module(entry.name)).items():
            if name.startswith("check_"):
                found[name.removeprefix("check_").replace("_", "-")] = function
    return found


def _plain_error(message: str) -> AssertionError:
    error = AssertionError(message)
    # IPython prints these lines in place of a traceback.
    vars(error)["_render_traceback_"] = lambda: [f"AssertionError: {message}"]
    return error
