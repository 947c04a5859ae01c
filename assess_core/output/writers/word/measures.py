"""How much room text takes in Word, and how a table is fitted to the page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np

from assess_core.output.charts.kinds import text_width
from assess_core.output.writers.report import COLUMNS_ABREAST, Cells, pieces_of
from assess_core.output.writers.word.styles import STYLES, TEXT_WIDTH
from assess_core.stats.results import Floats

_EMS_A_PIXEL = 0.55 / 6.8  # from `text_width` to Arial, with a tenth to spare
_BOLD, _LINE = 1.08, 1.18  # a bold letter's width, and the height of a line by its letters
_PADDING, _WIDEST_WORD, _WIDEST_CELL = 8, 130, 260  # in points, as all is here
_INTERVAL = r"\([−\d]\S* to \S+\)"
_WORD, _ESTIMATE = re.compile(rf"{_INTERVAL}|\S+"), re.compile(rf"^([−\d]\S*) (?={_INTERVAL}$)")


def _width(texts: Iterable[str], style: str = "Table Text") -> float:
    """Of the longest line."""
    return max(map(text_width, texts), default=0) * _EMS_A_PIXEL * STYLES[style][0]


def height_of(text: str, style: str, room: float = TEXT_WIDTH) -> float:
    """Rather too much than too little."""
    size, before, after, _ = STYLES[style]
    room /= _BOLD if style in ("Title", "Answer", "Caption") else 1
    lines = (
        ceil(_width([each], style) / room) or 1 for each in f"{text} ".expandtabs().splitlines()
    )
    return before + after + _LINE * size * sum(lines)


def _least(cells: Cells) -> Floats:
    """Each column's width, at which no word and no interval is broken."""
    widths = [
        max(_BOLD * _width(head.split()), _width(_WORD.findall(" ".join(body))))
        for head, *body in zip(*cells, strict=True)
    ]
    return _PADDING + np.minimum(widths, _WIDEST_WORD)


@dataclass(frozen=True)
class Grid:
    """A table, or a piece of one, that is as wide as the text."""

    cells: Cells
    widths: list[float]

    @classmethod
    def of(cls, cells: Cells) -> "Grid":
        """The spare room goes by need. In a narrow column, an interval starts a line of its own."""
        least, whole = (
            _least(cells),
            _PADDING + np.array(list(map(_width, zip(*cells, strict=True)))),
        )
        wanted = np.maximum(np.minimum(whole, _WIDEST_CELL) - least, 0)
        widths = least + wanted * np.clip((TEXT_WIDTH - least.sum()) / max(wanted.sum(), 1), 0, 1)
        widths *= TEXT_WIDTH / widths.sum()
        needed = _PADDING + np.array(list(map(_width, zip(*cells[1:], strict=True))) or 0)
        joints = np.where(needed > widths + 1, r"\1\n", r"\1 ").tolist()
        return cls([list(map(_ESTIMATE.sub, joints, row)) for row in cells], widths.tolist())

    @property
    def height(self) -> float:
        rooms = [max(each - _PADDING, _PADDING) for each in self.widths]
        styles = ["Table Text"] * len(rooms)
        return sum(max(map(height_of, row, styles, rooms)) for row in self.cells)


def grids_of(cells: Cells) -> list[Grid]:
    """In as few pieces as fit the page."""
    for abreast in range(COLUMNS_ABREAST, 2, -1):
        if all(_least(each).sum() <= TEXT_WIDTH for each in pieces_of(cells, abreast)):
            break
    return list(map(Grid.of, pieces_of(cells, abreast)))
