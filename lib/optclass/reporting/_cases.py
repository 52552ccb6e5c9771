"""The user's table as clean arrays, with a note of all that was set aside on the way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optclass.core import inputs
from optclass.core.inputs import Floats, Indices
from optclass.core.numerals import counted
from optclass.core.progress import progress
from optclass.core.sample import Sample, as_sample
from optclass.reporting import _clients, _prices
from optclass.reporting._columns import column_of, read_time, require_no_totals
from optclass.reporting._copies import find_copies
from optclass.reporting._features import Feature, Unusable
from optclass.reporting._labels import hit_class
from optclass.reporting._scores import Score, as_probabilities
from optclass.reporting._words import listed, names, quoted
from optclass.tables import cells
from optclass.tables.cells import Column

MOST_SCORES, MOST_FEATURES = 20, 200
_MANY_CATEGORIES = 100
_MOST_OTHERS = 20  # columns that were not named, and that help to tell copies


def _as_names(given: Any, argument: str, most: int) -> list[Any]:
    if isinstance(given, pd.DataFrame) or not isinstance(given, Iterable | None):
        raise ValueError(
            f"{argument} must be a list of columns' names; found {type(given).__name__}."
        )
    found = [given] if isinstance(given, str) else list(() if given is None else given)
    if len(found) > most:
        raise ValueError(f"{argument} may name at most {most} columns; found {len(found):,}.")
    return found


@dataclass(eq=False)
class Cases:
    """The labelled rows. Each `read_` method fills in some fields, and adds to `set_aside`."""

    table: pd.DataFrame
    label: Any
    hit: str
    positive: NDArray[np.bool_]
    set_aside: list[str]
    roles: dict[str, Any]  # the columns given as sample_weight, time and groups
    design: dict[str, Any]  # those of the library's keywords for a sample that apply
    time: Floats | None
    n_copies: int = 0  # rows that were taken for copies of others
    readers: dict[Any, Score] = field(default_factory=dict)
    scores: dict[Any, Indices] = field(default_factory=dict)
    score_values: dict[Any, Floats] = field(default_factory=dict)
    probabilities: dict[Any, Floats] = field(default_factory=dict)
    features: dict[Feature, Indices] = field(default_factory=dict)
    predictors: dict[Any, Column] = field(default_factory=dict)  # skipped ones too
    trusted: set[Any] = field(default_factory=set)
    prices: dict[str, Any] = field(default_factory=dict)
    price_columns: dict[str, Any] = field(default_factory=dict)
    why_no_profit: str = ""

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        label: Any,
        pos_label: Any,
        sample_weight: Any,
        prevalence: Any,
        time: Any,
    ) -> "Cases":
        column = column_of(table, label, "label")
        outcome, notes, roles = cells.categories(column), [], {}
        kept = np.ones(len(table), dtype=bool)

        def leave_out(rows: NDArray[np.bool_], why: str) -> None:
            if n := np.count_nonzero(kept & rows):
                notes.append(f"{counted(n, 'row')} with {why}: left out.")
            kept[rows] = False

        leave_out(outcome.isna(), "no label")
        moments = None
        if time is not None:
            roles["time"] = (dates := column_of(table, time, "time")).name
            moments = read_time(dates)
            leave_out(np.isnan(moments), "no date")
        design = {} if prevalence is None else {"prevalence": prevalence}
        if sample_weight is not None:
            weights = column_of(table, sample_weight, "sample_weight")
            roles["sample_weight"], weight = weights.name, cells.strict_numbers(weights)
            weight = np.where(kept & ~np.isnan(weight), weight, 0)
            inputs.as_weights(weight)
            leave_out(weight == 0, "no weight, or a weight of 0")
            design["sample_weight"] = weight[kept]
        hit = hit_class(outcome[kept], column.name, pos_label, n_gaps=int(outcome.isna().sum()))
        rows, positive = table if kept.all() else table[kept], np.asarray(outcome[kept] == hit)
        moments = None if moments is None else moments[kept]
        return cls(rows, column.name, hit, positive, notes, roles, design, moments)

    @property
    def client(self) -> Indices:
        return np.asarray(self.design.get("groups", np.arange(len(self.positive))))

    @cached_property
    def sample(self) -> Sample:
        """Only for use once all has been read."""
        unsaid = dict.fromkeys(["sample_weight", "counts", "prevalence", "groups", "pos_label"])
        return as_sample(self.positive, **unsaid | self.design)[0]

    @property
    def is_weighted(self) -> bool:
        return "sample_weight" in self.design or "prevalence" in self.design

    @property
    def gain(self) -> Floats:
        """What acting on each row would have earned."""
        return np.asarray(np.where(self.positive, self.prices["value"], 0) - self.prices["cost"])

    def take(self, rows: Indices | slice) -> "Cases":
        """With what a decision needs of these rows. A prevalence need not hold among them."""
        if isinstance(rows, slice):
            return self
        design: dict[str, Any] = {"sample_weight": self.sample.share} if self.is_weighted else {}
        if "groups" in self.design:
            design["groups"] = self.client
        design, scores, prices = (
            {name: values[rows] if np.ndim(values) else values for name, values in group.items()}
            for group in (design, self.scores, self.prices)
        )
        time = None if self.time is None else self.time[rows]
        parts = {"design": design, "scores": scores, "prices": prices, "time": time}
        return replace(self, positive=self.positive[rows], **parts)  # type: ignore[arg-type]

    def may_name_clients(self, feature: Feature) -> bool:
        many = feature.kind == "category" and len(feature.levels) > _MANY_CATEGORIES
        return many and "groups" not in self.roles

    def read_clients(self, groups: Any) -> None:
        column = column_of(self.table, groups, "groups")
        self.roles["groups"], client = column.name, _clients.clients_of(column)
        _clients.require_clients(client, column.name)
        if n := np.count_nonzero(client < 0):
            client[client < 0] = client.max() + 1 + np.arange(n)
            self.set_aside.append(f"{counted(n, 'row')} with no id: each taken for a new client.")
        if client.max() + 1 < len(client):
            self.design["groups"] = client

    def read_scores(self, scores: Any) -> None:
        for name in _as_names(scores, "scores", MOST_SCORES):
            higher = scores[name] if isinstance(scores, Mapping) else True
            if not isinstance(higher, bool | np.bool_):
                raise ValueError(
                    "scores must be a list of names, or say of each whether higher is better, as "
                    f"in {{'model': True, 'days late': False}}; found a {type(higher).__name__}."
                )
            column = self._predictor(name, "scores")
            score = self.readers[column.name] = Score.of(column, higher_is_better=bool(higher))
            self.scores[column.name], self.score_values[column.name] = score.read(column)
            if (probabilities := as_probabilities(self.score_values[column.name])) is not None:
                self.probabilities[column.name] = probabilities
        unscored = {name: np.count_nonzero(order < 0) for name, order in self.scores.items()}
        self._note_counts("Unscored cases, ranked last", unscored)

    def read_features(self, features: Any, categories: Any, trusted: Any) -> None:
        given = {"categories": categories, "features": features, "trusted": trusted}
        columns: dict[Any, tuple[Column, bool]] = {}
        for argument, wanted in given.items():
            for name in _as_names(wanted, argument, MOST_FEATURES):
                column = self._predictor(name, argument)
                columns.setdefault(column.name, (column, argument == "categories"))
                if argument == "trusted" or column.name in self.scores:
                    self.trusted.add(column.name)
        gaps, unread, skipped = {}, {}, dict[str, list[Any]]()
        for name, (column, is_category) in progress(columns.items(), "features"):
            try:
                for role, words in {"groups": "the clients' id", "time": "the time"}.items():
                    if role in self.roles and name == self.roles[role]:
                        raise Unusable(f"is {words}")
                feature = Feature.of(column, is_category=is_category, trusted=name in self.trusted)
            except Unusable as reason:
                skipped.setdefault(str(reason), []).append(name)
                continue
            codes = self.features[feature] = feature.codes(column)
            gaps[name] = np.count_nonzero(cells.is_gap(column))
            unread[name] = np.count_nonzero(codes < 0) - gaps[name]
        for why, alike in skipped.items():
            each = ", each of which" if len(alike) > 1 else ", which"
            self.set_aside.append(f"Skipped: {names(alike)}{each} {why}.")
        self._note_counts("Gaps in features, kept as a cell of their own", gaps)
        self._note_counts("Other text among numbers or dates, taken for gaps", unread)

    def read_prices(self, value: Any, cost: Any) -> None:
        if value is None or cost is None:
            raise ValueError(
                "value and cost must be given together. If acting is free, pass cost=0."
            )
        for argument, given in {"value": value, "cost": cost}.items():
            if isinstance(given, Real | Decimal):
                self.prices[argument] = _prices.as_price(argument, float(given))
                continue
            column = column_of(self.table, given, argument)
            self.price_columns[argument] = column.name
            amounts = self.prices[argument] = _prices.read_prices(argument, column)
            needed, noun = (self.positive, "hit") if argument == "value" else (True, "row")
            if n := np.count_nonzero(np.isnan(amounts) & needed):
                self.why_no_profit = f"{quoted(column.name)} is missing for {counted(n, noun)}"
        if self.why_no_profit:
            self.prices, self.price_columns = {}, {}

    def check_rows(self) -> None:
        """Refuse a row of totals, and make one client of clients whose first rows are copies."""
        require_no_totals(self.table, [*self.predictors, *self.price_columns.values()], "table")
        client = self.client
        first = np.unique(client, return_index=True)[1]
        named = [column.take(first) for column in self.predictors.values()]
        if self.time is not None:
            named.append(pd.Series(self.time[first]))
        known = {self.label, *self.predictors, *self.roles.values()}
        others = [k for k, name in enumerate(self.table.columns) if name not in known]
        rest = (self.table.iloc[first, k] for k in others[:_MOST_OTHERS])
        if (original := find_copies(named, rest, self.positive[first])) is not None:
            self.design["groups"] = original[client]
            originals = np.unique(original, return_index=True)[1]
            self.n_copies = len(client) - int(np.bincount(client)[originals].sum())

    def _predictor(self, name: Any, argument: str) -> Column:
        column = column_of(self.table, name, argument)
        if column.name == self.label:
            raise ValueError(f"{argument} must not name the label, {self.label!r}.")
        self.predictors[column.name] = column
        return column

    def _note_counts(self, what: str, counts: Mapping[Any, int | np.intp]) -> None:
        if found := [f"{n:,} in {quoted(name)}" for name, n in counts.items() if n]:
            self.set_aside.append(f"{what}: {listed(found)}.")
