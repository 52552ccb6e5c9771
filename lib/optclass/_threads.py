"""Keeping linear algebra to one thread."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> Any:
    return ThreadpoolController()  # finding the libraries takes milliseconds


def one_thread() -> AbstractContextManager[Any]:
    """For many small products, which threads slow down a hundredfold on a busy machine."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=1)
    return limit
