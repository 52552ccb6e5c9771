"""Inputs as users pass them: the right result, or an error that names the cause."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optclass as oc

Y, SCORE = [1, 1, 0, 0], [9, 5, 5, 1]
CONTAINERS = {
    "tuple": tuple,
    "array": np.array,
    "unsigned": lambda v: np.array(v, dtype=np.uint8),
    "half precision": lambda v: np.array(v, dtype=np.float16),
    "big-endian": lambda v: np.array(v, dtype=">f8"),
    "object": lambda v: np.array(v, dtype=object),
    "one column": lambda v: np.array(v)[:, None],
    "unmasked": np.ma.array,
    "series": lambda v: pd.Series(v, index=list("dcba")),
    "frame": lambda v: pd.DataFrame({"v": v}, index=list("dcba")),
    "index": pd.Index,
    "nullable integer": lambda v: pd.array(v, dtype="Int64"),
    "nullable float": lambda v: pd.Series(v, dtype="Float64"),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "sparse": lambda v: pd.Series(pd.arrays.SparseArray(v)),
}


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container(wrap):
    assert oc.improvement_curve(wrap(Y), wrap(SCORE)).table(0.5)["hit_rate"].item() == 0.75
    weighted = oc.improvement_curve(wrap(Y), wrap(SCORE), sample_weight=wrap([1, 1, 3, 3]))
    assert weighted(0.25) == 0.625
    assert oc.select_top(wrap(SCORE), 0.75).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    "score",
    [
        [5e-324, 0.0],
        [np.nextafter(1, 2), 1],
        np.array([np.nextafter(np.longdouble(1), 2), 1]),
        np.array([2**62 + 1, 2**62]),
        np.array([2**64 - 1, 2**64 - 2], dtype=np.uint64),
        np.array([0, -(2**63)]),
        pd.Series([2**62 + 1, 2**62], dtype="Int64"),
        pd.Series([2**62 + 1, 2**62], dtype="category"),
        [10**400 + 1, 10**400],
        [2**53 + 1, float(2**53)],
        [np.int64(2**53 + 1), np.float64(2**53)],
        [Decimal("0.100000000000000000001"), Decimal("0.1")],
        [Fraction(1, 3), 1 / 3],
        [True, False],
        pd.Series([True, False], dtype="boolean"),
        pd.Categorical(["high", "low"], categories=["low", "high"], ordered=True),
        pd.DataFrame({"grade": pd.Categorical([1, 2], categories=[2, 1], ordered=True)}),
    ],
    ids=lambda score: repr(np.ravel(score)[0])[:30],
)
def test_distinct_scores_are_never_merged(score):
    assert oc.improvement_curve([1, 0], score).roc_index == 1
    assert oc.improvement_curve([1, 0], score, sample_weight=[2, 0.5]).roc_index == 1
    assert oc.population_curve([0.9, 0.1], score)(0.5) == 0.9
    assert all(oc.select_top(score, 0.5, rng=seed)[0] for seed in range(10))


def test_thresholds_are_the_users_own_values():
    grades = pd.Categorical(list("ABBC"), categories=list("CBA"), ordered=True)
    assert oc.improvement_curve(Y, grades).table([0.25, 0.5])["threshold"].tolist() == ["A", "B"]


@pytest.mark.parametrize("name", ["y_true", "y_score", "sample_weight"])
@pytest.mark.parametrize(
    "values",
    [
        [0, np.nan, 1],
        [0, None, 1],
        ["no", np.nan, "yes"],
        [0, Decimal("NaN"), 1],
        pd.Series([0, pd.NA, 1], dtype="Int64"),
        pd.Series([False, pd.NA, True], dtype="boolean"),
        pd.Categorical([0, None, 1], ordered=True),
        np.ma.array([0, 1, 1], mask=[0, 1, 0]),
    ],
)
def test_a_missing_value_is_named_with_its_row(name, values):
    arguments = {"y_true": [0, 1, 1], "y_score": [0.1, 0.2, 0.3], name: values}
    with pytest.raises(ValueError, match=f"{name} must have no missing values.* row 1 "):
        oc.improvement_curve(**arguments)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_true": ["no", "yes"]}, "'no' and 'yes': pass pos_label"),
        ({"y_true": ["0", "1"]}, "'0' and '1': pass pos_label"),
        ({"y_true": [1, 2]}, "pass pos_label"),
        ({"y_true": [-1, 0]}, "pass pos_label"),
        ({"y_true": ["no", "yes"], "pos_label": "Yes"}, "pos_label must be one of.*'Yes'"),
        ({"pos_label": "1"}, "pos_label must be one of"),
        ({"pos_label": np.array([0, 1])}, "pos_label must be one of"),
        ({"y_true": [1, 1]}, "y_true.*one class only"),
        ({"y_true": ["no", "no"], "pos_label": "yes"}, "y_true.*one class only"),
        ({"y_true": [-1, 0, 1], "y_score": [1, 2, 3]}, "y_true.*two classes; found 3"),
        ({"y_true": []}, "y_true must have at least one row"),
        ({"y_true": np.eye(2)}, r"y_true must hold one value per row; found shape \(2, 2\)"),
        ({"y_score": [[0.8, 0.2], [0.3, 0.7]]}, r"y_score must.*predict_proba.*y_score\[:, 1\]"),
        ({"y_score": pd.DataFrame(np.eye(2))}, r"y_score must.*predict_proba"),
        ({"y_score": [[1], [2, 3]]}, "y_score must hold one value per row"),
        ({"y_score": {1, 2}}, "y_score must.*a single set"),
        ({"y_score": None}, "y_score must hold one value per row"),
        ({"y_score": [1, 2, 3]}, "y_true and y_score must have the same length; found 2 and 3"),
        ({"y_score": ["10", "9"]}, "y_score must be numeric.*'10' in row 0"),
        ({"y_score": [1, "n/a"]}, "y_score must be numeric.*'n/a' in row 1"),
        ({"y_score": pd.Categorical(["low", "high"])}, "y_score must be.*ordered categorical"),
        ({"y_score": pd.date_range("2020", periods=2)}, "y_score must.*Convert times"),
        ({"y_score": [1j, 2j]}, "y_score must be numeric.*complex"),
        ({"sample_weight": [1, -1]}, "sample_weight must.*not negative; found -1.0 in row 1"),
        ({"sample_weight": [np.inf, 1]}, "sample_weight must be finite"),
        ({"sample_weight": [1e308, 1e308]}, "sample_weight must have a positive, finite total"),
        ({"sample_weight": [0, 0]}, "sample_weight must have a positive"),
        ({"sample_weight": [0, 1]}, "sample_weight.*one class only"),
        ({"sample_weight": [1]}, "y_true and sample_weight must have the same length"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        oc.improvement_curve(**{"y_true": [0, 1], "y_score": [1, 2], **change})


@pytest.mark.parametrize("index", [[1, 0], [5, 6]])
@pytest.mark.parametrize(
    ("first", "second"),
    [("y_true", "y_score"), ("y_true", "sample_weight"), ("y_score", "sample_weight")],
)
def test_series_are_never_realigned(first, second, index):
    arguments = {"y_true": [0, 1], "y_score": [1, 2], "sample_weight": [1, 1]}
    arguments[first] = pd.Series(arguments[first])
    arguments[second] = pd.Series(arguments[second], index=index)
    with pytest.raises(ValueError, match=f"{first} and {second} must have the same index"):
        oc.improvement_curve(**arguments)


def test_the_same_labels_in_another_type_of_index_match():
    score = pd.Series(SCORE, index=pd.Index(range(4), dtype="Int64"))
    assert oc.improvement_curve(pd.Series(Y), score)(0.5) == 0.75


@pytest.mark.parametrize("budget", [0, -0.1, 1.001, 10, np.nan, "0.1", [0.5, 2], None])
def test_bad_budget(budget):
    curve = oc.improvement_curve(Y, SCORE)
    for read in (curve, curve.whole_group, curve.cap):
        with pytest.raises(ValueError, match="budget must be"):
            read(budget)
    allow_zero = {"fpr": curve.roc, "budget": lambda p: oc.select_top(SCORE, p)}
    for argument, read in allow_zero.items():
        with pytest.raises(ValueError, match=f"{argument} must be"):
            read(-0.1 if budget == 0 else budget)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[0.5, 1.2]], r"psi must be in \[0, 1\].*1.2 in row 1"),
        ([[0.5, np.nan]], "psi must have no missing values"),
        ([[0, 0]], "psi.*one class only"),
        ([[1, 1]], "psi.*one class only"),
        ([np.full((3, 2), 0.5)], "psi must.*positive class's column"),
        ([pd.Series([0.1, 0.2]), pd.Series([1, 2], index=[1, 0])], "same index"),
    ],
)
def test_bad_population(arguments, message):
    with pytest.raises(ValueError, match=message):
        oc.population_curve(*arguments)


ONE_CLASS_X = np.linspace(-1, 1, 500)


@pytest.mark.parametrize(
    ("y", "pos_label"),
    [
        (["yes"] * 500, "Yes"),
        (["yes "] * 500, "yes"),
        (["yes"] * 500, "y"),
        (["yes"] * 500, True),
        (["yes"] * 500, b"yes"),
        (["churned"] * 500, "left"),
        (["1"] * 500, 1),
        (["True"] * 500, True),
        ([1] * 500, "1"),
        ([1.0] * 500, "1.0"),
        ([True] * 500, "yes"),
        ([1] * 500, 2),
        ([1] * 500, np.nan),
        (pd.Categorical(["yes"] * 500, categories=["no", "yes"]), "Yes"),
        (pd.Categorical(["yes"] * 500, categories=["Yes", "yes"]), "Yes"),
        (pd.Categorical(["yes"] * 500, categories=["no", "y", "yes"]), "y"),
    ],
    ids=lambda value: repr(value[0] if np.ndim(value) else value),
)
def test_a_pos_label_that_no_row_has_is_not_taken_on_trust(y, pos_label):
    for call in oc.confidence_set, oc.goodness_of_fit:
        with pytest.raises(ValueError, match=r"pos_label must be one of y's.*0/1 or booleans"):
            call(ONE_CLASS_X, y, oc.Logistic(), pos_label=pos_label)
    with pytest.raises(ValueError, match="pos_label must be one of"):
        oc.Logistic().mle(ONE_CLASS_X, y, pos_label=pos_label)


@pytest.mark.parametrize(
    ("y", "pos_label", "positive"),
    [
        (["yes"] * 500, "yes", True),
        ([1] * 500, None, True),
        ([0] * 500, None, False),
        ([-1.0] * 500, None, False),
        ([False] * 500, None, False),
        ([False] * 500, np.True_, False),
        ([0] * 500, 1, False),
        ([1] * 500, 0, False),
        (["no"] * 500, "yes", False),
        (["N"] * 500, "Y", False),
        (pd.Categorical(["stayed"] * 500, categories=["stayed", "left"]), "left", False),
    ],
    ids=lambda value: repr(value[0] if np.ndim(value) else value),
)
def test_a_sample_of_one_class_is_read_as_that_class(y, pos_label, positive):
    region = oc.confidence_set(ONE_CLASS_X, y, oc.Logistic(), pos_label=pos_label, rng=0)
    nearly_always, nearly_never = region.pvalue([[7, 0], [-7, 0]])
    assert (nearly_never if positive else nearly_always) == 1 / region.m
    assert (nearly_always if positive else nearly_never) > 1 / region.m
