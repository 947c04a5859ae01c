"""What a section is made of. A chart or a table is made only when something draws it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from assess_core.errors import Choice, Notice
from assess_core.output.charts.kinds import ChartData
from assess_core.output.tables.table import ResultTable
from assess_core.working.steps import Working

Tone = Literal[
    "plain",
    "answer",
    "alarm",  # an answer that is bad news
    "detail",  # a fact in small type
    "small",  # help with reading, which the command leaves out
    "label",  # a small heading in the report's summary, drawn nowhere else
    "note",
    "warning",
    "verbatim",  # keeps its line breaks
    "code",
    "reference",  # a line of a bibliography
]
FigureKey = Literal[
    "forest", "ranks", "gaps", "roc", "precision_recall", "calibration", "decision", "gains",
    "contingency", "importance",
]  # fmt: skip


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"
    choices: tuple[Choice, ...] = ()  # that undo what it says; only a page and the command can


@dataclass(frozen=True)
class Chart:
    title: str  # names the downloaded file, and the chart for a screen reader
    draw: Callable[[], ChartData]
    caption: str = ""
    key: FigureKey | None = None  # if the command can write it to a file


@dataclass(frozen=True)
class Formulas:
    """A calculation step by step. Only a page can typeset it."""

    working: Working
    label: str = "Show the working"


Block: TypeAlias = Text | Chart | ResultTable | Formulas


def remark_of(block: Block) -> str:
    """Its caveat or its help with reading, as opposed to a result."""
    if isinstance(block, Text):
        return block.text if block.tone in ("small", "note", "warning") else ""
    return block.caption if isinstance(block, Chart) else ""


def notices(found: Iterable[Notice]) -> Iterator[Text]:
    return (Text(each.text, "warning" if each.serious else "note", each.choices) for each in found)
