"""Starting Python and importing the library, against doing so with NumPy and pandas."""

import subprocess
import sys
from functools import partial

from measure import machine, report, seconds

PEER = "import numpy, pandas"
PROGRAMS = [
    "import optclass",
    "from optclass import improvement_curve",
    "from optclass import *",
]

if __name__ == "__main__":
    calls = {
        program: partial(subprocess.run, [sys.executable, "-c", program], check=True)
        for program in [PEER, *PROGRAMS]
    }
    time = seconds(calls, rounds=2)
    rows = [
        {"In a new process": f"`{one}`", f"Time against `{PEER}`": f"{time[one] / time[PEER]:.2f}×"}
        for one in PROGRAMS
    ]
    report("import_speed", rows, machine("pandas", "scipy", "scikit-learn"))
