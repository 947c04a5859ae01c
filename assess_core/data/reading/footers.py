"""Rows at the foot of a table that are not data: totals, averages and footnotes."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from assess_core.data.cells import (
    NUMBER_GAPS,
    cell_text,
    is_text,
    looks_numeric,
    mask,
    sample_cells,
    without_number_gaps,
)
from assess_core.data.options import choices_of
from assess_core.data.phrases import agree, count, listing
from assess_core.data.reading.numerals import read_numbers
from assess_core.errors import AssessError, Notice

_SUMMARY = re.compile(
    r"((grand|column|overall|arithmetic|geometric) )?"
    r"((sub)?tota(l|ls|le|al|les|li|ux)|sums?|summe|somme|suma|soma|somma|gesamt\w*|insgesamt|"
    r"means?|averages?|avg|median|overall|mittelwert|durchschnitt|moyenne|promedio|итого|всего|"
    r"accuracy|(pass|success|error) rate|(%|percent) (correct|passed)|"
    r"合計|合计|总计|平均|(std?|standard)\.? ?dev\w*)\.?"
    r"([ _](ranks?|scores?|accuracy|error|all|général|general|result))?( ?\(.*\)| \d+ \w+)? ?[:=]?",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_SUBTOTAL = r"(?i)^(\S+ ){0,2}((sub-?)?totals?|summe|gesamt):?$"
_STATISTIC = re.compile(r"(min|max)(imum)?\.?|sd|std\.?|count|n|wins|rank", re.IGNORECASE)
_MOST_ROWS = 8
_MOST_COLUMNS = 12  # how many are added up to test the last row


def is_summary(text: str) -> bool:
    """Whether a row's name is one such as "Total" or "Mean rank"."""
    return bool(_SUMMARY.fullmatch(text))


def _is_summary_word(cell: object, above: pa.Array, pattern: re.Pattern[str]) -> bool:
    """A word such as "Total", unless it is one of the column's usual values, as "average" is."""
    if not isinstance(cell, str) or not pattern.fullmatch(cell):
        return False
    return not pc.equal(above, cell).true_count or all(map(looks_numeric, above[:5].to_pylist()))


def _adds_up(row: list[object], columns: Sequence[pa.Array]) -> bool:
    """Whether the last row's numbers are the sums of the numbers above them."""
    matches = []
    for cell, cells in [p for p in zip(row, columns, strict=True) if looks_numeric(p[0])][
        :_MOST_COLUMNS
    ]:
        # A total exceeds every cell above it. Try 100 cells before reading the whole column.
        for part in (pa.concat_arrays([cells[:-1][:100], cells[-1:]]), cells):
            values = _as_floats(part)
            total, above = abs(values[-1]), values[:-1][np.isfinite(values[:-1])]
            if not total > np.abs(above).max(initial=0):
                matches.append(False)
                break
        else:
            decimals = len(re.split("[.,]", str(cell).removesuffix(".0") + ".")[1])
            gap = abs(above.sum() - values[-1])
            matches.append(bool(gap <= max(0.5 * 10.0**-decimals, 1e-6 * total)))
    needed = 1 if len(columns[0]) > 20 else 2
    return len(columns[0]) > 4 and sum(matches) >= max(needed, len(matches) / 2)


def _as_floats(cells: pa.Array) -> np.ndarray:
    try:
        values = read_numbers({"": cells}, insist=True)[""].values if is_text(cells) else cells
    except AssessError:  # a doubtful decimal mark is reported later, under the column's name
        values = read_numbers({"": cells}, insist=True, decimal="comma")[""].values
    return np.clip(np.asarray(values), -1e100, 1e100)


def _is_footnote(row: list[object], columns: Sequence[pa.Array]) -> bool:
    """Words in the first cell, under a column of numbers or with nothing beside them."""
    first = row[0]
    if not isinstance(first, str) or looks_numeric(first) or first in NUMBER_GAPS:
        return False
    above = sample_cells(columns[0][:-1], 20).to_pylist()
    alone = all(cell is None for cell in row[1:])
    if sum(map(looks_numeric, above)) > len(above) / 2:  # a comma may have split the sentence
        return alone or (row[-1] is None and not any(map(looks_numeric, row)))
    longest = max((len(cell.split()) for cell in above), default=0)
    return alone and len(row) > 1 and (len(first.split()) > longest or not first[0].isalnum())


def subtotal_rows(columns: Sequence[pa.Array]) -> NDArray[np.bool_]:
    """The rows, wherever they stand, whose only words are such as "Total" or "North total"."""
    texts = list(filter(is_text, columns))
    found = np.zeros(len(columns[0]), dtype=bool)
    for cells in texts:
        found |= mask(pc.match_substring_regex(cells, _SUBTOTAL))
    rows = np.flatnonzero(found)
    for cells in (without_number_gaps(each.take(rows)) for each in texts):
        words = mask(pc.match_substring_regex(cells, r"^\pL"))
        found[rows[words & ~mask(pc.match_substring_regex(cells, _SUBTOTAL))]] = False
    return found & (len(columns) > 1)


def drop_footer(
    columns: list[pa.Array], totals_row: str | None
) -> tuple[list[pa.Array], list[Notice]]:
    """Leave out the rows at the foot that sum up or annotate the others, and say so."""
    rows = len(columns[0])
    if totals_row == "keep" or rows < 3:
        return columns, []
    end, shown = rows, {}
    for last in range(rows - 1, max(rows - 1 - _MOST_ROWS, 1), -1):
        row = [cells[last].as_py() for cells in columns]
        upto = [cells[: last + 1] for cells in columns]
        shown[last] = ", ".join([cell_text(cell) for cell in row if cell is not None][:4])
        words = list(zip(row, (cells[:last] for cells in columns), strict=True))
        labels = [
            (cell, above)
            for cell, above in words
            if cell is not None and not looks_numeric(cell) and cell not in NUMBER_GAPS
        ]
        # A row with other words as well is a row of data, in which "average" is a rare value.
        named = any(_is_summary_word(c, above, _SUMMARY) for c, above in labels) and (
            len(labels) == 1
            or _is_summary_word(*words[0], _SUMMARY)
            or any(_is_summary_word(c, above, _TOTAL) for c, above in labels)
        )
        if named or _is_footnote(row, upto) or _adds_up(row, upto):
            end = last
        elif len(labels) == 1 and _is_summary_word(*words[0], _STATISTIC):
            end = last if end < rows else end  # "Max" is a statistic only beside a "Mean"
        else:
            break
    if totals_row == "drop":
        return [cells[: min(end, rows - 1)] for cells in columns], []
    if end == rows:
        return columns, []
    size = rows - end
    left_out = tuple(shown[row] for row in range(end, rows))
    text = (
        f"The last {agree(size, 'row', count(size, 'row'))} "
        f"({listing(left_out)}) {agree(size, 'looks', 'look')} like "
        f"totals, averages or a footnote and {agree(size, 'was', 'were')} left out."
    )
    notice = Notice(text, "totals_row", values=left_out, choices=choices_of("totals_row", "keep"))
    return [cells[:end] for cells in columns], [notice]
