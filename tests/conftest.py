import os
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def asah():
    """The aSAH table of the R package pROC, whose licence keeps it out of this repository."""
    path = Path(os.environ.get("OPTCLASS_DATA", "")) / "aSAH.csv"
    if not path.is_file():
        pytest.skip("needs pROC's aSAH table, as aSAH.csv in the folder $OPTCLASS_DATA")
    return pd.read_csv(path)
