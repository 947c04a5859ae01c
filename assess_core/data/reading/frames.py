"""The columns of a DataFrame, whatever their types, as cells."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import as_arrow, number_text, tidy
from assess_core.data.limits import check_shape
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, listing
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.stages import RawTable
from assess_core.data.table import Kind
from assess_core.errors import Notice

JSON = rb'(?:\s|//.*|```.*)*+(\[\s*)?\{\s*("(?:[^"\\\n]|\\.)*+"\s*:|\})'


def read_records(data: bytes, _: ReadOptions) -> RawTable:
    """Read one row from each record of UTF-8 text."""
    table, nested = RawTable([], []), []
    for name, column in run_worker("records", data, ".json"):
        if column is None:
            nested.append(name)
        else:
            table.lookalikes[len(table.names)] = column[2]
            table.add(name, tidy(pa.array(column[0], pa.string())), exact=column[1])
    table.notices += nested_notice(nested)
    return table


def cell_text(value: object) -> str:
    """Any Python value as the text of a cell."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating):
        return number_text(float(str(value)))
    return str(value).encode(errors="replace").decode()


def _name(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name, label)))
    if label is None or isinstance(label, float):
        return "" if label is None or np.isnan(label) else number_text(float(label))
    return cell_text(label)


def _cells(column: pd.Series) -> pa.Array:
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _cells(column.sparse.to_dense())
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        texts = [_name(category) for category in dtype.categories]
        return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))
    if dtype.kind == "b":
        return pc.if_else(as_arrow(column), "True", "False")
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
    gaps = column.isna().to_numpy()
    texts = [cell_text(value) for value in column.to_numpy(object)]
    return pa.array(texts, pa.string(), mask=gaps)


def read_frame(frame: pd.DataFrame) -> RawTable:
    """Take a DataFrame's columns. Its index is not data, and is ignored."""
    check_shape(*frame.shape)
    columns = [column for _, column in frame.items()]
    declared: dict[int, Kind] = {
        position: "category"
        for position, column in enumerate(columns)
        if column.dtype.kind == "b"
        or (
            isinstance(column.dtype, pd.CategoricalDtype)
            and column.cat.categories.dtype.kind in "iuf"
        )
    }
    names = [_name(label) for label in frame.columns]
    exact = {
        position
        for position, column in enumerate(columns)
        if column.dtype == object
        and any(isinstance(c, float | np.floating) for c in column.dropna())
    }
    cells = [tidy(_cells(column)) for column in columns]
    return RawTable(names, cells, declared=declared, exact=exact)


def nested_notice(names: list[str]) -> list[Notice]:
    """Say which columns were left out because they hold lists or records."""
    text = (
        f"The {agree(len(names), 'column', 'columns')} {listing(names)} can't be used: each "
        "cell holds a list or a record. Spread the values over columns of their own."
    )
    return [Notice(text, "nested")] if names else []
