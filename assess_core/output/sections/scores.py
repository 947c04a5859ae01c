"""Each learner's score on one data set, or its mean rank over many."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output.charts.scores import score_forest
from assess_core.output.charts.verdicts import critical_difference_chart
from assess_core.output.sections.blocks import Block, Chart, TableBlock
from assess_core.output.sections.section import COMMAND, DOWNLOADS, PAGE, FullTable, Topic, View
from assess_core.output.tables import numeric as exported
from assess_core.output.tables import worded

TOPIC = Topic("Scores", page="summary")


def score_chart(found: Findings, caption: str = "") -> Chart:
    return Chart("Scores, with their intervals", partial(score_forest, found), caption)


@TOPIC.section(
    "Leaderboard", export=FullTable("scores", "Scores", lambda view: exported.scores(view.found))
)
def leaderboard(found: Findings, view: View) -> Iterator[Block]:
    if found.ranking:
        caption = (
            "An interval is the range in which the true score plausibly lies. It speaks of "
            f"{found.about}."
        )
        baseline = f" The baseline always says “{found.baseline_class}”." if found.baseline else ""
        yield score_chart(found, caption + baseline)
    yield TableBlock(partial(worded.leaderboard, found))


def _share_splits(view: View) -> bool:
    """Learners with samples of their own have no baseline, and no splits in common."""
    found = view.found
    return bool(found.evaluation.split_count > 1 and found.baseline and found.ranking)


@TOPIC.section(
    "Scores fold by fold",
    when=_share_splits,
    shown=PAGE | DOWNLOADS,
    folded=True,
    export=FullTable(
        "splits",
        "Scores by split",
        lambda view: exported.splits(view.found),
        lambda view: (view.found.evaluation.split_count, 2 + len(view.found.ranking)),
    ),
)
def splits(found: Findings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(worded.split_table, found), long=True)


@TOPIC.section(
    "Mean ranks",
    of=Rankings,
    export=FullTable("ranks", "Mean ranks", lambda view: exported.ranks(view.found)),
)
def ranks(found: Rankings, view: View) -> Iterator[Block]:
    yield Chart(
        "Mean ranks",
        partial(critical_difference_chart, found),
        "A grey bar joins learners whose mean ranks are closer than Nemenyi's critical difference. "
        "It is a rough guide; the verdicts use Wilcoxon's test on each pair.",
    )
    yield TableBlock(partial(worded.rank_table, found))


@TOPIC.section(
    "On each data set",
    of=Rankings,
    shown=~COMMAND,
    export=FullTable("scores", "Scores", lambda view: exported.scores_by_data_set(view.found)),
)
def by_data_set(found: Rankings, view: View) -> Iterator[Block]:
    yield TableBlock(partial(worded.dataset_table, found))
