"""Santander's clients: the user's own copy of the real file, and a simulated stand-in."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from optclass.core import frames, inputs
from optclass.datasets._folder import data_folder
from optclass.tables.columns import read_columns
from optclass.tables.csv_files import CsvFile
from optclass.tables.files import FilePath

_PREVALENCE = 0.10049
_SPREAD_RATIO = 1.10
# Each variable's mean among negatives and among positives, and its overall standard deviation.
_SUMMARIES = {
    "var_6": (5.3896, 5.5820, 0.8666),
    "var_12": (14.0284, 13.9845, 0.1901),
    "var_81": (14.7812, 14.1623, 2.2996),
    "var_139": (7.9505, 6.0566, 7.6864),
}
_HOW_TO_GET = (
    "Download train.csv from "
    "https://www.kaggle.com/c/santander-customer-transaction-prediction/data "
    "and pass its path, or put it in the folder $OPTCLASS_DATA. It may not be redistributed; "
    "make_santander_like() gives simulated data instead."
)


def _normal_laws(variable: str) -> tuple[inputs.Floats, inputs.Floats]:
    """The means and the standard deviations of the two classes."""
    mean_0, mean_1, overall = _SUMMARIES[variable]
    within = overall**2 - _PREVALENCE * (1 - _PREVALENCE) * (mean_1 - mean_0) ** 2
    spread_0 = np.sqrt(within / (1 - _PREVALENCE + _PREVALENCE * _SPREAD_RATIO**2))
    return np.array([mean_0, mean_1]), spread_0 * np.array([1, _SPREAD_RATIO])


def make_santander_like(n: int = 200_000, *, rng: inputs.Seed = None) -> pd.DataFrame:
    """**Simulated** clients, with ``target`` and the four variables that paper A uses.

    The prevalence is 0.10049. Within each class, ``var_6``, ``var_12``, ``var_81`` and ``var_139``
    are independent and normal, and 1.10 times as spread out among the positives. The means and
    overall deviations follow public summaries of the real file, and the ratio is an estimate from a
    public sample of it. Nothing else about the real clients is reproduced. See Chapter 6.

    Examples
    --------
    >>> import optclass as oc
    >>> clients = oc.datasets.make_santander_like(50_000, rng=0)
    >>> print(clients.groupby("target").mean().round(1))
            var_6  var_12  var_81  var_139
    target
    0         5.4    14.0    14.8      8.0
    1         5.6    14.0    14.2      6.0
    """
    generator = np.random.default_rng(rng)
    target = (generator.random(inputs.as_count(n, "n")) < _PREVALENCE).astype(np.int64)
    table = pd.DataFrame({"target": target})
    for variable in _SUMMARIES:
        means, spreads = _normal_laws(variable)
        table[variable] = generator.normal(means[target], spreads[target])
    return table


def santander_like_psi(X: Any) -> inputs.Floats:
    """The true P(T = 1 | X) of the simulated clients, given whichever of their variables X holds.

    A column ``target`` is ignored. Any other unknown column is an error. See Chapter 7.

    Examples
    --------
    >>> import optclass as oc
    >>> clients = oc.datasets.make_santander_like(50_000, rng=0)
    >>> best = oc.population_curve(oc.datasets.santander_like_psi(clients))
    >>> print(f"the best possible hit rate in the top tenth: {best(0.1):.0%}")
    the best possible hit rate in the top tenth: 23%
    """
    X = frames.as_pandas(X, "X")
    rule = f"X must be a DataFrame with one or more of the columns {list(_SUMMARIES)}"
    if not isinstance(X, pd.DataFrame):
        raise ValueError(f"{rule}; found {type(X).__name__}.")
    variables = [name for name in X.columns if name != "target"]
    if not variables or not set(variables) <= set(_SUMMARIES) or X.columns.has_duplicates:
        raise ValueError(f"{rule}, each once, and no others; found {list(X.columns)[:10]}.")
    log_odds = np.full(len(X), special.logit(_PREVALENCE))
    for variable in variables:
        x = inputs.as_finite(X[variable], f"X[{variable!r}]")
        density = stats.norm.logpdf(x[:, None], *_normal_laws(variable))
        log_odds += density[:, 1] - density[:, 0]
    return np.asarray(special.expit(log_odds))


def load_santander(path: FilePath | None = None) -> pd.DataFrame:
    """Your copy of ``train.csv`` from Kaggle's Santander Customer Transaction Prediction.

    ``path`` is the file or its folder; by default the folder is ``$OPTCLASS_DATA``. The table has
    ``id_code``, ``target`` and ``var_0`` to ``var_199``. A file with fewer columns is fine, if it
    keeps ``target`` and the four variables that paper A uses. See Chapter 6.

    Examples
    --------
    >>> import optclass as oc
    >>> try:
    ...     kind, clients = "real", oc.datasets.load_santander("train.csv")
    ... except FileNotFoundError:
    ...     kind, clients = "simulated", oc.datasets.make_santander_like(rng=0)
    >>> print(f"{len(clients):,} {kind} clients, {clients['target'].mean():.0%} positive")
    200,000 simulated clients, 10% positive
    """
    file = data_folder() if path is None else Path(path).expanduser()
    if file is None:
        raise FileNotFoundError(f"No path was given, and OPTCLASS_DATA is not set. {_HOW_TO_GET}")
    if path is None or file.is_dir():
        file /= "train.csv"
    if not file.is_file():
        raise FileNotFoundError(f"There is no file {file}. {_HOW_TO_GET}")

    sheet = CsvFile(file, ["target", *_SUMMARIES])
    if sheet.has("var_81") and not sheet.has("target"):
        raise ValueError(
            f"{file.name} has no column 'target'. Kaggle's test.csv has no labels: use train.csv."
        )
    every = (f"var_{i}" for i in range(200))
    variables = [name for name in every if name in _SUMMARIES or sheet.has(name)]
    ids = ["id_code"] if sheet.has("id_code") else []
    table = read_columns(sheet, ["target", *variables], ids, allow_missing=ids)
    sheet.require(table["target"].isin([0, 1]), table["target"], "be 0 or 1")
    return table.reset_index(drop=True)
