"""New rows with their predictions, as a CSV or Excel file."""

from datetime import datetime, time
from pathlib import Path

import pandas as pd

from assess_core.data.cells import cell_text
from assess_core.data.reading.stored import stored_values
from assess_core.errors import AssessError
from assess_core.model.new_rows import NewRows
from assess_core.model.prediction import Prediction
from assess_core.output.tables.table import Export
from assess_core.output.writers.table_files import FORMATS, TableFormat, overlong_cell
from assess_core.stats.results import Ints

ROW_FORMATS = {suffix: FORMATS[suffix] for suffix in (".csv", ".xlsx")}
# Excel shows these as they were written: no leading zero, and too short to be rounded or 1E+11.
_PLAIN_NUMBER = r"-?(0|[1-9][0-9]{0,10})(\.[0-9]+)?"
_MOST_DIGITS = 15
_FIRST_DAY = datetime(1900, 1, 1)  # that Excel can hold


def row_format(path: str | Path) -> TableFormat:
    if found := ROW_FORMATS.get(Path(path).suffix.lower()):
        return found
    raise AssessError(
        f"The name “{path}” does not say which format you want. End it in .csv or .xlsx.",
        setting="out",
    )


def check_rows(new: NewRows, chosen: TableFormat, listed: Ints | slice = slice(None)) -> None:
    """Refuse a format that cannot hold the new rows. For all of them, that needs no training."""
    cells = new.cells.iloc[listed]
    width = cells.shape[1] + 1 + len(new.columns.classes)
    chosen.check([Export("scored", "Predictions", cells.copy, len(cells), width)])
    if chosen is FORMATS[".xlsx"] and (problem := overlong_cell(cells)):
        raise AssessError(problem, setting="out")


def _for_excel(value: object) -> object:
    if not isinstance(value, datetime):
        return value
    if value < _FIRST_DAY:
        return cell_text(value)
    return value.date() if value.time() == time() else value


def _with_types(prediction: Prediction) -> pd.DataFrame:
    """A workbook's cells have types: those of the new file, if it has any.

    If not, a column stays text where a number would change any cell.
    """
    frame, new = prediction.written.copy(), prediction.scored.new
    for place, (name, cells) in enumerate(new.cells.iloc[prediction.listed].items()):
        if place in new.stored:
            values = pd.array(list(map(_for_excel, stored_values(new.stored[place]))), dtype=object)
            frame.isetitem(place, values[prediction.listed])
            continue
        filled, measured = cells.dropna(), new.columns.kinds.get(str(name)) == "number"
        long = filled.str.replace(r"\D", "", regex=True).str.lstrip("0").str.len() > _MOST_DIGITS
        code = long | filled.str.contains(r"\.\d*0$")  # such as version 1.10
        if filled.str.fullmatch(_PLAIN_NUMBER).all() and (measured or not code.any()):
            frame.isetitem(place, cells.astype(float))
    return frame


def rows_bytes(prediction: Prediction, chosen: TableFormat) -> bytes:
    def frame() -> pd.DataFrame:
        return _with_types(prediction) if chosen is FORMATS[".xlsx"] else prediction.written

    return chosen.content([Export("scored", "Predictions", frame, *prediction.written.shape)])
