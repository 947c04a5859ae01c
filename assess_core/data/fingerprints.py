"""A short digest of a table's contents, the same however the file was spelled."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from assess_core.data.cells import text_bytes


def as_arrow(column: pd.Series) -> pa.Array:
    """A column as one Arrow array."""
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def fingerprint(description: object, columns: Iterable[pd.Series | np.ndarray]) -> str:
    """Digest some plain values, by their `repr`, and some columns."""
    digest = hashlib.sha256(ascii(description).encode())
    for column in columns:
        if column.dtype.kind in "fiuM":
            digest.update(np.ascontiguousarray(column).view(np.uint8).data)
        elif len(column):
            cells = as_arrow(column).cast(pa.large_string())
            bounds, data = text_bytes(cells.fill_null("") if cells.null_count else cells)
            digest.update(np.diff(bounds).astype(np.int32).data)
            digest.update(data.data)
    return digest.hexdigest()[:16]
