"""Printing a result, and writing the files that were asked for."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import click
import pandas as pd

from assess_core.cli import choices
from assess_core.cli.options import flags_of, question_changes, together
from assess_core.cli.saving import Saving, saving_flags
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, Result
from assess_core.experiment.plan import Plan
from assess_core.findings.question import Question
from assess_core.findings.summary import check_subgroups
from assess_core.model.prediction import Prediction
from assess_core.output.sections import Part, applied, parts_of
from assess_core.output.sections.blocks import Text
from assess_core.output.sections.section import COMMAND, Passage
from assess_core.output.study.study import Study
from assess_core.output.tables.table import ResultTable

json_flag = click.option(
    "--json", "as_json", is_flag=True, help="Print strict JSON instead of text."
)
output_flags = together(
    (
        click.option(
            "--full",
            is_flag=True,
            help="Print every section, not only the answer. A Word report is then the full paper.",
        ),
        json_flag,
        saving_flags,
    )
)
_USE_THRESHOLD = click.option(
    "--use-threshold",
    is_flag=True,
    help="Make every result at the rule's cut-offs. This is the default.",
)
result_flags = together((flags_of(Question), _USE_THRESHOLD, output_flags))


def table_text(frame: pd.DataFrame) -> str:
    rows = [list(map(str, row)) for row in (frame.columns, *frame.to_numpy())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _paragraphs(part: Part | Passage) -> Iterator[str]:
    """The sentences and tables, without the charts and the help in reading them."""
    for block in part.blocks:
        match block:
            case Text(text, "note" | "warning", offered):
                command = click.get_current_context().command
                yield "\n".join([f"Note: {text}", *choices.lines(offered, command)])
            case Text(text, tone) if tone not in ("small", "label"):
                yield text
            case ResultTable():
                yield table_text(block.words())


def _joined(parts: Iterable[Part | Passage], *closing: str) -> str:
    printed = [
        f"{part.titled(part.section.heading)}\n{paragraphs}".strip()
        for part in parts
        if (paragraphs := "\n\n".join(_paragraphs(part)))
    ]
    return choices.printable("\n\n".join([*printed, *closing]))


def _text(study: Study, page: str | None, *, full: bool) -> str:
    brief = not (full or page)
    parts = parts_of(study, COMMAND, brief=brief, alone=bool(page) and not full)
    wanted = (part for part in parts if full or page in (None, part.section.page))
    return _joined(wanted, *["Add --full for every verdict and section."] * brief)


def strict_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, allow_nan=False)


def _json(study: Study) -> str:
    record = study.findings.to_dict()
    if study.thresholds:
        record["thresholds"] = list(map(asdict, study.thresholds))
    if study.reshuffled:
        record["shuffles"] = [
            {"seed": each.evaluation.seed, "verdicts": each.to_dict()["verdicts"]}
            for each in study.reshuffled
        ]
    if study.prediction:
        record["prediction"] = study.prediction.to_dict()
    return strict_json(record)


class Printer:
    """What the flags ask for. Made before the work starts, so that a typo costs no run."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.changes = question_changes(options)
        self.question = Question(**self.changes)
        self._as_json, self._full = options.pop("as_json"), options.pop("full")
        self._needs_rule = options.pop("use_threshold", False)
        self._saving = Saving(options, full=self._full)

    def check_plans(self, plans: Sequence[Plan]) -> None:
        """Refuse what could not be written, so that a typo costs no run."""
        self._saving.check_plans(plans)

    def deliver(self, result: Result, shuffles: Sequence[Evaluation] = ()) -> None:
        self.show(Study(result, self.question, shuffles=tuple(shuffles)))

    def show(self, study: Study, page: str | None = None) -> None:
        """With a `page`, the text is that of its sections alone."""
        if self._needs_rule and not study.question.best_threshold:
            raise AssessError("Name the rule for the cut-offs.", setting="best_threshold")
        study = self._saving.prepare(study)
        _ = study.findings.headline, study.thresholds  # an unsuitable question writes nothing
        if "by" in self.changes:
            check_subgroups(study.findings)
        try:
            self._saving.write(study)
        finally:  # a full disk must not cost the result
            shown = self._saving.as_printed(study)
            click.echo(_json(shown) if self._as_json else _text(shown, page, full=self._full))

    def show_saved(self, prediction: Prediction) -> None:
        """What a saved model made of new rows."""
        try:
            self._saving.write_saved(prediction)
        finally:
            shown = self._saving.saved_as_printed(prediction)
            click.echo(
                strict_json({"prediction": shown.to_dict()})
                if self._as_json
                else _joined(applied.passages(shown))
            )
