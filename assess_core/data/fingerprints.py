"""A short digest of a table's contents, the same however the file was spelled."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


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
            digest.update(np.asarray(pc.binary_length(cells).fill_null(-1)).data)
            whole = pa.LargeListArray.from_arrays([0, len(cells)], cells.fill_null(""))
            digest.update(pc.binary_join(whole, pa.scalar("", cells.type))[0].as_buffer())
    return digest.hexdigest()[:16]
