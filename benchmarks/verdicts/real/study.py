"""Assess's scores, verdicts and recommendations on each sample, against their mean over samples."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.stats.intervals import z_value
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from benchmarks.verdicts.choices import choice_of, choice_rates
from benchmarks.verdicts.experiments import Simulated
from benchmarks.verdicts.real.populations import RealCell
from benchmarks.verdicts.study import CACHE, kept
from benchmarks.verdicts.tallies import LEAST_COVERAGE
from benchmarks.verdicts.trials import MEASURED

PIECE, SAMPLES, SECOND_LOOK = 50, 100, 200
OTHER_METRICS = (
    *("precision", "recall", "mcc", "npv", "lr_positive", "lr_negative"),
    *("brier", "log_loss", "cost"),
)
FOR_OTHER_METRICS = ("naive Bayes", "LDA", "5-NN", "tree")
_LEAST_DEFINED = 0.4  # a learner or pair with a value in fewer of the samples is not judged
COSTS = {"fp": 1.0, "fn": 4.0}


def evaluations(cell: RealCell, start: int) -> Iterator[Evaluation]:
    """A piece of the samples. The predictions are kept, whatever becomes of Assess's methods."""

    def fit() -> dict[str, Floats]:
        found = [cell.predictions(number) for number in range(start, start + PIECE)]
        return {key: np.stack([each[key] for each in found]) for key in found[0]}

    piece = kept(CACHE / "predictions" / f"{cell.key}_{start}.npz", fit)
    for at, (truth, train) in enumerate(zip(piece["truth"], piece["train"], strict=True)):
        split_of, rows = np.nonzero(~train)
        scores = {name: piece[name][at].astype(float) for name in cell.learners}
        yield Evaluation(
            name=cell.table,
            target="class",
            classes=tuple(map(str, range(truth.max() + 1))),
            positive="1",
            design=cell.scheme.design,
            description=cell.scheme.describe(),
            truth=truth.astype(np.intp),
            row_numbers=np.arange(cell.rows),
            rows=rows,
            split_of=split_of,
            repeat_of=piece["repeat_of"][at],
            training_sizes=np.maximum(train.sum(1, dtype=float), 1),
            learners=tuple(LearnerResult(n, p.argmax(1), p, True) for n, p in scores.items()),
            clusters=cell.clusters,
            recipe=Simulated(),
        )


def learners_for(cell: RealCell, metric: str) -> tuple[str, ...]:
    few = metric in MEASURED or len(cell.learners) <= len(FOR_OTHER_METRICS)
    return cell.learners if few else FOR_OTHER_METRICS


def _read(cell: RealCell, metrics: Sequence[str], start: int) -> dict[str, Floats]:
    """By metric and kind: samples by learners or pairs by the value and its interval's ends."""
    lines: dict[str, list[Any]] = defaultdict(list)
    for evaluation in evaluations(cell, start):
        fewer = replace(
            evaluation, learners=tuple(map(evaluation.learner, learners_for(cell, "mcc")))
        )
        for metric in metrics:
            if not (evaluation.two_class or METRICS[metric].averages):
                continue
            question = Question(metric=metric, costs=COSTS if METRICS[metric].setting else None)
            found = Findings(evaluation if metric in MEASURED else fewer, question)
            scores = map(found.score, learners_for(cell, metric))
            lines[f"{metric}|score"].append([(s.value, s.low, s.high) for s in scores])
            lines[f"{metric}|gap"].append([(v.difference, v.low, v.high) for v in found.verdicts])
            lines[f"{metric}|choice"].append(choice_of(found, learners_for(cell, metric)))
    return {key: np.array(each, dtype=float) for key, each in lines.items()}


def _figures(cell: RealCell, metric: str, read: dict[str, Floats]) -> Iterator[dict[str, Any]]:
    names, measure = learners_for(cell, metric), METRICS[metric]
    values = read[f"{metric}|score"][..., 0]
    # A ratio has no mean worth the name, since a sample can put next to nothing below the line.
    true = (np.nanmean if measure.averages else np.nanmedian)(values, 0)
    pairs = list(combinations(range(len(names)), 2))
    kinds = (
        ("score", [(name,) for name in names], true),
        ("gap", [(names[a], names[b]) for a, b in pairs], [true[a] - true[b] for a, b in pairs]),
    )
    for what, subjects, truths in kinds:
        for subject, truth, found in zip(
            subjects, truths, read[f"{metric}|{what}"].swapaxes(0, 1), strict=True
        ):
            value, low, high = found[~np.isnan(found).any(1)].T
            if len(value) < _LEAST_DEFINED * len(found):
                continue
            narrowest = 2 * z_value(0.95) * value.std(ddof=1)
            yield {
                "what": what,
                "learners": subject,
                "datasets": len(value),
                "rate": np.mean((low <= truth) & (truth <= high)),
                "ratio": np.mean(high - low) / narrowest if narrowest else np.nan,
            }
    yield {
        "what": "choice",
        "learners": names,
        **choice_rates(read[f"{metric}|choice"], measure.sign * true),
    }


def _look(cell: RealCell, metrics: Sequence[str], samples: range, cache: Path) -> pd.DataFrame:
    pieces = defaultdict(list)
    for start in samples[::PIECE]:
        path = cache / f"{cell.key}_{start}.npz"
        for key, lines in kept(path, partial(_read, cell, metrics, start)).items():
            pieces[key].append(lines)
    read = {key: np.concatenate(each) for key, each in pieces.items()}
    return pd.DataFrame(
        {"cell": cell, "metric": metric, **row}
        for metric in dict.fromkeys(key.partition("|")[0] for key in read)
        for row in _figures(cell, metric, read)
    )


def run_real(cells: Sequence[RealCell], cache: Path) -> pd.DataFrame:
    """A row for each cell, metric and learner or pair.

    A metric that misses in a cell is measured again on new samples, and that figure stands.
    """
    tables = []
    for cell in cells:
        print(f"real: {cell.key}", file=sys.stderr, flush=True)
        first = _look(cell, MEASURED + OTHER_METRICS * cell.every_metric, range(SAMPLES), cache)
        coverage = first.groupby(["metric", "what"]).rate.mean()
        missed = sorted({metric for metric, _ in coverage.index[coverage < LEAST_COVERAGE]})
        tables.append(first[~first.metric.isin(missed)].assign(second_look=False))
        if missed:
            again = _look(cell, missed, range(SAMPLES, SAMPLES + SECOND_LOOK), cache)
            tables.append(again.assign(second_look=True))
    return pd.concat(tables, ignore_index=True)
