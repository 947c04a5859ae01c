"""The commands that train nothing: they read predictions, counts, scores or a saved study."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import click

from assess_core.api import evaluating
from assess_core.cli.options import case_flags, read_options, reading_flags
from assess_core.cli.results import Printer, result_flags
from assess_core.data.predictions.proposal import NO_ANSWER_RULES
from assess_core.data.roles import ModelColumns
from assess_core.data.scores.reading import LEARNERS_IN
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.sources import as_source


def _mapping(pairs: tuple[str, ...], form: str, setting: str) -> dict[str, str]:
    """The last equals sign parts the two, unless it belongs to a class such as <=50K."""
    found = [re.fullmatch(r"(.+)(?<![<>])=(.+)", pair, re.DOTALL) for pair in pairs]
    if not all(found):
        raise AssessError(f"Write {form}.", setting=setting)
    return {pair[1]: pair[2] for pair in found if pair}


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


_column = partial(click.option, metavar="COL")


@click.command("predictions")
@click.argument("file")
@_column("--target", help="The true class. Every role that you don't state is worked out.")
@_column("--model", "models", multiple=True, help="A column of labels or scores. By default all.")
@click.option(
    "--model-part",
    "parts",
    metavar="MODEL ROLE COL",
    nargs=3,
    multiple=True,
    help="Put a model together. ROLE is label, confidence, score or score:CLASS.",
)
@_column("--fold", help='The cross-validation fold of each row; "" for none.')
@_column("--repeat", help="The repeat of each row.")
@_column("--row-key", help="Names each row, where repeats or stacked models list it again.")
@_column("--model-column", help="Names the model, where models stand one under another.")
@_column("--exclude", multiple=True, help="Leave this column out.")
@_column("--include", multiple=True, help="A model as it is written, although a check objects.")
@case_flags
@_column("--order", help='Times, where neighbours in time are related; "" for none.')
@_column("--partition", help='Marks the training rows, which are not scored; "" for none.')
@_column("--match-by", multiple=True, help="The key of each table, where they stand side by side.")
@click.option(
    "--score-class",
    "score_classes",
    metavar="COL=CLASS",
    multiple=True,
    help="The class that high values of a score point to.",
)
@_column("--scores", multiple=True, help="A score, although its few values look like labels.")
@_column("--lower", multiple=True, help="In this column low values point to the positive class.")
@click.option(
    "--map",
    "answers",
    metavar="ANSWER=CLASS",
    multiple=True,
    help="The class that an answer means. COL:ANSWER=CLASS is about one model alone.",
)
@click.option(
    "--no-answer",
    type=click.Choice(NO_ANSWER_RULES),
    help="An empty cell leaves the row out for all, or is wrong (the default, but for markers).",
)
@click.option(
    "--other-data", metavar="FILE", help="A second model's predictions, on a sample of its own."
)
@result_flags
@reading_flags
def predictions_command(file: str, other_data: str | None, **options: Any) -> None:
    """Judge predictions made elsewhere: a table with the truth and each model's output."""
    output, reading = Printer(options), read_options(options)
    models = [*options.pop("models"), *_stated_models(options.pop("parts"))]
    for setting, form in (
        ("answers", "ANSWER=CLASS, such as mixed=neutral"),
        ("score_classes", "COL=CLASS, such as p1=yes"),
    ):
        options[setting] = _mapping(options[setting], form, setting)
    options |= {"positive": output.question.positive, "by": output.question.by}
    if other_data is None:
        output.deliver(
            evaluating.from_predictions(as_source(file, reading), models=models, **options)
        )
        return
    if len(models) > 2:
        raise AssessError(
            "With two files, name one model for both or one for each.", setting="models"
        )
    sides = zip((file, other_data), (models[:1], models[-1:]), strict=True)
    samples = [
        evaluating.from_predictions(as_source(f, reading), models=m, **options) for f, m in sides
    ]
    output.deliver(evaluating.compare_samples(*samples))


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
@click.option(
    "--higher-is-better/--lower-is-better",
    default=None,
    help="Lower is better for errors, losses and costs. By default the table shows which.",
)
@click.option("--learners-in", type=click.Choice(LEARNERS_IN), help="Which way the table lies.")
@click.option(
    "--rescale/--no-rescale",
    default=None,
    help="Whether columns far larger than those of shares hold percentages.",
)
@click.option("--exclude", metavar="LEARNER", multiple=True, help="Leave this learner out.")
@result_flags
@reading_flags
def scores_command(file: str, **options: Any) -> None:
    """Rank learners from a table with a row for each data set and a column for each learner."""
    output, source = Printer(options), as_source(file, read_options(options))
    if options["higher_is_better"] is None and output.question.metric:
        options["higher_is_better"] = True  # which leaves the direction to the metric
    output.deliver(evaluating.from_scores(source, **options))
