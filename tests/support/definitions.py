"""Paper A's definitions, slowly and in exact fractions. Shares no code with the library.

A population is a list of (score, probability of a positive, mass), with masses that sum to 1.
"""

from fractions import Fraction
from itertools import pairwise


def population(outcomes, scores, weights=None):
    weights = [Fraction(w) for w in ([1] * len(scores) if weights is None else weights)]
    rows = zip(scores, outcomes, weights, strict=True)
    return [(score, Fraction(y), w / sum(weights)) for score, y, w in rows if w]


def probability(rows, event):
    return sum(mass for score, _, mass in rows if event(score))


def hit_rate(rows, event):
    """P(T = 1 | event), or 0 if the event cannot happen: it then gets no weight in any formula."""
    size = probability(rows, event)
    return size and sum(y * mass for score, y, mass in rows if event(score)) / size


def cdf(rows, x):
    return probability(rows, lambda score: score <= x)


def quantile(rows, u):
    return min(score for score, _, _ in rows if cdf(rows, score) >= u) if u else float("-inf")


def tie_aware(rows, p):
    above = 1 - cdf(rows, quantile(rows, 1 - p))
    inside = hit_rate(rows, lambda score: cdf(rows, score) > 1 - above)
    at_cut_off = hit_rate(rows, lambda score: cdf(rows, score) == 1 - above)
    return (above * inside + (p - above) * at_cut_off) / p


def whole_group(rows, p):
    """As the paper says it in words: the smallest top group that holds at least the share p."""
    cut_off = max(c for c, _, _ in rows if probability(rows, lambda score, c=c: score >= c) >= p)
    return hit_rate(rows, lambda score: score >= cut_off)


def whole_group_formula(rows, p):
    return hit_rate(rows, lambda score: score >= quantile(rows, 1 - p))


def corners(rows):
    return sorted({probability(rows, lambda score, c=c: score >= c) for c, _, _ in rows})


def roc_index(rows):
    """P(a positive outscores a negative), with ties counted half."""
    q = hit_rate(rows, lambda score: True)
    wins = sum(
        y * mass * (1 - other_y) * other_mass * Fraction((score > other) + (score >= other), 2)
        for score, y, mass in rows
        for other, other_y, other_mass in rows
    )
    return wins / (q * (1 - q))


def roc(rows, fpr):
    """The most positives that any threshold, or any lottery between two, reaches at this rate."""
    q = hit_rate(rows, lambda score: True)
    points = [(0, 0)] + [
        (p * (1 - tie_aware(rows, p)) / (1 - q), p * tie_aware(rows, p) / q) for p in corners(rows)
    ]
    heights = [y for x, y in points if x == fpr]
    for (x0, y0), (x1, y1) in pairwise(points):
        if x0 < fpr < x1:
            heights.append(y0 + (y1 - y0) * (fpr - x0) / (x1 - x0))
    return max(heights)
