"""Every pair of learners: is the gap real?"""

from collections.abc import Iterator, Sequence
from functools import partial

from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.verdicts.verdict import Verdict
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

TOPIC = Topic("Verdicts", page="verdicts", paper="results")
MOST_PAIRS_DRAWN = 15
_MOST_IN_MATRIX = {REPORT: 12, DOWNLOADS: 30}  # learners; a page is as wide as the screen


def _pairs(found: Answer) -> dict[int, str]:
    return {place: f"{each.a} and {each.b}" for place, each in enumerate(found.verdicts)}


def _best_first(found: Answer, place: int) -> list[int]:
    verdict = found.verdicts[place]
    return sorted(place_of(found, name) for name in (verdict.a, verdict.b))


PAIR = Each("pair", _pairs, _best_first, MOST_PAIRS_DRAWN, heading="One pair in full")


def _only(view: View) -> str | None:
    """The learner whose pairs are shown, where there are too many to show them all."""
    found = view.found
    if len(found.verdicts) <= MOST_PAIRS_DRAWN or not found.best:
        return None
    return view.chosen.get("learner", found.best)


def _has_gap(view: View) -> bool:
    return view.pair.difference is not None


def compared(found: Answer) -> Iterator[Block]:
    """The verdicts in brief, to lead a page that has no table of them."""
    yield Text(found.comparison, "answer")
    yield from (Text(reason, "note") for reason in found.reasons(found.leading_verdicts))


@TOPIC.section(of=Answer, when=lambda view: view.found.ranking[2:], shown=REPORT | COMMAND)
def overview(found: Answer, view: View) -> Iterator[Block]:
    """The page starts with it, and with one pair the summary has it."""
    yield Text(found.comparison)


@TOPIC.section(
    "Gaps, with their intervals",
    of=Answer,
    when=lambda view: any(verdict.interval for verdict in view.found.verdicts),
)
def gaps(found: Answer, view: View) -> Iterator[Block]:
    caption = (
        "One of a pair is better exactly when its interval excludes zero. An interval that "
        "includes zero leaves it undecided, which does not mean that the two are the same."
    )
    if only := _only(view):
        caption += f" Only the pairs of {only} are drawn."
    yield Chart(
        "Gaps, with their intervals", partial(charts.gap_forest, found, only), caption, "gaps"
    )


@TOPIC.section(
    "Every pair",
    of=Answer,
    when=lambda view: view.found.verdicts,
    export=Exported("verdicts", "Verdicts"),
)
def every_pair(found: Answer, view: View) -> Iterator[Block]:
    learners, listed = len(found.ranking), found.verdicts
    tested = any(each.p_adjusted is not None for each in listed)
    if tested and 2 < learners <= _MOST_IN_MATRIX.get(view.medium, learners):
        caption = f"Read along a row: how that {found.result.noun} does against each column."
        yield Chart("Every pair", partial(charts.verdict_matrix, found), caption)
    if view.medium in PAGE | REPORT and (only := _only(view)):
        yield Text(f"Of {len(listed):,} pairs, these are those of {only}.", "small")
        own = (each for each in listed if only in (each.a, each.b))
        listed = tuple(sorted(own, key=lambda each: place_of(found, each.rival_of(only))))
    yield tables.pair_table(found, listed)
    yield from (Text(reason, "note") for reason in found.reasons(listed))
    if how := _how_decided(found, listed):
        yield Text(how, "small" if view.medium is PAGE else "detail")


def _how_decided(found: Answer, listed: Sequence[Verdict]) -> str:
    question, said = found.question, []
    if tests := dict.fromkeys(each.test for each in listed if each.deciding_p is not None):
        judged = sum(each.difference is not None for each in found.verdicts)
        said.append(
            f"Test: {'; '.join(tests)}. Its p is how often chance alone would give a gap this "
            f"large between equally good {found.result.noun}s. A pair is decided when its adjusted "
            f"p is below {wording.significance(question.confidence)}."
        )
        if question.adjusted_for(judged) > 1:
            said.append(f"Both p and the interval allow for {judged:,} pairs.")
    if any(each.outcome == "equivalent" for each in listed):
        said.append(
            "Two are practically equivalent when their own interval, with no allowance for other "
            "pairs, lies inside your margin."
        )
    return wording.sentences(*said)


@TOPIC.section(of=Answer, each=PAIR, shown=PAGE)
def in_words(found: Answer, view: View) -> Iterator[Block]:
    pair = view.pair
    statement = "" if pair.statement == found.comparison else pair.statement
    if said := wording.sentences(statement, pair.evidence, pair.advice):
        yield Text(said)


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


@TOPIC.section(each=PAIR, when=lambda view: view.pair.deciding_p is not None, shown=PAGE)
def track_record(found: Findings, view: View) -> Iterator[Block]:
    if record := other_views.false_alarms(found, view.pair.test_key):
        yield Text(record.text, "warning" if found.test_caution else "note")


@TOPIC.section(
    "What other tests say, and their false alarm rates",
    each=PAIR,
    when=_has_gap,
    shown=PAGE,
    folded=True,
)
def other_tests(found: Findings, view: View) -> Iterator[Block]:
    yield Text("None of these decides the verdict, and none allows for other pairs.", "small")
    yield tables.other_tests(found, view.pair)
    if overall := other_views.overall_text(found):
        yield Text(overall, "detail")


@TOPIC.section(
    "Would another shuffle change this?",
    each=PAIR,
    when=lambda view: view.study.shuffles and _has_gap(view),
    brief=True,
)
def shuffles(found: Findings, view: View) -> Iterator[Block]:
    every, pair = view.study.reshuffled, view.pair
    yield Text(other_views.shuffle_text(every, pair))
    yield Chart(
        "The gap under each seed",
        partial(charts.shuffle_forest, found, other_views.shuffle_verdicts(every, pair)),
        f"{pair.a} minus {pair.b}, with the rows shuffled in different ways.",
    )
