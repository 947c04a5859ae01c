"""What only a result of marks says. Each section joins the chapter of its counterpart."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from assess_core.data.phrases import count
from assess_core.findings import wording
from assess_core.findings.marks import listed_items
from assess_core.findings.marks.standings import Standings
from assess_core.output.charts.costs import quality_against_cost
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.rows import LISTED, MOST_SHOWN, TOPIC, listing
from assess_core.output.sections.section import PAGE, REPORT, Each, Exported, Topic, View
from assess_core.output.sections.verdicts import PAIR
from assess_core.output.tables.table import ResultTable, columns_of
from assess_core.stats.results import Ints

COSTS = Topic("Quality against cost", page="summary")
ITEMS = Topic("Items behind the verdicts", page=LISTED.page, paper="nowhere")
EVERY_ITEM = Topic(TOPIC.title, paper="nowhere")
_PAIR = Each("pair", PAIR.options, PAIR.rank, 3, heading="Where two differ")


@COSTS.section(COSTS.title, of=Standings, paper="results", when=lambda view: view.found.cheapest)
def against_cost(found: Standings, view: View) -> Iterator[Block]:
    better = "higher" if found.metric.higher_is_better else "lower"
    caption = (
        f"Further left is cheaper, and {better} is better. The lines are "
        f"{wording.level(found.question.confidence)} intervals."
    )
    yield Chart(COSTS.title, partial(quality_against_cost, found), caption)


def _listed(found: Standings, places: Ints, view: View, *names: str) -> Iterator[Block]:
    if view.medium is PAGE or found.sheet.data is not None:
        yield from listing(partial(listed_items.item_frame, found, names=names), places, view)


@ITEMS.section(of=Standings, each=_PAIR, shown=PAGE | REPORT)
def differing_items(found: Standings, view: View) -> Iterator[Block]:
    pair = a, b = view.pair.a, view.pair.b
    places = listed_items.differing(found, pair)
    text = f"{a} and {b} differ on {len(places):,} of {count(found.size, 'item')}."
    if len(places):
        ahead = int(np.sum(np.subtract(*listed_items.merits(found, pair).T) > 0))
        text += f" {a} does better on {ahead:,} of them and {b} on {len(places) - ahead:,}."
    yield Text(text, "answer" if view.medium is PAGE else "plain")
    yield from _listed(found, places, view, a, b)


def _passes(view: View) -> bool:
    return view.found.sheet.pass_or_fail


@ITEMS.section("Where all fail", of=Standings, when=_passes, shown=PAGE | REPORT)
def all_fail(found: Standings, view: View) -> Iterator[Block]:
    places, (first, *others) = listed_items.all_fail(found), found.names
    who = f"All {len(others) + 1}" if others[1:] else "Both" if others else first
    fail = f"{'' if found.sheet.tries is None else 'usually '}{'fail' if others else 'fails'}"
    text = f"{who} {fail} on {len(places):,} of {count(found.size, 'item')}."
    if len(places) and others:
        text += " Check how they are marked: an item that none passes may be at fault."
    yield Text(text)
    yield from _listed(found, places, view)


@EVERY_ITEM.section(of=Standings, when=lambda view: view.study.has_data, shown=REPORT)
def first_items(found: Standings, view: View) -> Iterator[Block]:
    first = np.arange(min(found.size, MOST_SHOWN[REPORT][0]))
    yield Text(f"The first {len(first):,} of {count(found.size, 'item')}.", "small")
    yield from _listed(found, first, view)


def _add_items(
    topic: Topic,
    key: str,
    title: str,
    places: Callable[[Standings], Ints],
    when: Callable[[View], object],
    *,
    lists_data: bool = True,
) -> None:
    def size(view: View) -> tuple[int, int]:
        data = view.found.sheet.data
        return len(places(view.found)), 2 + len(view.found.names) + (
            0 if data is None else data.shape[1]
        )

    def table(view: View) -> ResultTable:
        return ResultTable(
            lambda: columns_of(listed_items.item_frame(view.found, places(view.found)))
        )

    # Without the table's own columns, the marks of every item are results, as predictions are.
    rest = None if lists_data else lambda view: True
    topic.add_table(Exported(key, title, size, True, rest), table, of=Standings, when=when)


_add_items(
    ITEMS,
    "differences",
    "Items that differ",
    listed_items.differing,
    lambda view: view.found.verdicts,
)
_add_items(ITEMS, "all_wrong", "Items that all fail", listed_items.all_fail, _passes)
_add_items(
    EVERY_ITEM,
    "marks",
    "Marks by item",
    lambda found: np.arange(found.size),
    lambda view: True,
    lists_data=False,
)
