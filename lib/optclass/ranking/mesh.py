"""Paper A's classifier C7: the share of positives in each cell of a mesh of quantiles."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from optclass.core import frames, inputs
from optclass.core.inputs import Floats


class MeshClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Estimates P(T = 1 | X) by the share of positives in a cell. A scikit-learn estimator.

    Each column is cut at its quantiles. A cell with fewer than ``min_size`` rows joins the large
    cell whose centroid is nearest, in standardised units, and a new row in a cell that training
    never saw does the same. If fewer than two cells are large, all form one, every row gets the
    prevalence, and ``fit`` warns. Only occupied cells are stored. As everywhere in scikit-learn, a
    data frame must have the columns of training, in the same order. See Chapter 6.

    Parameters
    ----------
    n_bins
        Bins per column: 10 cuts at the deciles. A value that is several of the quantiles gets a bin
        to itself.
    min_size
        The fewest rows that a cell needs in order to stand alone.

    Attributes
    ----------
    edges_
        For each column, the upper ends of all its bins but the last.
    n_cells_
        The number of cells after joining.
    sizes_
        The number of rows in each of those cells.
    rates_
        The share of positives in each.

    Examples
    --------
    >>> from sklearn.model_selection import train_test_split
    >>> import optclass as oc
    >>> bank = oc.datasets.load_bank_marketing()
    >>> train, test = train_test_split(bank, random_state=0)
    >>> columns = ["age", "balance"]
    >>> mesh = oc.MeshClassifier().fit(train[columns], train["target"])
    >>> score = mesh.predict_proba(test[columns])[:, 1]
    >>> curve = oc.improvement_curve(test["target"], score)
    >>> print(f"{mesh.n_cells_} cells, lift {curve.lift(0.1):.1f} on unseen rows")
    98 cells, lift 2.0 on unseen rows
    """

    def __init__(self, *, n_bins: int = 10, min_size: int = 100) -> None:
        self.n_bins = n_bins
        self.min_size = min_size

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Cut, count and join the cells. A weight is a count: 2 is the row twice.

        Weights that total less than ``min_size``, although the rows number more, are an error.
        Multiply shares that sum to 1 by the number of rows.
        """
        n_bins = inputs.as_count(self.n_bins, "n_bins")
        min_size = inputs.as_count(self.min_size, "min_size")
        table, target = frames.as_pandas(X, "X"), frames.as_pandas(y, "y")
        points, labels = validate_data(self, table, target, dtype=float)
        if (kind := type_of_target(labels, "y", raise_unknown=True)) != "binary":
            raise ValueError(f"Only binary classification is supported. The labels y are {kind}.")
        self.classes_, positive = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y must hold two classes; found one class only.")
        weights = inputs.as_weights(sample_weight)
        if weights is None:
            weights = np.ones(len(points))
        inputs.check_same_rows({"X": points, "sample_weight": weights})
        inputs.check_same_index({"X": X, "y": y, "sample_weight": sample_weight})
        present = weights > 0
        points, positive, weights = points[present], positive[present], weights[present]
        if weights.sum() < min_size < len(weights):
            raise ValueError(
                f"sample_weight must count rows, and total at least min_size={min_size}; found a "
                f"total of {weights.sum():.6g} for {len(weights):,} rows, with which every row "
                "would get the same score. Multiply shares that sum to 1 by the number of rows."
            )

        self.edges_ = [_edges(column, weights, n_bins) for column in points.T]
        self._centre = np.average(points, axis=0, weights=weights)
        spread = np.sqrt(np.average((points - self._centre) ** 2, axis=0, weights=weights))
        self._scale = np.where(np.ptp(points, axis=0) > 0, spread, np.inf)

        bins = self._bins(points)
        self._cells = bins.unique().sort_values()
        cell = self._cells.get_indexer(bins)
        sizes = np.bincount(cell, weights)
        sums = [np.bincount(cell, weights * column) for column in self._standardised(points).T]
        centroids = np.column_stack(sums) / sizes[:, None]
        large = sizes >= min_size
        if not large.any():
            large = np.arange(len(sizes)) == sizes.argmax()
        self._large = KDTree(centroids[large])
        self._home = np.cumsum(large) - 1
        self._home[~large] = self._large.query(centroids[~large])[1]

        self.n_cells_ = int(large.sum())
        self.sizes_ = np.bincount(self._home, sizes)
        self.rates_ = np.bincount(self._home[cell], weights * positive) / self.sizes_
        if self.n_cells_ == 1:
            warnings.warn(
                "The mesh has one cell, so every row gets the same score: "
                + _why_one_cell(sizes, min_size),
                UserWarning,
                stacklevel=2,
            )
        return self

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """The cell of each row after joining, as a position in ``sizes_`` and ``rates_``."""
        check_is_fitted(self)
        points = validate_data(self, frames.as_pandas(X, "X"), dtype=float, reset=False)
        cell = self._cells.get_indexer(self._bins(points))
        home: NDArray[np.intp] = self._home[cell]
        home[cell < 0] = self._large.query(self._standardised(points[cell < 0]))[1]
        return home

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The shares of the two classes in each row's cell, in the order of ``classes_``."""
        home = self.apply(X)
        return np.column_stack([1 - self.rates_[home], self.rates_[home]])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The more common class in each row's cell."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def _standardised(self, points: Floats) -> Floats:
        return np.asarray((points - self._centre) / self._scale)

    def _bins(self, points: Floats) -> pd.MultiIndex:
        # A MultiIndex looks up rows of bin numbers however many cells the full mesh would have.
        codes = [
            np.searchsorted(e, column) for e, column in zip(self.edges_, points.T, strict=True)
        ]
        return pd.MultiIndex(levels=[list(range(len(e) + 1)) for e in self.edges_], codes=codes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on a few hundred rows no cell reaches min_size
        return tags


def _why_one_cell(sizes: NDArray[Any], min_size: int) -> str:
    if len(sizes) == 1:
        return "no column was cut. Use more bins, or columns that vary."
    if sizes.sum() < 2 * min_size:
        return (
            f"the rows count as {sizes.sum():,.6g}, too few for two cells of min_size={min_size}. "
            "Use a smaller min_size, or more rows."
        )
    return (
        f"{'only one' if sizes.max() >= min_size else 'none'} of its {len(sizes):,} occupied cells "
        f"reached min_size={min_size}. Use fewer bins or columns, or a smaller min_size."
    )


def _edges(column: Floats, weights: Floats, n_bins: int) -> Floats:
    levels = np.arange(1, n_bins + 1) / n_bins
    quantiles = np.quantile(column, levels, weights=weights, method="inverted_cdf")
    values, times = np.unique(quantiles, return_counts=True)
    # Without an edge just under a repeated quantile, a column that is mostly 1 would lose its 0s.
    edges = np.union1d(values, np.nextafter(values[times > 1], -np.inf))
    return np.asarray(edges[(edges >= column.min()) & (edges < column.max())])
