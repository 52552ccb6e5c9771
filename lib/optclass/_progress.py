"""Progress bars for long work."""

import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

SECONDS_BEFORE_SHOWING = 2.0
_hidden = ContextVar("hidden", default=False)


@contextmanager
def no_progress() -> Iterator[None]:
    """For work that is one step of something with a bar of its own."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def _unattended_notebook() -> bool:
    """Whether a program runs this notebook to store its output. Such programs allow no input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    parent = getattr(shell, "parent_header", None) or {}
    return not parent.get("content", {}).get("allow_stdin", True)


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Yield the items, and once that has taken a while, show a bar that leaves no trace."""
    if _hidden.get() or (isinstance(items, Sized) and len(items) < 2) or _unattended_notebook():
        return items
    bar: Iterable[Item] = tqdm(items, label, total, delay=SECONDS_BEFORE_SHOWING, leave=False)
    return bar
