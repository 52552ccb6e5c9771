"""What the report was given, once checked: the rows as clean arrays, and the budgets."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optclass.core.inputs import Floats, Indices
from optclass.core.sample import Sample, as_sample
from optclass.reporting._budgets import Budget
from optclass.reporting._features import Feature
from optclass.reporting._scores import ScoreReader
from optclass.tables.cells import Column

_MANY_CATEGORIES = 100


@dataclass(eq=False)
class Cases:
    """The labelled rows. The functions in `_reading` fill in the fields, and add to `set_aside`."""

    table: pd.DataFrame
    label: Any
    hit: str
    positive: NDArray[np.bool_]
    set_aside: list[str]
    roles: dict[str, Any]  # the columns given as sample_weight, time and groups
    design: dict[str, Any]  # those of the library's keywords for a sample that apply
    time: Floats | None
    budgets: list[Budget]  # in the user's order
    n_copies: int = 0  # rows that were taken for copies of others
    readers: dict[Any, ScoreReader] = field(default_factory=dict)
    scores: dict[Any, Indices] = field(default_factory=dict)
    score_values: dict[Any, Floats] = field(default_factory=dict)
    probabilities: dict[Any, Floats] = field(default_factory=dict)
    features: dict[Feature, Indices] = field(default_factory=dict)
    predictors: dict[Any, Column] = field(default_factory=dict)  # skipped ones too
    trusted: set[Any] = field(default_factory=set)
    prices: dict[str, Any] = field(default_factory=dict)
    price_columns: dict[str, Any] = field(default_factory=dict)
    why_no_profit: str = ""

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
    def why_not_independent(self) -> str:
        """What bars the finite-sample methods, if anything does."""
        if self.is_weighted:
            return "it needs rows that were drawn with equal chances"
        return "it needs one row for each client" if "groups" in self.design else ""

    @property
    def budget_shares(self) -> Floats:
        """Distinct and rising, as the bands take them."""
        return np.unique([budget.share for budget in self.budgets])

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
