"""Each learner's scores with their intervals, or its mean rank over many data sets."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings import wording
from assess_core.findings.answer import RowAnswer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.charts.scores import proportion_forest, score_forest
from assess_core.output.charts.verdicts import critical_difference_chart
from assess_core.output.sections.blocks import Block, Chart, Formulas, Text
from assess_core.output.sections.section import (
    COMMAND,
    DOWNLOADS,
    PAGE,
    REPORT,
    Exported,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.tables import scores as tables
from assess_core.output.tables.kinds import listed_metric
from assess_core.working.writing import score_working

TOPIC = Topic("Scores", page="summary", paper="brief")
INTERVALS = Topic("Every metric", page="intervals")
LEARNER = each_learner(lambda found: found.ranking)
_MOST_LEARNERS_ABREAST = 6


def score_chart(found: RowAnswer, caption: str = "") -> Chart:
    return Chart("Scores, with their intervals", partial(score_forest, found), caption, "forest")


def with_methods(found: RowAnswer) -> Iterator[Block]:
    yield tables.interval_methods(found)
    if method := tables.shared_method(found):
        yield Text(method, "small")


@TOPIC.section("Leaderboard", of=RowAnswer, brief=True, export=Exported("scores", "Scores"))
def leaderboard(found: RowAnswer, view: View) -> Iterator[Block]:
    if found.ranking:
        baseline = ""
        if isinstance(found, Findings) and found.baseline_score is not None:
            baseline = f"The baseline always says “{found.baseline_class}”."
        if view.medium is PAGE:
            baseline = (
                f"An interval is the range in which the true score plausibly lies. {baseline}"
            )
        yield score_chart(found, baseline.strip())
    yield tables.leaderboard(found, brief=view.brief)
    if found.ranking[1:]:
        yield Text(
            f"Places are those that the verdicts leave open: a {found.result.noun} that could "
            "come first is not ruled out.",
            "small",
        )


def _share_splits(view: View) -> bool:
    """Learners with samples of their own have no baseline, and no splits in common."""
    found = view.found
    return bool(found.evaluation.split_count > 1 and found.baseline and found.ranking)


@TOPIC.section(
    "Scores fold by fold",
    when=_share_splits,
    shown=PAGE | DOWNLOADS,
    folded=True,
    export=Exported(
        "splits",
        "Scores by split",
        lambda view: (view.found.evaluation.split_count, 2 + len(view.found.ranking)),
    ),
)
def splits(found: Findings, view: View) -> Iterator[Block]:
    yield tables.by_split(found).scrolling()


@TOPIC.section("Mean ranks", of=Rankings, brief=True, export=Exported("ranks", "Mean ranks"))
def ranks(found: Rankings, view: View) -> Iterator[Block]:
    if found.overall and (view.medium is PAGE or view.brief):  # elsewhere it leads the verdicts
        yield Text(found.overall)
    yield Chart(
        "Mean ranks",
        partial(critical_difference_chart, found),
        "A grey bar joins learners whose mean ranks are closer than Nemenyi's critical difference. "
        "It is a rough guide; the verdicts use Wilcoxon's test on each pair.",
        "ranks",
    )
    yield tables.mean_ranks(found)


@TOPIC.section(
    "On each data set",
    of=Rankings,
    shown=~COMMAND,
    paper="results",
    export=Exported("scores", "Scores"),
)
def by_data_set(found: Rankings, view: View) -> Iterator[Block]:
    yield tables.on_each_data_set(found)


@INTERVALS.section(of=RowAnswer, each=LEARNER, shown=PAGE)
def interval(found: RowAnswer, view: View) -> Iterator[Block]:
    yield Text(found.score_text(view.learner), "answer")
    yield score_chart(
        found,
        "Intervals made this way contain the true value in about "
        f"{wording.level(found.question.confidence)} of experiments. "
        "Two that overlap can still differ: Verdicts tests the gap itself.",
    )
    yield from with_methods(found)
    if isinstance(found, Findings) and (record := other_views.coverage(found)):
        yield Text(record.text, "warning" if record.broke else "note")
    yield Formulas(score_working(found, view.learner))


@INTERVALS.section(
    "Three textbook intervals for a share",
    each=LEARNER,
    when=lambda view: other_views.proportion_of(view.found, view.learner),
    shown=PAGE,
)
def textbook(found: Findings, view: View) -> Iterator[Block]:
    proportion = other_views.proportion_of(found, view.learner)
    assert proportion is not None
    yield Text(f"{view.learner}. {proportion.text}")
    draw = partial(proportion_forest, found, view.learner, proportion)
    yield Chart("Normal, Wilson and exact intervals", draw)


@INTERVALS.section(INTERVALS.title, shown=PAGE | REPORT, folded=True)
def every_metric(found: Findings, view: View) -> Iterator[Block]:
    everyone = sorted((e.name for e in found.evaluation.working), key=partial(place_of, found))
    names = everyone[:_MOST_LEARNERS_ABREAST]
    if len(names) < len(everyone):
        yield Text(f"The best {len(names)} of {len(everyone):,} are shown here.", "small")
    yield tables.side_by_side(found, names, found.metrics, "Metric", partial(listed_metric, found))
    yield Text(f"In brackets is the {wording.level(found.question.confidence)} interval.", "small")
    remarks = (
        note if name in note else f"{name}, {metric.noun}: {note}"
        for metric in found.metrics
        for name in names
        if (note := found.score(name, metric.key).note)
    )
    yield from (Text(remark, "small") for remark in dict.fromkeys(remarks))
    yield tables.meanings(found.metrics).titled("What the metrics mean")
