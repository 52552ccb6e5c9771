"""A convex shape around a confidence set, from which limits for any log-odds can be read.

Usually it is an ellipsoid in the Fisher metric, through the farthest accepted point. But the set
may let some rows' probabilities run to 0 or 1, as it does under separation. Those *loose* rows are
then left out of the ellipsoid, and a bound on the sum of their odds holds them from the other side.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from optclass._inputs import Floats
from optclass._progress import progress
from optclass.confidence._logistic import BATCH, Design, distinct_rows, null_space
from optclass.confidence._search import Accepts, Search

# The search stops a little short of the ragged rim.
_ALLOWANCE = 1.02**2


@dataclass(frozen=True, eq=False)
class LooseRows:
    """Their odds of the label that they can lose altogether are exp(rows @ γ + offset)."""

    rows: Floats
    offset: Floats

    def odds(self, gamma: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(gamma @ self.rows.T + self.offset, 600)))


class Enclosure:
    def __init__(
        self,
        design: Design,
        hits: Floats,
        separated: NDArray[np.bool_],
        centre: Floats,
        accepts: Accepts,
        level: float,
        rng: np.random.Generator,
    ) -> None:
        self.estimate = self.centre = centre
        usual = special.chdtri(design.size, 1 - level)  # the squared radius in large samples
        start = _accepted_start(design, hits, separated, accepts) if separated.any() else centre
        search = Search(accepts, start, design.information(design.probability(start[None]))[0], rng)
        endless = search.rays(design.basis, np.sqrt(usual)) @ design.basis.T

        falls = (separated & (hits == 0)) | (endless < -30).any(axis=0)
        rises = (separated & (hits > 0)) | (endless > 30).any(axis=0)
        held, one_way = ~(falls | rises), falls != rises
        sign = np.where(falls, 1.0, -1.0)[one_way]
        offset = sign * design.offset[one_way] + np.log(design.count[one_way])
        self.loose = LooseRows(sign[:, None] * design.basis[one_way], offset)
        self.free = null_space(design.basis[held])

        # `axes` maps the unit ball to the ellipsoid of radius 1, and `metric` maps it back.
        probability = design.probability(centre[None])[0]
        weighted = (
            design.basis * np.sqrt(held * design.count * probability * (1 - probability))[:, None]
        )
        within = null_space(self.free.T)
        padded = np.r_[weighted @ within, 1e-7 * np.eye(within.shape[1])]
        root = np.asarray(np.linalg.qr(padded, mode="r")) if within.size else np.empty((0, 0))
        self._metric, self._axes = within @ root.T, within @ np.linalg.inv(root)
        self._start, self._reach, self._most_odds = start, 1.0, 1.0

        # If only the start was accepted, the set gives no scale, and the usual one stands in.
        found = len(search.steps) > 1
        if found and not self.free.size:
            # The set is lopsided when positives are rare, and a centre that follows it saves width.
            search.climb(self._distance)
            self.centre = centre + _middle((search.points - centre) @ self._metric) @ self._axes.T
            search.climb(self._distance)
        # With loose rows the rays must do. Climbing would follow a hair-thin arm of the set, where
        # one rare label in a resample gives it a huge statistic, and widen every other row's
        # limits.
        farthest = float(self._distance(search.points).max()) if found else usual
        self._squared_radius = _ALLOWANCE * max(farthest, 1e-12)
        if self.free.size:
            odds = search.climb(lambda gamma: self.loose.odds(gamma).sum(axis=1))
            self._most_odds = max(odds, 1e-12) + (0 if found else usual)
            self._reach = _ALLOWANCE * max(float(self._size(search.points).max()), 1)

    @property
    def axes(self) -> Floats | None:
        """If the shape is an ellipsoid, it is `centre + axes @ u` for the u of length up to 1."""
        return None if self.free.size else self._axes * np.sqrt(self._squared_radius)

    def limits(self, rows: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest value of `row @ γ` over the shape, for each row."""
        middle = rows @ self.centre
        margin = np.sqrt(self._squared_radius) * np.linalg.norm(rows @ self._axes, axis=1)
        low, high = middle - margin, middle + margin
        outside = np.linalg.norm(rows @ self.free, axis=1) > 1e-8 * np.linalg.norm(rows, axis=1)
        if outside.any():
            distinct, which = distinct_rows(rows[outside])
            low[outside], high[outside] = (
                -self._highest(-distinct)[which],
                self._highest(distinct)[which],
            )
        return low, high

    def _distance(self, gamma: Floats) -> Floats:
        return np.asarray((((gamma - self.centre) @ self._metric) ** 2).sum(axis=1))

    def _size(self, gamma: Floats) -> Floats:
        odds = self.loose.odds(gamma).sum(axis=1)
        return np.asarray(self._distance(gamma) / self._squared_radius + odds / self._most_odds)

    def _highest(self, rows: Floats) -> Floats:
        # By Farkas' lemma, a row is bounded above exactly if, in the free directions, it is a
        # combination of the loose rows with no negative weight.
        highest = np.full(len(rows), np.inf)
        if not len(self.loose.rows):
            return highest
        targets = rows @ self.free
        targets, which = distinct_rows(
            (targets / np.linalg.norm(targets, axis=1)[:, None]).round(10)
        )
        cone = (self.loose.rows @ self.free).T
        misses = [optimize.nnls(cone, target)[1] for target in progress(targets, "bounding")]
        bounded = np.flatnonzero(np.array(misses)[which] < 1e-8)
        batch = max(1, 8 * BATCH // self.loose.rows.size)
        for first in progress(range(0, len(bounded), batch), "bounding"):
            part = bounded[first : first + batch]
            highest[part] = self._maximise(rows[part])
        return highest

    def _maximise(self, rows: Floats) -> Floats:
        """Newton's method on a barrier. The answer is within `barrier` of the point that it "
        "finds."""
        gamma = np.tile(self._start, (len(rows), 1))
        metric = 2 * self._metric @ self._metric.T / self._squared_radius

        def value(at: Floats, rows: Floats, barrier: float) -> Floats:
            slack = self._reach - self._size(at)
            inside = (at * rows).sum(axis=1) + barrier * np.log(np.maximum(slack, 1e-300))
            return np.where(slack > 0, inside, -np.inf)

        for barrier in (1.0, 0.1, 0.01, 0.001):
            active = np.arange(len(rows))
            for _ in range(60):
                at, aim = gamma[active], rows[active]
                odds = self.loose.odds(at) / self._most_odds
                slack = (self._reach - self._size(at))[:, None]
                slope = ((at - self.centre) @ metric + odds @ self.loose.rows) / slack
                curvature = (
                    metric + (self.loose.rows.T * odds[:, None]) @ self.loose.rows
                ) / slack[..., None]
                curvature += slope[:, :, None] * slope[:, None, :]
                curvature += (
                    1e-13
                    * np.trace(curvature, axis1=1, axis2=2)[:, None, None]
                    * np.eye(len(metric))
                )
                gradient = aim / barrier - slope
                step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
                unfinished = (step * gradient).sum(axis=1) > 1e-3
                before, worse = value(at, aim, barrier), np.arange(len(at))
                for _ in range(80):
                    worse = worse[
                        value(at[worse] + step[worse], aim[worse], barrier) < before[worse]
                    ]
                    if not len(worse):
                        break
                    step[worse] /= 2
                step[worse] = 0
                gamma[active] += step
                active = active[unfinished]
                if not len(active):
                    break
        return np.asarray((gamma * rows).sum(axis=1) + barrier)


def _accepted_start(
    design: Design, hits: Floats, separated: NDArray[np.bool_], accepts: Accepts
) -> Floats:
    """A finite point of the set: the fit after moving a fraction of a label to the other class."""
    moved = separated * np.where(hits == 0, 1, -1) * design.count / (design.count @ separated)
    fractions = 0.5 ** np.arange(1, 20, 2)[:, None]
    fits = design.fit((hits + fractions * moved) @ design.basis)
    return np.asarray(fits[accepts(fits).argmax()])


def _middle(points: Floats) -> Floats:
    """Nearly the centre of the smallest ball around the points, by Bădoiu and Clarkson's method."""
    middle = np.zeros(points.shape[1])
    for step in range(10, 500):
        middle += (points[np.argmax(((points - middle) ** 2).sum(axis=1))] - middle) / step
    return middle
