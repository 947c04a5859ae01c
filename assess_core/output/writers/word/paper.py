"""The full paper: summary, methods, results and references, and then the rest as a supplement."""

from collections.abc import Iterable, Sequence

from assess_core.output.sections import Part, cohorts, notes, summary
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import Passage, Place
from assess_core.output.study.study import LONGEST_NOTES
from assess_core.output.tables.table import ResultTable
from assess_core.output.writers.report import Report, by_chapter, clipped, table_cells
from assess_core.output.writers.word.document import Picture, WordDocument
from assess_core.output.writers.word.measures import grids_of
from assess_core.output.writers.word.styles import TEXT_HEIGHT

_MOST_FOREST_ROWS = 35  # that a page has room for
_TALLEST = 0.85 * TEXT_HEIGHT


def title_of(table: ResultTable, part: Part | Passage) -> str:
    return table.title or part.titled(part.section.heading or part.section.chapter)


def _place(part: Part | Passage) -> Place:
    """Of a section that is repeated, the results have the first, which is about the best."""
    again = isinstance(part, Part) and part.earlier and part.section.paper == "results"
    return "supplement" if again else part.section.paper


def _write(paper: WordDocument, parts: Iterable[Part | Passage], *, opening: bool = False) -> None:
    """A section that is a table or a figure has its caption, and needs no heading."""
    for part in parts:
        section, blocks = part.section, part.blocks
        worded = blocks and isinstance(blocks[0], Text) and blocks[0].tone != "small"
        named = section.heading not in ("", section.chapter) and section.paper != "references"
        if worded and named and section.chapter != cohorts.TOPIC.title:
            paper.heading(part.titled(section.heading), 2 if opening else 3)
        for block in blocks:
            match block:
                case Text(text, tone):
                    plain = tone == "answer" and not opening
                    paper.text(clipped(text, LONGEST_NOTES), "plain" if plain else tone)
                case ResultTable():
                    cells, cut = table_cells(block)
                    paper.table(title_of(block, part), grids_of(cells), cut)
                case Chart(title, draw, caption):
                    title = part.titled(title)
                    picture = Picture.of(title, draw(), _MOST_FOREST_ROWS, _TALLEST)
                    paper.figure(title, picture, caption)


def _chapters(paper: WordDocument, parts: Sequence[Part | Passage]) -> None:
    """The rows come first, since a paper's Table 1 describes them."""
    chapters = by_chapter(part for part in parts if part.blocks)
    for title in sorted(chapters, key=lambda each: each != cohorts.TOPIC.title):
        paper.heading(title, 2)
        _write(paper, chapters[title])


def write_paper(paper: WordDocument, report: Report) -> None:
    chapters, front = by_chapter(report.parts), (notes.CONTEXT.title, summary.TOPIC.title)

    def placed(*places: str) -> list[Part | Passage]:
        rest = (each for each in report.parts if each.section.chapter not in front)
        return [each for each in rest if _place(each) in places]

    _write(paper, chapters.get(notes.CONTEXT.title, ()))
    if opening := chapters.get(summary.TOPIC.title):
        paper.heading(summary.TOPIC.title, 1)
        _write(paper, (each for each in opening if each.section.paper == "brief"), opening=True)
    for title, parts, write in (
        ("Methods", placed("methods"), _write),
        ("Results", placed("brief", "results"), _chapters),
        ("References", placed("references"), _write),
    ):
        if parts:
            paper.heading(title, 1)
            write(paper, parts)
    if rest := placed("supplement"):
        paper.series = "S"
        paper.heading("Supplement", 1, new_page=len(rest) > 1)
        _chapters(paper, rest)
