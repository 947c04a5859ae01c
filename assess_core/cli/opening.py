"""`assess open`: the results of a saved study, with nothing refitted."""

from dataclasses import replace
from typing import Any

import click

from assess_core.cli.results import Printer, result_flags
from assess_core.storage.studies.file import read_study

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
