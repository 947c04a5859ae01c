"""The files of Stata, SPSS and SAS, read by pyreadstat."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import tidy
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import join, listing, quote
from assess_core.data.reading.gaps import marks_of, without_marks
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.numerals import plain_numbers
from assess_core.data.reading.stages import RawTable
from assess_core.errors import Notice

_MOST_SCALE_POINTS = 11  # a rating scale may have labels at its ends only


def _labelled_codes_notice(name: str, labels: Mapping[str, str]) -> Notice:
    """Labels on a few values of a measurement usually mark answers such as "refused"."""
    pairs = list(labels.items())[:3]
    marks = ";".join(f"{name}={code}" for code, _ in pairs)
    text = (
        f"The column {quote(name)} holds measurements, but the file labels "
        f"{join(f'{quote(code)} as {quote(label)}' for code, label in pairs)}. Such values were "
        f"kept as numbers. If they mean a gap, add {quote(marks)} to the marks for a missing value."
    )
    values = (marks, *(value for pair in pairs for value in pair))
    return Notice(text, "missing_code", (name,), "missing", serious=True, values=values)


def read_statistical(suffix: str, data: bytes, options: ReadOptions) -> RawTable:
    """Read a file of the kind that `suffix` names."""
    if suffix == ".xport" and len(data) % 80:  # it states no number of rows, but has whole records
        raise EOFError
    table = RawTable([], [])
    variables = run_worker("statistical", data, suffix, encoding=options.encoding)
    for position, (name, stored, labels, texts) in enumerate(variables):
        cells = tidy(pa.array(texts, pa.string()))
        cells = without_marks(cells, marks_of(options.missing, name))
        codes = cells.unique().drop_null().to_pylist() if labels else []
        used = {code: labels[code] for code in codes if labels.get(code, "").strip()}
        if used and len(used) == len(codes) and options.value_labels != "codes":
            cells = tidy(pa.array(list(used.values())).take(pc.index_in(cells, pa.array(codes))))
            table.declared[position] = "category"
        elif stored == "float" and (numbers := plain_numbers(cells)) is not None:
            # Single precision stores 0.3 as 0.30000001, whose shortest spelling is 0.3 again.
            single = pa.array(numbers, from_pandas=True).cast(pa.float32())
            cells = single.cast(pa.string()).cast(pa.float64())
        if used and len(codes) - len(used) > _MOST_SCALE_POINTS:
            table.notices.append(_labelled_codes_notice(name, used))
        table.names.append(name)
        table.columns.append(cells)
    if labelled := [table.names[position] for position in table.declared]:
        text = (
            f"The file's value labels were used in {listing(labelled, most=5)}. To use the numbers "
            "behind them, as for a rating scale or beside predictions that have no labels, choose "
            "the codes."
        )
        table.notices.append(Notice(text, "value_labels", setting="value_labels"))
    return table
