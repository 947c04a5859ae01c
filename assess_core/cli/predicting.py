"""`assess predict`: train one learner on a whole table, and score another."""

from typing import Any

import click

from assess_core.cli.options import read_options
from assess_core.cli.results import Printer
from assess_core.cli.training import compare_command, plans_of, run_plans
from assess_core.errors import AssessError
from assess_core.model.model import ScoredRows, train_and_score
from assess_core.model.new_rows import InputColumns, read_new_rows
from assess_core.output.sections import applied
from assess_core.output.study.study import Study
from assess_core.output.writers.scored_rows import check_rows, row_format

# The flags are those of `compare`, apart from these, which have no meaning for one final model.
_FIXED = {"other_data": None, "shuffles": 1, "tuning_retrain": True}
_SHARED = [each for each in compare_command.params if each.name not in ("data", *_FIXED)]


@click.command(
    "predict",
    params=[
        click.Argument(["train"]),
        click.Argument(["new"]),
        click.Option(
            ["--out"],
            required=True,
            metavar="OUT.csv",
            help="Where to write the new rows with their predictions: .csv or .xlsx.",
        ),
        *_SHARED,
    ],
)
def predict_command(train: str, new: str, learners: tuple[str, ...], **options: Any) -> None:
    """Train a learner on all of TRAIN, and score the rows of NEW.

    The learner is validated first, so that its score and its cut-off come from held-out rows.
    """
    if len(learners) != 1:
        raise AssessError(
            "Name one learner, such as --learner logistic. `assess compare` helps to choose it.",
            setting="learners",
        )
    chosen = row_format(options["out"])
    options |= _FIXED
    output, reading = Printer(options), read_options(options)
    (plan,) = plans_of((train,), learners, options, output.question, reading)
    output.check_plans([plan])
    name = plan.learners[0].name
    rows = read_new_rows(InputColumns.of(plan, name), new, reading)
    check_rows(rows, chosen)
    evaluation, trained = run_plans([plan], options, train_and_score(plan, name, rows))
    study = Study(evaluation, output.question, scored=ScoredRows(rows, *trained))
    output.show(study, applied.TOPIC.page)
