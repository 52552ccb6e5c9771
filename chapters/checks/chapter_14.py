"""Down-sampled files, weights, and scores from cross-validation."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from optclass.core.inputs import Floats
from optclass.teaching.answer import Answer

_OUR_THINNINGS = 1000
# Over 4 Monte Carlo errors of a root mean square from 200 thinnings, together with ours.
_THINNING_SLACK = 0.25


def check_undo_thinning(real_budget: Answer, real_rate: Answer, real_probability: Answer) -> str:
    hits, misses, weight = 160, 40, 10
    listed, everyone = hits + weight * misses, 500 + weight * 500
    real_budget.equals(
        listed / everyone,
        "Count the clients for whom the list stands, and those for whom the whole file stands.",
        within=0.0005,
        mistakes=[
            (0.2, "That is the list's share of the file. Each negative stands for ten clients."),
            (200 / everyone, "The negatives on the list were thinned too."),
            (listed / 5000, "The population holds the positives as well."),
        ],
    )
    real_rate.equals(
        hits / listed,
        "The hits stay as they are. How many misses did the list have before the thinning?",
        within=0.0005,
        mistakes=[
            (0.8, "That is the hit rate in the file. Put back the negatives that were dropped."),
            (hits / (weight * misses), "Those are the odds. Divide by all who are on the list."),
        ],
    )
    odds = 0.8 / 0.2 / weight
    real_probability.equals(
        odds / (1 + odds),
        "Turn the probability into odds, undo the thinning, and turn them back.",
        within=0.0005,
        mistakes=[
            (0.08, "Thinning multiplies the odds by ten, and not the probability."),
            (odds, "Those are the odds. Turn them back into a probability."),
            (40 / 41, "The population has more negatives than the file, so its odds are lower."),
        ],
    )
    return "The top fifth of the file is a tenth of the population, and far poorer than it looks."


def check_best_buy(best_buy: Answer) -> str:
    cases = [
        (0.2, (2.0, 1.0), (1.0, 1.0), 900.0),
        (0.1, (3.0, 0.5), (9.0, 1.0), 5000.0),
        (0.6, (0.7, 1.9), (2.0, 5.0), 12000.0),
    ]
    for prevalence, spreads, costs, money in cases:
        found = best_buy(prevalence, spreads, costs, money)
        sizes = found.numbers(2, 0)
        found.require(
            np.isclose(sizes @ costs, money, rtol=1e-3),
            f"Those rows cost {sizes @ costs:,.0f}. Spend exactly the money.",
        )
        found.require(sizes.all(), "With no rows of one class, the variance is infinite.")
        # The variance is convex, so it is least where a last coin does as much for either class.
        saved = (np.array([prevalence, 1 - prevalence]) * spreads / sizes) ** 2 / costs
        better = "positives" if saved[0] > saved[1] else "negatives"
        found.require(
            np.isclose(saved[0], saved[1], rtol=5e-3, atol=0),
            f"Moving some money to the {better} would lower the variance. "
            "When is the Cauchy–Schwarz inequality an equality?",
        )
    return "With your sizes, no shift of money between the classes can lower the variance."


def check_within_folds(within_folds: Answer) -> str:
    rng = np.random.default_rng(141)
    fold = rng.choice(4, size=60, p=[0.1, 0.2, 0.3, 0.4])
    same_fold = fold[:, None] == fold
    for score in rng.normal(size=60) + fold, rng.integers(3, size=60) - fold / 4:
        lower, tied = (
            (same_fold & pairs).sum(axis=1) / same_fold.sum(axis=1)
            for pairs in (score < score[:, None], score == score[:, None])
        )
        half = "Count half of the rows with the same score, among them the row itself."
        within_folds(score, fold, shown="score, fold").equals(
            lower + tied / 2,
            "Compare each row only with its own fold, treat equal scores alike, divide by that "
            "fold's size, and keep the rows in their order.",
            within=1e-6,
            mistakes=[
                (lower, half),
                (lower + tied, half),
                (1 - lower - tied / 2, "A higher score should get a higher standing."),
            ],
        )
    return "Your scores no longer depend on the level or the scale of any fold's model."


def check_thin_well(thinning_error: Answer) -> str:
    rng = np.random.default_rng(142)
    score = rng.normal(size=2000)
    y = rng.random(2000) < expit(1.5 * score - 2)
    cases = [(np.where(y, 1, 0.1), 0.1), (np.where(score > 0.3, 0.8, 0.2), 0.25)]
    for seed, (chance, budget) in enumerate(cases):
        shown = f"y, score, chance, {budget}, rng"
        found = thinning_error(y, score, chance, budget, np.random.default_rng(seed), shown=shown)
        error, right = found.number(0, 1), _thinning_error(y, score, chance, budget, rng)
        found.require(
            error < 3 * right,
            "That is far too large. Give each kept row one over its chance as its weight.",
        )
        found.require(
            error > right / 3,
            "That is far too small. Thin afresh each time, and take the root of the mean square.",
        )
        found.require(
            abs(error / right - 1) <= _THINNING_SLACK,
            "Our own simulation disagrees. Keep each row with its own chance, weight it by one "
            "over that, and measure the gap from the hit rate of all the rows.",
        )
    return "You can price a rule for thinning before any row is thrown away."


def _thinning_error(
    y: NDArray[np.bool_], score: Floats, chance: Floats, budget: float, rng: np.random.Generator
) -> float:
    """For scores without ties."""
    order = np.argsort(-score)
    y, chance = y[order], chance[order]

    def hit_rate(weight: Floats) -> float:
        calls = budget * weight.sum()
        return float(np.clip(calls - (weight.cumsum() - weight), 0, weight) @ y / calls)

    rates = [hit_rate((rng.random(len(y)) < chance) / chance) for _ in range(_OUR_THINNINGS)]
    return float(np.sqrt(np.mean((np.array(rates) - hit_rate(np.ones(len(y)))) ** 2)))
