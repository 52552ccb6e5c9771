import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import optclass as oc

CURVE = oc.improvement_curve([1, 1, 0, 0], [9, 5, 5, 1])


@pytest.mark.parametrize(
    ("kind", "at", "expected"),
    [
        ("improvement", [0.1, 0.5, 1], [1, 0.75, 0.5]),
        ("lift", [0.1, 0.5, 1], [2, 1.5, 1]),
        ("cap", [0, 0.5, 1], [0, 0.75, 1]),
        ("roc", [1e-12, 0.25, 1], [0.5, 0.75, 1]),
    ],
)
def test_draws_the_right_line_on_the_given_axes(kind, at, expected):
    _, ax = plt.subplots()
    assert oc.plots.plot_curves({"a": CURVE}, kind=kind, ax=ax) is ax
    assert_allclose(np.interp(at, *ax.lines[0].get_data()), expected)
    assert ax.get_xlabel()
    assert ax.get_ylabel()


@pytest.mark.parametrize("kind", ["cap", "roc"])
def test_a_long_curve_is_thinned_without_losing_its_shape(kind):
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.01
    curve = oc.improvement_curve(y, np.maximum(2 * y + rng.normal(size=len(y)), 0))
    x, height = oc.plots.plot_curves({"a": curve}, kind=kind).lines[0].get_data()
    at = np.linspace(0.001, 1, 777)
    assert len(x) < 10_000
    assert_allclose(np.interp(at, x, height), getattr(curve, kind)(at), atol=1e-3)


def test_names_stay_text():
    names = ["_hidden", r"$5 \nonsense or $10", 3]
    ax = oc.plots.plot_curves(dict.fromkeys(names, CURVE))
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [str(n) for n in names]
    assert len({line.get_linestyle() for line in ax.lines[:3]}) == 3


def test_a_second_call_adds_to_the_first():
    ax = oc.plots.plot_curves({"_a": CURVE})
    legend = oc.plots.plot_curves({"b": CURVE}, ax=ax).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["_a", "b"]
    assert [line.get_linestyle() for line in legend.get_lines()] == ["-", "--"]
    with pytest.raises(ValueError, match="ax must be a single"):
        oc.plots.plot_curves({"a": CURVE}, ax=np.array([ax]))


@pytest.mark.parametrize(
    ("curves", "kind", "message"),
    [
        ({"a": CURVE}, "gains", "kind must be one of"),
        (CURVE, "cap", "curves must be a dictionary"),
        ({}, "cap", "one or more"),
        ({"a": [0.1, 0.2]}, "cap", "found list under 'a'"),
    ],
)
def test_bad_input_opens_no_figure(curves, kind, message):
    with pytest.raises(ValueError, match=message):
        oc.plots.plot_curves(curves, kind=kind)
    assert not plt.get_fignums()


def test_a_band_is_drawn_in_order_between_its_limits():
    band = oc.improvement_curve([1, 1, 0, 0] * 50, [9, 5, 5, 1] * 50).band([0.5, 0.1, 1], rng=0)
    ax = oc.plots.plot_band(band)
    assert_allclose(ax.lines[0].get_data(), [[0.1, 0.5, 1], [1, 0.75, 0.5]])
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {*band.low, *band.high}
    with pytest.raises(ValueError, match="band and x must have the same length"):
        oc.plots.plot_band(band, x=[1, 2])


def test_a_difference_gets_a_zero_line_and_plain_names():
    result = oc.compare([0, 1] * 9, {r"$\a": [0, 1] * 9, "b$": [1] * 18}, budget=0.5, rng=0)
    ax = oc.plots.plot_band(result.difference(r"$\a", "b$"), x=[r"$\c$"])
    ax.figure.canvas.draw()
    assert list(ax.lines[-1].get_ydata()) == [0, 0]
    assert ax.get_ylabel().endswith(r"$\a minus b$")
