"""Ids that a spreadsheet has rounded are refused, and no others."""

import numpy as np
import pandas as pd
import pytest

import optclass as oc

CARDS = 4_000_120_000_000_000 + np.random.default_rng(0).integers(2 * 10**11, size=100)
DAYS = pd.date_range("2026-01-01", periods=100, unit="ns")
ROUNDED = {
    "as text": [f"{card:.5E}" for card in CARDS],
    "with a decimal comma": [f"{card:.5E}".replace(".", ",") for card in CARDS],
    "as floats": [float(f"{card:.5E}") for card in CARDS],
    "written out": [int(float(f"{card:.5E}")) for card in CARDS],
    "to 15 digits": CARDS // 10 * 10,
    "beyond a float": CARDS * 1001.0,
    "one among short ones": [*map(str, range(99)), "4.00012E+15"],
}
WHOLE = {
    "long": CARDS,
    "long, as floats": CARDS * 1.0,
    "long, as text": CARDS.astype(str),
    "hexadecimal": [f"{k}E{k:02}" for k in range(100)],
    "round, but short": np.arange(100) * 10**6,
    "days": DAYS,
    "days in nanoseconds": DAYS.astype("int64"),
}


def curve_of(ids):
    return oc.improvement_curve([0, 1] * 100, np.arange(200), groups=[*ids, *ids])


@pytest.mark.parametrize("way", ROUNDED)
def test_rounded_ids_are_refused(way):
    with pytest.raises(ValueError, match="groups holds ids that have been rounded, such as 4"):
        curve_of(ROUNDED[way])


@pytest.mark.parametrize("way", WHOLE)
def test_whole_ids_are_kept(way):
    assert "100 independent clients" in curve_of(WHOLE[way]).roc_index_interval().assumed
