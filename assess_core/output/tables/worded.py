"""The tables that pages, reports and the command show: every cell is text, ready to read."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.learner import distinct_names
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.cutoffs.best import BestThreshold
from assess_core.findings.details import other_views, training
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import COUNT_METRICS, METRICS
from assess_core.stats.results import Ints

MOST_ROWS_LISTED = 1000
INTERVAL_NAMES = {"normal": "Normal", "wilson": "Wilson", "exact": "Exact"}


def frame(rows: Iterable[Sequence[Any]], *columns: str) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=distinct_names(columns))


def _interval_title(answer: Answer) -> str:
    return f"{wording.level(answer.question.confidence)} interval"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed_metric(findings: Findings, metric: Metric) -> str:
    """As it heads a line of a table, with its clinical name."""
    return capitalised(metric.with_clinical_name(findings.subject(metric)))


def with_interval(metric: Metric, score: Score) -> str:
    if score.value is None:
        return wording.UNDEFINED
    within = wording.score_range(metric, score.low, score.high)
    return f"{wording.score(metric, score.value)} ({within})"


def outcome_words(verdict: Verdict) -> str:
    if verdict.winner is not None:
        return f"{verdict.winner} is better"
    if verdict.difference is None:
        return "Cannot be compared"
    return "Practically equivalent" if verdict.outcome == "equivalent" else "Undecided"


def context(findings: Findings) -> str:
    """The data, the design, the class column and the positive class, for the top of a view."""
    evaluation = findings.evaluation
    rows = wording.counted(len(evaluation.truth), "row")
    if evaluation.split_count == 1 and evaluation.validated_rows < len(evaluation.truth):
        trained = wording.counted(evaluation.training_sizes[0], "training row")
        rows = f"{trained}, {wording.counted(evaluation.validated_rows, 'validation row')}"
    parts = [evaluation.name, rows, evaluation.description]
    if evaluation.design_info.has_classes:
        averaged = f"{len(evaluation.classes)} classes, averaged"
        if evaluation.recipe.has_rows:
            parts.append(f"class column “{evaluation.target}”")
        parts.append(
            averaged if findings.positive is None else f"positive class “{findings.positive}”"
        )
    return " · ".join(parts)


def _gap_cells(metric: Metric, verdict: Verdict) -> tuple[str, str]:
    """The gap, and the interval that decided the verdict."""
    gap, low, high = verdict.shown or (None, None, None)
    return wording.gap(metric, gap, signed=True), wording.gap_range(metric, low, high)


def leaderboard(findings: Findings) -> pd.DataFrame:
    metric, against = findings.metric, findings.baseline_verdicts
    words = {"a_better": "Better", "b_better": "Worse", "equivalent": "Equivalent"}

    def row(name: str) -> list[str]:
        score, verdict = findings.score(name), against.get(name)
        cells = [
            name,
            wording.score(metric, score.value),
            wording.score_range(metric, score.low, score.high),
        ]
        if verdict is None or verdict.shown is None:
            return [*cells, ""]
        gap, within = _gap_cells(metric, verdict)
        return [*cells, f"{words.get(verdict.outcome, 'Undecided')}: {gap} ({within})"]

    rest = [each.name for each in findings.evaluation.learners if each.name not in findings.ranking]
    rows = [
        *map(row, findings.ranking),
        *([name, findings.unranked(name), "", ""] for name in rest),
    ]
    table = frame(
        rows,
        findings.result.noun.title(),
        capitalised(findings.subject()),
        _interval_title(findings),
        "Against the baseline",
    )
    return table if table.iloc[:, 3].any() else table.iloc[:, :3]


def training_table(findings: Findings) -> pd.DataFrame:
    plain, rows = training.as_trained(findings), []
    size_title = "Mean size of a model" if findings.evaluation.split_count > 1 else "Size"
    for each in training.trained(findings.evaluation):
        assert (
            each.training_error is not None and each.size is not None and each.seconds is not None
        )
        size = f"{each.size.mean():,.0f} {each.size_unit}" if each.size_unit else ""
        error = with_interval(METRICS["error"], plain.score(each, "error"))
        rows.append([each.name, wording.percent(each.training_error.mean()), error, size])
    return frame(
        rows,
        "Learner",
        "Training error",
        f"Validation error ({_interval_title(findings)})",
        size_title,
    )


def split_numbers(evaluation: Evaluation) -> Ints:
    """Each split's number within its repeat, from 1."""
    repeats = evaluation.repeat_of
    return np.arange(len(repeats)) - np.searchsorted(repeats, repeats) + 1


def split_names(evaluation: Evaluation) -> list[str]:
    design, noun = evaluation.design_info, evaluation.design_info.split_noun
    if evaluation.repeat_count == 1 or not design.partition:
        return [f"{noun} {number + 1}" for number in range(evaluation.split_count)]
    places = zip(evaluation.repeat_of + 1, split_numbers(evaluation), strict=True)
    return [f"Repeat {repeat}, {noun.lower()} {number}" for repeat, number in places]


def split_table(findings: Findings) -> pd.DataFrame:
    evaluation, names = findings.evaluation, findings.ranking
    first = slice(MOST_ROWS_LISTED)
    scores = [
        [wording.score(findings.metric, v) for v in findings.estimate(n).by_split[first]]
        for n in names
    ]
    sizes = [f"{size:,}" for size in np.diff(evaluation.bounds)[first]]
    return frame(
        zip(split_names(evaluation)[first], sizes, *scores, strict=True),
        "Split",
        "Validation rows",
        *names,
    )


def with_contingency(findings: Findings) -> list[str]:
    return [e.name for e in findings.evaluation.working if findings.contingency(e) is not None]


def _count_metrics(findings: Findings) -> list[Metric]:
    """Those that follow from the contingency table."""
    return [metric for metric in findings.metrics if metric.key in COUNT_METRICS]


def metric_table(findings: Findings, name: str) -> pd.DataFrame:
    def row(metric: Metric) -> list[str]:
        score = findings.score(name, metric.key)
        within = "" if score.value is None else wording.score_range(metric, score.low, score.high)
        meaning = f"{score.note} {metric.help}".strip()
        return [
            listed_metric(findings, metric),
            wording.score(metric, score.value),
            within,
            meaning,
        ]

    rows = map(row, _count_metrics(findings))
    return frame(rows, "Metric", "Score", _interval_title(findings), "What it means")


def every_metric_table(findings: Findings, names: Sequence[str]) -> pd.DataFrame:
    rows = (
        [listed_metric(findings, metric)]
        + [with_interval(metric, findings.score(name, metric.key)) for name in names]
        for metric in findings.metrics
    )
    return frame(rows, "Metric", *names)


def class_table(findings: Findings, name: str) -> pd.DataFrame:
    """Each class against the rest, then the two averages."""
    evaluation = findings.evaluation
    metrics = [m for m in _count_metrics(findings) if m.per_class and m.averages]
    # The predictions stay as they are, although a threshold belongs to the positive class.
    fixed = findings.fixed(name)
    sizes, own = findings.sample(name).class_sizes, {"best_threshold": None, "prevalence": None}

    def row(label: str, size: str, **focus: str | None) -> list[str]:
        view = findings.asking(metric=None, test=None, **own, **focus)
        return [label, size, *(with_interval(m, view.score(fixed, m.key)) for m in metrics)]

    cells = [
        row(f"“{label}”", f"{size:,.0f}", positive=label, average=None)
        for label, size in zip(evaluation.classes, sizes, strict=True)
    ]
    cells += [row(f"{kind.title()} average", "", average=kind) for kind in ("macro", "micro")]
    titles = [capitalised(m.with_clinical_name(findings.question.noun(m))) for m in metrics]
    return frame(cells, "Class", "Rows", *titles)


def cell_rows(findings: Findings, name: str, true: int, predicted: int) -> tuple[int, pd.DataFrame]:
    """How many rows fall in a cell of the contingency table, and the first of them."""
    evaluation = findings.evaluation
    found, times = other_views.rows_in_cell(findings, name, true, predicted)
    rows = found[:MOST_ROWS_LISTED]
    listed = pd.DataFrame({"Row": evaluation.row_numbers[rows]})
    if np.bincount(evaluation.rows).max() > 1:
        listed["Times in this cell"] = times[:MOST_ROWS_LISTED]
    if evaluation.data is not None:
        listed = pd.concat(
            [listed, evaluation.data.iloc[rows, :100].reset_index(drop=True)], axis=1
        )
    return len(found), listed.set_axis(distinct_names(listed.columns), axis=1)


def as_words(cells: pd.DataFrame) -> pd.DataFrame:
    """Cells of the user's table as text, with nothing for a gap."""
    return cells.astype(object).map(
        lambda v: "" if pd.isna(v) else f"{v:.10g}" if isinstance(v, float) else str(v)
    )


def data_table(evaluation: Evaluation, first: pd.DataFrame) -> pd.DataFrame:
    """The first rows of the inputs, each with its number and its class."""
    cells = as_words(first)
    known = zip(evaluation.row_numbers, evaluation.truth, cells.to_numpy(), strict=False)
    rows = ([number, evaluation.classes[true], *inputs] for number, true, inputs in known)
    return frame(rows, "Row", "True class", *first.columns)


def interval_table(findings: Findings) -> pd.DataFrame:
    scores = ((name, findings.score(name)) for name in findings.ranking)
    rows = (
        [name, with_interval(findings.metric, s), f"{s.method}. {s.note}".strip()]
        for name, s in scores
    )
    return frame(
        rows,
        findings.result.noun.title(),
        f"{capitalised(findings.subject())} ({_interval_title(findings)})",
        "Method",
    )


def verdict_table(answer: Answer, only: Sequence[Verdict] = ()) -> pd.DataFrame:
    rows = (
        [
            f"{v.a} minus {v.b}",
            outcome_words(v),
            *_gap_cells(answer.metric, v),
            wording.p_number(v.p_value),
            wording.p_number(v.p_adjusted),
        ]
        for v in only or answer.verdicts
    )
    return frame(rows, "Pair", "Verdict", "Gap", _interval_title(answer), "p", "Adjusted p")


def opinion_table(findings: Findings, verdict: Verdict) -> pd.DataFrame:
    """Every test on offer for one pair, unadjusted."""

    def false_alarms(key: str) -> str:
        record = other_views.false_alarms(findings, key)
        if record is None:
            return "not measured"
        return (
            f"{wording.percent(record.mean)} on average, {wording.percent(record.worst)} at worst"
        )

    rows = (
        [test.title, wording.p_number(p), false_alarms(test.key), test.help]
        for test, p in other_views.second_opinions(findings, verdict)
    )
    return frame(rows, "Test", "p", "False alarms, where it promises 5%", "What it does")


def threshold_table(best: BestThreshold, findings: Findings) -> pd.DataFrame:
    """`findings` are about the class that the threshold is for."""
    rows = (
        [
            listed_metric(findings, METRICS[key]),
            with_interval(METRICS[key], score),
            wording.score(METRICS[key], best.apparent[key].value),
        ]
        for key, score in best.honest.items()
    )
    return frame(
        rows, "Metric", f"To expect ({_interval_title(findings)})", "On the rows that chose it"
    )


def loss_table(findings: Findings, names: Sequence[str], metrics: Sequence[Metric]) -> pd.DataFrame:
    rows = (
        [m.title, *(with_interval(m, findings.score(name, m.key)) for name in names)]
        for m in metrics
    )
    return frame(rows, f"With {_interval_title(findings)}", *names)


def chosen_table(evaluation: Evaluation, name: str) -> pd.DataFrame:
    """The winning values in each outer split."""
    search = evaluation.learner(name).search
    assert search is not None
    metric = METRICS[search.metric]
    rows = (
        [split, search.labels[place], wording.score(metric, scores[place])]
        for split, place, scores in zip(
            split_names(evaluation), search.chosen, search.inner_scores, strict=False
        )
    )
    return frame(rows, "Split", "Chosen", f"Inner {metric.noun}")


def rank_table(rankings: Rankings) -> pd.DataFrame:
    def row(name: str, rank: float) -> list[str]:
        found = rankings.rank_intervals[name]
        within = f"{wording.number(found.low, 2)} to {wording.number(found.high, 2)}"
        return [
            name,
            wording.number(rank, 2),
            "the same on every set" if np.isnan(found.low) else within,
        ]

    rows = (row(*each) for each in rankings.mean_ranks.items())
    return frame(rows, "Learner", "Mean rank (1 is best)", _interval_title(rankings))


def dataset_table(rankings: Rankings) -> pd.DataFrame:
    """Each learner's score on each data set, with its interval if it was run here."""
    parts = {part.evaluation.name: part for part in rankings.parts}

    def cell(dataset: str, learner: str, value: float) -> str:
        if dataset in parts:
            return with_interval(rankings.metric, parts[dataset].score(learner))
        return f"{value:,.4g}".replace("-", "−")

    scores = zip(rankings.datasets, rankings.scores_frame().to_numpy(), strict=True)
    rows = (
        [name, *(cell(name, *each) for each in zip(rankings.learners, row, strict=True))]
        for name, row in scores
    )
    return frame(rows, "Data set", *rankings.learners)
