"""The rest of the page: calibration, the challenger, the headroom, and what it all rests on."""

import numpy as np

from optclass.core.numerals import counted, level, percent, points, short_percent
from optclass.core.threads import side_by_side
from optclass.diagnosis.calibration import Calibration, Verdict, calibration
from optclass.diagnosis.room import headroom
from optclass.reporting import _pictures
from optclass.reporting._benchmark import Benchmark
from optclass.reporting._cases import Cases
from optclass.reporting._decision import ALPHA, Choice, Decision, Limits
from optclass.reporting._features import Feature
from optclass.reporting._layout import Section, left_out
from optclass.reporting._leaks import LeakSigns
from optclass.reporting._scores import may_be_per_cent
from optclass.reporting._words import lead_of, listed, names, quoted

_MOST_NAMED = 10  # features in the headroom's list
_MOST_SHARES = 500  # of alpha; each is then 0.0001, the least that the library resolves
_HEAVY = 0.05  # of all the value, in one hit


def _why_not_independent(cases: Cases) -> str:
    if cases.is_weighted:
        return "it needs rows that were drawn with equal chances"
    return "it needs one row for each client" if "groups" in cases.design else ""


def calibration_section(cases: Cases, decision: Decision, rng: np.random.Generator) -> Section:
    title = "Are the probabilities right?"
    in_per_cent = [
        name
        for name, values in cases.score_values.items()
        if name not in cases.probabilities and may_be_per_cent(values)
    ]
    unchecked = (
        f"a probability must lie between 0 and 1. If a score such as {quoted(in_per_cent[0])} is "
        "in per cent, divide it by 100"
        if in_per_cent
        else ""
    )
    if not cases.probabilities:
        return left_out(title, unchecked or "no score of yours is a probability")
    if why := _why_not_independent(cases):
        return left_out(title, why)
    alpha, checks = ALPHA / len(cases.probabilities), {}
    for name in sorted(cases.probabilities, key=lambda name: name != decision.leader):
        scored = ~np.isnan(probability := cases.probabilities[name])
        y, probability = cases.positive[scored], probability[scored]
        checks[name] = calibration(y, probability, confidence_level=1 - alpha, rng=rng)
    first = next(iter(checks))
    lines = [_on_calibration(quoted(name), check) for name, check in checks.items()]
    if unchecked:
        lines.append(f"Not checked: {names(in_per_cent)}, because {unchecked}.")
    return Section(
        title,
        "Scores between 0 and 1 are read as probabilities. Wrong ones can still rank well. "
        "The smaller p is, the stronger the evidence against them.",
        lines,
        [_pictures.of_calibration(checks[first], quoted(first))],
    )


def _on_calibration(name: str, check: Calibration) -> str:
    verdict = Verdict.of(check)
    finding = "wrong" if verdict.is_wrong else "not shown to be wrong"
    text = (
        f"{name} is {finding} (p = {check.pvalue:g}). It averages {percent(verdict.predicted)} "
        f"where {percent(verdict.observed)} are hits."
    )
    if check.falling:
        low, high = map(percent, check.falling)
        return f"{text} Among its values from {low} to {high}, some higher ones have fewer hits."
    faults = [
        f"too {side} at {' to '.join(dict.fromkeys(map(percent, at[[0, -1]])))}"
        for side, at in verdict.faults.items()
    ]
    if faults:
        return f"{text} It has values that are surely {listed(faults)}."
    if verdict.is_wrong:
        return f"{text} These rows are too few to show which values are off."
    return text


def challenger_section(
    cases: Cases, decision: Decision, benchmark: Benchmark, gains: list[tuple[Choice, Limits]]
) -> Section:
    title = "Would another model do better?"
    if benchmark.why_none:
        return left_out(title, benchmark.why_none)
    inputs = counted(len(benchmark.features), "feature")
    if cases.scores:
        inputs += " and your scores"
    how = f"fitted {benchmark.n_fits} times, and judged each time on rows that it had not seen"
    if cases.time is not None:
        how = "fitted to the earlier rows, and judged on the later ones"
    text = (
        f"The challenger is a general-purpose model (boosted trees) of {inputs}. It was {how}. Its "
        "limits are widened for that, and are approximate."
    )
    if benchmark.uses_prices:
        text += " It ranks by probability × value − cost."
    elif decision.by_profit:
        text += " It ranks by probability alone, since the prices seem to depend on the outcome."
    if not gains:
        return Section(title, f"{text} With no score to compare it with, it makes the decision.")
    verdict = "It is not shown to be better."
    if any(gain.low > 0 for _, gain in gains):
        verdict = "To rank by it, make the report again with your scores as trusted features."
    lines = [
        f"At {short_percent(choice.budget.share)}: {lead_of(gain, by_profit=decision.by_profit)}."
        for choice, gain in gains
    ]
    text += f" {verdict} This is what it gains over the ranking advised above:"
    return Section(title, text, lines, has_short_points=True)


def headroom_section(
    cases: Cases, decision: Decision, benchmark: Benchmark, rng: np.random.Generator
) -> Section:
    title = "How much could each feature add?"
    # The longest list that leaves anyone out has the tightest limits.
    choice = max(decision.choices, key=lambda choice: choice.budget.share % 1)
    features = [feature for feature in cases.features if feature not in benchmark.leaks]
    # The labels picked the score and the leaks, so alpha is shared among all that they could pick.
    n_shares = len(cases.scores) * len(cases.features)
    if not cases.scores:
        return left_out(title, "its proof needs a score that was not fitted to these rows")
    if why := _why_not_independent(cases):
        return left_out(title, why)
    if not features:
        return left_out(title, "there is no feature to use")
    if n_shares > _MOST_SHARES:
        return left_out(title, f"scores times features may be at most {_MOST_SHARES}")

    share, confidence = choice.budget.share, 1 - ALPHA / n_shares
    y, score = cases.positive, cases.scores[choice.name]

    def room_of(task: tuple[Feature, np.random.Generator]) -> tuple[str, Limits]:
        feature, own_rng = task
        cells = feature.cells(cases.features[feature])
        room = headroom(y, score, cells, budget=share, confidence_level=confidence, rng=own_rng)
        unit = "period" if feature.kind == "date" else "cell"
        n_cells = np.count_nonzero(np.bincount(cells + 1))
        return f"{quoted(feature.name)}, in {counted(n_cells, unit)}", Limits.at(room, share)

    tasks = list(zip(features, rng.spawn(len(features)), strict=True))
    rooms = side_by_side(room_of, tasks, "headroom")
    # A limit that allows a list of nothing but hits is not worth a line.
    useful = [(n, r) for n, r in rooms if r.low or r.high < 1 - choice.hit_rate.estimate]
    useful.sort(key=lambda room: (-room[1].low, -room[1].high))
    lines = [f"{name}: {_on_room(room)}." for name, room in useful[:_MOST_NAMED]]
    if rest := useful[_MOST_NAMED:]:
        most = points(max(room.high for _, room in rest))
        lines.append(f"{counted(len(rest), 'other feature')}: at most {most} points each.")
    if n := len(rooms) - len(useful):
        lines.append(f"{counted(n, 'feature')}: too few rows for a useful limit.")
    text = (
        f"This is the hit rate that the best use of one feature would add to {quoted(choice.name)} "
        f"at {short_percent(share)}, if its values are cut into a few groups, or cells, and "
        "the score's order is kept within each. The upper limits are proved. A small one shows "
        "that there is little room, and a large one shows nothing."
    )
    return Section(title, text, lines, has_short_points=True)


def _on_room(room: Limits) -> str:
    least = f"from {points(room.low)} to" if room.low else "at most"
    return f"{least} {points(room.high)} points"


def assumptions_section(cases: Cases, benchmark: Benchmark, decision: Decision) -> Section:
    assumed, hits = decision.assumed, decision.cases.positive.sum()
    lines = [
        f"{assumed.removeprefix('Assumed: ')} Of these, {hits:,} are hits.",
        "The rows are like the cases to be acted on. No score of yours was fitted to them.",
        f"Limits in brackets have {level(1 - ALPHA)} confidence for each kind of figure, such as "
        "hit rates or leads, over all the scores and budgets. They are for the long run: any one "
        "list has luck of its own as well. The hit rate is the share of hits among the cases acted "
        "on, and a point is 1 in 100.",
    ]
    if benchmark.held_out is not None:
        kinds = {"number": "numbers", "category": "categories", "date": "dates"}
        read = [
            f"{names(alike)} as {plural}"
            for kind, plural in kinds.items()
            if (alike := [feature.name for feature in benchmark.features if feature.kind == kind])
        ]
        lines.append(
            f"Each feature is known before acting. They were read as follows: {'; '.join(read)}."
        )
        unseen = "were drawn at random, and not from a later time"
        if cases.time is not None:
            unseen = (
                f"are the {len(benchmark.held_out):,} latest by {quoted(cases.roles['time'])}, of "
                f"{len(cases.positive):,}"
            )
        lines.append(f"The challenger's unseen rows {unseen}.")
    if cases.prices:
        value, cost = (
            f"the row's own {name}" if np.ndim(price) else f"{price:,.10g}"
            for name, price in cases.prices.items()
        )
        lines.append(f"A hit earns {value}, acting costs {cost}, and no hit comes without acting.")
        values = np.abs(cases.prices["value"] * cases.design.get("sample_weight", 1))
        if np.ndim(cases.prices["value"]):
            earned = values[cases.positive]
            if earned.max() > _HEAVY * earned.sum():
                lines.append(
                    f"One hit brings {percent(earned.max() / earned.sum())} of all the value, so "
                    "the profit's limits may be too narrow."
                )
    return Section("What was assumed", points=lines)


def set_aside_section(cases: Cases, benchmark: Benchmark) -> Section:
    lines = list(cases.set_aside)
    if leaks := benchmark.leaks:
        evidence = [f"{quoted(f.name)} ({_on_leak(benchmark.signs[f])})" for f in leaks]
        lines.append(f"Skipped as a likely leak: {listed(evidence)}.")
    return Section("What was set aside", "" if lines else "Nothing.", lines)


def _on_leak(tells: LeakSigns) -> str:
    if tells.marked:
        return f"it marks {tells.marked:,} rows of one class, and hardly any other"
    return f"alone it puts a hit above a miss {tells.roc_index:.0%} of the time"
