"""Probabilities and money."""

import numpy as np
from scipy.optimize import linprog
from scipy.stats import beta

from optclass.decisions.profit import profit
from optclass.teaching.answer import Answer

_STUDENT_SAMPLES, _OWN_SAMPLES = 1000, 10_000
# How far another seed may move a lower limit, as a share of the interval's width.
_SEED_SLACK = 0.02


def check_refusals(upper_limit: Answer, fewest: Answer) -> str:
    def limit(delta: float) -> float:
        return float(beta.isf(delta, 1, 30))

    def needed(delta: float, rate: float = 1 / 6) -> int:
        return next(n for n in range(1, 1000) if (1 - rate) ** n < delta)

    delta = 0.05 / 100
    slips = [
        (0.05, "The 5% must be shared among all the limits."),
        (0.05 / 50, "There are K lower limits and K upper ones, and all share the 5%."),
    ]
    upper_limit.equals(
        limit(delta),
        "At which rate do 30 misses have the chance δ?",
        within=0.0005,
        mistakes=[
            (1 - limit(delta), "That is a limit for the rate of misses."),
            *((limit(other), hint) for other, hint in slips),
        ],
    )
    fewest.equals(
        needed(delta),
        "The upper limit must fall below the cost divided by the value.",
        within=0,
        mistakes=[
            (needed(delta) - 1, "With that many, the limit is still just too high. Round up."),
            (needed(delta, 0.2), "Compare the limit with the break-even rate, and not with 0.20."),
            *((needed(other), hint) for other, hint in slips),
        ],
    )
    return "One short run says little, which is why the band tries long ones too."


def check_euro_budget(best_plan: Answer) -> str:
    rng = np.random.default_rng(151)
    for n, share in (8, 0.2), (30, 0.1), (12, 0.95), (5, 0.0):
        gain, cost = rng.normal(5, 20, n), rng.uniform(1, 30, n)
        money = share * cost.sum()
        given = best_plan(gain, cost, money, shown=f"{n} gains, {n} costs, {money:.1f}")
        plan = given.numbers(n, 0, 1)
        given.require(plan @ cost <= money + 1e-6, "This plan spends more than the money.")
        given.require(
            (plan[gain < 0] < 1e-6).all(),
            "It calls a client whose gain is negative. The money need not all be spent.",
        )
        most = -linprog(-gain, A_ub=[cost], b_ub=[money], bounds=(0, 1)).fun
        given.require(
            plan @ gain >= most - 1e-6,
            "Another plan earns more. What does each euro buy? The last client may be called in "
            "part.",
        )
    return "When the budget counts euros, the best ranking is by the gain per euro."


def check_promised_money(promise_pvalue: Answer) -> str:
    rng = np.random.default_rng(152)
    # Each sample's gap is about this many standard errors, so that the p-values differ widely.
    for seed, wanted in enumerate([-1.3, 0.4, 3.0, -0.8]):
        predicted, value = rng.uniform(0.05, 0.6, 150), rng.lognormal(3, 1, 150)
        surplus = (rng.random((_OWN_SAMPLES, 150)) < predicted) - predicted
        gaps, counts = surplus @ value, surplus.sum(axis=1)
        # Of the samples with such a gap, one whose number of hits is middling, so that each
        # of the usual mistakes gives a p-value of its own.
        near = np.argsort(np.abs(gaps / gaps.std() - wanted))[:20]
        real = near[np.abs(np.abs(counts[near]) - np.median(np.abs(counts))).argmin()]
        y, shown = (surplus[real] > 0).astype(int), "150 labels, predicted, value, rng"
        given = promise_pvalue(y, predicted, value, np.random.default_rng(seed), shown=shown)
        given.number(0, 1)
        right = np.mean(np.abs(gaps) >= abs(gaps[real]))
        variance = right * (1 - right) * (1 / _STUDENT_SAMPLES + 1 / _OWN_SAMPLES)
        one_sided = "Take the absolute gap, since a promise can be too high or too low."
        unweighted = "That compares the numbers of hits. Weight each client by the value."
        given.equals(
            right,
            "Draw each fake from the predictions, weight every client by the value, and find the "
            "share of the samples whose gap is at least the real one.",
            within=4.5 * np.sqrt(variance) + 2 / _STUDENT_SAMPLES,
            mistakes=[
                # Numbers of hits often tie, and rounding decides whether a tie is counted.
                (np.mean(np.abs(counts) >= abs(counts[real]) - 1e-9), unweighted),
                (np.mean(np.abs(counts) > abs(counts[real]) + 1e-9), unweighted),
                (1 - right, "Count the samples that are at least as far as the real one."),
                (np.mean(gaps >= gaps[real]), one_sided),
                (np.mean(gaps <= gaps[real]), one_sided),
            ],
        )
    return "A model can be calibrated, and still promise the wrong amount of money."


def check_choose_then_measure(two_halves: Answer) -> str:
    rng = np.random.default_rng(153)
    for n, value, cost in (1200, 50, 10), (901, 30, 12), (600, 10, 11):
        score, half = rng.random(n), n // 2
        # The later rows are richer, so that each half would choose a budget of its own.
        y = (rng.random(n) < np.where(np.arange(n) < half, score**3, score)).astype(int)
        shown = f"{n} labels, score, {value}, {cost}, rng"
        given = two_halves(y, score, value, cost, np.random.default_rng(n), shown=shown)
        budget, low = given.parts("the budget", "the lower limit")
        first = profit(y[:half], {0: score[:half]}, value=value, cost=cost, rng=0)
        chosen = first.best_budget(0)
        budget.equals(chosen, "Choose it on the first half of the rows alone.", within=1e-9)
        if not chosen:
            low.equals(0, "With no calls, the profit is exactly 0.", within=0)
            continue
        later = y[half:], {0: score[half:]}
        alone = profit(*later, value=value, cost=cost, budget=chosen, rng=0).band(0)
        band = profit(*later, value=value, cost=cost, rng=0).band(0)
        low.equals(
            alone.low[0],
            "Measure the profit per client on the other rows, at the chosen budget.",
            within=_SEED_SLACK * (alone.high[0] - alone.low[0]),
            mistakes=[
                (band.low[band.at == chosen][0], "Ask for the chosen budget alone, by `budget`."),
                (alone.estimate[0], "That is the estimate. Return its lower limit."),
            ],
        )
    return "A budget that was chosen on other rows is as good as one fixed in advance."
