import numpy as np
import pytest

import optclass as oc


@pytest.mark.parametrize("unit", [1, 1e-3, 1e-7])
def test_a_band_and_an_interval_print_small_numbers_with_their_digits(unit):
    estimate, low, high = unit * np.array([[0.123, -1e-9], [-0.211, -0.3], [0.457, 0.3]])
    rows = repr(oc.Band(np.array([0.1, 0.2]), estimate, low, high, 0.95)).splitlines()[-2:]
    printed = np.array([row.split()[1:] for row in rows], float)
    assert printed == pytest.approx(np.c_[estimate, low, high], abs=0.06 * unit)
    assert not np.signbit(printed[1, 0])
    assert "-0.0" not in repr(oc.Interval(-1e-9 * unit, -1, 1, 0.5, 0.95, "lead", ""))
