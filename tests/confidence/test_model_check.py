import numpy as np
import pandas as pd
import pytest

import optclass as oc
import scenarios


def test_false_alarms_and_power():
    alarms = oc.simulate(scenarios.model_check_trial(0), 150, rng=0)["rejects"]
    found = oc.simulate(scenarios.model_check_trial(1), 50, rng=0)["rejects"]
    assert alarms.mean() < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 150)
    assert found.mean() > 0.9 - 3 * np.sqrt(0.9 * 0.1 / 50)


def test_a_mixture_passes_when_true_and_fails_when_not():
    sample = oc.datasets.make_laplace(3000, rng=0)
    normal = oc.NormalMixture(mean_pos=1, var_pos=2, mean_neg=-1)
    assert (
        oc.goodness_of_fit(sample["x"], sample["target"], oc.LaplaceMixture(), rng=0).pvalue > 0.01
    )
    assert oc.goodness_of_fit(sample["x"], sample["target"], normal, rng=0).pvalue == 0.001


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (pd.get_dummies(list("aabbcc"), drop_first=True), [0, 1, 1, 1, 0, 1]),
        ([1, 2, 3, 4], [0, 0, 1, 1]),
        ([1, 2, 3, 4], [0, 0, 0, 0]),
    ],
    ids=["saturated", "separated", "one class"],
)
def test_a_perfect_fit_gets_pvalue_one(X, y):
    assert oc.goodness_of_fit(X, y, oc.Logistic(), rng=0).pvalue == 1


def test_a_fit_with_a_negative_scale_is_no_member_of_the_family():
    x, y = oc.datasets.make_laplace(200, rng=0).to_numpy().T
    assert oc.goodness_of_fit(x, 1 - y, oc.LaplaceMixture(), rng=0).pvalue == 0.001
