"""Values whose tail is too heavy for any finite limit.

If values are known only for the hits, nothing shows how large an unseen one may be. With a heavy
enough tail, much of their mean may lie beyond the sample (Bahadur and Savage, 1956).
"""

import numpy as np

from optclass.core.inputs import Floats
from optclass.core.sample import Sample

_HEAVY = 0.5  # from this Pareto k, the variance is infinite
_SURE = 1.645  # standard errors, for a one-sided test at 5%
_FEWEST_IN_TAIL = 20


def open_sides(sample: Sample, value: Floats) -> tuple[bool, bool]:
    """Whether the profit has no lower limit, and whether it has no upper limit."""
    if 2 * np.count_nonzero(value[~sample.positive]) > np.count_nonzero(~sample.positive):
        return False, False
    of_hits = value[sample.positive]
    return _is_heavy(-of_hits[of_hits < 0]), _is_heavy(of_hits[of_hits > 0])


def _is_heavy(sizes: Floats) -> bool:
    """By Hill's (1975) estimate of k. A price list has large steps too, but then stops."""
    n_tail = int(min(len(sizes) / 5, 3 * np.sqrt(len(sizes))))
    if n_tail < _FEWEST_IN_TAIL:
        return False
    logs = np.log(np.sort(sizes)[::-1][: n_tail + 1])
    k, k_at_the_top = (logs[:n].mean() - logs[n] for n in (n_tail, n_tail // 4))
    return bool(k > _HEAVY * (1 + _SURE / np.sqrt(n_tail)) and k_at_the_top > _HEAVY / 2)
