import numpy as np
import pytest

import optclass as oc
from optclass.core import numerals


@pytest.mark.parametrize("unit", [1, 1e-3, 1e-7])
def test_a_band_and_an_interval_print_small_numbers_with_their_digits(unit):
    estimate, low, high = unit * np.array([[0.123, -1e-9], [-0.211, -0.3], [0.457, 0.3]])
    rows = repr(oc.Band(np.array([0.1, 0.2]), estimate, low, high, 0.95)).splitlines()[-2:]
    printed = np.array([row.split()[1:] for row in rows], float)
    assert printed == pytest.approx(np.c_[estimate, low, high], abs=0.06 * unit)
    assert not np.signbit(printed[1, 0])
    assert "-0.0" not in repr(oc.Interval(-1e-9 * unit, -1, 1, 0.5, 0.95, "lead", ""))


@pytest.mark.parametrize(
    ("write", "share", "written"),
    [
        (numerals.level, 0.95, "95%"),
        (numerals.level, 0.9999, "99.99%"),
        (numerals.level, 1 - 0.05 / 3, "98.33%"),
        (numerals.short_percent, 0.07, "7%"),
        (numerals.short_percent, 4e-7, "0.00004%"),
        (numerals.short_percent, 1e-300, "1e-298%"),
        (numerals.percent, 0.07, "7.0%"),
        (numerals.points, -0.000012, "−0.0012"),
    ],
)
def test_shares_are_written_without_noise_and_never_as_zero(write, share, written):
    assert write(share) == written


def test_only_one_thing_is_singular():
    assert [numerals.counted(n, "row") for n in (0, 1, 2000)] == ["0 rows", "1 row", "2,000 rows"]
