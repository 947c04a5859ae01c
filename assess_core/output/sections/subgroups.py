"""Whom it works for: the scores and verdicts in each subgroup, and whether they really differ."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from assess_core.data.phrases import listing
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.subgroups.differences import in_brief
from assess_core.findings.subgroups.subgroup import Breakdown
from assess_core.output.charts import subgroups as charts
from assess_core.output.sections.blocks import Block, Chart, Text, notices
from assess_core.output.sections.section import DOWNLOADS, Exported, Topic, View
from assess_core.output.sections.verdicts import PAIR
from assess_core.output.tables.kinds import capitalised
from assess_core.output.tables.subgroups import by_subgroup, pairs_by_subgroup, subgroup_differences
from assess_core.stats.multiple import ADJUSTMENTS

TOPIC = Topic("Subgroups", page="subgroups")
_PAIR = replace(PAIR, most_in_report=3, heading="The gap in each subgroup")
_MOST_DRAWN = 6  # learners


def breakdown_of(view: View) -> Breakdown:
    """A report without the data has its own, with numbers for names."""
    return view.chosen.get("breakdown") or view.found.breakdown


def methods(view: View) -> Iterator[str]:
    """For the methods paragraph."""
    if not (view.is_of(Findings) and (columns := breakdown_of(view).columns)):
        return
    yield (
        f"The same predictions were scored within the subgroups of {listing(columns)}. Differences "
        "between subgroups were tested by Cochran's Q, with standard errors recovered from the "
        "subgroups' intervals."
    )
    if (adjust := view.found.question.adjust) != "none":
        yield (
            f"These tests, and the comparisons within all the subgroups, were each adjusted as one "
            f"family by {ADJUSTMENTS[adjust][0]}'s method."
        )


def _has_subgroups(view: View) -> bool:
    return bool(breakdown_of(view).columns and view.found.ranking)


def _has_gaps(view: View) -> bool:
    verdicts = (each.verdicts[view.chosen["pair"]] for each in breakdown_of(view).subgroups)
    return any(verdict.difference is not None for verdict in verdicts)


def _outcomes(breakdown: Breakdown, column: str) -> str:
    """Each outcome with the subgroups that have it."""
    places: dict[str, list[str]] = {}
    for each in breakdown.subgroups:
        if each.column == column and each.outcome:
            places.setdefault(each.outcome, []).append(each.value)
    return " ".join(f"{outcome}: {listing(values, most=6)}." for outcome, values in places.items())


@TOPIC.section(when=lambda view: view.found.question.by, shown=~DOWNLOADS)
def do_they_differ(found: Findings, view: View) -> Iterator[Block]:
    breakdown = breakdown_of(view)
    for column in breakdown.columns:
        own = [each for each in breakdown.differences if each.column == column]
        yield Text(in_brief(found, column, own), "answer")
        if outcomes := _outcomes(breakdown, column):
            yield Text(outcomes)
    yield from notices(breakdown.obstacles + breakdown.notices)


@TOPIC.section(when=_has_subgroups)
def subgroup_scores(found: Findings, view: View) -> Iterator[Block]:
    breakdown = breakdown_of(view)
    caption = f"The same predictions, scored by {listing(breakdown.columns)}."
    if len(found.ranking) > 1 and found.question.adjust != "none":
        caption += " The verdicts allow for the number of subgroups."
    if not all(each.judged for each in breakdown.subgroups):
        caption += " A faint score rests on too few rows to judge."
    if len(found.ranking) > _MOST_DRAWN:
        caption += f" Only the best {_MOST_DRAWN} are drawn."
    draw = partial(charts.score_forest, breakdown, found.ranking[:_MOST_DRAWN])
    yield Chart("Scores by subgroup", draw, caption)


@TOPIC.section(
    "The numbers in each subgroup",
    when=_has_subgroups,
    folded=True,
    export=Exported("subgroups", "Subgroups"),
)
def subgroup_numbers(found: Findings, view: View) -> Iterator[Block]:
    breakdown = breakdown_of(view)
    level = wording.level(found.question.confidence)
    yield Text(f"{capitalised(found.subject())}, with {level} intervals.", "detail")
    yield by_subgroup(breakdown)
    tested = (each for each in breakdown.differences if each.p_value is not None)
    yield from (Text(each.text) for each in tested if each.b is None)
    if found.question.adjust == "none":
        yield Text(
            "No adjustment allows for the number of subgroups, so some may differ by chance.",
            "note",
        )


@TOPIC.section(each=_PAIR, when=_has_gaps)
def subgroup_gaps(found: Findings, view: View) -> Iterator[Block]:
    breakdown, pair = breakdown_of(view), (view.pair.a, view.pair.b)
    yield from (Text(each.text) for each in breakdown.differences if (each.a, each.b) == pair)
    yield Chart(
        "The gap by subgroup",
        partial(charts.gap_forest, breakdown, view.chosen["pair"]),
        f"{pair[0]} minus {pair[1]}, with the intervals that decided the verdicts. A gap that is "
        "decided in one subgroup and undecided in another need not differ between them.",
    )


TOPIC.add_table(
    Exported("subgroup_verdicts", "Verdicts by subgroup"),
    lambda view: pairs_by_subgroup(breakdown_of(view)),
    when=lambda view: _has_subgroups(view) and view.found.verdicts,
)
TOPIC.add_table(
    Exported("subgroup_differences", "Whether subgroups differ"),
    lambda view: subgroup_differences(breakdown_of(view)),
    when=_has_subgroups,
)
