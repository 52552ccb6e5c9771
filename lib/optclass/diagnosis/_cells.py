"""Turns a label per row, or a table, into the number of each row's cell."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optclass.core import frames, inputs


def as_cells(cells: Any) -> NDArray[np.intp]:
    """Numbers from 0, equal where the rows are. All missing values of a column are one label."""
    table = frames.as_pandas(cells, "cells")
    columns: list[Any]
    if isinstance(table, pd.DataFrame):
        columns = [column for _, column in table.items()]
    elif isinstance(table, pd.Series):
        columns = [table]
    else:
        found = type(table).__name__
        table = inputs.as_array(table, "cells")
        if table.ndim not in (1, 2):
            found = f"shape {table.shape}" if table.ndim else f"a single {found}"
            raise ValueError(
                "cells must hold a label per row, or be a table whose distinct rows are the cells, "
                f"such as clients[['region', 'age group']]; found {found}."
            )
        columns = [table] if table.ndim == 1 else list(table.T)

    cell = np.zeros(len(table), dtype=np.intp)
    for column in columns:
        try:
            code, labels = pd.factorize(column)  # a missing value gets -1
        except TypeError as error:
            raise ValueError(
                f"cells must hold labels such as numbers or text; found an {error}."
            ) from error
        # Numbering afresh after each column keeps the product from overflowing.
        cell, _ = pd.factorize(cell * (len(labels) + 1) + code + 1)
    return cell
