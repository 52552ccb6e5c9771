"""Where the files that may not ship with the package are kept."""

import os
from pathlib import Path


def data_folder() -> Path | None:
    """The folder named by the environment variable OPTCLASS_DATA, if it is set."""
    folder = os.environ.get("OPTCLASS_DATA")
    return Path(folder).expanduser() if folder else None
