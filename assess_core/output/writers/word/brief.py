"""The brief: as much of the summary as fits on one page, by what a reader needs most."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from assess_core.data.phrases import count
from assess_core.output.sections import Part, notes
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import Passage
from assess_core.output.tables.table import ResultTable
from assess_core.output.writers.report import Report, clipped, table_cells
from assess_core.output.writers.word.document import (
    TONES,
    Picture,
    WordDocument,
)
from assess_core.output.writers.word.measures import grids_of, height_of
from assess_core.output.writers.word.paper import title_of
from assess_core.output.writers.word.styles import TEXT_HEIGHT

_MOST_ROWS, _TALLEST = 6, 170  # of a table or a figure; in points
_LONGEST_TEXT = 900
# What gives way last comes first.
_NEEDS = (
    *("label", "context", "alarm", "answer", "warning", "plain", "table", "note", "verbatim"),
    *("figure", "detail", "small"),
)
_MISSED = ("alarm", "answer", "warning", "plain", "note", "verbatim")  # if they have to go


@dataclass(frozen=True, eq=False)
class _Item:
    kind: str
    height: float  # in points, and rather too many
    write: Callable[[], object]


def _table(brief: WordDocument, title: str, table: ResultTable) -> _Item:
    cells, cut = table_cells(table, _MOST_ROWS)
    grids, small = grids_of(cells), height_of(cut, "Small Print")
    height = height_of(f"Table 1. {title}", "Caption") + sum(e.height + small for e in grids)
    return _Item("table", height, partial(brief.table, title, grids, cut))


def _items(brief: WordDocument, part: Part | Passage) -> Iterator[_Item]:
    heading = [Text(part.section.heading, "label")] if part.section.heading else []
    for block in (*heading, *part.blocks):
        match block:
            case Text(text, tone):
                text, style = clipped(text, _LONGEST_TEXT), TONES.get(tone, "Normal")
                height = height_of(text + "Take care." * (tone == "warning"), style)
                context = part.section.chapter == notes.CONTEXT.title
                yield _Item("context" if context else tone, height, partial(brief.text, text, tone))
            case ResultTable():
                yield _table(brief, title_of(block, part), block)
            case Chart(title, draw, caption, key) if key:
                picture = Picture.of(title, draw(), _MOST_ROWS, _TALLEST)
                words = height_of(f"Figure 1. {title}. {caption} {picture.cut}", "Caption")
                write = partial(brief.figure, title, picture, caption)
                yield _Item("figure", picture.height + words + 10, write)


def write_brief(brief: WordDocument, report: Report) -> None:
    parts = [each for each in report.parts if each.section.paper == "brief"]
    parts.sort(key=lambda each: each.section.chapter != notes.CONTEXT.title)
    items, kept = [item for part in parts for item in _items(brief, part)], set[_Item]()
    room = TEXT_HEIGHT - height_of(brief.title, "Title") - height_of("", "Remark")
    for item in sorted(items, key=lambda each: _NEEDS.index(each.kind)):
        if item.height <= room:
            kept.add(item)
            room -= item.height
    shown = [each for each in items if each in kept]
    for item, following in zip(shown, [*(each.kind for each in shown[1:]), "label"], strict=False):
        if not item.kind == following == "label":  # a heading needs something under it
            item.write()
    if missed := sum(each.kind in _MISSED for each in items if each not in kept):
        brief.text(
            f"This page had no room for {count(missed, 'remark')}. See the full report.", "note"
        )
