import numpy as np
import pytest

from studies import reports


@pytest.fixture
def table():
    return reports.clients(1500, np.random.default_rng(0))
