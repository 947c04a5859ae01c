"""JSON Lines, and arrays of JSON records."""

import pyarrow as pa

from assess_core.data.cells import tidy
from assess_core.data.options import ReadOptions
from assess_core.data.reading.frames import nested_notice
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.stages import RawTable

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
