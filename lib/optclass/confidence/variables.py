"""Reading X, for the sample and for new rows."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optclass.core import frames, inputs
from optclass.core.inputs import Floats


@dataclass(frozen=True, eq=False)
class Variables:
    """A matrix of finite numbers, with the names of its columns if they had any."""

    values: Floats
    columns: list[Any] | None
    index: "pd.Index[Any] | None" = None

    @property
    def names(self) -> list[str]:
        if self.columns is not None:
            return [str(name) for name in self.columns]
        return [f"x{j}" for j in range(self.values.shape[1])]

    def like(self, X: Any, name: str) -> "Variables":
        """New rows of the same variables. Named columns are matched by name, in any order."""
        new = as_variables(X, name)
        if self.columns is not None and new.columns is not None:
            if set(new.columns) != set(self.columns):
                raise ValueError(
                    f"{name} must have the sample's columns, {self.columns}; found {new.columns}. "
                    "A single row must be a DataFrame too, as from .iloc[[0]]."
                )
            order = [new.columns.index(column) for column in self.columns]
            return Variables(new.values[:, order], self.columns, new.index)
        width = self.values.shape[1]
        if new.values.shape[1] != width:
            raise ValueError(
                f"{name} must have {width} columns, as the sample has; "
                f"found shape {np.shape(frames.as_pandas(X, name))}."
            )
        return new


def as_variables(X: Any, name: str = "X") -> Variables:
    """A 1-D X is one variable."""
    if isinstance(X, dict):
        raise ValueError(f"{name} must be an array or a DataFrame; found a dict.")
    index, X = frames.index_of(X, name), frames.as_pandas(X, name)
    if isinstance(X, pd.Series) and X.name is not None:
        X = X.to_frame()
    if isinstance(X, pd.DataFrame):
        if len(set(map(str, X.columns))) < X.shape[1]:
            raise ValueError(f"{name} must name each column once; found {list(X.columns)}.")
        columns: dict[str, Any] = {f"{name}[{column!r}]": X[column] for column in X.columns}
        return Variables(_stacked(columns, len(X)), list(X.columns), index)
    array = inputs.as_array(X, name)
    if array.ndim > 2:
        raise ValueError(f"{name} must be a table of rows and columns; found shape {array.shape}.")
    if array.ndim < 2:
        return Variables(_stacked({name: np.atleast_1d(array)}, array.size), None, index)
    columns = {f"{name}[:, {j}]": array[:, j] for j in range(array.shape[1])}
    return Variables(_stacked(columns, len(array)), None)


def as_labelled(X: Any, y: Any, pos_label: object) -> tuple[Variables, NDArray[np.bool_]]:
    """Checked variables and labels. A small sample may well hold one class only."""
    variables = as_variables(X)
    positive = inputs.as_labels(y, pos_label, name="y", allow_one_class=True)
    rows = variables.values if variables.index is None else pd.DataFrame(index=variables.index)
    inputs.check_same_rows({"X": rows, "y": y})
    return variables, positive


def as_given(X: Any) -> Any:
    """A copy for the user's own functions: a frame or series stays one, and a list is an array."""
    is_frame = isinstance(frames.as_pandas(X, "X"), pd.Series | pd.DataFrame)
    return deepcopy(X) if is_frame else np.array(X)


def _stacked(columns: dict[str, Any], n_rows: int) -> Floats:
    checked = [inputs.as_finite(values, name) for name, values in columns.items()]
    return np.column_stack([np.empty((n_rows, 0)), *checked])
