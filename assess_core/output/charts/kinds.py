"""What a chart is: plain text, numbers and looks, with nothing of any drawing library.

A chart is a `Forest` or a `Plot`. A plot holds five kinds of mark: `Series`, `Band`, `Bars`,
`HeatMap` and `ReferenceLine`. A forest lays itself out as a plot, so a renderer needs to draw
only those. Text is never markup, and a line feed in it starts a new line. Sizes are in pixels.
A chart's width is not known here, so its texts are laid out to fit a phone.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import wrap
from typing import Literal, TypeAlias
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = Sequence[float] | NDArray[np.number]
Side = Literal[
    "centre", "top", "bottom", "left", "right",
    "top left", "top right", "bottom left", "bottom right",
]  # fmt: skip

# After Okabe and Ito's colours for colour-blind readers, without their black and pale yellow.
COLOURS = ("#1f7fc1", "#e08a00", "#00996f", "#cc6aa3", "#d5500a", "#56b4e9", "#8a75d6", "#a39420")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
ACCENT, WARNING, NEUTRAL = "#178a93", "#d5500a", "#85909a"
_LONGEST_WHOLE_WORD = 24
NARROWEST, _MARGINS = 350, 45  # of a whole chart
_LETTER = 6.8  # the usual width of a small letter


@dataclass(frozen=True)
class Look:
    """How a mark is drawn. Symbol and dash back up the colour."""

    colour: str = NEUTRAL
    symbol: str = "circle"
    dash: str = "solid"
    opacity: float = 1
    size: float = 11  # of a marker
    width: float = 2.5  # of a line or an interval
    hollow: bool = False

    @classmethod
    def at(cls, place: int) -> "Look":
        """The look that the learner at this place has in every chart."""
        colour, symbol, dash = (each[place % len(each)] for each in (COLOURS, SYMBOLS, DASHES))
        return cls(colour, symbol, dash)


DOTTED = Look(dash="dot", width=1.5)
GRID = Look(opacity=0.22, width=1)


@dataclass(frozen=True)
class Axis:
    title: str = ""
    percent: bool = False
    limits: tuple[float, float] | None = None  # from the left or the bottom; None fits the marks
    from_zero: bool = False
    log: bool = False
    ticks: Sequence[float] | None = None  # None leaves them to the renderer; () draws none
    names: Sequence[str] = ()  # stand at 0, 1, 2 and so on, in place of ticks
    grid: bool = True
    on_top: bool = False


@dataclass(frozen=True)
class Series:
    """Points, a line through them, or only their labels. With no points, a legend entry."""

    x: Numbers
    y: Numbers
    look: Look = Look()
    name: str = ""
    style: Literal["line", "steps", "points", "line and points", "labels"] = "line"
    x_interval: tuple[Numbers, Numbers] | None = None  # each point's low and high end
    y_interval: tuple[Numbers, Numbers] | None = None
    sizes: Numbers | None = None  # of each marker, in place of the look's
    labels: Sequence[str] = ()
    label_side: Side = "top"
    hover: Sequence[str] = ()  # by default, a named series shows its name and coordinates


@dataclass(frozen=True)
class Band:
    """Shading between two lines."""

    x: Numbers
    low: Numbers
    high: Numbers
    colour: str
    name: str = ""
    opacity: float = 0.14


@dataclass(frozen=True)
class Bars:
    places: Numbers
    lengths: Numbers
    look: Look
    name: str = ""
    horizontal: bool = False
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class HeatMap:
    """A value of 0 takes the first shade, 1 the second, a fraction a blend, and NaN none."""

    values: NDArray[np.number]
    shades: Sequence[Look]
    x: Numbers | None = None  # the centres of the columns; by default 0, 1, 2 and so on
    y: Numbers | None = None
    gaps: tuple[int, int] = (0, 0)  # between columns, and between rows
    labels: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    label_size: int = 14
    hover: Mapping[tuple[int, int], str] = field(default_factory=dict)  # these can be clicked
    outlined: Sequence[int] = ()  # the row and column of one cell


@dataclass(frozen=True)
class ReferenceLine:
    """A line across the whole plot at a value of one axis, or shading up to a second value."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""
    label_side: Side = "top"  # or left or right of a line at x, or below a line at y
    look: Look = DOTTED
    to: float | None = None


Mark: TypeAlias = Series | Band | Bars | HeatMap | ReferenceLine


@dataclass(frozen=True)
class Plot:
    """Marks with the same name share one legend entry: the first that is not a band, if any."""

    x: Axis
    y: Axis
    marks: Sequence[Mark]
    height: int = 380
    legend: Literal["above", "below", "none"] = "above"
    square: bool = False  # a unit is as long on both axes
    least_width: int = 0  # on a narrower screen it scrolls sideways


@dataclass(frozen=True)
class Whisker:
    """One row of a forest plot: an estimate with its interval."""

    name: str
    value: float
    low: float
    high: float
    look: Look
    label: str
    hover: str
    within: str = ""  # the interval in words, for paper

    @property
    def in_full(self) -> str:
        return f"{self.label} ({self.within})" if self.within else self.label


@dataclass(frozen=True)
class Forest:
    rows: Sequence[Whisker]
    axis: Axis
    marks: Sequence[Mark] = ()  # drawn over the rows, which lie at y = 0, 1, 2 and so on
    height: int | None = None  # None fits the rows

    def _label(self, row: Whisker, room: float) -> tuple[str, Side]:
        """Above its point, or else towards the middle, and on two lines if that is too tight."""
        ends = [end for each in self.rows for end in (each.low, each.high)]
        ends += [mark.at for mark in self.marks if isinstance(mark, ReferenceLine)]
        low, high = self.axis.limits or (min(ends), max(ends))
        before = room * (row.value - low) / (high - low) if high > low else room / 2
        width, after = text_width(row.label), room - before
        if width / 2 <= min(before, after + _MARGINS / 2):  # the right has a margin, the left names
            return row.label, "top"
        fits = width + 20 <= max(before, after)
        label = row.label if fits else row.label.replace(" ", "\n", 1)
        return label, "top right" if before < after else "top left"

    def plot(self) -> Plot:
        names = named_axis([row.name for row in self.rows], 26, down=True)
        labels = [self._label(row, room_beside(names)) for row in self.rows]
        whiskers = [
            Series(
                [row.value],
                [place],
                row.look,
                style="points",
                x_interval=([row.low], [row.high]),
                labels=[label],
                label_side=side,
                hover=[row.hover],
            )
            for place, (row, (label, side)) in enumerate(zip(self.rows, labels, strict=True))
        ]
        has_legend = any(isinstance(mark, Series) and mark.name for mark in self.marks)
        frame = 135 if has_legend else 115
        least = 64 if any("\n" in label for label, _ in labels) else 48
        height = self.height or frame + max(least, name_height(names)) * len(self.rows)
        axis = replace(self.axis, title=self.axis.title.replace(", with", ",\nwith"))
        return Plot(axis, names, [*whiskers, *self.marks], height)


ChartData: TypeAlias = Forest | Plot


def wrapped(text: str, width: int) -> str:
    """As wide as this many small letters. Only a very long word is cut, at best after a sign."""

    def lines(line: str) -> list[str]:
        letter = max(_LETTER, text_width(line) / max(len(line), 1))
        usual, most = (
            round(n * _LETTER / letter) for n in (width, max(width, _LONGEST_WHOLE_WORD))
        )
        pieces = re.compile(rf".{{1,{most}}}$|.{{0,{most - 1}}}[_./-]|.{{{most}}}")
        parts = wrap(line, max(usual, 1), break_long_words=False, break_on_hyphens=False)
        return [piece for part in parts for piece in pieces.findall(part)]

    return "\n".join(part for line in text.splitlines() for part in lines(line))


def text_width(text: str) -> float:
    """About how wide its longest line is."""

    def letters(sign: str) -> float:
        return 2 if east_asian_width(sign) in "WF" else 1.3 if sign.isupper() else 1

    return _LETTER * max((sum(map(letters, line)) for line in text.splitlines()), default=0)


def room_beside(y: Axis) -> float:
    """How wide the marks' area is on a phone, beside the names or ticks of this axis."""
    labels = max(map(text_width, y.names), default=0 if y.ticks == () else 35)
    return NARROWEST - _MARGINS - labels - (30 if y.title else 0)


def with_fitting_titles(plot: Plot) -> Plot:
    """A title is centred on its axis, and would be cut off where it is much longer."""
    across = wrapped(plot.x.title, int(max(room_beside(plot.y) + _MARGINS, 140) / _LETTER))
    up = wrapped(plot.y.title, int(max(plot.height - 80, 140) / _LETTER))
    added = across.count("\n") - plot.x.title.count("\n")
    x, y = replace(plot.x, title=across), replace(plot.y, title=up)
    return replace(plot, x=x, y=y, height=plot.height + 19 * added)


def named_axis(
    names: Sequence[str], width: int = 22, title: str = "", *, down: bool = False
) -> Axis:
    first, last = -0.5, len(names) - 0.5
    limits = (last, first) if down else (first, last)
    return Axis(title, limits=limits, names=[wrapped(name, width) for name in names], grid=False)


def name_height(axis: Axis) -> int:
    """The room that the name with the most lines needs."""
    return 14 + 19 * max((name.count("\n") + 1 for name in axis.names), default=1)


def legend_entry(name: str, look: Look) -> Series:
    return Series([], [], look, name, "points")
