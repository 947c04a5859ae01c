"""The flags that write files: the report, the study, the script, the tables and the figures."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

import click

from assess_core.api import predicting, sharing
from assess_core.cli import choices
from assess_core.cli.options import together
from assess_core.errors import AssessError
from assess_core.experiment.plan import Plan
from assess_core.experiment.running.dispatch import run_all
from assess_core.findings.wording import sentences
from assess_core.model.model import plan_behind
from assess_core.model.prediction import Prediction
from assess_core.model.saved import CONTENTS, rows_warning, train_to_save
from assess_core.output.files import check_not_read, check_writable, same_file, write_file
from assess_core.output.sections import data_table_keys, table_keys
from assess_core.output.sections.blocks import FigureKey
from assess_core.output.study.contents import Contents, Keep, named_columns, wanted_columns
from assess_core.output.study.privacy import without_data, without_values
from assess_core.output.study.study import Study, check_words
from assess_core.output.writers.figures import figure_format
from assess_core.output.writers.report_files import is_word
from assess_core.output.writers.table_files import format_for
from assess_core.storage.models.file import model_bytes

# The scored rows and the study come first: the rest can be made again.
_OUTPUTS = ("out", "save", "script", "report", "tables", "figures", "save_model", "risk_workbook")
_INPUTS = ("data", "file", "files", "truth", "test_data", "other_data", "train", "new")

saving_flags = together(
    (
        click.option(
            "--report",
            metavar="OUT.html|.docx",
            help="Write a report that opens offline. In Word it has one page, unless --full.",
        ),
        click.option("--save", metavar="OUT.assess", help="Save the study, for `assess open`."),
        click.option("--script", metavar="OUT.py", help="Write Python that repeats the numbers."),
        click.option(
            "--tables",
            metavar="OUT.xlsx",
            help="Write the tables: .xlsx, .tex, .zip of CSV files, or .csv for one.",
        ),
        click.option(
            "--only-table",
            "only_tables",
            type=click.Choice(table_keys()),
            multiple=True,
            help="Which tables to write. By default all; in a .csv file, the scores.",
        ),
        click.option(
            "--figures",
            metavar="OUT.zip",
            help="Write figures for print: one as .png, .svg or .pdf, or all in a .zip.",
        ),
        click.option(
            "--only-figure",
            "only_figures",
            type=click.Choice(get_args(FigureKey)),
            multiple=True,
            help="Which figures to write. By default all; in an image, the forest plot.",
        ),
        click.option(
            "--risk-workbook",
            metavar="OUT.xlsx",
            help="Write a logistic regression as a workbook that gives a case's risk.",
        ),
        click.option("--title", help="For the report and the study."),
        click.option("--notes", help="For the report and the study."),
        click.option(
            "--with-data/--without-data",
            default=None,
            help="Whether the files hold the columns that the result uses, and a marker's values "
            "rather than their ranks. By default only the study does.",
        ),
        click.option(
            "--keep-column",
            "keep_columns",
            metavar="COL",
            multiple=True,
            help="A column that the result does not use, to keep in the files that hold data.",
        ),
        click.option("--keep-all-columns", is_flag=True, help="Keep every column in those files."),
    )
)


def _inputs() -> list[Path]:
    given = (click.get_current_context().params.get(name) or () for name in _INPUTS)
    names = (name for each in given for name in ([each] if isinstance(each, str) else each))
    return [path for name in names if (path := Path(name).expanduser()).is_file()]


class Saving:
    """Made before the run, so that a path that cannot be written costs no work."""

    def __init__(self, options: dict[str, Any], *, full: bool) -> None:
        given = {flag: options.pop(flag, None) for flag in _OUTPUTS}
        self._paths = {flag: path for flag, path in given.items() if path is not None}
        words = {name: options.pop(name) for name in ("title", "notes")}
        self._words = {name: text for name, text in words.items() if text is not None}
        self._with_data, self._only = options.pop("with_data"), options.pop("only_tables")
        named, self._full = options.pop("keep_columns"), full
        self._figures = options.pop("only_figures")
        self._keep: Keep = options.pop("keep_all_columns") or named
        if self._keep and not any(map(self._holds_data, self._paths)):
            raise AssessError(
                "None of these files holds data, so no column can be kept. Use --save, or "
                "--with-data with --report or --tables."
            )
        check_words(words["title"] or "", words["notes"] or "")
        places = {flag: Path(path).expanduser() for flag, path in self._paths.items()}
        for flag, place in places.items():
            try:
                check_writable(self._paths[flag])
                check_not_read(place, _inputs())
            except AssessError as error:
                raise AssessError(str(error), setting=flag) from None
        for a, b in combinations(places, 2):
            if same_file(places[a], places[b]):
                both = f"--{a} and --{b}".replace("_", "-")
                raise AssessError(f"{both} name the same file. Give each its own.")
        self._check_formats()

    def _check_formats(self) -> None:
        for flag, only, check in (
            ("tables", self._only, format_for),
            ("figures", self._figures, figure_format),
        ):
            if flag in self._paths:
                check(self._paths[flag], len(set(only)))
            elif only:
                raise AssessError(f"Name the file to write the {flag} to.", setting=flag)
        if "report" in self._paths:
            is_word(self._paths["report"])  # refuses any other ending
        if "risk_workbook" in self._paths:
            sharing.check_workbook_name(self._paths["risk_workbook"])

    def _holds_data(self, flag: str) -> bool:
        if self._with_data is None:
            return flag == "save" or (flag == "tables" and bool(data_table_keys() & {*self._only}))
        return self._with_data and flag in ("save", "report", "tables")

    def check_plans(self, plans: Sequence[Plan]) -> None:
        tables = (each.dataset for each in plans)
        named_columns(self._keep, [n for each in tables for n in (*each.frame, each.target)])
        if "save_model" in self._paths and len(plans) > 1:
            raise AssessError("A model is trained on one table. Name one.", setting="save_model")
        kinds = (each.kind for plan in plans for each in plan.learners)
        if "risk_workbook" in self._paths and not any(each and each.has_odds for each in kinds):
            raise AssessError("The workbook is of a logistic regression. Add --learner logistic.")

    def prepare(self, study: Study) -> Study:
        return replace(study, **self._words)

    def as_printed(self, study: Study) -> Study:
        """Without the data, the subgroups that were asked for are printed all the same."""
        if self._with_data is False:
            return without_data(study, but=list(wanted_columns(study)))
        return study

    def _word_contents(self, study: Study) -> str:
        if not self._full:
            return "It is a brief of one page. (See --full.)"
        if self._with_data or not study.has_data:
            return "It lists no rows of the data."
        return "It lists no rows, and numbers any categories. To name them, add --with-data."

    def _contents(self, study: Study, flag: str) -> str:
        """What a file holds of the table. Of a report or tables, only if there is any to tell."""
        with_data = self._holds_data(flag)
        if flag == "report" and is_word(self._paths[flag]):
            return self._word_contents(study)
        contents = Contents.of(study, with_data=with_data, keep=self._keep)
        said = contents.summary if flag == "save" else contents.of_columns
        if with_data and contents.left_out:
            return f"{said} (See --keep-column.)"
        if flag == "tables" and contents.ranked and self._with_data is None and not with_data:
            return f"{contents.of_ranks} (See --with-data.)"
        return said if flag == "save" or (with_data and contents.columns) else ""

    def saved_as_printed(self, prediction: Prediction) -> Prediction:
        hidden = replace(prediction, scored=without_values(prediction.scored))
        return hidden if self._with_data is False else prediction

    def _save_model(self, study: Study, path: str) -> str:
        """Gives what the file holds."""
        found, name = study.single, study.in_use
        assert found is not None
        if warning := rows_warning(plan_behind(found.evaluation, name).learner(name)):
            if self._with_data is False:
                raise AssessError(f"{warning} Leave out --without-data, or save another learner.")
            click.echo(f"Note: {warning}", err=True)
        (saved,) = run_all([train_to_save(found, name)])
        write_file(path, model_bytes(saved))
        cutoff, objection = saved.validated.cutoff_text, saved.validated.objection
        return sentences(saved.origin, cutoff, objection, CONTENTS * (not warning))

    def write_saved(self, prediction: Prediction) -> None:
        """Of a saved model's new rows."""
        for flag, path in self._paths.items():
            if flag == "out":
                predicting.write_predictions(prediction, path)
            else:
                sharing.write_report(
                    prediction,
                    path,
                    with_data=bool(self._with_data),
                    title=self._words.get("title"),
                    full=self._full,
                )
            click.echo(f"Wrote {click.format_filename(path)}", err=True)

    def write(self, study: Study) -> None:
        saved = without_data(study) if self._with_data is False and self._paths else study
        for flag, path in self._paths.items():
            keep, contents = (
                self._keep if self._holds_data(flag) else (),
                self._contents(study, flag),
            )
            chosen: dict[str, Any] = {"with_data": bool(self._with_data), "keep_columns": keep}
            if flag == "out":
                assert study.prediction is not None
                predicting.write_predictions(study.prediction, path)
            elif flag == "save":
                sharing.save_study(saved, path, keep_columns=keep)
            elif flag == "save_model":
                contents = self._save_model(study, path)
            elif flag == "script":
                sharing.write_script(saved, path)
            elif flag == "report":
                sharing.write_report(study, path, full=self._full, **chosen)
            elif flag == "figures":
                sharing.write_figures(
                    study, path, only=self._figures, with_data=chosen["with_data"]
                )
            elif flag == "risk_workbook":
                sharing.write_risk_workbook(saved, path)
            else:
                sharing.write_tables(saved, path, only=self._only, **chosen)
            click.echo(f"Wrote {click.format_filename(path)}", err=True)
            if contents:
                click.echo(f"  {choices.printable(contents)}", err=True)
