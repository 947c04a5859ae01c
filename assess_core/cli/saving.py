"""The flags that write files: the report, the study, the script and the tables."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import click

from assess_core import predicting, sharing
from assess_core.cli.options import together
from assess_core.errors import AssessError
from assess_core.output.exports.table_files import format_for
from assess_core.output.files import check_not_read, check_writable, same_file
from assess_core.output.sections import table_keys
from assess_core.output.study.privacy import without_data
from assess_core.output.study.study import Study, check_words

# The scored rows and the study come first: the rest can be made again.
_OUTPUTS = ("out", "save", "script", "report", "tables")
_INPUTS = ("data", "file", "test_data", "other_data", "train", "new")

saving_flags = together(
    (
        click.option("--report", metavar="OUT.html", help="Write a report that opens offline."),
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
        click.option("--title", help="For the report and the study."),
        click.option("--notes", help="For the report and the study."),
        click.option(
            "--with-data/--without-data",
            default=None,
            help="Whether the files hold the data. By default only the study does.",
        ),
    )
)


def _inputs() -> list[Path]:
    given = (click.get_current_context().params.get(name) or () for name in _INPUTS)
    names = (name for each in given for name in ([each] if isinstance(each, str) else each))
    return [path for name in names if (path := Path(name).expanduser()).is_file()]


class Saving:
    """Made before the run, so that a path that cannot be written costs no work."""

    def __init__(self, options: dict[str, Any]) -> None:
        given = {flag: options.pop(flag, None) for flag in _OUTPUTS}
        self._paths = {flag: path for flag, path in given.items() if path is not None}
        words = {name: options.pop(name) for name in ("title", "notes")}
        self._words = {name: text for name, text in words.items() if text is not None}
        self._with_data, self._only = options.pop("with_data"), options.pop("only_tables")
        check_words(words["title"] or "", words["notes"] or "")
        if "tables" in self._paths:
            format_for(self._paths["tables"], len(set(self._only)))
        elif self._only:
            raise AssessError("Name the file to write the tables to.", setting="tables")
        places = {flag: Path(path).expanduser() for flag, path in self._paths.items()}
        for flag, place in places.items():
            try:
                check_writable(self._paths[flag])
                check_not_read(place, _inputs())
            except AssessError as error:
                raise AssessError(str(error), setting=flag) from None
        for a, b in combinations(places, 2):
            if same_file(places[a], places[b]):
                raise AssessError(f"--{a} and --{b} name the same file. Give each its own.")

    def prepare(self, study: Study) -> Study:
        return replace(study, **self._words)

    def as_saved(self, study: Study) -> Study:
        return without_data(study) if self._with_data is False else study

    def write(self, study: Study) -> None:
        saved = self.as_saved(study)
        for flag, path in self._paths.items():
            if flag == "out":
                assert study.prediction is not None
                predicting.write_predictions(study.prediction, path)
            elif flag == "save":
                sharing.save_study(saved, path)
            elif flag == "script":
                sharing.write_script(saved, path)
            elif flag == "report":
                sharing.write_report(study, path, with_data=bool(self._with_data))
            else:
                sharing.write_tables(saved, path, only=self._only, with_data=bool(self._with_data))
            click.echo(f"Wrote {click.format_filename(path)}", err=True)
