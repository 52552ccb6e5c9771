"""The improvement curve of a score, and the CAP, lift and ROC curves that are views of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from optclass import _inputs
from optclass._inputs import ROUNDING, Floats
from optclass.band import Band
from optclass.ranking import _corners, _influence


def _like_input(values: Floats) -> float | Floats:
    return values if np.ndim(values) else float(values)


@dataclass(frozen=True, eq=False, repr=False)
class ImprovementCurve:
    """The hit rate of a ranking at every budget.

    Made by :func:`improvement_curve` or :func:`population_curve`. A budget is the share of cases
    acted on, in (0, 1]. A number in gives a number out, and an array an array.

    Examples
    --------
    >>> curve = oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1])
    >>> curve
    ImprovementCurve(count=4, distinct_scores=3, prevalence=0.5, roc_index=0.875)
    >>> curve([0.25, 0.5, 1]).tolist()
    [1.0, 0.75, 0.5]
    """

    _line: _corners.Corners
    # With `groups`: the corner of each row, and the rows.
    _grouped: tuple[NDArray[np.int32], _influence.Rows] | None = None
    _why_no_band: str = ""

    def __call__(self, budget: ArrayLike) -> float | Floats:
        """The tie-aware curve: the hit rate in exactly the top share of cases.

        Where the budget ends inside a group of equal scores, that group counts in proportion.
        This is the mean result of settling the tie by lottery.
        """
        return _like_input(self._line.hit_rate(_inputs.as_shares(budget, "budget")))

    def whole_group(self, budget: ArrayLike) -> float | Floats:
        """The hit rate in the fewest top groups of equal scores that cover the budget.

        No group is split, so the cases counted may be many more than the budget pays for.

        >>> oc.improvement_curve([1, 0, 0, 0, 1], [9, 5, 5, 5, 1]).whole_group(0.4)
        0.25
        """
        corner, _ = self._line.locate(_inputs.as_shares(budget, "budget"))
        return _like_input(self._line.hits[corner] / self._line.count[corner])

    def cap(self, budget: ArrayLike) -> float | Floats:
        """The share of all positives that the top share of cases holds.

        >>> oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1]).cap(0.25)
        0.5
        """
        line = self._line
        hits = line.hits_at(*line.locate(_inputs.as_shares(budget, "budget")))
        return _like_input(hits / line.hits[-1])

    def lift(self, budget: ArrayLike) -> float | Floats:
        """The hit rate in the top share, as a multiple of the prevalence.

        >>> oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1]).lift(0.5)
        1.5
        """
        return self(budget) / self.prevalence

    def roc(self, fpr: ArrayLike) -> float | Floats:
        """The true positive rate at a false positive rate in [0, 1]; at a vertical step, its top.

        >>> oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1]).roc([0, 0.25]).tolist()
        [0.5, 0.75]
        """
        line = self._line
        misses = _inputs.as_shares(fpr, "fpr", allow_zero=True) * line.misses[-1]
        end = np.searchsorted(line.misses, misses * (1 + ROUNDING), side="right")
        end = np.minimum(end, len(line.misses) - 1)
        hits = _corners.interpolate(line.misses, line.hits, end, misses)
        return _like_input(hits / line.hits[-1])

    @property
    def prevalence(self) -> float:
        """The share of positives among all cases, which is the hit rate at budget 1."""
        return self._line.prevalence

    @cached_property
    def roc_index(self) -> float:
        """The area under the ROC curve, or P(a positive outscores a negative) + P(they tie) / 2."""
        hits, misses = self._line.hits, self._line.misses
        widths = np.diff(misses)
        widths /= misses[-1]
        area = widths @ hits[1:] / hits[-1] + widths @ hits[:-1] / hits[-1]
        return min(float(area) / 2, 1.0)

    @property
    def cap_index(self) -> float:
        """The area under the CAP curve."""
        return self.prevalence / 2 + (1 - self.prevalence) * self.roc_index

    @property
    def accuracy_ratio(self) -> float:
        """The area between the CAP curve and the diagonal, as a share of a faultless ranking's."""
        return 2 * self.roc_index - 1

    def table(self, budget: ArrayLike | None = None) -> pd.DataFrame:
        """The gains table, with a row per budget (by default 0.05, 0.10, … 1).

        ``count`` is the number of cases acted on and ``hits`` the positives expected among them;
        either can be fractional. ``threshold`` is the lowest score acted on: cases with exactly
        that score may be taken only in part.

        >>> oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1]).table([0.25, 0.5]).reset_index()
           budget  count  hits  hit_rate  lift   cap  threshold
        0    0.25    1.0   1.0      1.00   2.0  0.50          9
        1    0.50    2.0   1.5      0.75   1.5  0.75          5
        """
        budgets = _inputs.as_budgets(budget)
        corner, count = self._line.locate(budgets)
        columns = {
            "count": count,
            "hits": self._line.hits_at(corner, count),
            "hit_rate": self(budgets),
            "lift": self.lift(budgets),
            "cap": self.cap(budgets),
            "threshold": self._line.score[corner - 1],
        }
        return pd.DataFrame(columns, index=pd.Index(budgets, name="budget"))

    def corners(self) -> pd.DataFrame:
        """The points where the CAP and ROC curves bend: one after each group of equal scores.

        Both curves start at (0, 0) and join these points by straight lines. CAP is ``cap`` against
        ``budget``, and ROC is ``cap`` against ``fpr``.

        >>> oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1]).corners()
           threshold  budget  cap  fpr
        0          9    0.25  0.5  0.0
        1          5    0.75  1.0  0.5
        2          1    1.00  1.0  1.0
        """
        line = self._line
        totals = {"budget": line.count, "cap": line.hits, "fpr": line.misses}
        shares = {name: total[1:] / total[-1] for name, total in totals.items()}
        return pd.DataFrame({"threshold": line.score, **shares})

    def dominates(self, other: "ImprovementCurve") -> bool:
        """Whether this curve is at least as high as ``other`` at every budget.

        Both must have the same prevalence. The answer is exact for counted rows and whole weights;
        with fractional weights or probabilities, hit rates that agree to 12 digits are equal. It
        describes these two curves, and is no test about the population behind a sample.

        >>> labels = [1, 1, 0, 0]
        >>> sharp = oc.improvement_curve(labels, [4, 3, 2, 1])
        >>> tied = oc.improvement_curve(labels, [9, 5, 5, 1])
        >>> sharp.dominates(tied), tied.dominates(sharp)
        (True, False)
        """
        if not isinstance(other, ImprovementCurve):
            raise ValueError(
                f"other must be a curve from improvement_curve or population_curve; "
                f"found {type(other).__name__}."
            )
        return _corners.never_below(self._line, other._line)

    def band(
        self,
        budget: ArrayLike | None = None,
        *,
        confidence_level: float = 0.95,
        rng: _inputs.Seed = None,
    ) -> Band:
        """Limits for the score's true curve, holding at all the budgets at once.

        The rows, or the clients named by ``groups``, must be a random sample that played no part in
        fitting the score. The level rests on a large-sample argument, and is measured in
        :ref:`ch-difference`. ``rng`` seeds the simulation that allows for the many budgets, of
        which there can be up to 2,000.

        >>> curve = oc.improvement_curve([1] * 10 + [0] * 90, np.arange(100)[::-1])
        >>> band = curve.band(0.05, rng=0)
        >>> float(band.estimate[0]), bool(band.low[0] < 0.6), float(band.high[0])
        (1.0, True, 1.0)
        """
        if self._why_no_band:
            raise ValueError(self._why_no_band)
        budgets, level = _inputs.as_budgets(budget), _inputs.as_level(confidence_level)
        if len(budgets) > _influence.MOST_POINTS:
            raise ValueError(
                f"budget must have at most {_influence.MOST_POINTS:,} values; "
                f"found {len(budgets):,}."
            )
        generator = np.random.default_rng(rng)
        limits = _influence.curve_limits(self._line, self._grouped, budgets, level, generator)
        return Band(budgets, *limits, level)

    def __repr__(self) -> str:
        return (
            f"ImprovementCurve(count={self._line.count[-1]:.12g}, "
            f"distinct_scores={len(self._line.score)}, "
            f"prevalence={self.prevalence:.4g}, roc_index={self.roc_index:.4g})"
        )


def improvement_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    pos_label: object = None,
) -> ImprovementCurve:
    """The improvement curve of a score on labelled cases.

    Parameters
    ----------
    y_true
        Two classes. 0/1, -1/1 and booleans need no ``pos_label``.
    y_score
        Numbers, or an ordered categorical; higher means act first. Only their order matters, and
        only exactly equal scores are tied. To judge a fitted model, score rows it has not seen.
    sample_weight
        How many times each row counts: 2 is the row twice, and 0 is no row. Fractions are allowed,
        but then the curve has no band.
    groups
        The client of each row, where one client can have several. It changes only the band.
    pos_label
        The class that counts as a hit.

    Examples
    --------
    >>> curve = oc.improvement_curve(["yes", "no", "yes", "no"], [9, 5, 5, 1], pos_label="yes")
    >>> curve(0.5), curve.roc_index
    (0.75, 0.875)
    """
    positive = _inputs.as_labels(y_true, pos_label)
    scores = _inputs.as_scores(y_score)
    weights = _inputs.as_weights(sample_weight)
    client = _inputs.as_clients(groups)
    _inputs.check_same_rows(
        {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight, "groups": groups}
    )
    if weights is None:
        line = _corners.count_rows(positive, scores.keys)
    else:
        line = _corners.weigh_rows(positive, scores.keys, weights)
        if not (line.hits[-1] and line.misses[-1]):
            raise ValueError(
                "sample_weight must leave both classes of y_true some weight; found one class only."
            )
    line = replace(line, score=scores.original(line.score))
    if weights is not None and (fractional := weights != np.rint(weights)).any():
        row = fractional.argmax()
        return ImprovementCurve(
            line,
            _why_no_band="sample_weight must hold whole numbers for a band, since it counts rows; "
            f"found {weights[row]} in row {row} (counting from 0).",
        )
    if client is None:
        return ImprovementCurve(line)
    weights = np.ones(len(positive)) if weights is None else weights
    present = weights > 0
    rows = _influence.Rows(positive[present], weights[present], _inputs.as_clients(client[present]))
    return ImprovementCurve(line, (_corners.corner_of_rows(scores.keys[present]), rows))


def population_curve(
    psi: ArrayLike, y_score: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
) -> ImprovementCurve:
    """The true curve of a score, when each row's probability of being positive is known.

    Parameters
    ----------
    psi
        P(T = 1 | X) for each row. The rows are the whole population, or its cells.
    y_score
        A function of the same X. Without it the rows are ranked by ``psi``, which gives the
        optimal curve.
    sample_weight
        The mass of each row, on any scale.

    Examples
    --------
    >>> psi, mass = [0.75, 0.25, 0.5], [1, 2, 1]
    >>> best = oc.population_curve(psi, sample_weight=mass)
    >>> other = oc.population_curve(psi, [3, 2, 1], sample_weight=mass)
    >>> best(0.5), other(0.5), best.dominates(other)
    (0.625, 0.5, True)
    """
    probability = _inputs.as_probabilities(psi, "psi")
    scores = _inputs.Scores(probability) if y_score is None else _inputs.as_scores(y_score)
    weights = _inputs.as_weights(sample_weight)
    _inputs.check_same_rows({"psi": psi, "y_score": y_score, "sample_weight": sample_weight})
    if weights is None:
        weights = np.ones(len(probability))
    line = _corners.weigh_rows(probability, scores.keys, weights)
    if not (line.hits[-1] and line.misses[-1]):
        raise ValueError(
            "psi must give both classes a chance; "
            f"found one class only, as psi is {line.prevalence:g} in every row that counts."
        )
    return ImprovementCurve(
        replace(line, score=scores.original(line.score)),
        _why_no_band="A population curve is exact, and has no band. A band needs labels.",
    )
