"""Whom it works for: the scores and verdicts in each subgroup, and whether they really differ."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from assess_core.data.phrases import listing, quote
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.subgroups.differences import in_brief
from assess_core.findings.subgroups.subgroup import Breakdown, Divided
from assess_core.output.charts import subgroups as charts
from assess_core.output.sections.blocks import Block, Chart, Text, notices
from assess_core.output.sections.section import DOWNLOADS, PAGE, Exported, Topic, View, each_learner
from assess_core.output.sections.verdicts import PAIR
from assess_core.output.tables import subgroups as tables
from assess_core.output.tables.kinds import capitalised
from assess_core.stats.multiple import ADJUSTMENTS

TOPIC = Topic("Subgroups", page="subgroups", paper="results")
_MOST_DRAWN = 3  # learners in one chart, and rivals with a chart each


def _ranked(found: Divided, first: str | None = None) -> list[str]:
    """The learners with a score: this one first, then the recommended one, then by rank."""
    best = found.best
    return sorted(found.ranking, key=lambda name: (name != first, name != best))


def _learners(view: View) -> list[str]:
    """The first is the one that the answer and the four rates are about."""
    return _ranked(view.found, view.chosen.get("learner"))


def breakdown_of(view: View) -> Breakdown:
    """A report without the data has its own, with numbers for names."""
    return view.chosen.get("breakdown") or view.found.breakdown


def methods(view: View) -> Iterator[str]:
    """For the methods paragraph."""
    if not (view.is_of(Divided) and (columns := breakdown_of(view).columns)):
        return
    yield (
        f"The scores were also computed within the subgroups of {listing(columns)}. Differences "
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


# A page offers the choice here. The other media speak of the recommended learner.
TOPIC.add(
    "subgroup_learner",
    of=Divided,
    each=each_learner(lambda found: _ranked(found) if found.ranking[1:] else ()),
    shown=PAGE,
)


@TOPIC.section(of=Divided, when=lambda view: view.found.question.by, shown=~DOWNLOADS, brief=True)
def do_they_differ(found: Divided, view: View) -> Iterator[Block]:
    breakdown, names = breakdown_of(view), _learners(view)
    by_column = [breakdown.score_differences(each, names) for each in breakdown.columns if names]
    for answer, more in map(in_brief, by_column):
        yield Text(answer, "answer")
        if more:
            yield Text(more)
    if any(first.outcome == "undecided" and first.p_value for first, *_ in by_column):
        yield Text(
            f"A difference that is not shown may still exist. More {found.unit}s could show it.",
            "small",
        )
    yield from notices(breakdown.obstacles + breakdown.notices)


@TOPIC.section(of=Divided, when=_has_subgroups)
def subgroup_scores(found: Divided, view: View) -> Iterator[Block]:
    breakdown, names = breakdown_of(view), _learners(view)[:_MOST_DRAWN]
    caption = "A dot is a score, and its line the range in which the true score plausibly lies."
    if any(each.obstacle(name) for each in breakdown.subgroups for name in names):
        caption += f" A faint one rests on too few {found.unit}s to judge."
    if len(names) < len(found.ranking):
        caption += f" Only {len(names)} of {len(found.ranking):,} {found.result.noun}s are drawn."
    yield Chart("Scores by subgroup", partial(charts.score_forest, breakdown, names), caption)


def _rates_help(found: Findings) -> str:
    label = quote(found.evaluation.classes[found.positive_index])
    text = (
        f"Sensitivity (recall) is the share of the {label} rows that are found, and specificity "
        "the share of the others that are rightly left alone. The positive predictive value (PPV, "
        f"or precision) is how often a prediction of {label} is right, and the negative one (NPV) "
        "how often any other is."
    )
    if found.question.prevalence:
        return f"{text} Those two assume the same prevalence in every subgroup."
    return f"{text} Those two also depend on how common {label} is in a subgroup."


@TOPIC.section(
    "Sensitivity, specificity, PPV and NPV", when=_has_subgroups, shown=~DOWNLOADS, brief=True
)
def subgroup_rates(found: Findings, view: View) -> Iterator[Block]:
    breakdown, name = breakdown_of(view), _learners(view)[0]
    if found.contingency(name) is None:
        yield Text(f"These need a cut-off, to turn the scores of {name} into classes.", "note")
        return
    focus = found.question.focus_of(found.evaluation, tables.RATES[0])
    about = f"{focus}-averaged over the classes"
    if isinstance(focus, int):
        about = f"for the class {quote(found.positive)}"
    yield Text(f"{name}, {about}, with {wording.level(found.question.confidence)} intervals.")
    yield tables.rates(breakdown, name)
    guide = "Choose a positive class to see these for one class against the rest."
    guide = _rates_help(found) if isinstance(focus, int) else guide
    if any(e.score(name, m.key).value is None for e in breakdown.subgroups for m in tables.RATES):
        guide += " A score is undefined where a subgroup has none of the rows that it needs."
    yield Text(guide, "small")


TOPIC.add_table(
    Exported("subgroup_rates", "Four rates by subgroup"),
    lambda view: tables.rates(breakdown_of(view), view.learner),
    each=each_learner(lambda found: filter(found.contingency, _ranked(found))),
    when=_has_subgroups,
)


@TOPIC.section(
    "The numbers in each subgroup",
    paper="supplement",
    of=Divided,
    when=_has_subgroups,
    folded=True,
    export=Exported("subgroups", "Subgroups"),
)
def subgroup_numbers(found: Divided, view: View) -> Iterator[Block]:
    breakdown = breakdown_of(view)
    level = wording.level(found.question.confidence)
    yield Text(f"{capitalised(found.subject())}, with {level} intervals.", "detail")
    yield tables.by_subgroup(breakdown)


@TOPIC.section(
    "Whether each score differs",
    paper="supplement",
    of=Divided,
    when=_has_subgroups,
    shown=~DOWNLOADS,
    folded=True,
)
def subgroup_tests(found: Divided, view: View) -> Iterator[Block]:
    yield tables.score_tests(breakdown_of(view))
    if found.question.adjust == "none":
        yield Text(
            "No adjustment allows for the number of subgroups, so some may differ by chance.",
            "note",
        )


def _outcomes(breakdown: Breakdown) -> str:
    """Each outcome with the subgroups that have it."""
    places: dict[str, list[str]] = {}
    for each in (each for each in breakdown.subgroups if each.outcome):
        places.setdefault(each.outcome, []).append(tables.name_of(breakdown, each))
    return " ".join(f"Within {listing(v, most=6)}, {outcome}." for outcome, v in places.items())


def _has_gaps(view: View, place: int) -> bool:
    return any(e.verdicts[place].difference is not None for e in breakdown_of(view).subgroups)


def _gap_chart(view: View, place: int) -> Chart:
    pair, draw = view.found.verdicts[place], partial(charts.gap_forest, breakdown_of(view), place)
    return Chart("The gap by subgroup", draw, f"{pair.a} minus {pair.b}, with its intervals.")


@TOPIC.section(
    "Which is better within each subgroup?",
    of=Divided,
    when=lambda view: _outcomes(breakdown_of(view)),
    shown=~DOWNLOADS,
    folded=True,
)
def subgroup_winners(found: Divided, view: View) -> Iterator[Block]:
    breakdown, (name, *rivals) = breakdown_of(view), _learners(view)
    yield Text(_outcomes(breakdown))
    yield Text(
        "A gap that is decided in one subgroup and undecided in another need not differ between "
        "them, so that is tested too.",
        "small",
    )
    places = {frozenset((each.a, each.b)): place for place, each in enumerate(found.verdicts)}
    for rival in rivals[:_MOST_DRAWN]:
        pair = frozenset((name, rival))
        if _has_gaps(view, places[pair]):
            yield from (
                Text(each.text) for each in breakdown.differences if {each.a, each.b} == pair
            )
            chart = _gap_chart(view, places[pair])
            yield replace(chart, title=f"{chart.title}: {name} and {rival}")


TOPIC.add(
    "subgroup_gaps",
    of=Divided,
    blocks=lambda _, view: [_gap_chart(view, view.chosen["pair"])],
    each=PAIR,
    when=lambda view: _has_gaps(view, view.chosen["pair"]),
    shown=DOWNLOADS,
)
TOPIC.add_table(
    Exported("subgroup_verdicts", "Verdicts by subgroup"),
    lambda view: tables.pairs_by_subgroup(breakdown_of(view)),
    of=Divided,
    when=lambda view: _has_subgroups(view) and view.found.verdicts,
)
TOPIC.add_table(
    Exported("subgroup_differences", "Whether subgroups differ"),
    lambda view: tables.subgroup_differences(breakdown_of(view)),
    of=Divided,
    when=_has_subgroups,
)
