"""The commands that train nothing: they read predictions, counts, scores or a saved study."""

from typing import Any

import click

from assess_core import api
from assess_core.cli.options import read_options, reading_flags
from assess_core.cli.results import Output, result_flags
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.sources import as_source


@click.command("predictions")
@click.argument("file")
@click.option(
    "--target",
    metavar="COL",
    help="The true class. By default a column named like it, or the last.",
)
@click.option(
    "--model",
    "models",
    metavar="COL",
    multiple=True,
    help="A column of labels or scores. By default every suitable one.",
)
@click.option("--fold", metavar="COL", help="The cross-validation fold of each row.")
@click.option(
    "--other-data", metavar="FILE", help="A second model's predictions, on a sample of its own."
)
@result_flags
@reading_flags
def predictions_command(
    file: str,
    target: str | None,
    models: tuple[str, ...],
    fold: str | None,
    other_data: str | None,
    **options: Any,
) -> None:
    """Judge predictions made elsewhere: a table with the truth and a column for each model."""
    output, reading = Output(options), read_options(options)
    if other_data is None:
        output.deliver(api.from_predictions(as_source(file, reading), target, models, fold=fold))
        return
    if len(models) > 2:
        raise AssessError(
            "With two files, name one model for both or one for each.", setting="models"
        )
    sides = zip((file, other_data), (models[:1], models[-1:]), strict=True)
    samples = [api.from_predictions(as_source(f, reading), target, m, fold=fold) for f, m in sides]
    output.deliver(api.compare_samples(*samples))


@click.command("counts")
@click.argument("counts", nargs=-1, required=True)
@result_flags
def counts_command(counts: tuple[str, ...], **options: Any) -> None:
    """Compare rules that were scored on separate samples, from their counts.

    Each is ERRORS/ROWS or TP,FP,FN,TN, with NAME= before it if wanted: old=66/600 new=41/500
    """
    output, parts = Output(options), [each.rpartition("=") for each in counts]
    names = distinct_names(name or f"Rule {place}" for place, (name, _, _) in enumerate(parts, 1))
    output.deliver(
        api.from_counts({name: part[2] for name, part in zip(names, parts, strict=True)})
    )


@click.command("scores")
@click.argument("file")
@click.option("--lower-is-better", is_flag=True, help="The scores are errors, losses or costs.")
@result_flags
@reading_flags
def scores_command(file: str, lower_is_better: bool, **options: Any) -> None:
    """Rank learners from a table with a row for each data set and a column for each learner."""
    output = Output(options)
    output.deliver(
        api.from_scores(
            as_source(file, read_options(options)), higher_is_better=not lower_is_better
        )
    )
