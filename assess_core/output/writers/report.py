"""What the HTML and the Word report share: their sections, and how much of a table they show."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from assess_core.model.prediction import Prediction
from assess_core.output.sections import Part, applied, parts_of
from assess_core.output.sections.section import REPORT, Passage
from assess_core.output.study.contents import Keep
from assess_core.output.study.numbering import with_numbered_models
from assess_core.output.study.privacy import outgoing, without_unused, without_values
from assess_core.output.study.study import Study
from assess_core.output.tables.table import ResultTable

_MOST_ROWS, _LONGEST_CELL = 120, 400
COLUMNS_ABREAST, _MOST_COLUMNS = 7, 31

Cells = list[list[str]]  # the first row has the headings


@dataclass(frozen=True)
class Report:
    title: str
    parts: list[Part] | list[Passage]
    has_data: bool = False
    one_page: bool = False  # it is for the brief in Word

    @classmethod
    def of(
        cls, study: Study, *, with_data: bool = False, keep: Keep = (), one_page: bool = False
    ) -> "Report":
        """Without the data it still has totals, with numbers in place of names."""
        shown, chosen = outgoing(study, with_data=with_data, keep=keep), dict[str, object]()
        if not with_data:
            shown, chosen["counted"] = with_numbered_models(shown, study), without_unused(study)
            chosen |= {"breakdown": study.breakdown.unnamed()} if study.breakdown else {}
        parts = parts_of(shown, REPORT, **chosen, **{"one page": one_page})
        return cls(shown.heading, list(parts), shown.has_data, one_page)

    @classmethod
    def of_prediction(
        cls, prediction: Prediction, title: str, *, with_data: bool, one_page: bool = False
    ) -> "Report":
        """Of a saved model's new rows."""
        if not with_data:
            prediction = replace(prediction, scored=without_values(prediction.scored))
        heading = title.strip() or f"{prediction.learner} on {prediction.scored.new.name}"
        return cls(heading, applied.passages(prediction), one_page=one_page)


def by_chapter(parts: Iterable[Part | Passage]) -> dict[str, list[Part | Passage]]:
    chapters: dict[str, list[Part | Passage]] = {}
    for part in parts:
        chapters.setdefault(part.section.chapter, []).append(part)
    return chapters


def clipped(text: object, most: int = _LONGEST_CELL) -> str:
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[:most]}…"


def table_cells(table: ResultTable, most_rows: int = _MOST_ROWS) -> tuple[Cells, str]:
    """As much as a report shows of it, and what was cut in words."""
    words = table.words()
    shown = words.iloc[: None if table.whole else most_rows, :_MOST_COLUMNS]
    sizes = zip(shown.shape, words.shape, ("rows", "columns"), strict=True)
    cut = (f"The first {a:,} of {b:,} {unit} are shown." for a, b, unit in sizes if a < b)
    return [list(map(clipped, row)) for row in [shown, *shown.to_numpy()]], " ".join(cut)


def pieces_of(cells: Cells, abreast: int = COLUMNS_ABREAST) -> list[Cells]:
    """A wide table goes on below, so that it prints. Each piece repeats the first column."""
    starts = range(1, max(len(cells[0]), 2), abreast - 1)
    return [[[row[0], *row[at : at + abreast - 1]] for row in cells] for at in starts]
