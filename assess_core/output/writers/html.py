"""The report: one HTML file that needs no network, and stays under a size limit."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from assess_core._version import __version__
from assess_core.model.prediction import Prediction
from assess_core.output.charts.plotly_renderer import paper_figure, saving_config
from assess_core.output.sections import Part, applied, methods, notes, parts_of, summary
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import REPORT, Passage
from assess_core.output.study.contents import Keep
from assess_core.output.study.privacy import outgoing, without_values
from assess_core.output.study.study import LONGEST_NOTES, Study
from assess_core.output.tables.table import ResultTable

MOST_BYTES = 6_000_000
MOST_TABLE_ROWS = 120
_FRAME_BYTES = 40_000  # kept for the page around the sections
_COLUMNS_ABREAST, _MOST_TABLE_PARTS = 7, 5  # a wider table goes on below, so that it prints
_LONGEST_CELL = 400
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


def _clipped(text: object, most: int) -> str:
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[:most]}…"


def _size(html: str) -> int:
    return len(html.encode(errors="replace"))


def _table(table: pd.DataFrame, macros: Any) -> Iterator[str]:
    step = _COLUMNS_ABREAST - 1
    shown = table.iloc[:MOST_TABLE_ROWS, : 1 + step * _MOST_TABLE_PARTS]
    cells = [[_clipped(cell, _LONGEST_CELL) for cell in row] for row in [shown, *shown.to_numpy()]]
    for start in range(1, max(shown.shape[1], 2), step):
        head, *rows = ([row[0], *row[start : start + step]] for row in cells)
        yield macros.table(head, rows)
    for seen, whole, unit in zip(shown.shape, table.shape, ("rows", "columns"), strict=True):
        if seen < whole:
            yield macros.text(f"The first {seen:,} of {whole:,} {unit} are shown.", "small")


def _pieces(parts: Iterable[Part | Passage], macros: Any) -> Iterator[str]:
    """Made as they are read, so that what cannot fit costs no time."""
    subject = ""
    for part in parts:
        if not (blocks := part.blocks):
            continue
        if part.subject not in ("", subject):
            yield macros.text(_clipped(part.subject, _LONGEST_CELL), "heading")
        subject = part.subject
        if part.section.heading not in ("", part.section.chapter):
            yield macros.text(part.section.heading, "subheading" if subject else "heading")
        for block in blocks:
            match block:
                case Text(text, tone):
                    yield macros.text(_clipped(text, LONGEST_NOTES), tone)
                case ResultTable():
                    yield "".join(_table(block.words(), macros))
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


def _page(heading: str, parts: Iterable[Part | Passage], *, with_data: bool) -> bytes:
    macros = _templates.get_template("blocks.html").module
    chapters: dict[str, list[Part | Passage]] = {notes.CONTEXT.title: []}
    for part in parts:
        chapters.setdefault(part.section.chapter, []).append(part)
    filled = dict.fromkeys(chapters, "")
    room = MOST_BYTES - _FRAME_BYTES - sum(_size(source) for source, _ in _scripts())
    for title in sorted(chapters, key=lambda each: each not in _ESSENTIAL):
        # No chapter may take more than a third of what is left, so that later ones have room.
        filled[title] = _fill(chapters[title], room / 3, macros)
        room -= _size(filled[title])
    page = _templates.get_template("report.html").render(
        title=_clipped(heading, _LONGEST_CELL),
        context=filled.pop(notes.CONTEXT.title),
        sections={title: html for title, html in filled.items() if html},
        scripts=_scripts(),
        version=__version__,
        written=datetime.now().astimezone(),
        with_data=with_data,
    )
    return page.encode(errors="replace")


def report_bytes(study: Study, *, with_data: bool = False, keep: Keep = ()) -> bytes:
    chosen = {"breakdown": study.breakdown.unnamed()} if study.breakdown and not with_data else {}
    study = outgoing(study, with_data=with_data, keep=keep)
    return _page(study.heading, parts_of(study, REPORT, **chosen), with_data=study.has_data)


def prediction_report_bytes(prediction: Prediction, title: str, *, with_data: bool) -> bytes:
    """Of a saved model's new rows."""
    if not with_data:
        prediction = replace(prediction, scored=without_values(prediction.scored))
    heading = title.strip() or f"{prediction.learner} on {prediction.scored.new.name}"
    return _page(heading, applied.passages(prediction), with_data=False)
