"""JSON records, and the files of Stata, SPSS and SAS. The worker opens them."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import cell_text, squeeze, text_cells
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import listing
from assess_core.data.reading.frames import nested_notice
from assess_core.data.reading.gaps import marks_of, without_marks
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.stages import RawTable
from assess_core.data.reading.stored import stored_cells
from assess_core.errors import Notice

JSON = rb'(?:\s|//.*|```.*)*+(\[\s*)?\{\s*("(?:[^"\\\n]|\\.)*+"\s*:|\})'


def read_records(data: bytes, _: ReadOptions) -> RawTable:
    """Read one row from each JSON record of UTF-8 text."""
    table, nested = RawTable([], []), []
    for name, values in run_worker("records", data, ".json"):
        if values is None:
            nested.append(cell_text(name))
        else:
            table.add(cell_text(name), stored_cells(values))
    table.notices += nested_notice(nested)
    return table


def _labelled(cells: pa.Array, labels: Mapping[str, str], marks: list[str]) -> pa.Array | None:
    """The cells with labels in place of their codes, if every code has one."""
    cells = text_cells(cells)
    codes = without_marks(cells.unique(), marks).drop_null().to_pylist()
    if not codes or not labels.keys() >= set(codes):
        return None
    named = pa.array([labels[code] for code in codes])
    return pc.coalesce(named.take(pc.index_in(cells, pa.array(codes))), cells)


def read_statistical(suffix: str, data: bytes, options: ReadOptions) -> RawTable:
    """Read a file of the kind that `suffix` names."""
    if suffix == ".xport" and len(data) % 80:  # it states no number of rows, but has whole records
        raise EOFError
    table = RawTable([], [])
    variables = run_worker("statistical", data, suffix, encoding=options.encoding)
    for position, (name, stored, labels, values) in enumerate(variables):
        cells = stored_cells(values)
        if labels := {cell_text(code): squeeze(s) for code, s in labels.items() if s.strip()}:
            table.value_labels[position] = labels
            named = _labelled(cells, labels, marks_of(options.missing, name))
            if named is not None and options.value_labels != "codes":
                cells, table.declared[position] = named, "category"
        table.add(name, cells)
        if stored == "float" and pa.types.is_floating(table.columns[-1].type):
            # Single precision stores 0.3 as 0.30000001, whose shortest spelling is 0.3 again.
            single = table.columns[-1].cast(pa.float32())
            shortest = single.cast(pa.string()).cast(pa.float64())
            table.columns[-1] = table.stored[position] = shortest
    if labelled := [table.names[position] for position in table.declared]:
        text = f"The file's value labels were used in {listing(labelled, most=5)}."
        undo = choices_of("value_labels", "codes")
        table.notices.append(Notice(text, "value_labels", choices=undo))
    return table
