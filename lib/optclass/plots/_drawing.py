"""What all the pictures share."""

import re
from typing import Any

import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes

from optclass.core import frames

# Lines differ in dashes as well as colour, so that they can be told apart in greyscale.
DASHES = ["-", "--", "-.", ":", (0, (7, 2)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3))]
REFERENCE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "zorder": 1}
# More points than a figure has pixels across would only slow it down.
RESOLUTION = 2000


def as_axes(ax: Axes | None) -> Axes:
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise ValueError(f"ax must be a single Matplotlib Axes; found {type(ax).__name__}.")
    import matplotlib.pyplot as plt  # only now, so that importing optclass chooses no backend

    return plt.subplots()[1]


def named_lines(ax: Axes) -> list[Any]:
    # Matplotlib calls the lines that were given no label "_child0", "_child1", and so on.
    return [line for line in ax.lines if not re.fullmatch(r"_child\d+", str(line.get_label()))]


def plain_legend(ax: Axes) -> None:
    """A legend of plain text: Matplotlib would hide "_name", and read "$5 or $10" as TeX."""
    handles = list(dict.fromkeys([*named_lines(ax), *ax.get_legend_handles_labels()[0]]))
    # With a place named, Matplotlib's search for it does not warn when the computer is busy.
    legend = ax.legend(handles, [""] * len(handles), loc=rcParams["legend.loc"])
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set(text=handle.get_label(), parse_math=False, usetex=False)


def name_of(x: Any) -> str:
    """The name of a series, or of a frame's only column."""
    x = frames.as_pandas(x, "x")
    name = x.columns[0] if isinstance(x, pd.DataFrame) else getattr(x, "name", None)
    return str(name or "x")
