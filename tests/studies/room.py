"""Tables whose true probabilities are known, and the true headroom and ceiling of each."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression, linprog
from scipy.special import expit
from scipy.stats import binom

import optclass as oc

BUDGETS = np.arange(1, 21) / 20
ROUNDING = 1e-9


class Table(NamedTuple):
    psi: np.ndarray
    score: np.ndarray
    cell: np.ndarray

    def labels(self, rng):
        return rng.random(len(self.psi)) < self.psi

    def ceiling(self, budget):
        return _own_total(self.psi, _cell_means(self.psi, self.cell), budget) / self._places(budget)

    def headroom(self, budget):
        """From a separate regression in each cell, which is quick enough for large tables."""
        pooled = np.empty(len(self.psi))
        for cell in np.unique(self.cell):
            rows = self.cell == cell
            _, tie, size = np.unique(self.score[rows], return_inverse=True, return_counts=True)
            means = np.bincount(tie, self.psi[rows]) / size
            pooled[rows] = isotonic_regression(means, weights=size).x[tie]
        gain = _own_total(self.psi, pooled, budget) - _own_total(self.psi, self.score, budget)
        return gain / self._places(budget)

    def _places(self, budget):
        return np.asarray(budget) * len(self.psi)


def _cell_means(values, cell):
    _, cell = np.unique(cell, return_inverse=True)
    return (np.bincount(cell, values) / np.bincount(cell))[cell]


def own_plan(score, budget):
    """The part of each row that the score takes; one row of the result for each budget."""
    above, with_ties = (np.sort(-score).searchsorted(-score, side) for side in ("left", "right"))
    places = np.asarray(budget)[..., None] * len(score)
    return np.clip((places - above) / (with_ties - above), 0, 1)


def _own_total(values, score, budget):
    return own_plan(score, budget) @ values


def best_by_programme(values, score, cell, budget):
    """The largest sum of plan times values, straight from the definition of a rival."""
    n = len(values)
    lower, higher = np.nonzero((cell[:, None] == cell) & (score[:, None] <= score))
    each = sparse.eye_array(n, format="csr")
    order = each[lower] - each[higher]
    found = linprog(-values, order, np.zeros(len(lower)), np.ones((1, n)), [budget * n], (0, 1))
    assert found.success
    return -found.fun


def no_room(n, rng, spread=0.0, n_cells=10, intercept=-2.2):
    x, cell = rng.normal(size=n), rng.integers(n_cells, size=n)
    return Table(expit(x + intercept + np.linspace(-spread, spread, n_cells)[cell]), x, cell)


def some_room(n, rng):
    return no_room(n, rng, spread=0.85)


def flat(n, rng, n_cells=10):
    return no_room(n, rng, n_cells=n_cells)._replace(psi=np.full(n, 0.3))


def large_ties(n, rng):
    x, cell = rng.integers(3, size=n), rng.integers(4, size=n)
    return Table(expit(x + cell / 2 - 2.5), x, cell)


def reversed_cell(n, rng):
    x, cell = rng.normal(size=n), rng.integers(4, size=n)
    return Table(expit(np.where(cell == 0, -1.5, 1.5) * x - 1), x, cell)


SCENARIOS = {
    "flat ψ": flat,
    "flat ψ, 100 cells": lambda n, rng: flat(n, rng, n_cells=100),
    "flat ψ, one score": lambda n, rng: flat(n, rng, n_cells=2)._replace(score=np.zeros(n)),
    "large ties": large_ties,
    "a reversed cell": reversed_cell,
    "rare positives": lambda n, rng: no_room(n, rng, spread=0.85, intercept=-4.5),
}


def coverage(scenario, n, budget, n_runs):
    """New labels for one table in each run: whether each band, and its upper limit, held."""
    table = SCENARIOS[scenario](n, np.random.default_rng(n))
    truths = {"headroom": table.headroom(budget), "ceiling": table.ceiling(budget)}

    def trial(rng):
        y, found = table.labels(rng), {}
        for band in (
            oc.headroom(y, table.score, table.cell, budget=budget, rng=rng),
            oc.ceiling(y, table.cell, budget=budget, rng=rng),
        ):
            truth = truths[band.quantity]
            upper = (truth <= band.high + ROUNDING).all()
            found[f"{band.quantity}, upper"] = upper
            found[band.quantity] = upper and (band.low <= truth + ROUNDING).all()
        return found

    return oc.simulate(trial, n_runs, rng=0)


def limits_at_a_tenth(make, n_runs):
    """The headroom in new tables of 20,000 rows."""

    def trial(rng):
        table = make(20_000, rng)
        band = oc.headroom(table.labels(rng), table.score, table.cell, budget=0.1, rng=rng)
        return {"truth": table.headroom(0.1), **band.to_frame().iloc[0]}

    return oc.simulate(trial, n_runs, rng=0)


class Tiny(NamedTuple):
    """A few ties. Labellings with the same hits in each tie get the same upper limits."""

    size: np.ndarray
    score: np.ndarray
    cell: np.ndarray

    def table(self, psi):
        return Table(*(np.repeat(column, self.size) for column in (psi, self.score, self.cell)))

    def outcomes(self):
        return np.array(list(product(*(range(size + 1) for size in self.size))))

    def labels(self, hits):
        return np.concatenate([np.arange(n) < k for n, k in zip(self.size, hits, strict=True)])

    def worst_miss(self, limits, truth, values=(0, 0.1, 0.5, 0.9, 1)):
        """The largest chance of a miss, with each tie's probability among the `values`.

        `limits` has a row for each outcome, and `truth` gives a table's true values.
        """
        outcomes, worst = self.outcomes(), 0.0
        for psi in product(values, repeat=len(self.size)):
            chance = binom.pmf(outcomes, self.size, psi).prod(axis=1)
            missed = (limits < truth(self.table(np.array(psi, float))) - ROUNDING).any(axis=1)
            worst = max(worst, chance @ missed)
        return worst


TINY = {
    "a tie across two cells": Tiny(np.array([2, 5, 5]), np.array([2, 1, 1]), np.array([0, 0, 1])),
    "the best cell last": Tiny(np.array([3, 3, 6]), np.array([3, 2, 1]), np.array([0, 0, 1])),
}


def worst_misses(name, budget, level):
    """Exact, from every labelling of a tiny table."""
    tiny, options = TINY[name], {"budget": budget, "confidence_level": level, "rng": 0}
    _, score, cell = tiny.table(tiny.size)
    labellings = [tiny.labels(hits) for hits in tiny.outcomes()]
    room = np.array([oc.headroom(y, score, cell, **options).high for y in labellings])
    top = np.array([oc.ceiling(y, cell, **options).high for y in labellings])
    return {
        "headroom": tiny.worst_miss(room, lambda table: table.headroom(budget)),
        "ceiling": tiny.worst_miss(top, lambda table: table.ceiling(budget)),
    }
