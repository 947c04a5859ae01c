"""`assess predict`: scoring new rows with a saved model, or with one that is trained first."""

from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from assess_core.api import predicting
from assess_core.cli.options import flags_of, read_options, take
from assess_core.cli.results import Printer
from assess_core.cli.training import compare_command, plans_of, run_plans
from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.experiment.running.dispatch import run_all
from assess_core.model.in_use import for_file
from assess_core.model.new_rows import NewRows, new_rows_reader
from assess_core.model.observed import dates_for
from assess_core.model.prediction import check_flagging
from assess_core.model.scored import ScoredRows, Wanted, train_and_score
from assess_core.options import options_of
from assess_core.output.sections import applied
from assess_core.output.study.study import Study
from assess_core.output.writers.scored_rows import check_rows, row_format
from assess_core.storage.models.file import is_model, read_model

# The flags are those of `compare`, apart from these, which have no meaning for one final model.
_FIXED = {"other_data": None, "shuffles": 1, "tuning_retrain": True}
_SHARED = [each for each in compare_command.params if each.name not in ("data", *_FIXED)]
_WITH_SAVED = {
    *("train", "new", "out", "as_json", "full", "report", "title", "with_data", "workers"),
    *options_of(Wanted, ReadOptions),
}


def _refuse_training_flags() -> None:
    context = click.get_current_context()
    for each in (each for each in context.command.params if each.name not in _WITH_SAVED):
        if context.get_parameter_source(each.name or "") is ParameterSource.COMMANDLINE:
            raise AssessError(
                f"{each.opts[0]} does not go with a saved model, which keeps the settings and the "
                "cut-off that it was validated with. Leave it out, or name the training table."
            )


@click.command(
    "predict",
    params=[
        click.Argument(["train"], metavar="MODEL|TRAIN"),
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
@flags_of(Wanted)
def predict_command(train: str, new: str, learners: tuple[str, ...], **options: Any) -> None:
    """Score the rows of NEW with a saved MODEL, or with a learner trained on all of TRAIN.

    The rows are checked against training, and any outcomes among them are scored.

    With TRAIN, the learner is validated first, so that its score and its cut-off come from held-out
    rows. Of several learners, the recommended one is used. A budget is judged at its share of NEW.
    """
    chosen, wanted = row_format(options["out"]), Wanted(**take(options, Wanted))
    options |= _FIXED
    if saved := is_model(train):
        _refuse_training_flags()
    output, reading = Printer(options), read_options(options)

    def writable(rows: NewRows) -> NewRows:
        if not wanted.only_flagged:
            check_rows(rows, chosen)
        return rows

    if saved:
        rows = predicting.rows_for_saved(model := read_model(train), new, reading, wanted)
        output.show_saved(predicting.by_saved(model, writable(rows), wanted))
        return
    (plan,) = plans_of((train,), learners, options, output.question, reading)
    output.check_plans([plan])
    if wanted.only_flagged:
        check_flagging(output.question, len(plan.dataset.classes))
    rows_for = new_rows_reader(plan, new, reading)
    rows = writable(rows_for(plan.learners[0].name))  # a file that does not suit costs no run
    dates_for(rows, wanted.month_by)
    (evaluation,) = run_plans([plan], options)
    study = Study(evaluation, for_file(output.question, len(rows.inputs)))
    rows = rows_for(name := study.in_use)
    call = train_and_score(plan, name, rows)
    (said,) = run_all([call], options["workers"], options["scheduler"])
    output.show(replace(study, scored=ScoredRows.of(rows, said, wanted)), applied.TOPIC.page)
