"""The report: one HTML file that needs no network, and never passes its size."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from assess_core._version import __version__
from assess_core.output import tables
from assess_core.output.report.gallery import Chart
from assess_core.output.report.sections import Block, Section, Text, sections_of
from assess_core.output.study.privacy import without_data
from assess_core.output.study.study import LONGEST_NOTES, Study

MOST_BYTES = 6_000_000
MOST_TABLE_ROWS = 120
_FRAME_BYTES = 40_000  # kept for the page round the sections
_COLUMNS_ABREAST, _MOST_TABLE_PARTS = 7, 5  # a wider table goes on below, so that it prints
_LONGEST_CELL = 400

_templates = Environment(
    loader=PackageLoader("assess_core.output.report"),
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


def _html(block: Block, macros: Any) -> str:
    if isinstance(block, Text):
        return macros.text(_clipped(block.text, LONGEST_NOTES), block.tone)
    if isinstance(block, Chart):
        figure = block.on_paper()
        # With no "<" in it, the JSON cannot end its element.
        spec = figure.to_json().replace("<", "\\u003c")
        return macros.chart(block, spec, figure.layout.height)
    return "".join(_table(block, macros))


def _fill(section: Section, room: float, macros: Any) -> str:
    """As many of its blocks as fit."""
    parts, skipped = [], 0
    for block in section.blocks:
        html = _html(block, macros)
        if _size(html) <= room:
            parts.append(html)
            room -= _size(html)
        elif (skipped := skipped + 1) > 3:
            break
    if skipped:
        parts.append(
            macros.text("Some of this section was left out to keep the file small.", "note")
        )
    return "\n".join(parts)


def report_bytes(study: Study, *, with_data: bool = False) -> bytes:
    study = study if with_data else without_data(study)
    macros = _templates.get_template("blocks.html").module
    sections, filled = sections_of(study, with_data=with_data), {}
    room = MOST_BYTES - _FRAME_BYTES - sum(_size(source) for source, _ in _scripts())
    for section in sorted(sections, key=lambda each: not each.essential):
        # No section may take more than a third of what is left, so that each gets its turn.
        filled[section.title] = _fill(section, room / 3, macros)
        room -= _size(filled[section.title])
    page = _templates.get_template("report.html").render(
        title=_clipped(study.heading, _LONGEST_CELL),
        context=_clipped(tables.context(study.findings), _LONGEST_CELL),
        sections={each.title: filled[each.title] for each in sections if filled[each.title]},
        scripts=_scripts(),
        version=__version__,
        with_data=study.has_data,
    )
    return page.encode(errors="replace")
