"""Every pair of learners: is the gap real?"""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.output.charts import verdicts as charts
from assess_core.output.sections.blocks import Block, Chart, Formulas, Text
from assess_core.output.sections.section import (
    COMMAND,
    DOWNLOADS,
    PAGE,
    REPORT,
    Each,
    Exported,
    Topic,
    View,
    place_of,
)
from assess_core.output.tables import verdicts as tables
from assess_core.working.writing import verdict_working

TOPIC = Topic("Verdicts", page="verdicts")
MOST_PAIRS_DRAWN = 15
_MOST_IN_MATRIX = {REPORT: 12, DOWNLOADS: 30}  # learners; a page is as wide as the screen


def _pairs(found: Answer) -> dict[int, str]:
    return {place: f"{each.a} and {each.b}" for place, each in enumerate(found.verdicts)}


def _best_first(found: Answer, place: int) -> list[int]:
    verdict = found.verdicts[place]
    return sorted(place_of(found, name) for name in (verdict.a, verdict.b))


PAIR = Each("pair", _pairs, _best_first, MOST_PAIRS_DRAWN, heading="One pair in full")


def _has_gap(view: View) -> bool:
    return view.pair.difference is not None


@TOPIC.section(when=lambda view: other_views.overall_text(view.found))
def overall(found: Findings, view: View) -> Iterator[Block]:
    yield Text(other_views.overall_text(found))


@TOPIC.section("Gaps, with their intervals", of=Answer, when=lambda view: view.found.ranking[1:])
def gaps(found: Answer, view: View) -> Iterator[Block]:
    caption = (
        "One of a pair is better exactly when its interval excludes zero. An interval that "
        "includes zero leaves it undecided, which does not mean that the two are the same."
    )
    only = None
    if len(found.verdicts) > MOST_PAIRS_DRAWN:
        only = view.chosen.get("learner", found.ranking[0])
        caption += f" Only the pairs of {only} are drawn."
    yield Chart("Gaps, with their intervals", partial(charts.gap_forest, found, only), caption)


@TOPIC.section(
    "Every pair",
    of=Answer,
    when=lambda view: view.found.verdicts,
    shown=~COMMAND,
    export=Exported("verdicts", "Verdicts"),
)
def every_pair(found: Answer, view: View) -> Iterator[Block]:
    learners, listed = len(found.ranking), found.verdicts
    if 2 < learners <= _MOST_IN_MATRIX.get(view.medium, learners):
        caption = f"Read along a row: how that {found.result.noun} does against each column."
        yield Chart("Every pair", partial(charts.verdict_matrix, found), caption)
    if view.medium is REPORT and len(listed) > MOST_PAIRS_DRAWN and found.leading_verdicts:
        yield Text(f"Of {len(listed):,} pairs, these are those of the best scorer.", "small")
        listed = tuple(found.leading_verdicts)
    yield tables.pair_table(found, listed)
    yield Text(
        "p is how often chance alone would give a gap this large between equally good "
        f"{found.result.noun}s. A pair is decided when its adjusted p is below "
        f"{wording.significance(found.question.confidence)}.",
        "small",
    )


@TOPIC.section(of=Answer, each=PAIR, shown=~DOWNLOADS)
def in_words(found: Answer, view: View) -> Iterator[Block]:
    yield Text(view.pair.text)


@TOPIC.section(of=Answer, each=PAIR, when=_has_gap, shown=PAGE)
def gap_working(found: Answer, view: View) -> Iterator[Block]:
    yield Formulas(verdict_working(found, view.pair))


@TOPIC.section(
    "Wins, losses and chances",
    each=PAIR,
    when=lambda view: other_views.pair_remarks(view.found, view.pair),
    shown=PAGE,
    folded=True,
)
def remarks(found: Findings, view: View) -> Iterator[Block]:
    return (Text(remark, "detail") for remark in other_views.pair_remarks(found, view.pair))


@TOPIC.section(each=PAIR, when=_has_gap, shown=PAGE)
def track_record(found: Findings, view: View) -> Iterator[Block]:
    if record := other_views.false_alarms(found, view.pair.test_key):
        yield Text(record.text, "note")


@TOPIC.section(
    "What other tests say, and their false alarm rates",
    each=PAIR,
    when=_has_gap,
    shown=PAGE,
    folded=True,
)
def other_tests(found: Findings, view: View) -> Iterator[Block]:
    yield tables.other_tests(found, view.pair)


@TOPIC.section(
    "Would another shuffle change this?",
    each=PAIR,
    when=lambda view: view.study.shuffles and _has_gap(view),
)
def shuffles(found: Findings, view: View) -> Iterator[Block]:
    every, pair = view.study.reshuffled, view.pair
    yield Text(other_views.shuffle_text(every, pair))
    yield Chart(
        "The gap under each seed",
        partial(charts.shuffle_forest, found, other_views.shuffle_verdicts(every, pair)),
        f"{pair.a} minus {pair.b}, with the rows shuffled in different ways.",
    )
