"""The report: one HTML file that needs no network, and stays under a size limit."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from assess_core._version import __version__
from assess_core.output.charts.plotly_renderer import paper_figure, saving_config
from assess_core.output.sections import Part, methods, notes, summary
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import Passage
from assess_core.output.study.study import LONGEST_NOTES
from assess_core.output.tables.table import ResultTable
from assess_core.output.writers.report import Report, by_chapter, clipped, pieces_of, table_cells

MOST_BYTES = 6_000_000
_FRAME_BYTES = 40_000  # kept for the page around the sections
# These chapters get their room before the others.
_ESSENTIAL = [each.title for each in (summary.TOPIC, notes.CONTEXT, notes.TOPIC, methods.TOPIC)]

_templates = Environment(
    loader=PackageLoader("assess_core.output.writers"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def _scripts() -> tuple[tuple[str, str], ...]:
    """Each with its digest, by which the security policy lets it and no other script run."""
    own = _templates.get_template("report.js").render()
    # A browser reads every line ending as a line feed before it takes the digest.
    sources = [each.replace("\r\n", "\n") for each in (get_plotlyjs(), own)]
    return tuple(
        (each, base64.b64encode(hashlib.sha256(each.encode()).digest()).decode())
        for each in sources
    )


def _size(html: str) -> int:
    return len(html.encode(errors="replace"))


def _table(table: ResultTable, macros: Any) -> str:
    cells, cut = table_cells(table)
    shown = "".join(macros.table(head, rows) for head, *rows in pieces_of(cells))
    return shown + (str(macros.text(cut, "small")) if cut else "")


def _pieces(parts: Iterable[Part | Passage], macros: Any) -> Iterator[str]:
    """Made as they are read, so that what cannot fit costs no time."""
    subject = ""
    for part in parts:
        if not (blocks := part.blocks):
            continue
        if part.subject not in ("", subject):
            yield macros.text(clipped(part.subject), "heading")
        subject = part.subject
        if part.section.heading not in ("", part.section.chapter):
            yield macros.text(part.section.heading, "subheading" if subject else "heading")
        for block in blocks:
            match block:
                case Text(text, tone):
                    yield macros.text(clipped(text, LONGEST_NOTES), tone)
                case ResultTable():
                    yield _table(block, macros)
                case Chart(title, draw, caption):
                    figure, title = paper_figure(draw()), part.titled(title)
                    # With no "<" in it, the JSON cannot end its element.
                    spec = figure.to_json().replace("<", "\\u003c")
                    yield macros.chart(title, caption, spec, saving_config(figure, title))


def _fill(chapter: Iterable[Part | Passage], room: float, macros: Any) -> str:
    """As much of it as fits."""
    parts, skipped = [], 0
    for html in _pieces(chapter, macros):
        if _size(html) <= room:
            parts.append(html)
            room -= _size(html)
        elif (skipped := skipped + 1) > 3:
            break
    if skipped:
        parts.append(
            macros.text("Some of this chapter was left out to keep the file small.", "note")
        )
    return "\n".join(parts)


def html_bytes(report: Report) -> bytes:
    macros = _templates.get_template("blocks.html").module
    chapters = {notes.CONTEXT.title: [], **by_chapter(report.parts)}
    filled = dict.fromkeys(chapters, "")
    room = MOST_BYTES - _FRAME_BYTES - sum(_size(source) for source, _ in _scripts())
    for title in sorted(chapters, key=lambda each: each not in _ESSENTIAL):
        # No chapter may take more than a third of what is left, so that later ones have room.
        filled[title] = _fill(chapters[title], room / 3, macros)
        room -= _size(filled[title])
    page = _templates.get_template("report.html").render(
        title=clipped(report.title),
        context=filled.pop(notes.CONTEXT.title),
        sections={title: html for title, html in filled.items() if html},
        scripts=_scripts(),
        version=__version__,
        written=datetime.now().astimezone(),
        with_data=report.has_data,
    )
    return page.encode(errors="replace")
