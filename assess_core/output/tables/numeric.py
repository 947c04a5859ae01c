"""The tables that a study can be exported as. Here numbers are numbers, at full precision."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.learner import distinct_names
from assess_core.findings.answer import Answer, EvaluationAnswer
from assess_core.findings.cutoffs.best import BestThreshold
from assess_core.findings.details import other_views, training
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.output.tables import worded as tables
from assess_core.stats.metrics import METRICS


def _frame(columns: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    names = distinct_names(name for name, _ in columns)
    return pd.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True)))


def scores(found: EvaluationAnswer) -> pd.DataFrame:
    rows = [
        [
            each.name,
            tables.capitalised(found.subject(metric)),
            s.value,
            s.low,
            s.high,
            found.question.confidence,
            s.method,
            s.note,
        ]
        for each in found.evaluation.learners
        for metric in found.metrics
        for s in [found.score(each, metric.key)]
    ]
    names = ["Learner", "Metric", "Score", "Low", "High", "Confidence", "Method", "Note"]
    return pd.DataFrame(rows, columns=names)


def verdicts(found: Answer, listed: Sequence[Verdict] | None = None) -> pd.DataFrame:
    metric = tables.capitalised(found.subject())
    rows = [
        [
            v.a,
            v.b,
            metric,
            v.difference,
            v.low,
            v.high,
            found.question.confidence,
            v.test,
            v.p_value,
            v.p_adjusted,
            tables.outcome_words(v),
            v.text,
            v.low_adjusted,
            v.high_adjusted,
        ]
        for v in (found.verdicts if listed is None else listed)
    ]
    names = ["A", "B", "Metric", "A minus B", "Low", "High", "Confidence"]
    names += ["Test", "p", "Adjusted p", "Verdict", "In words", "Adjusted low", "Adjusted high"]
    return pd.DataFrame(rows, columns=names)


def contingency(found: Findings) -> pd.DataFrame:
    classes = found.evaluation.classes
    rows = [
        [name, true, *counts]
        for name in tables.with_contingency(found)
        for true, counts in zip(
            classes, other_views.shown_contingency(found, name).tolist(), strict=False
        )
    ]
    return pd.DataFrame(
        rows,
        columns=["Learner", "True class", *(f"Predicted {c}" for c in found.evaluation.answers)],
    )


def splits(found: Findings) -> pd.DataFrame:
    evaluation = found.evaluation
    known = [
        ("Split", tables.split_names(evaluation)),
        ("Validation rows", np.diff(evaluation.bounds)),
    ]
    scores = [
        (f"{name}: {found.subject()}", found.estimate(name).by_split) for name in found.ranking
    ]
    return _frame([*known, *scores])


def training_errors(found: Findings) -> pd.DataFrame:
    plain, rows = training.as_trained(found), []
    for each in training.trained(found.evaluation):
        error = plain.score(each, "error")
        seen, size, seconds = (np.mean(v) for v in (each.training_error, each.size, each.seconds))  # type: ignore[arg-type]
        rows.append(
            [each.name, seen, error.value, error.low, error.high, size, each.size_unit, seconds]
        )
    names = ["Learner", "Training error", "Validation error", "Low", "High", "Size", "Unit"]
    return pd.DataFrame(rows, columns=[*names, "Seconds a split"])


def tuning(found: Findings) -> pd.DataFrame:
    names = [each.name for each in found.evaluation.working if each.search]
    rows = [
        [name, label, outcome.metric.title, score, times]
        for name in names
        for outcome in [training.tuning_outcome(found, name)]
        for label, score, times in zip(
            outcome.labels, outcome.inner.y, outcome.times_chosen, strict=True
        )
    ]
    return pd.DataFrame(
        rows, columns=["Learner", "Candidate", "Metric", "Mean inner score", "Times chosen"]
    )


def thresholds(found: Sequence[BestThreshold]) -> pd.DataFrame:
    rows = [
        [
            best.learner,
            best.positive,
            best.threshold,
            METRICS[key].title,
            s.value,
            s.low,
            s.high,
            best.apparent[key].value,
        ]
        for best in found
        for key, s in best.honest.items()
    ]
    names = ["Learner", "Positive class", "Threshold", "Metric", "To expect", "Low", "High"]
    table = pd.DataFrame(rows, columns=[*names, "On the rows that chose it"])
    if ranked := [best.learner for best in found if best.is_rank]:
        table["Threshold is a rank"] = np.where(table["Learner"].isin(ranked), "yes", "no")
    return table


def predictions(found: Findings) -> pd.DataFrame:
    """A line for each time that a row was validated, with classes as the question has them."""
    evaluation, question = found.evaluation, found.question
    classes, size = pd.Index(evaluation.classes, dtype=object), len(evaluation.rows)
    positive, answers = question.positive_of(evaluation), pd.Index(evaluation.answers, dtype=object)
    columns: list[tuple[str, Any]] = [("Row", evaluation.row_numbers[evaluation.rows])]
    if evaluation.repeat_count > 1:
        columns.append(("Repeat", evaluation.repeat_of[evaluation.split_of] + 1))
    design = evaluation.design_info
    # Where a repeat has one split, or a split has one row, the split's number says nothing new.
    if evaluation.split_count > evaluation.repeat_count and not design.pooled:
        columns.append((design.split_noun, tables.split_numbers(evaluation)[evaluation.split_of]))
    columns.append(
        ("True class", pd.Categorical.from_codes(evaluation.truth[evaluation.rows], classes))
    )
    for learner in evaluation.working:
        span, sample = evaluation.span(learner), found.sample(learner)
        if sample.predicted is not None:
            codes = np.full(size, -1)
            codes[span] = sample.predicted
            columns.append(
                (f"{learner.name}: predicted", pd.Categorical.from_codes(codes, answers))
            )
        if learner.scores is not None:
            word_of = "rank for" if learner.ranked else "score for"
            word_of = "probability of" if learner.probabilities else word_of
            lone = learner.lone_score or learner.scores.ndim == 1
            labels = [classes[positive]] if lone else classes
            scores = np.full((size, len(labels)), np.nan)
            scores[span] = sample.scores_for(positive)[:, None] if lone else learner.scores
            names = (f"{learner.name}: {word_of} {label}" for label in labels)
            columns += zip(names, scores.T, strict=True)
    return _frame(columns)


def evaluated(found: Findings) -> pd.DataFrame:
    """The rows that were kept, with their cells as they were read, and the class last."""
    evaluation, data = found.evaluation, found.evaluation.data
    assert data is not None
    columns: list[tuple[str, Any]] = [("Row", evaluation.row_numbers)]
    validated = np.isin(np.arange(len(data)), evaluation.rows)
    if not validated.all():
        columns.append(("Validated", np.where(validated, "yes", "no")))
    for name, cells in data.drop(columns=evaluation.target, errors="ignore").items():
        plain = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
        columns.append((str(name), (cells if plain else cells.astype("str")).to_numpy()))
    classes = pd.Index(evaluation.classes, dtype=object)
    columns.append((evaluation.target, pd.Categorical.from_codes(evaluation.truth, classes)))
    return _frame(columns)


def evaluated_size(evaluations: Sequence[Evaluation]) -> tuple[int, int]:
    tables = [each.data for each in evaluations if each.data is not None]
    return sum(map(len, tables)), 3 + len({name for table in tables for name in table})


def prediction_size(evaluations: Sequence[Evaluation]) -> tuple[int, int]:
    widths = {
        (each.name, label)
        for evaluation in evaluations
        for each in evaluation.working
        for label in (None, *evaluation.classes * (each.scores is not None))
    }
    return sum(len(each.rows) for each in evaluations), 5 + len(widths)


def by_data_set(found: Rankings, table: Callable[[Findings], pd.DataFrame]) -> pd.DataFrame:
    parts = {part.evaluation.name: table(part) for part in found.parts}
    return pd.concat(parts, names=["Data set"]).reset_index(level=0).reset_index(drop=True)


def ranks(found: Rankings) -> pd.DataFrame:
    within = found.rank_intervals
    rows = [
        [name, rank, within[name].low, within[name].high] for name, rank in found.mean_ranks.items()
    ]
    return pd.DataFrame(rows, columns=["Learner", "Mean rank", "Low", "High"])


def scores_by_data_set(found: Rankings) -> pd.DataFrame:
    if found.parts:
        return by_data_set(found, scores)
    given = zip(found.learners, found.scores_frame().to_numpy().T, strict=True)
    return _frame([("Data set", found.datasets), *given])


def notices(found: Answer) -> pd.DataFrame:
    return pd.DataFrame({"Note": [each.text for each in found.notices + found.caveats]})
