"""One pair of axes in a figure with a slider, and the marks on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Dash: TypeAlias = Literal["-", "--", ":", "-."]
Shape: TypeAlias = Literal["circle", "square", "diamond", "triangle", "cross"]

# A position is stored to this share of its axis. That is finer than a pixel, and coarse enough for
# another processor to store the same numbers.
_RESOLUTION = 1e-3


@dataclass(frozen=True)
class Mark:
    """How a set of points looks. The same look in several frames is one mark that moves."""

    kind: str
    name: str | None
    color: str
    dash: Dash = "-"
    shape: Shape = "circle"
    size: float = 2
    opacity: float = 1


@dataclass(frozen=True)
class Axis:
    """A title, a range and a d3 format for the ticks; or named places at 0, 1, 2, …"""

    title: str
    low: float
    high: float
    format: str
    names: tuple[str, ...] = ()

    def stored(self, values: ArrayLike) -> list[float]:
        """The values, rounded to the resolution of this axis."""
        if self.names:
            values = [self.names.index(v) if isinstance(v, str) else v for v in np.ravel(values)]
        numbers = np.ravel(np.asarray(values, dtype=float))
        if not np.isfinite(numbers).all():
            raise ValueError(f"a position on the axis {self.title!r} must be finite.")
        places = int(np.ceil(-np.log10(_RESOLUTION * (self.high - self.low))))
        # Two steps, so that 0.12349999999 and 0.1235 round alike; adding zero turns -0.0 into 0.0.
        return [round(round(v, places + 6), places) + 0.0 for v in numbers.tolist()]


def _axis(title: str, limits: tuple[float, float] | Sequence[str], format: str) -> Axis:
    if all(isinstance(name, str) for name in limits):
        return Axis(title, -0.6, len(limits) - 0.4, format, tuple(map(str, limits)))
    if len(limits) != 2 or not float(limits[0]) < float(limits[1]):
        raise ValueError(f"the axis {title!r} needs (low, high) or names; found {limits!r}.")
    # Computed limits are stored in the notebook, and their last digits differ between processors.
    low, high = (float(f"{float(limit):.8g}") for limit in limits)
    return Axis(title, low, high, format)


@dataclass(init=False)
class Panel:
    """Axes with fixed ranges, on which one frame of a :func:`slider` is drawn.

    ``xlim`` and ``ylim`` are ``(low, high)``, or a list of names, which stand at 0, 1, 2, … and may
    be used as positions. ``xformat`` and ``yformat`` are d3 formats, such as ``".0%"``. ``height``
    is in pixels. Each method adds a mark and returns the panel. A mark with a ``name`` is in the
    legend, and its ``color`` is as in Matplotlib, with ``"C0"`` to ``"C6"`` the book's own.

    Examples
    --------
    >>> import optclass as oc
    >>> def draw(hits):
    ...     panel = oc.teaching.Panel("", "clients", xlim=["hits", "misses"], ylim=(0, 10))
    ...     panel.boxes([-0.4, 0.6], [0.4, 1.4], 0, [hits, 10 - hits])
    ...     return f"{hits} of ten calls succeed.", panel
    >>> oc.teaching.slider(draw, range(11), label="Hits")
    <figure with a slider: Hits, 11 frames>
    """

    x: Axis
    y: Axis
    height: int
    marks: dict[Mark, list[dict[str, list[Any]]]] = field(repr=False)

    def __init__(
        self,
        xlabel: str,
        ylabel: str,
        *,
        xlim: tuple[float, float] | Sequence[str] = (0, 1),
        ylim: tuple[float, float] | Sequence[str] = (0, 1),
        xformat: str = ",~f",
        yformat: str = ",~f",
        height: int = 250,
    ) -> None:
        self.x, self.y = _axis(xlabel, xlim, xformat), _axis(ylabel, ylim, yformat)
        self.height, self.marks = height, {}

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        name: str | None = None,
        *,
        color: str = "C0",
        dash: Dash = "-",
        width: float = 2.5,
        opacity: float = 1,
    ) -> Self:
        """Join the points in the order given."""
        return self._add(Mark("line", name, color, dash, size=width, opacity=opacity), x=x, y=y)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        name: str | None = None,
        *,
        color: str = "C0",
        shape: Shape = "circle",
        size: float = 70,
        opacity: float = 1,
    ) -> Self:
        """Mark each point. ``size`` is an area in pixels."""
        mark = Mark("point", name, color, shape=shape, size=size, opacity=opacity)
        return self._add(mark, x=x, y=y)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        name: str | None = None,
        *,
        color: str = "C0",
        opacity: float = 0.25,
    ) -> Self:
        """Shade the area between two curves."""
        return self._add(Mark("area", name, color, opacity=opacity), x=x, y=low, y2=high)

    def boxes(
        self,
        left: ArrayLike,
        right: ArrayLike,
        bottom: ArrayLike,
        top: ArrayLike,
        name: str | None = None,
        *,
        color: str = "C0",
        opacity: float = 1,
    ) -> Self:
        """Fill rectangles: bars, a histogram, or the cells of a grid."""
        mark = Mark("rect", name, color, opacity=opacity)
        return self._add(mark, x=left, x2=right, y=bottom, y2=top)

    def text(self, x: ArrayLike, y: ArrayLike, words: ArrayLike, *, color: str = "k") -> Self:
        """Write words, each centred on its point."""
        return self._add(Mark("text", None, color), x=x, y=y, text=words)

    def _add(self, mark: Mark, **channels: ArrayLike) -> Self:
        axes = {"x": self.x, "x2": self.x, "y": self.y, "y2": self.y}
        stored = [
            axes[key].stored(values) if key in axes else [str(v) for v in np.ravel(values)]
            for key, values in channels.items()
        ]
        if len({len(values) for values in stored} - {1}) > 1:
            lengths = dict(zip(channels, map(len, stored), strict=True))
            raise ValueError(f"a mark needs one value, or one for each point; found {lengths}.")
        columns = (column.tolist() for column in np.broadcast_arrays(*stored))
        self.marks.setdefault(mark, []).append(dict(zip(channels, columns, strict=True)))
        return self
