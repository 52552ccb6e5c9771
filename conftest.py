"""Settings shared by the tests and the docstring examples."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import settings

import optclass as oc

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _usual_names_and_no_open_figures(doctest_namespace):
    doctest_namespace.update(oc=oc, np=np)
    yield
    plt.close("all")
