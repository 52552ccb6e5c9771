"""Samples that can lack the cases which matter most, and samples of few or unequal clients."""

from functools import partial

import numpy as np
from scipy.special import expit, ndtri

import optclass as oc
from studies.hard_samples import EVERYONE
from studies.scenarios import holds

BUDGETS = np.array([0.05, 0.1, 0.3, 0.6])
AUDITED = np.array([0.2, 0.3, 0.4, 0.5])


def _top_totals(gain, budgets):
    return np.array([np.mean(gain * (ndtri(1 - p) < EVERYONE)) for p in budgets])


def lending(rng, n=2000):
    """The cost is the loss that occurred, so a list may show none."""
    x, size = rng.normal(size=n), rng.lognormal(0, 0.7, n)
    repaid = rng.random(n) < expit(1.2 * x + 3)
    chance = expit(1.2 * EVERYONE + 3)
    gain = np.exp(0.7**2 / 2) * (0.05 * chance - 0.75 * (1 - chance))
    return x, repaid, {"value": 0.05 * size, "cost": 0.75 * size * ~repaid}, gain


def bad_hits(rng, n=2000, only_hits=False):
    x, value = rng.normal(size=n), np.where(rng.random(n) < 0.03, -20, 1.5)
    y = rng.random(n) < expit(x - 2)
    value = np.where(y, value, np.nan) if only_hits else value
    return x, y, {"value": value, "cost": 0}, expit(EVERYONE - 2) * (0.97 * 1.5 - 0.03 * 20)


LOSSES = {
    "loans": lending,
    "3% of hits lose 20": bad_hits,
    "the same, known only for hits": partial(bad_hits, only_hits=True),
}


def loss_trial(case):
    truth = _top_totals(LOSSES[case](np.random.default_rng(0))[3], BUDGETS)

    def trial(rng):
        x, y, prices, _ = LOSSES[case](rng)
        band = oc.profit(y, {"a": x}, **prices, budget=BUDGETS, rng=rng).band("a")
        return {
            "too high": (band.low > truth).any(),
            "holds": holds(band, truth),
            "error": band.estimate - truth,
            "width": band.high - band.low,
        }

    return trial


def audit(rng, n=10_000):
    x = rng.normal(size=n)
    y = rng.random(n) < expit(x - 4.5)
    kept = (x > 1.3) | (rng.random(n) < 0.01)
    return x[kept], y[kept], np.where(x[kept] > 1.3, 1, 100)


def audit_trial(budgets):
    truth = _top_totals(expit(EVERYONE - 4.5), budgets) / budgets
    lead = truth - expit(EVERYONE - 4.5).mean()

    def trial(rng):
        x, y, weight = audit(rng)
        result = oc.compare(y, {"a": x, "b": 0 * x}, budget=budgets, sample_weight=weight, rng=rng)
        band = result.curves["a"].band(budgets, rng=rng)
        return {
            "holds": holds(band, truth),
            "lead holds": holds(result.difference("a", "b"), lead),
            "error": band.estimate - truth,
            "width": band.high - band.low,
        }

    return trial


# Each client's number of rows, or None for lognormal weights; and the blunt score's extra noise.
CLIENTS = {
    "12 clients of 60 rows": (lambda rng: np.full(12, 60), 0.7),
    "30 clients of 60 rows": (lambda rng: np.full(30, 60), 0.55),
    "40 clients of unequal size": (lambda rng: np.ceil(rng.lognormal(3, 1, 40)).astype(int), 0.5),
    "300 clients, 2% very large": (lambda rng: np.where(np.arange(300) < 6, 200, 5), 0.42),
    "lognormal weights, σ = 2": (None, 1.1),
}


def clustered(case, extra, rng):
    """Each client has an effect of their own on the outcome, and an error in each score."""
    sizes = CLIENTS[case][0]
    rows = sizes(rng) if sizes else np.ones(2000, dtype=int)
    client = np.repeat(np.arange(len(rows)), rows)

    def noise():
        return 0.5 * rng.normal(size=client.max() + 1)[client] + 0.85 * rng.normal(size=len(client))

    x = noise()
    y = rng.random(len(x)) < expit(1.5 * x - 1.5 + 0.5 * rng.normal(size=client.max() + 1)[client])
    scores = {"a": x + 0.5 * noise(), "b": x + (0.5 + extra) * noise()}
    sample = {"groups": client} if sizes else {"sample_weight": rng.lognormal(0, 2, len(x))}
    return y, scores, sample


def bootstrap_finds(y, scores, sample, budget, rng, n_resamples=199):
    """Whether the percentile interval of a bootstrap over clients leaves out 0."""
    client = sample.get("groups", np.arange(len(y)))
    n = client.max() + 1
    weight = rng.multinomial(n, np.full(n, 1 / n), n_resamples)[:, client] * sample.get(
        "sample_weight", 1
    )
    hits = []
    for score in scores.values():
        order = np.argsort(-score)
        taken = np.cumsum(own := weight[:, order], axis=1)
        hits.append(np.clip(budget * taken[:, -1:] - (taken - own), 0, own) @ y[order])
    low, high = np.quantile(hits[0] - hits[1], [0.025, 0.975], method="weibull")
    return low > 1e-9 or high < -1e-9


def client_trial(case, equal, budget=0.2, peer=True):
    def trial(rng):
        y, scores, sample = clustered(case, 0 if equal else CLIENTS[case][1], rng)
        found = {
            "ours": oc.compare(y, scores, budget=budget, **sample, rng=rng).verdict("a", "b")
            != "undecided"
        }
        return found | (
            {"bootstrap": bootstrap_finds(y, scores, sample, budget, rng)} if peer else {}
        )

    return trial
