"""The notices that came with a result. The pressing ones stand beside the answer instead."""

from collections.abc import Iterable, Iterator

from assess_core.errors import Notice
from assess_core.findings.answer import Answer
from assess_core.output.sections.blocks import Block, notices
from assess_core.output.sections.section import DOWNLOADS, FullTable, Topic, View
from assess_core.output.tables import numeric as exported

TOPIC = Topic("Notes on the data", page="summary")
_PRESSING_KINDS = ("failure", "threshold", "pooling", "left_out", "unknown_label", "time_blocks")
_MOST_PRESSING = 8


def foremost(said: Iterable[Notice]) -> list[Notice]:
    """What limits the result and then what was decided, as opposed to notes that can be folded."""
    urgent = (each for each in said if each.serious or each.choices or each.kind in _PRESSING_KINDS)
    return sorted(urgent, key=lambda each: (not each.serious, not each.applied))[:_MOST_PRESSING]


def beside_answer(found: Answer) -> list[Notice]:
    return foremost(found.notices)


def remaining(found: Answer) -> list[Notice]:
    shown = beside_answer(found)
    return [each for each in found.notices if each not in shown]


@TOPIC.section(TOPIC.title, of=Answer, when=lambda view: remaining(view.found))
def notes(found: Answer, view: View) -> Iterator[Block]:
    return notices(remaining(found))


TOPIC.add(
    "every_notice",
    of=Answer,
    shown=DOWNLOADS,
    when=lambda view: view.found.notices or view.found.caveats,
    export=FullTable("notices", "Notes and caveats", lambda view: exported.notices(view.found)),
)
