"""From the cases and the report's own model to a decision, with a cut-off for each score."""

from typing import Any

import numpy as np

from optclass.reporting._benchmark import Benchmark
from optclass.reporting._budgets import Budget
from optclass.reporting._cases import Cases
from optclass.reporting._cutoff import Cutoff, find_cutoff, on_another_scale
from optclass.reporting._decision import Decision
from optclass.reporting._folds import later_half
from optclass.reporting._verdict import CHALLENGER


def decide(
    cases: Cases, benchmark: Benchmark, budgets: list[Budget], rng: np.random.Generator
) -> Decision:
    """Among the user's scores or, with none, for the challenger on the rows that judge it."""
    if cases.scores:
        cutoffs = {name: _of_score(cases, name) for name in cases.scores if cases.prices}
        return Decision(cases, cases.scores, budgets, cutoffs, rng)
    assert benchmark.held_out is not None
    judged, cutoffs = cases.take(benchmark.judged), {}
    if cases.prices:
        break_even = 0.0 if benchmark.uses_prices else _break_even(cases)
        cutoff = find_cutoff(benchmark.held_out, judged.gain, judged.sample, break_even)
        if benchmark.refitted is not None:
            cutoff = on_another_scale(cutoff, benchmark.refitted, judged.sample)
        cutoffs[CHALLENGER] = cutoff
    return Decision(judged, {CHALLENGER: benchmark.held_out}, budgets, cutoffs, rng)


def _break_even(cases: Cases) -> float | None:
    """The probability at which acting pays, if that is the same for every case."""
    return None if cases.price_columns else float(cases.prices["cost"] / cases.prices["value"])


def _of_score(cases: Cases, name: Any) -> Cutoff:
    """Under a time it must pay in the later half too, which is most like the cases to come."""
    score, break_even = cases.score_values[name], None
    if name in cases.probabilities:
        break_even = _break_even(cases)
    cutoff = find_cutoff(score, cases.gain, cases.sample, break_even)
    if cases.time is None:
        return cutoff
    rows = np.flatnonzero(later_half(cases.time))
    lately = find_cutoff(score[rows], cases.gain[rows], cases.sample.take(rows), break_even).score
    if lately <= cutoff.score:
        return cutoff
    return Cutoff(lately, float(cases.sample.share[score > lately].sum()))
