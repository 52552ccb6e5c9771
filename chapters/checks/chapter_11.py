"""Many variables."""

import numpy as np
import pandas as pd
from scipy import special

from optclass.confidence.families import Logistic
from optclass.confidence.region import confidence_set
from optclass.teaching.answer import Answer


def check_band_by_hand(proved_radius: Answer, highest_rate: Answer) -> str:
    # The even forecast is the likelihood's mean over uniform rates, which is a beta function.
    forecast, best = special.beta(1, 9) * special.beta(3, 3), 0.5**4
    radius = 2 * np.log(best / (0.05 * forecast))
    proved_radius.equals(
        radius,
        "Find the best likelihood, and the forecast's share for this one list of twelve labels. "
        "Then use the theorem's formula, with natural logarithms.",
        within=0.01,
        mistakes=[
            (radius / 2, "A deviance is twice the logarithm of a ratio of likelihoods."),
            (2 * np.log(20), "That is the radius of the forecaster who peeks."),
            (radius - 2 * np.log(20), "The level is missing. Divide by α inside the logarithm."),
            (radius - 2 * np.log(6), "Several lists have two leavers of four, and they share."),
            (radius + 2 * np.log(32 / 45), "A group's count can also be 0."),
            (radius + 2 * np.log(16), "The best likelihood is not 1: the inactive are mixed."),
        ],
    )
    highest_rate.equals(
        -np.expm1(-radius / 16),
        "Leave the inactive members' rate at its best value, and raise the other until the "
        "deviance equals the radius.",
        within=0.001,
        mistakes=[
            (np.exp(-radius / 16), "That is the chance of staying. Give that of leaving."),
            (-np.expm1(-radius / 8), "The likelihood may fall by exp(c / 2), and not exp(c)."),
            (-np.expm1(-radius / 20), "This bank has eight active members."),
            (1 - 20 ** (-1 / 8), "That is the limit from Wilks's radius. Use the proved one."),
        ],
    )
    return "Twelve clients gave a limit that is a theorem, although no finite log-odds fit best."


def check_learning_forecast(learning: Answer) -> str:
    for labels in [[1], [1, 1], [0, 1, 0], [0] * 8, [1, 0, 1, 1, 0, 1], [0, 0, 1, 0, 1, 0, 0, 0]]:
        given, n, k = learning(labels), len(labels), sum(labels)
        seen = np.arange(1, n + 1)
        peeking = (np.cumsum(labels) + 0.5) / (seen + 1)
        before = (np.cumsum(labels) - labels + 0.5) / seen
        given.equals(
            # The product telescopes to the likelihood's mean under a beta(1/2, 1/2) prior.
            special.beta(k + 0.5, n - k + 0.5) / np.pi,
            "Start from no labels seen, and multiply the probabilities that the rule gives to "
            "the labels that occur.",
            within=1e-6,
            mistakes=[
                (
                    np.where(labels, peeking, 1 - peeking).prod(),
                    "That forecaster peeks. Count a label only after forecasting it.",
                ),
                (before.prod(), "When the label is 0, its probability is 1 minus the rule's."),
                (special.beta(k + 1, n - k + 1), "That is the even forecast. Add 1/2 to k."),
            ],
        )
    return "Your forecaster learns from the labels, and still shares out a total of exactly 1."


def check_four_products(limits_with: Answer) -> str:
    groups = [(1, "all positive"), (0, "all negative"), (0.5, "of both classes")]
    for seed, (chance, kind) in enumerate(groups, start=1):
        rng = np.random.default_rng([11, seed])
        X, y = _sample(200 + 40 * seed, 1, rng)
        marked = pd.Series(np.arange(len(y)) % 10 == 0, X.index, name="marked")
        y[marked] = (rng.random(int(marked.sum())) < chance).astype(int)

        table = limits_with(X, y, marked, seed, shown=f"X, y, cases that are {kind}, {seed}")
        table.require(
            isinstance(table.value, pd.DataFrame) and {"low", "high"} <= set(table.value),
            "It should be the table of `intervals`, with the columns low and high.",
        )
        right = confidence_set(X.join(marked), y, Logistic(), rng=seed).intervals()
        table.require(
            len(table.value) == len(right),
            "It should have a row for the intercept, one for each column of X, and a last one for "
            "the new column.",
        )
        for side in ("low", "high"):
            column = Answer(f"the column {side} of {table.name}", table.value[side])
            found = pd.to_numeric(column.value, errors="coerce").to_numpy(dtype=float)
            column.require(
                (np.isinf(found) == np.isinf(right[side])).all(),
                "A limit should be infinite just where the data cannot bound it. Keep the marked "
                "cases in the sample, and leave the limits as the set gives them.",
            )
            column.require(
                np.allclose(found, right[side], rtol=0, atol=0.01),
                "Put the new column last, and build the set from the X and y that your function is "
                "given, with rng=seed and no other option.",
            )
    return "A group with one outcome lost one limit of its own, and all other limits stayed finite."


def check_price_of_split(predicted_ratio: Answer, price: Answer) -> str:
    predicted_ratio.equals(
        np.sqrt(1 / 2),
        "The width follows the standard error. How does that depend on the number of cases?",
        within=0.01,
        mistakes=[
            (1 / 2, "It is the variance that halves. The width follows the standard error."),
            (np.sqrt(2), "Divide the new width by the old, so that narrower is below 1."),
            (1 - np.sqrt(1 / 2), "That is the part that is lost. Give the part that remains."),
        ],
    )
    for seed, (sizes, threshold) in enumerate([([150, 600], 0.3), ([120, 250, 400], 0.55)], 1):
        X, y = _sample(600, seed, np.random.default_rng([11, 3, seed]))
        given = price(X, y, sizes, threshold, seed, shown=f"X, y, {sizes}, {threshold}, {seed}")
        rows = given.numbers((len(sizes), 2))
        for n, (width, undecided) in zip(sizes, rows, strict=True):
            band = confidence_set(X[:n], y[:n], Logistic(), rng=seed).band(X)
            widths = band.high - band.low
            unsure = (band.low <= threshold) & (threshold <= band.high)
            all_rows = "Build the set on the first rows, but take its band at all the rows of X."
            Answer(f"the width from {n} rows in {given.name}", width).equals(
                widths.mean(),
                "Build the set on that many first rows with rng=seed, and average the upper limit "
                "minus the lower over all the rows of X.",
                within=0.001,
                mistakes=[
                    (widths[:n].mean(), all_rows),
                    (widths.mean() / 2, "That is half the width. Go from limit to limit."),
                    (unsure.mean(), "Give the width first, and then the share undecided."),
                ],
            )
            Answer(f"the share undecided from {n} rows in {given.name}", undecided).equals(
                unsure.mean(),
                "A case is undecided if the threshold that you are given lies between its limits.",
                within=0.001,
                mistakes=[
                    (unsure[:n].mean(), all_rows),
                    (1 - unsure.mean(), "That is the share that is decided."),
                    (unsure.sum(), "That is the number of cases. Give their share."),
                ],
            )
    return "Your study measures what setting cases aside costs, in width and in decisions."


def _sample(n: int, n_columns: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    X = pd.DataFrame(rng.normal(size=(n, n_columns))).add_prefix("x")
    return X, (rng.random(n) < special.expit(X.sum(axis=1) - 0.7)).astype(int).rename("target")
