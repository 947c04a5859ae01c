"""The way in: a file of any format that Assess knows, or a DataFrame, becomes a Table."""

from pathlib import Path

import pandas as pd

from assess_core.data.delimited import read_delimited
from assess_core.data.frames import read_frame
from assess_core.data.model import Table
from assess_core.data.options import READ_SETTINGS, ReadOptions, ReadSetting
from assess_core.data.tables import build_table

__all__ = [
    "READ_SETTINGS",
    "ReadOptions",
    "ReadSetting",
    "read_table",
    "sheet_names",
    "table_from_frame",
]


def sheet_names(source: str | Path | bytes) -> tuple[str, ...]:
    return ()


def read_table(
    source: str | Path | bytes, *, name: str | None = None, options: ReadOptions | None = None
) -> Table:
    options = options or ReadOptions()
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    data = data.decode(options.encoding or "utf-8-sig").encode()
    name = name or ("data" if isinstance(source, bytes) else Path(source).name)
    return build_table(read_delimited(data, options), name=name, options=options)


def table_from_frame(frame: pd.DataFrame, name: str = "data") -> Table:
    return build_table(read_frame(frame), name=name, options=ReadOptions())
