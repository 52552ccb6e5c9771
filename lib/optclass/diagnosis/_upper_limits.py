"""Upper limits that hold at every sample size. Chapter 12 has the proofs.

The truly best plan depends on the probabilities and not on the labels. So it is one fixed plan,
whose hits obey a plain tail bound, and it cannot beat the best plan for the labels in hand.
`budget` holds distinct values, and `alpha` is shared equally among them.
"""

import numpy as np
from scipy.special import rel_entr

from optclass.core.inputs import Floats
from optclass.core.progress import progress
from optclass.diagnosis._plans import Ties, best_total, block_starts

_HALVINGS = 50  # of an interval within [0, 1], which is then as short as rounding allows
_LARGEST_STAKE = 0.7


def ceiling_limit(ties: Ties, hits: Floats, budget: Floats, alpha: float) -> Floats:
    """The highest hit rate that Chernoff's bound leaves open, given the best on these labels."""
    places = budget * len(ties.of_row)
    seen = np.minimum(best_total(hits, ties.size, ties.cell, places) / places, 1)
    allowed = np.log(len(budget) / alpha)
    low, high = seen, np.ones(len(budget))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        divergence = rel_entr(seen, middle) + rel_entr(1 - seen, 1 - middle)
        refuted = places * divergence > allowed
        low, high = np.where(refuted, low, middle), np.where(refuted, middle, high)
    return high


def stakes(most_moved: float) -> Floats:
    """The values of λ to try. They must not depend on the labels.

    The best is about 3 / √(hits among the rows moved), and to miss it by a factor of √2 adds only
    6% to the margin.
    """
    halvings = np.log2(max(_LARGEST_STAKE * np.sqrt(most_moved) / 3, 1))
    return _LARGEST_STAKE / 2.0 ** np.arange(int(halvings) + 1)


def headroom_limit(ties: Ties, hits: Floats, budget: Floats, alpha: float) -> Floats:
    """The most that the best plan can add to the hit rate of the score's own."""
    n = len(ties.of_row)
    at_level = np.bincount(ties.level, ties.size)
    above = np.cumsum(at_level) - at_level

    # Between two cut-offs all hits get the same weight, so the same ties are pooled at every
    # budget and every stake. Pooling them once leaves far fewer.
    cut_off = np.searchsorted(above, budget * n) - 1
    stretch = np.searchsorted(np.unique(np.r_[cut_off, cut_off + 1]), ties.level, side="right")
    queue = np.cumsum(np.r_[0, (np.diff(ties.cell) != 0) | (np.diff(stretch) != 0)])
    starts = block_starts(hits, ties.size, queue)
    hits, size = np.add.reduceat(hits, starts), np.add.reduceat(ties.size, starts)
    cell, level = ties.cell[starts], ties.level[starts]

    n_budgets = np.count_nonzero(budget < 1)

    def limit(places: float) -> float:
        most_moved = min(places, n - places)
        if not most_moved:
            return 0.0
        own = np.clip((places - above[level]) / at_level[level], 0, 1)
        tried = stakes(most_moved)
        allowed = np.log(n_budgets * len(tried) / alpha)
        gains = [most_moved]  # each place moved gains at most one hit
        for stake in tried:
            # The two ends of the chord: what a hit counts for if it is left out, and if taken.
            left_out, taken = -np.log1p(stake * own), -np.log1p(-stake * (1 - own))
            best = best_total(hits * (taken - left_out), size, cell, places)
            gains.append(float(allowed + hits @ left_out + best) / stake)
        return min(gains) / places

    return np.array([limit(places) for places in progress((budget * n).tolist(), "budgets")])
