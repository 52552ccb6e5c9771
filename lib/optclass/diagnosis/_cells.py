"""Turns a label per row, or a table, into the number of each row's cell."""

from typing import Any

import numpy as np
import pandas as pd

from optclass.core import frames, inputs
from optclass.core.inputs import Indices


def as_cells(cells: Any) -> Indices:
    """Numbers from 0, equal where the rows are. All missing values of a column are one label."""
    table = frames.as_pandas(cells, "cells")
    if not isinstance(table, pd.DataFrame | pd.Series):
        found = type(table).__name__
        table = inputs.as_array(table, "cells")
        if table.ndim not in (1, 2):
            found = f"shape {table.shape}" if table.ndim else f"a single {found}"
            raise ValueError(
                "cells must hold a label per row, or be a table whose distinct rows are the cells, "
                f"such as clients[['region', 'age group']]; found {found}."
            )
    table = pd.DataFrame(table)
    if table.empty:  # with no columns, all rows are alike
        return np.zeros(len(table), dtype=np.intp)
    # pandas cannot group by half precision.
    keys = [key.astype(float) if key.dtype == np.float16 else key for _, key in table.items()]
    try:
        cell = table.groupby(keys, sort=False, dropna=False, observed=True).ngroup()
    except TypeError as error:
        raise ValueError(
            f"cells must hold labels such as numbers or text; found an {error}."
        ) from error
    return np.asarray(cell, dtype=np.intp)
