"""The columns of a DataFrame or a Parquet file, whatever their types, as cells."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from assess_core.data.cells import as_arrow, cell_text, tidy
from assess_core.data.limits import MAX_COLUMNS, check_shape, check_unpacked_size
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, listing
from assess_core.data.reading.stages import RawTable
from assess_core.data.reading.stored import stored_cells
from assess_core.errors import Notice

_CELLS_AT_ONCE = 2_000_000
_CELL_BYTES = 8  # the least that a cell takes once it is read
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def _name(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name, label)))
    if label is None or (isinstance(label, float) and np.isnan(label)):
        return ""
    return str(label) if isinstance(label, pd.Timestamp) else cell_text(label)


def _cells(column: pd.Series) -> pa.Array:
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _cells(column.sparse.to_dense())
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        texts = [_name(category) for category in dtype.categories]
        return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))
    if dtype.kind == "b":
        return as_arrow(column)
    if dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        if dtype.kind != "f" and (np.abs(values) >= 2**53).any():
            return as_arrow(column).cast(pa.string())  # a long code would lose its last digits
        return pa.array(values, from_pandas=True)
    if dtype.kind == "M":
        if column.dt.tz is None:
            return as_arrow(column).cast(pa.timestamp("us"), safe=False)
        return as_arrow(column.astype("str"))  # the text keeps both the local time and the zone
    if dtype.kind == "m":
        return _cells(column.dt.total_seconds())
    if isinstance(dtype, pd.StringDtype):
        return as_arrow(column)
    return stored_cells(column.to_numpy(object, na_value=None).tolist())


def read_frame(frame: pd.DataFrame) -> RawTable:
    """Take a DataFrame's columns. Its index is not data, and is ignored."""
    check_shape(*frame.shape)
    table = RawTable([], [])
    for position, (label, column) in enumerate(frame.items()):
        table.add(_name(label), tidy(_cells(column)))
        if column.dtype == "category" and column.cat.categories.dtype.kind in "iuf":
            table.declared[position] = "category"
    return table


def nested_notice(names: list[str]) -> list[Notice]:
    """Say which columns were left out because they hold lists or records."""
    text = (
        f"The {agree(len(names), 'column', 'columns')} {listing(names)} can't be used: each "
        "cell holds a list or a record. Spread the values over columns of their own."
    )
    return [Notice(text, "nested")] if names else []


def _text_size(cells: pa.Array) -> int:
    """The bytes of text in a column, once each row has its own copy of a repeated value."""
    if pa.types.is_dictionary(cells.type):
        if pa.types.is_primitive(cells.type.value_type):
            return 0
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return 0 if pa.types.is_primitive(cells.type) else cells.nbytes


def read_parquet(data: bytes, _: ReadOptions) -> RawTable:
    """Read a Parquet file's plain columns. It is measured before it is unpacked."""
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    check_shape(about.num_rows, min(about.num_columns, MAX_COLUMNS + 1))
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(about.num_columns)]
    check_unpacked_size(sum(chunk.total_uncompressed_size for chunk in chunks))
    leaves = [file.schema.column(number) for number in range(about.num_columns)]
    # The sizes above are of encoded values, in which a million equal numbers take a few bytes.
    check_unpacked_size(about.num_rows * sum(max(leaf.length or 0, _CELL_BYTES) for leaf in leaves))

    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    flat = [n for n in schema.names if n not in nested and not n.startswith("__index_level_")]
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    flat.sort(key=lambda name: name not in index)  # pandas stores it last, where the class belongs
    # Text is read as a dictionary, which stays small however often a long value recurs.
    by_prefix = {c.path_in_schema for c in chunks if any("DELTA" in e for e in c.encodings)}
    texts = {leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(texts - by_prefix))
    rows_at_once = 200 if texts & by_prefix else _CELLS_AT_ONCE // max(len(flat), 1)
    batches, size = [], 0
    for batch in file.iter_batches(rows_at_once, columns=flat):
        size += sum(map(_text_size, batch.columns))
        check_unpacked_size(size)
        batches.append(batch)
    if not batches or not flat:
        return RawTable([], [])
    whole = pa.Table.from_batches(batches).replace_schema_metadata()
    whole.validate(full=True)
    table = read_frame(whole.to_pandas(types_mapper=_NULLABLE.get, date_as_object=False))
    table.notices += nested_notice(nested)
    return table
