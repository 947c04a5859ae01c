"""Adding text, editable tables and figures to a Word document, with numbered captions."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from docx.image.image import Image
from docx.shared import Pt

from assess_core.output.characters import for_xml
from assess_core.output.charts.alt_text import alt_text
from assess_core.output.charts.kinds import ChartData, Forest
from assess_core.output.charts.print_renderer import printed
from assess_core.output.sections.blocks import Tone
from assess_core.output.writers.report import clipped
from assess_core.output.writers.word.measures import Grid
from assess_core.output.writers.word.styles import (
    TABLE_STYLE,
    TEXT_WIDTH,
    add_field,
    element,
    new_document,
)

TONES: dict[Tone, str] = {
    "answer": "Answer", "alarm": "Answer", "detail": "Small Print", "small": "Small Print",
    "label": "Heading 2", "note": "Remark", "warning": "Remark", "code": "Code",
    "reference": "Reference",
}  # fmt: skip
_ROWS_KEPT_TOGETHER, _LONGEST_PROPERTY = 25, 250


@dataclass(frozen=True)
class Picture:
    content: bytes
    alt: str
    width: float  # in points, as is the next
    height: float
    cut: str  # what it leaves out, in words

    @classmethod
    def of(cls, title: str, chart: ChartData, most_rows: int, tallest: float) -> "Picture":
        cut = ""
        if isinstance(chart, Forest) and len(chart.rows) > most_rows:
            cut = f"The first {most_rows} of {len(chart.rows):,} are drawn."
            chart = replace(chart, rows=chart.rows[:most_rows])
        image = Image.from_blob(content := printed(chart))
        width, height = image.width.pt, image.height.pt
        scale = min(TEXT_WIDTH / width, tallest / height, 1)
        return cls(content, alt_text(title, chart), scale * width, scale * height, cut)


class WordDocument:
    """All text goes in as text: python-docx escapes it, and no field is made from it."""

    def __init__(self, title: str, footer: str) -> None:
        title = for_xml(clipped(" ".join(title.split()), _LONGEST_PROPERTY))
        self.title = title
        self._document: Any = new_document(title, footer)
        self._numbers: Counter[str] = Counter()
        self.series = ""  # stands before the number of each table and figure
        self.paragraph(title, "Title")

    def paragraph(self, text: str, style: str = "Normal", opening: str = "") -> Any:
        """The `opening` is in bold."""
        added = self._document.add_paragraph(style=style)
        if opening:
            added.add_run(opening).bold = True
        added.add_run(for_xml(text))
        return added

    def text(self, text: str, tone: Tone) -> None:
        self.paragraph(text, TONES.get(tone, "Normal"), "Take care. " * (tone == "warning"))

    def heading(self, text: str, level: int, *, new_page: bool = False) -> None:
        added = self.paragraph(clipped(text), f"Heading {level}")
        added.paragraph_format.page_break_before = new_page or None

    def _caption(self, noun: str, title: str, more: str = "") -> Any:
        self._numbers[counter := noun + self.series] += 1
        caption = self.paragraph(f"{noun} {self.series}", "Caption")
        add_field(caption, rf"SEQ {counter} \* ARABIC", str(self._numbers[counter]))
        caption.add_run(for_xml(f". {clipped(title)}."))
        if more:
            caption.add_run(for_xml(f" {more}")).bold = False
        return caption

    def _grid(self, grid: Grid) -> None:
        cells, widths = grid.cells, grid.widths
        table = self._document.add_table(0, len(widths), TABLE_STYLE)
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        style = self._document.styles["Table Text"]
        for place, texts in enumerate(cells):
            together = place == 0 or place + 1 < len(cells) <= _ROWS_KEPT_TOGETHER
            for cell, text in zip(table.add_row().cells, texts, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.style, paragraph.paragraph_format.keep_with_next = style, together or None
                paragraph.add_run(for_xml(text)).bold = place == 0 or None
        for place, row in enumerate(self._document.element.xpath("(//w:tbl)[last()]/w:tr")):
            rules = row.get_or_add_trPr()
            rules.extend(map(element, ["<w:cantSplit/>", *["<w:tblHeader/>"] * (place == 0)]))

    def table(self, title: str, grids: Sequence[Grid], note: str = "") -> None:
        self._caption("Table", title).paragraph_format.keep_with_next = True
        for place, grid in enumerate(grids):
            if place:
                self.paragraph("Continued:", "Small Print").paragraph_format.keep_with_next = True
            self._grid(grid)
        if note:
            self.text(note, "small")

    def figure(self, title: str, picture: Picture, caption: str) -> None:
        run = self.paragraph("", "Figure").add_run()
        run.add_picture(io.BytesIO(picture.content), width=Pt(picture.width))
        for about in run.element.xpath(".//wp:docPr"):
            about.attrib.update({"title": for_xml(clipped(title)), "descr": for_xml(picture.alt)})
        self._caption("Figure", title, f"{caption} {picture.cut}".strip())

    def content(self) -> bytes:
        self._document.save(stream := io.BytesIO())
        return stream.getvalue()
