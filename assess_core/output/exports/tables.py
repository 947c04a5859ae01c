"""The tables that a study can be exported as. Here numbers are numbers, at full precision."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.learner import distinct_names
from assess_core.findings import training
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output import tables
from assess_core.output.study.study import Study
from assess_core.stats.metrics import METRICS

TITLES = {
    "scores": "Scores",
    "verdicts": "Verdicts",
    "ranks": "Mean ranks",
    "contingency": "Contingency tables",
    "splits": "Scores by split",
    "training": "Training",
    "tuning": "Tuning",
    "thresholds": "Best thresholds",
    "notices": "Notes and caveats",
    "predictions": "Predictions by row",
}


@dataclass(frozen=True)
class Export:
    key: str
    frame: Callable[[], pd.DataFrame]
    worded: Callable[[], pd.DataFrame] | None = None  # as a paper would print it
    rows: int = 0  # with `columns`, roughly; counted only where the table can be huge
    columns: int = 0

    @property
    def title(self) -> str:
        return TITLES[self.key]


def _frame(columns: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    names = distinct_names(name for name, _ in columns)
    return pd.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True)))


def _scores(found: Findings) -> pd.DataFrame:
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


def _verdicts(found: Findings | Rankings) -> pd.DataFrame:
    metric = tables.capitalised(
        found.subject() if isinstance(found, Findings) else found.metric.noun
    )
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
        ]
        for v in found.verdicts
    ]
    names = ["A", "B", "Metric", "A minus B", "Low", "High", "Confidence"]
    return pd.DataFrame(rows, columns=[*names, "Test", "p", "Adjusted p", "Verdict", "In words"])


def _contingency(found: Findings, names: Sequence[str]) -> pd.DataFrame:
    classes = found.evaluation.classes
    rows = [
        [name, true, *counts]
        for name in names
        for true, counts in zip(classes, found.contingency(name) or [], strict=True)
    ]
    return pd.DataFrame(
        rows, columns=["Learner", "True class", *(f"Predicted {c}" for c in classes)]
    )


def _splits(found: Findings) -> pd.DataFrame:
    evaluation = found.evaluation
    known = [
        ("Split", tables.split_names(evaluation)),
        ("Validation rows", np.diff(evaluation.bounds)),
    ]
    scores = [
        (f"{name}: {found.subject()}", found.estimate(name).by_split) for name in found.ranking
    ]
    return _frame([*known, *scores])


def _training(found: Findings) -> pd.DataFrame:
    plain, rows = training.as_trained(found), []
    for each in training.trained(found.evaluation):
        error = plain.score(each, "error")
        seen, size, seconds = (np.mean(v) for v in (each.training_error, each.size, each.seconds))  # type: ignore[arg-type]
        rows.append(
            [each.name, seen, error.value, error.low, error.high, size, each.size_unit, seconds]
        )
    names = ["Learner", "Training error", "Validation error", "Low", "High", "Size", "Unit"]
    return pd.DataFrame(rows, columns=[*names, "Seconds a split"])


def _tuning(found: Findings, names: Sequence[str]) -> pd.DataFrame:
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


def _thresholds(study: Study) -> pd.DataFrame:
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
        for best in study.thresholds
        for key, s in best.honest.items()
    ]
    names = ["Learner", "Positive class", "Threshold", "Metric", "To expect", "Low", "High"]
    return pd.DataFrame(rows, columns=[*names, "On the rows that chose it"])


def _predictions(found: Findings) -> pd.DataFrame:
    """A line for each time that a row was validated, with classes as the question has them."""
    evaluation, question = found.evaluation, found.question
    classes, size = pd.Index(evaluation.classes, dtype=object), len(evaluation.rows)
    positive = question.positive_of(evaluation)
    columns: list[tuple[str, Any]] = [("Row", evaluation.row_numbers[evaluation.rows])]
    if evaluation.repeat_count > 1:
        columns.append(("Repeat", evaluation.repeat_of[evaluation.split_of] + 1))
    if evaluation.split_count > 1:
        word = {"kfold": "Fold", "5x2": "Fold", "samples": "Sample", "unpaired": "Sample"}
        repeats = evaluation.repeat_of
        within = np.arange(len(repeats)) - np.searchsorted(repeats, repeats)
        if evaluation.design in word:
            columns.append((word[evaluation.design], within[evaluation.split_of] + 1))
    columns.append(
        ("True class", pd.Categorical.from_codes(evaluation.truth[evaluation.rows], classes))
    )
    for learner in evaluation.working:
        span, predicted = evaluation.span(learner), found.sample(learner).predicted
        if predicted is not None:
            codes = np.full(size, -1)
            codes[span] = predicted
            columns.append(
                (f"{learner.name}: predicted", pd.Categorical.from_codes(codes, classes))
            )
        if learner.scores is not None:
            word_of = "probability of" if learner.probabilities else "score for"
            labels = classes if learner.scores.ndim == 2 else [classes[positive]]
            scores = np.full((size, len(labels)), np.nan)
            scores[span] = learner.scores.reshape(-1, len(labels))
            names = (f"{learner.name}: {word_of} {label}" for label in labels)
            columns += zip(names, scores.T, strict=True)
    return _frame(columns)


def _prediction_size(evaluations: Sequence[Evaluation]) -> tuple[int, int]:
    widths = {
        (each.name, label)
        for evaluation in evaluations
        for each in evaluation.working
        for label in (None, *evaluation.classes * (each.scores is not None))
    }
    return sum(len(each.rows) for each in evaluations), 5 + len(widths)


def _by_data_set(found: Rankings, table: Callable[[Findings], pd.DataFrame]) -> pd.DataFrame:
    parts = {part.evaluation.name: table(part) for part in found.parts}
    return pd.concat(parts, names=["Data set"]).reset_index(level=0).reset_index(drop=True)


def _ranks(found: Rankings) -> pd.DataFrame:
    within = found.rank_intervals
    rows = [
        [name, rank, within[name].low, within[name].high] for name, rank in found.mean_ranks.items()
    ]
    return pd.DataFrame(rows, columns=["Learner", "Mean rank", "Low", "High"])


def _given_scores(found: Rankings) -> pd.DataFrame:
    scores = zip(found.learners, found.scores_frame().to_numpy().T, strict=True)
    return _frame([("Data set", found.datasets), *scores])


def _of_one(study: Study, found: Findings) -> Iterator[Export]:
    evaluation = found.evaluation
    yield Export("scores", partial(_scores, found), partial(tables.leaderboard, found))
    if names := [e.name for e in evaluation.working if found.contingency(e) is not None]:
        yield Export("contingency", partial(_contingency, found, names))
    if evaluation.split_count > 1 and found.baseline is not None and found.ranking:
        size = evaluation.split_count, 2 + len(found.ranking)
        yield Export("splits", partial(_splits, found), None, *size)
    if training.trained(evaluation):
        yield Export("training", partial(_training, found), partial(tables.training_table, found))
    if names := [each.name for each in evaluation.working if each.search]:
        yield Export("tuning", partial(_tuning, found, names))
    if study.thresholds:
        yield Export("thresholds", partial(_thresholds, study))
    if "counts" not in evaluation.recipe:  # typed counts have no rows of their own
        size = _prediction_size([evaluation])
        yield Export("predictions", partial(_predictions, found), None, *size)


def _of_many(found: Rankings) -> Iterator[Export]:
    scores = partial(_by_data_set, found, _scores) if found.parts else partial(_given_scores, found)
    yield Export("scores", scores, partial(tables.dataset_table, found))
    yield Export("ranks", partial(_ranks, found), partial(tables.rank_table, found))
    if found.parts:
        size = _prediction_size(found.collection.evaluations)
        yield Export("predictions", partial(_by_data_set, found, _predictions), None, *size)


def exports_of(study: Study, keys: Sequence[str] = ()) -> list[Export]:
    """Those that are named, or else all that the study has."""
    found = study.findings
    made = list(_of_one(study, found) if isinstance(found, Findings) else _of_many(found))
    if found.verdicts:
        made.append(
            Export("verdicts", partial(_verdicts, found), partial(tables.verdict_table, found))
        )
    if notes := [each.text for each in found.notices + found.caveats]:
        made.append(Export("notices", partial(pd.DataFrame, {"Note": notes})))
    offered = {key: each for key in TITLES for each in made if each.key == key}
    for key in keys:
        if key not in offered:
            raise AssessError(
                f"This result has no table “{key}”. Choose from: {', '.join(offered)}.",
                setting="only_tables",
            )
    return [offered[key] for key in dict.fromkeys(keys) or offered]
