"""Confidence sets whose coverage is exact at any sample size."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from optclass import _inputs
from optclass._inputs import Floats
from optclass.confidence._ranks import RankTest, Statistic
from optclass.confidence._variables import Variables
from optclass.confidence.families import Family, as_sample
from optclass.confidence.mixtures import Mixture
from optclass.confidence.rank_map import RankMap, as_grid, grid_points

_MOST_LABELS = 400_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ConfidenceSet:
    """The parameters θ that a rank test does not reject. Made by :func:`confidence_set`.

    It is one fixed set: the same θ always gets the same answer. ``parameters`` names the entries of
    θ. Methods take θ of shape (..., d), or a Series, dictionary or DataFrame that names the
    parameters.

    Examples
    --------
    >>> sample = oc.datasets.make_laplace(200, rng=0)
    >>> region = oc.confidence_set(sample["x"], sample["target"], oc.LaplaceMixture(), rng=0)
    >>> region.parameters, region.m
    (['prevalence', 'scale'], 200)
    """

    family: Family
    parameters: list[str]
    confidence_level: float
    m: int
    statistic: Statistic
    _variables: Variables
    _positive: NDArray[np.bool_]
    _test: RankTest

    @property
    def estimate(self) -> Floats:
        """The θ at which the sample's own statistic is zero, or NaN if there is none.

        For ``"score"`` it maximises the likelihood of the labels. Otherwise it is ``family.mle``.
        """
        return self._estimate[0].copy()

    @cached_property
    def _hits(self) -> Floats:
        return np.bincount(self._test.design.which, self._positive).astype(float)

    @cached_property
    def _separated(self) -> NDArray[np.bool_]:
        return self._test.design.separated(self._hits)

    @cached_property
    def _estimate(self) -> tuple[Floats, str]:
        """The estimate, and the reason if there is none."""
        design, none = self._test.design, np.full(len(self.parameters), np.nan)
        if self._positive.all() or not self._positive.any():
            return none, "the sample has one class only"
        if self.statistic != "score" and isinstance(self.family, Mixture):
            theta = self.family._mle(self._variables, self._positive)
            return theta, "a class has no spread" if np.isnan(theta).any() else ""
        if self._separated.any():
            return none, "the variables separate the classes, wholly or in part"
        theta = self.family._to_theta(
            design.to_beta(design.fit((self._hits @ design.basis)[None]))[0]
        )
        if not self.family._inside(theta, self.parameters).all():
            return (
                none,
                "the best fit lies outside the family, as with a negative scale or variance",
            )
        return theta, ""

    def rank(self, theta: ArrayLike) -> int | NDArray[np.int64]:
        """The real sample's place among the m samples, where 1 is the closest to θ.

        >>> oc.confidence_set([0, 1] * 20, [0, 1] * 20, oc.Logistic(), rng=0).rank([0, -3])
        200
        """
        values = self.family._checked(theta, self.parameters)
        gamma = self._test.design.to_gamma(self.family._to_beta(values))
        ranks = self._test.ranks(gamma.reshape(-1, len(self.parameters))).reshape(values.shape[:-1])
        return ranks if ranks.ndim else int(ranks)

    def contains(self, theta: ArrayLike) -> bool | NDArray[np.bool_]:
        """Whether θ is in the set, that is, has a rank of at most ``confidence_level * m``.

        >>> region = oc.confidence_set([0, 0, 1, 1] * 20, [0, 1] * 40, oc.Logistic(), rng=0)
        >>> region.contains([[0, 0], [0, 3]]).tolist()
        [True, False]
        """
        return self.rank(theta) <= round(self.confidence_level * self.m)

    def pvalue(self, theta: ArrayLike) -> float | Floats:
        """The exact p-value for "θ is the truth". The smallest possible is 1/m.

        >>> oc.confidence_set([0, 1] * 20, [0, 1] * 20, oc.Logistic(), rng=0).pvalue([0, -3])
        0.005
        """
        return (self.m + 1 - self.rank(theta)) / self.m

    def rank_map(self, grid: Mapping[str, ArrayLike]) -> RankMap:
        """The ranks on a grid of up to a million points, given as ``{parameter: values}``.

        A single value holds its parameter fixed, which shows a slice through the set.

        >>> region = oc.confidence_set([0, 0, 1, 1] * 20, [0, 1] * 40, oc.Logistic(), rng=0)
        >>> region.rank_map({"intercept": 0, "x0": [-3, 0, 3]})
        RankMap(1 intercept × 3 x0: 1 points in the 95% set)
        """
        axes = as_grid(grid, self.parameters)
        ranks = np.asarray(self.rank(grid_points(axes, self.parameters)))
        return RankMap(axes, ranks, self.m, self.confidence_level, self.family, self.parameters)

    def __repr__(self) -> str:
        theta, why_none = self._estimate
        values = ", ".join(f"{n} {v:.3g}" for n, v in zip(self.parameters, theta, strict=True))
        level = f"{100 * self.confidence_level:.4g}%"
        statistic = getattr(self.statistic, "__name__", self.statistic)
        parts = [
            f"{level} confidence set for {type(self.family).__name__}, from "
            f"{len(self._positive):,} rows (m = {self.m}, statistic {statistic!r}).",
            f"No estimate exists, because {why_none}." if why_none else f"Estimate: {values}.",
            "It is about each case's probability of being positive, and not about its label. "
            "Assumed: the rows are independent, and the family contains the true probabilities "
            "(see goodness_of_fit).",
            f"Exact: the set holds the true parameters with probability {level}.",
        ]
        return "\n".join(fill(part, 84) for part in parts)


def confidence_set(
    X: ArrayLike,
    y: ArrayLike,
    family: Family,
    *,
    confidence_level: float = 0.95,
    m: int | None = None,
    statistic: Statistic = "score",
    pos_label: object = None,
    rng: _inputs.Seed = None,
) -> ConfidenceSet:
    """A set that holds the true θ with exactly the stated probability, at any sample size.

    For each θ, the real labels are ranked among m − 1 sets of labels drawn from θ, by their
    distance from θ. The guarantee needs independent rows and a family that contains the true P(T =
    1 | X) and was chosen without these labels. It is proved in :ref:`ch-rank-test`.

    Parameters
    ----------
    X
        Numbers, with a row per case. A 1-D X is one variable. A DataFrame's columns name the
        parameters.
    y
        The labels. 0/1, -1/1 and booleans need no ``pos_label``.
    family
        Such as ``oc.Logistic()``.
    confidence_level
        ``confidence_level * m`` must be a whole number.
    m
        The number of samples, the real one included; by default the smallest from 200 up that gives
        the level. The set stores m numbers per row, and at most 400 million in all.
    statistic
        The distance. ``"score"`` is the score statistic, which needs no refitting. ``"mle"`` refits
        by ``family.mle`` and takes the mean squared gap in probability. A function
        ``statistic(X, y, probability)`` is called for each sample, with y as 0/1, and returns a
        number.
    pos_label
        The positive class.
    rng
        A seed or a NumPy ``Generator``.

    Examples
    --------
    >>> sample = oc.datasets.make_laplace(500, rng=1)
    >>> region = oc.confidence_set(sample["x"], sample["target"], oc.LaplaceMixture(), rng=0)
    >>> region.contains([0.5, 1.0]), region.contains([0.5, 2.0])
    (True, False)
    """
    variables, positive = as_sample(X, y, family, pos_label)
    level = _inputs.as_level(confidence_level)
    m = _number_of_samples(m, level)
    if not callable(statistic) and not (
        isinstance(statistic, str) and statistic in ("score", "mle")
    ):
        raise ValueError(f"statistic must be 'score', 'mle' or a function; found {statistic!r}.")
    if m * len(positive) > _MOST_LABELS:
        raise ValueError(
            f"m times the rows may be at most {_MOST_LABELS:,}; found {m:,} × {len(positive):,}."
        )
    design = family._design(variables)
    as_given: Any = None
    if callable(statistic):
        as_given = X.copy() if isinstance(X, pd.Series | pd.DataFrame) else np.array(X)
    generator = np.random.default_rng(rng)
    test = RankTest(as_given, variables.values, positive, family, design, statistic, m, generator)
    names = family._names(variables)
    return ConfidenceSet(family, names, level, m, statistic, variables, positive, test)


def _number_of_samples(m: int | None, level: float) -> int:
    fraction = Fraction(level).limit_denominator(100_000)
    if abs(fraction - level) > 1e-12:
        raise ValueError(f"confidence_level must have at most five decimals; found {level}.")
    step = fraction.denominator
    if m is None:
        return -(-200 // step) * step
    m = _inputs.as_count(m, "m")
    if m % step:
        nearest = max(step, int(m / step + 0.5) * step)
        raise ValueError(
            f"confidence_level × m must be a whole number; found {level} × {m}. "
            f"The nearest m that gives this level is {nearest}."
        )
    return m
