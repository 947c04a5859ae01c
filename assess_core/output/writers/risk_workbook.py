"""A workbook in which typing a case's values gives its risk, by a logistic regression's equation.

The user's names and categories stand in cells as text, and the formulas only point at those.
"""

import io
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from assess_core.data.phrases import quote
from assess_core.errors import AssessError
from assess_core.experiment.explaining import MOST_CLASSES, MOST_TERMS
from assess_core.experiment.explanation import Equation, Summand
from assess_core.experiment.learners.encoding import DAYS, SPRING, WEEKDAY, WINTER
from assess_core.findings import wording
from assess_core.output.sections import equation as section
from assess_core.output.sections.section import DOWNLOADS, View
from assess_core.output.study.study import Study
from assess_core.output.tables.equation import term_words
from assess_core.output.writers.table_files import write_text

_ANGLE = "2*PI()*(INT({0})-DATE(YEAR({0}),1,0))/365.25"
_OF_DATE = {
    DAYS: "{0}-DATE(1970,1,1)",
    SPRING: f"SIN({_ANGLE})",
    WINTER: f"COS({_ANGLE})",
    WEEKDAY: "WEEKDAY({0},3)",
}
_UNFILLED, _NEEDED, _UNREAD = "Fill in the values below", "Needed", "Not understood"
_COUNTED = {"missing": "Counted as missing", "other": "Counted as a new category"}
_FIRST_WEIGHT = 4  # the column of the equation's sheet, after its names, categories and values
Numbered = Sequence[tuple[int, Summand]]  # a column's lines, each with its row on that sheet


def _value(line: Summand, row: int, typed: str, lines: Numbered) -> str:
    """The formula for what a line's coefficient is multiplied by. `lines` are its column's."""
    if line.role == "missing":
        return f'=IF(TRIM({typed})="",1,0)'
    if line.role == "other":
        return f"=1-SUM(D{lines[0][0]}:D{row - 1})"
    if line.role == "category":
        by_case = len({e.part.casefold() for _, e in lines}) < len({e.part for _, e in lines})
        same = f"EXACT(TRIM({typed}),TRIM(C{row}))" if by_case else f"TRIM({typed})=TRIM(C{row})"
        return f"=IF({same},1,0)"
    number = _OF_DATE[line.part].format(typed) if line.role == "date" else typed
    return f"=IF(ISNUMBER({typed}),{number},0)"


def _for_empty(lines: Numbered) -> Summand | None:
    """The line that an empty box adds, if any."""
    return next((line for _, line in lines if line.role in ("missing", "other")), None)


def _if_empty(lines: Numbered) -> str:
    return _COUNTED[line.role] if (line := _for_empty(lines)) else _NEEDED


def _asking(lines: Numbered, typed: str) -> tuple[str, str, dict[str, Any]]:
    """What to type, the formula that says what is wrong with it, and the rule for the cell."""
    first, has_other = lines[0][1], lines[-1][1].role == "other"
    if categories := [row for row, line in lines if line.role == "category"]:
        span = f"Equation!${{0}}${categories[0]}:${{0}}${categories[-1]}"
        hint, sound = "Choose from the list", f"SUM({span.format('D')})=1"
        rule: dict[str, Any] = {"validate": "list", "source": f"={span.format('C')}"}
        rule["error_type"] = "warning" if has_other else "stop"
    else:
        hint, sound = "A date" if first.role == "date" else "A number", f"ISNUMBER({typed})"
        rule = {"validate": "decimal", "criteria": ">", "value": -1e300}
    doubt, unsound = '""', _COUNTED["other"] if has_other else _UNREAD
    if first.limits:
        low, high = first.limits
        hint += f", in training from {wording.in_full(low)} to {wording.in_full(high)}"
        doubt = f'IF(OR({typed}<{low!r},{typed}>{high!r}),"Unusual: check the unit","")'
    check = f'=IF(TRIM({typed})="","{_if_empty(lines)}",IF({sound},{doubt},"{unsound}"))'
    return hint, check, rule


def _write_equation(sheet: Any, made: Equation, columns: Sequence[Numbered], bold: Any) -> None:
    titles = (f"Coefficient for {quote(label)}" for label in made.classes)
    for place, title in enumerate(("Term", "Column", "Category", "Value", *titles)):
        write_text(sheet, 0, place, title, bold)
    sheet.write_row(1, 0, ["Intercept", None, None, 1, *made.intercepts])
    for box, lines in enumerate(columns, start=_first_box(made)):
        for row, line in lines:
            texts = term_words(line), line.column, line.part * (line.role == "category")
            for place, text in enumerate(texts):
                write_text(sheet, row - 1, place, text)
            formula = _value(line, row, f"Risk!$B${box}", lines)
            sheet.write_formula(row - 1, 3, formula, None, int(line is _for_empty(lines)))
            sheet.write_row(row - 1, _FIRST_WEIGHT, line.weights)
    sheet.write_string(last := len(made.summands) + 2, 0, "Sum", bold)
    at_first = made.intercepts, *(e.weights for e in map(_for_empty, columns) if e)
    for place, added in enumerate(zip(*at_first, strict=True), start=_FIRST_WEIGHT):
        own = f"{xl_col_to_name(place)}2:{xl_col_to_name(place)}{last}"
        sheet.write_formula(last, place, f"=SUMPRODUCT(D2:D{last},{own})", bold, sum(added))
    sheet.set_column(0, _FIRST_WEIGHT + len(made.classes), 28)
    sheet.freeze_panes(1, 0)


def _first_box(made: Equation) -> int:
    """Its row, below the title and the probabilities."""
    return 6 + len(made.classes)


def _write_boxes(book: Any, sheet: Any, first: int, columns: Sequence[Numbered]) -> None:
    box = {"bg_color": "#FFF8DC", "border": 4, "align": "left"}
    remark = book.add_format({"font_color": "#B3400A"})
    for row, lines in enumerate(columns, start=first - 1):
        hint, check, rule = _asking(lines, f"$B${row + 1}")
        shown = {"date": "yyyy-mm-dd", "number": "General"}.get(lines[0][1].role, "@")
        write_text(sheet, row, 0, lines[0][1].column)
        sheet.write_blank(row, 1, None, book.add_format(box | {"num_format": shown}))
        sheet.data_validation(row, 1, row, 1, rule)
        sheet.write_string(row, 2, hint)
        sheet.write_formula(row, 3, check, remark, _if_empty(lines))
    for place, width in enumerate((34, 30, 44, 26)):
        sheet.set_column(place, place, width)
    sheet.set_selection(first - 1, 1, first - 1, 1)


def _chance(made: Equation, place: int) -> str:
    row = len(made.summands) + 3
    sums = [
        f"Equation!{xl_col_to_name(_FIRST_WEIGHT + at)}{row}" for at in range(len(made.classes))
    ]
    gaps = [f"{each}-{sums[place]}" for each in sums] if sums[1:] else ["0", f"-{sums[0]}"]
    return f"1/({'+'.join(f'EXP(MIN({gap},700))' for gap in gaps)})"


def _workbook(made: Equation, title: str, about: str) -> bytes:
    """Each formula comes with its value for empty boxes, which a preview shows."""
    by_column = groupby(enumerate(made.summands, start=3), lambda each: each[1].column)
    columns, first = [list(lines) for _, lines in by_column], _first_box(made)
    checks = f"D{first}:D{first + len(columns) - 1}"
    faults = f'COUNTIF({checks},"{_NEEDED}")+COUNTIF({checks},"{_UNREAD}")'
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        case, style = book.add_worksheet("Risk"), {"bold": True, "font_size": 14, "align": "left"}
        bold, large = book.add_format({"bold": True}), book.add_format(style)
        risk = book.add_format(style | {"num_format": "0.0%"})
        write_text(case, 0, 0, title, large)
        write_text(case, 1, 0, about)
        for place, label in enumerate(made.classes):
            write_text(case, 3 + place, 0, f"Probability of {quote(label)}", large)
            formula = f'=IF({faults}>0,"{_UNFILLED}",{_chance(made, place)})'
            case.write_formula(3 + place, 1, formula, risk, _UNFILLED)
        case.write_row(first - 2, 0, ["Column", "Value", "What to type"], bold)
        _write_boxes(book, case, first, columns)
        _write_equation(book.add_worksheet("Equation"), made, columns, bold)
    return stream.getvalue()


def risk_workbook(study: Study, learner: str | None = None) -> bytes:
    """Of the logistic regression with this name, or else of the one in use or the best."""
    found, view = study.single, View(study, DOWNLOADS, {"equation": learner})
    offered = section.regressions(view) if found else []
    if not (found and offered) or learner not in (None, *offered):
        raise AssessError(
            f"There is no equation{f' of {learner}' * bool(learner)} to make a workbook from. It "
            f"takes a logistic regression that was trained here, with no free text, at most "
            f"{MOST_TERMS} numbers and categories and {MOST_CLASSES} classes, and a study that has "
            "its data.",
            setting="risk_workbook",
        )
    name = offered[0]
    about = f"{found.score_text(name)} That holds only for cases like those it was validated on."
    return _workbook(section.equation_of(found, name), f"{study.heading}: {name}", about)
