"""Gathering fits into each learner's result, and those into an Evaluation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from assess_core.data.checks.probe import alike_columns
from assess_core.data.phrases import count, join
from assess_core.data.training.dataset import parameter_count
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import (
    Curve,
    Evaluation,
    Input,
    LearnerResult,
    PermutedOutputs,
    Search,
)
from assess_core.experiment.fitting import Fit, training_folds
from assess_core.experiment.learners.learner import Learner
from assess_core.experiment.learners.outputs import Output
from assess_core.experiment.plan import Plan
from assess_core.experiment.split_checks import class_coverage_notices, time_blocks
from assess_core.experiment.splitting import Split
from assess_core.stats.results import Floats, Ints


def _curve(points: Sequence[Floats | None]) -> Curve | None:
    found = [each for each in points if each is not None]
    if not found:
        return None
    # Tuned rounds differ between splits. A split has no errors past the rounds that it chose.
    most = max(each.shape[1] for each in found)
    padded = [np.pad(f, ((0, 0), (0, most - f.shape[1])), constant_values=np.nan) for f in found]
    steps, training, validation = np.stack(padded, 1)
    return Curve(np.nanmean(steps, 0), training, validation)


def _search(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> Search | None:
    if not learner.tuned:
        return None
    candidates = tuple(map(learner.tuned_values, learner.candidates))
    return Search(
        plan.tuning.metric,
        candidates,
        tuple(map(learner.in_words, candidates)),
        np.array([fit.inner_scores for fit in fits]),
        np.array([fit.chosen for fit in fits]),
    )


def _permuted(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> PermutedOutputs | None:
    if plan.permutation is None:
        return None
    predicted, scores = zip(*(fit.permuted for fit in fits if fit.permuted), strict=True)
    return PermutedOutputs(
        plan.columns_of(learner),
        plan.permutation.repeats,
        plan.permutation.rows,
        np.concatenate(predicted, axis=1),
        None if any(each is None for each in scores) else np.concatenate(scores, axis=1),
    )


def training_warnings(
    learner: Learner, converged: Sequence[bool], inner_scores: Sequence[Floats | None]
) -> Iterator[str]:
    """Each follows the learner's name. The sequences have one entry for each fit."""

    def among(times: int) -> str:
        return f" in {times:,} of {count(len(converged), 'split')}" if len(converged) > 1 else ""

    if not all(converged):
        yield (
            f"stopped before its training had converged{among(converged.count(False))}, so its "
            "scores may be a little low. More passes, or a smoother setting, would help."
        )
    if learner.tuned and (dropped := np.isnan(np.array(inner_scores))).any():
        failed = (learner.candidates[place] for place in np.flatnonzero(dropped.any(0)))
        labels = [learner.in_words(learner.tuned_values(each)) for each in failed]
        yield (
            f"could not try {join(labels, most=5)}{among(dropped.any(1).sum())}, and chose among "
            "the other values. The inner training sets may be too small for such a setting."
        )


def with_outputs(result: LearnerResult, outputs: Sequence[Output]) -> LearnerResult:
    """Those of its splits, one after another."""
    scores = [output.scores for output in outputs if output.scores is not None]
    return replace(
        result,
        predicted=np.concatenate([output.predicted for output in outputs]),
        scores=np.concatenate(scores) if len(scores) == len(outputs) else None,
        probabilities=all(output.probabilities for output in outputs),
    )


def learner_result(plan: Plan, learner: Learner, fits: Sequence[Fit]) -> LearnerResult:
    known = LearnerResult(learner.name, spec=learner.spec, key=learner.spec and plan.key(learner))
    if failure := next((fit.failure for fit in fits if fit.failure), None):
        return replace(known, failure=failure)
    converged, inner_scores = [fit.converged for fit in fits], [fit.inner_scores for fit in fits]
    return replace(
        with_outputs(known, [fit.output for fit in fits if fit.output]),
        training_error=np.array([fit.training_error for fit in fits]),
        size=np.array([fit.size for fit in fits], dtype=float),
        seconds=np.array([fit.seconds for fit in fits]),
        size_unit=learner.kind.size_unit if learner.kind else "",
        warnings=tuple(training_warnings(learner, converged, inner_scores)),
        model_text=fits[0].model_text,
        search=_search(plan, learner, fits),
        rounds_curve=_curve([fit.by_round for fit in fits]),
        size_curve=_curve([fit.by_size for fit in fits]),
        permuted=_permuted(plan, learner, fits),
        explanation=fits[0].explanation,
        training_scores=fits[0].training_scores,
        encoding=learner.encoding,
    )


def _inputs(plan: Plan) -> tuple[Input, ...]:
    features, kinds = plan.dataset.features, plan.dataset.kinds
    alike = alike_columns(features, kinds) if plan.importance else {}
    gaps = {name: column.isna().to_numpy().sum() for name, column in features.items()}
    return tuple(Input(n, kind, int(gaps[n]), alike.get(n, ())) for n, kind in kinds.items())


def _training_folds(plan: Plan, results: Sequence[LearnerResult]) -> Ints | None:
    if all(each.training_scores is None for each in results):
        return None
    folds = training_folds(plan.structure, plan.seed)
    return np.repeat(np.arange(len(folds)), list(map(len, folds)))[np.concatenate(folds).argsort()]


def bare_evaluation(
    plan: Plan, splits: Sequence[Split], results: Iterable[LearnerResult]
) -> Evaluation:
    """Enough to score the results, which are of these splits."""
    data, held_out = plan.dataset, [split.validation_rows for split in splits]
    return Evaluation(
        name=data.name,
        target=data.target,
        classes=data.classes,
        positive=data.positive,
        design=plan.scheme.design,
        description=plan.description,
        truth=data.truth,
        row_numbers=data.row_numbers,
        rows=np.concatenate(held_out),
        split_of=np.repeat(np.arange(len(splits)), list(map(len, held_out))),
        repeat_of=np.array([split.repeat for split in splits]),
        training_sizes=np.array([split.training_size for split in splits], dtype=float),
        learners=tuple(results),
        clusters=plan.structure.clusters,
        recipe=plan.recipe,
    )


def evaluation_of(plan: Plan, results: Sequence[LearnerResult]) -> Evaluation:
    """With one result for each learner, in their order."""
    data, splits = plan.dataset, plan.splits
    named = [
        replace(r, name=e.name, columns=plan.columns_of(e))
        for r, e in zip(results, plan.learners, strict=True)
    ]
    failures = {r: f"{r.name} failed: {r.failure}." for r in named if r.failure}
    if len(failures) == len(named):
        raise AssessError(
            " ".join([*failures.values(), "Change the settings, or choose another learner."])
        )
    notices = []
    for r, text in failures.items():
        # The user's own classifier sees the raw cells, so its message may quote any of them.
        values = () if r.spec else (str(r.failure),)
        notices.append(Notice(f"{text} The others are not affected.", "failure", values=values))
    notices += [Notice(f"{r.name} {text}", "learner") for r in named for text in r.warnings]
    bare, sample_of = bare_evaluation(plan, splits, named), None
    if splits[0].training_size + len(splits[0].validation_rows) < len(data.truth):
        sample_of = np.full_like(data.truth, len(splits))  # of the rows that no split uses
        for number, split in enumerate(splits):
            sample_of[split.training_rows] = sample_of[split.validation_rows] = number
    rows = bare.rows
    right = [r.predicted == data.truth[rows] for r in named if r.predicted is not None]
    if (blocks := time_blocks(plan.structure, rows, right)) is not None:
        text = (
            "The errors on the later rows come and go with time, so the intervals count "
            f"{len(np.unique(blocks[rows]))} stretches of time, not rows."
        )
        notices.append(Notice(text, "time_blocks"))
    return replace(
        bare,
        clusters=bare.clusters if blocks is None else blocks,
        sample_of=sample_of,
        features=tuple(data.features.columns),
        notices=(*plan.notices, *class_coverage_notices(data, splits), *notices),
        data=data.frame,
        seed=plan.seed,
        inputs=_inputs(plan),
        parameters=parameter_count(data),
        intakes=data.intakes,
        training_folds=_training_folds(plan, named),
        plan=replace(plan),  # a copy, without the splits and the encoded table
    )
