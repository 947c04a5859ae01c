"""The files of Stata, SPSS and SAS, read by pyreadstat."""

import pyarrow as pa
import pyarrow.compute as pc

from assess_core.data.cells import squeeze, tidy
from assess_core.data.options import ReadOptions, choices_of
from assess_core.data.phrases import listing
from assess_core.data.reading.gaps import marks_of, without_marks
from assess_core.data.reading.isolation import run_worker
from assess_core.data.reading.numerals import plain_numbers
from assess_core.data.reading.stages import RawTable
from assess_core.errors import Notice


def read_statistical(suffix: str, data: bytes, options: ReadOptions) -> RawTable:
    """Read a file of the kind that `suffix` names."""
    if suffix == ".xport" and len(data) % 80:  # it states no number of rows, but has whole records
        raise EOFError
    table = RawTable([], [])
    variables = run_worker("statistical", data, suffix, encoding=options.encoding)
    for position, (name, stored, labels, texts, exact) in enumerate(variables):
        cells = tidy(pa.array(texts, pa.string()))
        labels = {code: squeeze(label) for code, label in labels.items() if label.strip()}
        marks = marks_of(options.missing, name)
        codes = without_marks(cells.unique(), marks).drop_null().to_pylist() if labels else []
        if codes and labels.keys() >= set(codes) and options.value_labels != "codes":
            named = pa.array([labels[code] for code in codes])
            cells = pc.coalesce(named.take(pc.index_in(cells, pa.array(codes))), cells)
            table.declared[position] = "category"
        elif stored == "float" and (numbers := plain_numbers(cells)) is not None:
            # Single precision stores 0.3 as 0.30000001, whose shortest spelling is 0.3 again.
            single = pa.array(numbers, from_pandas=True).cast(pa.float32())
            cells = single.cast(pa.string()).cast(pa.float64())
        if labels:
            table.value_labels[position] = labels
        table.add(name, cells, exact=exact)
    if labelled := [table.names[position] for position in table.declared]:
        text = f"The file's value labels were used in {listing(labelled, most=5)}."
        undo = choices_of("value_labels", "codes")
        table.notices.append(Notice(text, "value_labels", choices=undo))
    return table
