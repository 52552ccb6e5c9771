"""help() shows a type under its short name, and not as the long union that it stands for."""

import inspect
import pydoc
import re

import pytest

import optclass as oc

PUBLIC = {
    name: getattr(package, name)
    for package in (oc, oc.datasets, oc.plots, oc.teaching)
    for name in package.__all__
    if not inspect.ismodule(getattr(package, name))
}
# What ArrayLike, Floats and Seed would leave in the text.
EXPANSION = re.compile(r"numpy\._typing|numpy\.dtype\[|numpy\.random\._generator")


def help_on(thing):
    return pydoc.plain(pydoc.render_doc(thing))


@pytest.mark.parametrize("name", PUBLIC)
def test_no_alias_is_expanded(name):
    expanded = [line for line in help_on(PUBLIC[name]).splitlines() if EXPANSION.search(line)]
    assert not expanded, "add `from __future__ import annotations` to the module"


def test_the_short_names_are_shown():
    assert re.search(r"y_true: 'ArrayLike'.*rng: '[\w.]*Seed", help_on(oc.compare))
    assert "Floats" in help_on(oc.ImprovementCurve)
