"""The commands that train nothing: they read predictions, counts, scores or a saved study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from assess_core.api import evaluating
from assess_core.cli.options import flags_of, read_options
from assess_core.cli.results import Printer, output_flags, result_flags
from assess_core.data.marks.roles import MarkRoles
from assess_core.data.options import ReadOptions
from assess_core.data.roles import ModelColumns, PredictionRoles, ScoreRoles
from assess_core.errors import AssessError
from assess_core.experiment.batches import Batch, as_batch
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.sources import Source, as_source
from assess_core.findings.marks.standings import ASKED
from assess_core.findings.question import Question
from assess_core.storage.studies.file import read_study


def _stated_models(parts: tuple[tuple[str, str, str], ...]) -> list[ModelColumns]:
    models: dict[str, ModelColumns] = {}
    for name, role, column in parts:
        model = models.get(name, ModelColumns(name))
        if role.startswith("score:"):
            change: dict[str, Any] = {"scores": {**model.scores, role.partition(":")[2]: column}}
        elif role in ("label", "confidence", "score"):
            change = {role: column}
        else:
            raise AssessError(
                f"A model has no part “{role}”. Choose label, confidence, score or score:CLASS.",
                setting="parts",
            )
        models[name] = replace(model, **change)
    return list(models.values())


def _read(files: Sequence[str], options: ReadOptions) -> Source | Batch:
    return as_batch(files, options) if files[1:] else as_source(files[0], options)


@click.command("predictions")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--truth", metavar="FILE", help="The answer key: a table with the true classes.")
@flags_of(PredictionRoles)
@click.option(
    "--model-part",
    "parts",
    metavar="MODEL ROLE COL",
    nargs=3,
    multiple=True,
    help="Put a model together. ROLE is label, confidence, score or score:CLASS.",
)
@click.option(
    "--other-data", metavar="FILE", help="A second model's predictions, on a sample of its own."
)
@result_flags
@flags_of(ReadOptions)
def predictions_command(
    files: tuple[str, ...], truth: str | None, other_data: str | None, **options: Any
) -> None:
    """Judge predictions made elsewhere: a table with the truth and each model's output.

    Several files are one for each model, and are joined on the column that names their rows.
    """
    output, reading = Printer(options), read_options(options)
    models = [*options.pop("models"), *_stated_models(options.pop("parts"))]
    options |= {"positive": output.question.positive, "by": output.question.by}
    if other_data is None:
        key = as_source(truth, reading) if truth else None
        data = as_batch(files, reading) if key else _read(files, reading)
        output.deliver(evaluating.from_predictions(data, models=models, truth=key, **options))
        return
    if files[1:] or truth:
        raise AssessError(
            "A sample of its own goes beside one file that holds its own truth.",
            setting="other_data",
        )
    if len(models) > 2:
        raise AssessError(
            "With two files, name one model for both or one for each.", setting="models"
        )
    sides = zip((*files, other_data), (models[:1], models[-1:]), strict=True)
    samples = [
        evaluating.from_predictions(as_source(f, reading), models=m, **options) for f, m in sides
    ]
    output.deliver(evaluating.compare_samples(*samples))


@click.command("marks")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@flags_of(MarkRoles)
@flags_of(Question, only=ASKED)
@output_flags
@flags_of(ReadOptions)
def marks_command(files: tuple[str, ...], **options: Any) -> None:
    """Compare prompts or models by their marks: right or wrong, grades, or any number.

    No column is the truth. Several files are one for each model.
    """
    output, data = Printer(options), _read(files, read_options(options))
    output.deliver(evaluating.from_marks(data, by=output.question.by, **options))


@click.command("counts")
@click.argument("counts", nargs=-1, required=True)
@result_flags
def counts_command(counts: tuple[str, ...], **options: Any) -> None:
    """Compare rules that were scored on separate samples, from their counts.

    Each is ERRORS/ROWS or TP,FP,FN,TN, with NAME= before it if wanted: old=66/600 new=41/500
    """
    output, parts = Printer(options), [each.rpartition("=") for each in counts]
    names = distinct_names(name or f"Rule {place}" for place, (name, _, _) in enumerate(parts, 1))
    output.deliver(
        evaluating.from_counts({name: part[2] for name, part in zip(names, parts, strict=True)})
    )


@click.command("scores")
@click.argument("file")
@flags_of(ScoreRoles)
@result_flags
@flags_of(ReadOptions)
def scores_command(file: str, **options: Any) -> None:
    """Rank learners from a table with a row for each data set and a column for each learner."""
    output, source = Printer(options), as_source(file, read_options(options))
    if options["higher_is_better"] is None and output.question.metric:
        options["higher_is_better"] = True  # which leaves the direction to the metric
    output.deliver(evaluating.from_scores(source, **options))


# A saved choice that belonged to the old value of a flag goes back to its default.
_OUTDATED_BY = {"metric": ("test", "margin"), "positive": ("average",)}


@click.command("open")
@click.argument("file", metavar="STUDY.assess")
@result_flags
def open_command(file: str, **options: Any) -> None:
    """Print the results of a saved study. Flags ask it a new question."""
    output, study = Printer(options), read_study(file)
    saved = {"metric": study.findings.metric.key, "positive": study.question.positive}
    outdated: dict[str, Any] = {
        name: None
        for flag, names in _OUTDATED_BY.items()
        if getattr(output.question, flag) not in (None, saved[flag])
        for name in names
    }
    if output.question.positive and study.single:
        outdated |= study.question.about_class(study.single.evaluation, output.question.positive)
    if output.question.sets_cutoffs:  # new cut-offs are for the class that is now positive
        outdated["threshold_for"] = None
    if output.question.rule:
        outdated["threshold"] = None
    question = replace(study.question, **outdated | output.changes)
    kept_margin = question.margin and "margin" not in output.changes
    if kept_margin and question != study.question and study.findings.metrics:
        # It is in the saved metric's units, so costs or a cut-off must not switch the metric.
        question = replace(question, metric=question.metric or saved["metric"])
    output.show(replace(study, question=question))
