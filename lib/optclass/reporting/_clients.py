"""A column of ids, as the client of each row."""

import numpy as np
import pandas as pd

from optclass.core.ids import require_whole_ids
from optclass.core.inputs import Indices
from optclass.tables import cells
from optclass.tables.cells import Column

# With fewer values than the first, and so many rows to each, a column is taken for segments.
_FEWEST_CLIENTS, _SEGMENT_ROWS = 10, 10
# Likewise, for a column that may be either, as one of hospitals may.
_FEW_CLIENTS, _MANY_ROWS = 50, 50
SEGMENTS = "look like segments, such as countries or branches, and not like clients"


def clients_of(column: Column) -> Indices:
    """Numbers from 0, with -1 where the id is missing."""
    client, distinct = pd.factorize(cells.texts(column) if column.dtype.kind == "O" else column)
    require_whole_ids(np.asarray(distinct), str(column.name))
    return client


def require_clients(client: Indices, name: object) -> None:
    n_clients, n_rows = client.max() + 1, np.count_nonzero(client >= 0)
    if 0 < n_clients < _FEWEST_CLIENTS and n_rows >= _SEGMENT_ROWS * n_clients:
        raise ValueError(
            f"groups must name the client of each row; found only {n_clients} different values of "
            f"{name} in {n_rows:,} rows. These {SEGMENTS}. Leave groups out, and list {name} "
            "among the features if it may matter."
        )


def may_be_segments(client: Indices) -> bool:
    n_clients = client.max() + 1
    return bool(n_clients < _FEW_CLIENTS and len(client) >= _MANY_ROWS * n_clients)
