"""The checks of the exercises, one file to a chapter. Reading them gives the answers away.

They are written in ``chapters/checks/``, and the wheel has copies of them in this folder.
"""

from pathlib import Path
from pkgutil import iter_modules

if not any(iter_modules(__path__)):  # an editable install, which runs from the clone
    __path__.append(str(Path(__file__).resolve().parents[4] / "chapters" / "checks"))
