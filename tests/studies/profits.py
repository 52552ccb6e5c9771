"""Simulated campaigns whose true profits are computed without sampling, and pilots of tests."""

from functools import cache, partial

import numpy as np
from scipy.special import ndtr, ndtri

import optclass as oc
from studies import hard_samples as hard
from studies.hard_samples import EVERYONE, psi
from studies.scenarios import BUDGETS

COST = 0.15  # where a hit is worth 1 on average
NOISE = {"sharp": 0.3, "blunt": 1.0}
_ROUNDING = 1e-6  # of the sums over EVERYONE


@cache
def true_profit(noise, relation=0.0, cost=COST, budgets=tuple(BUDGETS)):
    """Of the score x + noise, where a hit is worth exp(relation × x) on average."""
    cut_offs = np.hypot(1, noise) * ndtri(1 - np.array(budgets))
    gain = psi(EVERYONE) * np.exp(relation * EVERYONE) - cost
    return np.array([np.mean(gain * ndtr((EVERYONE - t) / noise)) for t in cut_offs])


def holds(band, truth):
    return bool(((band.low <= truth + _ROUNDING) & (truth - _ROUNDING <= band.high)).all())


def independent(n, rng):
    x = rng.normal(size=n)
    return x, rng.random(n) < psi(x), {}


def copies(n_clients, rng):
    """Each client's row is there 1 to 9 times, with one label."""
    x, y, _ = independent(n_clients, rng)
    client = np.repeat(np.arange(n_clients), rng.integers(1, 10, n_clients))
    return x[client], y[client], {"groups": client}


def lognormal(sigma, n, rng):
    return rng.lognormal(-(sigma**2) / 2, sigma, n)


def pareto(shape, n, rng):
    return (1 + rng.pareto(shape, n)) * (shape - 1) / shape


# The sample, the values, and how they rise with x.
CAMPAIGNS = {
    "one value, 200 rows": (partial(independent, 200), None, 0),
    "one value, 5,000 rows": (partial(independent, 5000), None, 0),
    "one value, 1 negative in 100": (hard.DESIGNS["1 in 100"], None, 0),
    "one value, `prevalence`": (hard.DESIGNS["1 in 10, `prevalence`"], None, 0),
    "one value, lognormal weights": (hard.DESIGNS["lognormal, heavy at the top"], None, 0),
    "one value, 300 clients": (partial(copies, 300), None, 0),
    "σ = 1, 500 rows": (partial(independent, 500), partial(lognormal, 1), 0),
    "σ = 1, 5,000 rows": (partial(independent, 5000), partial(lognormal, 1), 0),
    "σ = 1, likely clients worth less": (partial(independent, 5000), partial(lognormal, 0.8), -0.6),
    "σ = 2, 5,000 rows": (partial(independent, 5000), partial(lognormal, 2), 0),
    "σ = 2, 1,000 rows": (partial(independent, 1000), partial(lognormal, 2), 0),
    "σ = 3, 5,000 rows": (partial(independent, 5000), partial(lognormal, 3), 0),
    "Pareto 1.5, 5,000 rows": (partial(independent, 5000), partial(pareto, 1.5), 0),
    "Pareto 1.1, 5,000 rows": (partial(independent, 5000), partial(pareto, 1.1), 0),
}


def campaign_trial(campaign, only_hits=False):
    """Two scores and their difference, at twenty budgets."""
    draw, values, relation = CAMPAIGNS[campaign]
    sharp, blunt = (true_profit(noise, relation) for noise in NOISE.values())

    def trial(rng):
        x, y, sample = draw(rng)
        value = values(len(x), rng) * np.exp(relation * x) if values else 1
        value = np.where(y, value, np.nan) if only_hits else value
        scores = {name: x + rng.normal(0, noise, len(x)) for name, noise in NOISE.items()}
        money = oc.profit(y, scores, value=value, cost=COST, **sample, rng=rng)
        bands = money.band("sharp"), money.band("blunt"), money.difference("sharp", "blunt")
        alone = oc.profit(
            y, {"a": scores["sharp"]}, value=value, cost=COST, budget=0.1, **sample, rng=rng
        )
        return {
            "holds": all(map(holds, bands, [sharp, blunt, sharp - blunt])),
            "open": np.isinf(bands[0].high).any(),
            "alone": holds(alone.band("a"), sharp[1]),
            "error": np.concatenate([b.estimate for b in bands])
            - np.r_[sharp, blunt, sharp - blunt],
            "width": np.concatenate([band.high - band.low for band in bands]),
        }

    return trial


def jump_trial(case, tied):
    """One band, at the very budget where the hit rate jumps."""
    budget, n, before, after = hard.JUMPS[case]

    def trial(rng):
        place = rng.random(n)
        y = rng.random(n) < np.where(place < budget, before, after)
        scores = {"a": place < budget if tied else -place}
        money = oc.profit(y, scores, value=1, cost=COST, budget=budget, rng=rng)
        return {"holds": holds(money.band("a"), budget * (before - COST))}

    return trial


def down_sampled(n, rng):
    return hard.down_sampled(10, round(n / (0.1 + 0.9 * psi(EVERYONE).mean())), "weights", rng)


# The sample, the two scores' noise, and the budgets, of which the first is planned for.
PLANS = {
    "a large lead": (independent, (0.3, 0.9), (0.1,)),
    "a small lead": (independent, (0.3, 0.5), (0.1,)),
    "the top 2%": (independent, (0.3, 0.6), (0.02,)),
    "three budgets": (independent, (0.3, 0.6), (0.2, 0.05, 0.5)),
    "1 negative in 10": (down_sampled, (0.3, 0.6), (0.1,)),
    "5 rows to a client": (lambda n, rng: copies(round(n / 5), rng), (0.3, 0.6), (0.1,)),
}


def plan_trial(plan, power):
    """A pilot of 5,000 rows, and then one test of the size that it names."""
    draw, noises, budgets = PLANS[plan]
    better, worse = (true_profit(noise, 0, 0, budgets)[0] / budgets[0] for noise in noises)

    def compared(n, rng):
        x, y, sample = draw(n, rng)
        scores = {k: x + rng.normal(0, noise, len(x)) for k, noise in enumerate(noises)}
        return oc.compare(y, scores, budget=budgets, **sample, rng=rng)

    def trial(rng):
        rows = compared(5000, rng).rows_needed(0, 1, gain=better - worse, power=power)[0]
        return {"rows": rows, "found": compared(int(rows), rng).difference(0, 1).low[0] > 0}

    return trial
