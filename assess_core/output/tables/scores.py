"""The tables of scores: by learner, metric, class, split and data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from assess_core.findings import wording
from assess_core.findings.answer import RowAnswer
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.marks.standings import Standings
from assess_core.findings.rankings import Rankings
from assess_core.findings.scoring import score_sample
from assess_core.output.tables.kinds import (
    COUNT,
    ENDS,
    ESTIMATE,
    LOW_HIGH,
    SCORE,
    SCORE_INTERVAL,
    VALUE,
    Measured,
    capitalised,
    interval_title,
    listed_metric,
)
from assess_core.output.tables.rows import by_data_set, split_names
from assess_core.output.tables.table import CellKind, Column, ResultTable, result_table
from assess_core.output.tables.verdicts import baseline_cell
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import COUNT_METRICS, TABLE_METRICS
from assess_core.stats.results import Interval

_PLACE_ENDS = "Best place", "Worst place"  # in a spreadsheet


def _measured(found: RowAnswer, name: str, metric: Metric) -> Measured:
    return Measured.of(metric, found.score(name, metric.key))


def _score_columns(found: RowAnswer, title: str, cells: list[Measured]) -> Iterator[Column]:
    yield Column(title, cells, SCORE)
    yield Column(interval_title(found), cells, SCORE_INTERVAL, sheet=LOW_HIGH)


@result_table
def every_score(found: RowAnswer, *more: Column) -> Iterator[Column]:
    lines = [(name, metric) for name in found.names for metric in found.metrics]
    scores = [found.score(name, metric.key) for name, metric in lines]
    yield Column("Learner", [name for name, _ in lines])
    yield Column("Metric", [capitalised(found.subject(metric)) for _, metric in lines])
    yield from _score_columns(found, "Score", [_measured(found, *line) for line in lines])
    yield Column("Confidence", found.question.confidence, constant=True)
    yield Column("Method", [each.method for each in scores])
    yield Column("Note", [each.note for each in scores])
    yield from more


def _places(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best}–{worst}"


def _cost(cost: Score) -> str:
    if cost.value is None or cost.low is None or cost.high is None:
        return ""
    value, low, high = map(wording.measure, (cost.value, cost.low, cost.high))
    return value if low == high else f"{value} ({low} to {high})"


def _cost_column(found: RowAnswer, names: Sequence[str]) -> Iterator[Column]:
    if isinstance(found, Standings) and found.costs:
        costs = [found.costs.get(name, Score(None)) for name in names]
        title, kind = f"Mean {found.sheet.cost_name}", CellKind(_cost, VALUE + ENDS)
        yield Column(title, costs, kind, sheet=(title, "Cost low", "Cost high"))


def leaderboard(found: RowAnswer, *, brief: bool = False) -> ResultTable:
    """If `brief`, it leaves out the verdicts against the baseline."""

    def columns() -> Iterator[Column]:
        rest = [name for name in found.names if name not in found.ranking]
        scores = [_measured(found, name, found.metric) for name in found.ranking]
        scores += [Measured(found.metric, instead=found.unranked(name)) for name in rest]
        yield Column(found.result.noun.title(), [*found.ranking, *rest])
        yield from _score_columns(found, capitalised(found.subject()), scores)
        if found.ranking[1:]:
            yield Column(
                "Places", [_places(*each) for each in found.places.values()] + [""] * len(rest)
            )
        judged = found.ranking if isinstance(found, Findings) and not brief else ()
        if any(against := [baseline_cell(found, name) for name in judged]):  # type: ignore[arg-type]
            yield Column("Against the baseline", against + [""] * len(rest))
        yield from _cost_column(found, found.ranking)

    def long_form() -> Iterator[Column]:
        lines = [(name, metric) for name in found.names for metric in found.metrics]
        places = [found.places.get(name) if m is found.metric else None for name, m in lines]
        yield from every_score(found).make()
        for end, title in enumerate(_PLACE_ENDS):
            yield Column(title, [each and each[end] for each in places])
        yield from _cost_column(found, found.names)

    return ResultTable(columns, long_form=ResultTable(long_form))


def projected(found: RowAnswer) -> tuple[str, list[tuple[bool, list[str]]]]:
    """A heading, and for each model whether it could be first, its place, name and score."""
    first = found.recommendation.contenders if found.recommendation else ()
    scores = {name: found.score(name) for name in found.ranking}
    values = [each.value for each in scores.values()]
    rows = [
        (
            name in first,
            [
                f"{'★ ' if name in first else ''}{values.index(score.value) + 1}",
                name,
                wording.score(found.metric, score.value),
                wording.score_range(found.metric, score.low, score.high),
            ],
        )
        for name, score in scores.items()
    ]
    who = f"{first[0]} is first" if len(first) == 1 else f"The {len(first):,} with ★ could be first"
    return f"{capitalised(found.subject())}, with its {interval_title(found)}. {who}.", rows


def _method(score: Score) -> str:
    return f"{score.method}. {score.note}".strip()


def shared_method(found: RowAnswer) -> str:
    """How the intervals were made, if that is the same for all."""
    methods = {_method(found.score(name)) for name in found.ranking}
    return f"Method: {methods.pop()}" if len(methods) == 1 else ""


@result_table
def interval_methods(found: RowAnswer) -> Iterator[Column]:
    """It gives the methods only where they differ."""
    scores = list(map(found.score, found.ranking))
    title = f"{capitalised(found.subject())} ({interval_title(found)})"
    yield Column(found.result.noun.title(), found.ranking)
    yield Column(title, [Measured.of(found.metric, each) for each in scores], ESTIMATE)
    if not shared_method(found):
        yield Column("Method", list(map(_method, scores)))


@result_table
def side_by_side(
    found: Findings,
    names: Sequence[str],
    metrics: Sequence[Metric],
    title: str,
    label: Callable[[Metric], str],
) -> Iterator[Column]:
    """A line for each metric, and a column for each learner."""
    yield Column(title, list(map(label, metrics)))
    for name in names:
        yield Column(name, [_measured(found, name, metric) for metric in metrics], ESTIMATE)


@result_table
def meanings(metrics: Sequence[Metric]) -> Iterator[Column]:
    yield Column("Metric", [each.label for each in metrics])
    yield Column("What it means", [each.help for each in metrics])


@result_table
def contingency(found: Findings, name: str) -> Iterator[Column]:
    classes = found.evaluation.classes
    counts = other_views.shown_contingency(found, name)[: len(classes)]
    yield Column("Learner", name, constant=True)
    yield Column("True class", classes)
    for answer, said in zip(found.evaluation.answers, counts.T, strict=True):
        yield Column(f"Predicted {answer}", said, COUNT)


@result_table
def count_metrics(found: Findings, name: str) -> Iterator[Column]:
    """Those that follow from the contingency table."""
    metrics = [each for each in found.metrics if each.key in TABLE_METRICS]
    yield Column("Metric", [listed_metric(found, each) for each in metrics])
    yield from _score_columns(found, "Score", [_measured(found, name, each) for each in metrics])
    yield Column(
        "What it means", [f"{found.score(name, m.key).note} {m.help}".strip() for m in metrics]
    )


@result_table
def by_class(found: Findings, name: str) -> Iterator[Column]:
    """Each class against the rest, then the two averages."""
    classes, averages = found.evaluation.classes, ("macro", "micro")
    # The predictions stay as they are, although a threshold belongs to the positive class.
    sample, asking = found.sample(name), partial(replace, found.question, prevalence=None)
    questions = [asking(positive=label, average=None) for label in classes]
    questions += [asking(average=each) for each in averages]
    labels = [f"“{label}”" for label in classes] + [f"{each.title()} average" for each in averages]
    yield Column("Class", labels)
    yield Column("Rows", [*map(COUNT.words, sample.class_sizes), "", ""])
    metrics = [m for m in found.metrics if m.key in COUNT_METRICS and m.per_class and m.averages]
    lines = [[Measured.of(m, score_sample(sample, each, m)) for m in metrics] for each in questions]
    for metric, scores in zip(metrics, zip(*lines, strict=True), strict=True):
        title = capitalised(metric.with_clinical_name(found.question.noun(metric)))
        yield Column(title, list(scores), ESTIMATE)


@result_table
def by_split(found: Findings) -> Iterator[Column]:
    yield Column("Split", split_names(found.evaluation))
    yield Column("Validation rows", np.diff(found.evaluation.bounds), COUNT)
    kind = CellKind(partial(wording.score, found.metric))
    for name in found.ranking:
        sheet = (f"{name}: {found.subject()}",)
        yield Column(name, found.estimate(name).by_split, kind, sheet=sheet)


def _rank_interval(within: Interval) -> str:
    if np.isnan(within.low):
        return "the same on every set"
    return f"{wording.number(within.low, 2)} to {wording.number(within.high, 2)}"


_RANK, _RANK_INTERVAL = (
    CellKind(partial(wording.number, decimals=2)),
    CellKind(_rank_interval, ENDS),
)
_GIVEN_SCORE = CellKind(lambda value: f"{value:,.4g}".replace("-", "−"))  # in any unit


@result_table
def mean_ranks(found: Rankings) -> Iterator[Column]:
    ranks = found.mean_ranks
    intervals = [found.rank_intervals[name] for name in ranks]
    yield Column("Learner", list(ranks))
    yield Column("Mean rank (1 is best)", list(ranks.values()), _RANK, sheet=("Mean rank",))
    yield Column(interval_title(found), intervals, _RANK_INTERVAL, sheet=LOW_HIGH)
    yield Column("Places", [_places(*found.places[name]) for name in ranks], sheet=())
    for end, title in enumerate(_PLACE_ENDS):
        yield Column(title, [found.places[name][end] for name in ranks], shown=False)


def on_each_data_set(found: Rankings) -> ResultTable:
    """Scores have intervals only if the learners were run here."""
    parts = {part.evaluation.name: part for part in found.parts}

    def columns() -> Iterator[Column]:
        yield Column("Data set", found.datasets)
        for name, given in zip(found.learners, found.scores_frame().to_numpy().T, strict=True):
            if parts:
                scores = [Measured.of(found.metric, parts[d].score(name)) for d in found.datasets]
                yield Column(name, scores, ESTIMATE)
            else:
                yield Column(name, given, _GIVEN_SCORE)

    return ResultTable(columns, long_form=by_data_set(found, every_score) if parts else None)
