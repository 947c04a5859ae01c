"""Printing a result, and writing the files that were asked for."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import click
import pandas as pd

from assess_core.cli.options import question_changes, question_flags, together
from assess_core.cli.saving import Saving, saving_flags
from assess_core.experiment.evaluation import Evaluation, Result
from assess_core.findings import details, training
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.findings.rankings import Rankings
from assess_core.findings.thresholds import RULES
from assess_core.output import tables
from assess_core.output.study.study import Study

result_flags = together(
    (
        question_flags,
        click.option(
            "--best-threshold",
            type=click.Choice(list(RULES)),
            help="Also find each model's best threshold by this rule.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print strict JSON instead of text."),
        saving_flags,
    )
)


def _table(frame: pd.DataFrame) -> str:
    rows = [list(frame.columns), *frame.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _paragraphs(found: Findings | Rankings) -> list[str]:
    if isinstance(found, Rankings):
        return [_table(tables.rank_table(found)), *(verdict.text for verdict in found.verdicts)]
    evaluation = found.evaluation
    paragraphs = [tables.context(found), _table(tables.leaderboard(found))]
    if training.trained(evaluation):
        paragraphs.append(_table(tables.training_table(found)))
    paragraphs += [
        training.tuning_outcome(found, e.name).text for e in evaluation.working if e.search
    ]
    paragraphs += [details.overall_text(found)]
    return paragraphs + [
        " ".join([verdict.text, *details.pair_remarks(found, verdict)])
        for verdict in found.verdicts
    ]


class Output:
    """What the flags ask for. Made before the work starts, so that a slip costs no run."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.changes = question_changes(options)
        self.question = Question(**self.changes)
        self._rule, self._as_json = options.pop("best_threshold"), options.pop("as_json")
        self._saving = Saving(options)

    def deliver(self, result: Result, shuffles: Sequence[Evaluation] = ()) -> None:
        self.show(Study(result, self.question, shuffles=tuple(shuffles)))

    def show(self, study: Study) -> None:
        rule = self._rule or study.threshold_rule
        study = self._saving.prepare(replace(study, threshold_rule=rule))
        _ = study.findings.headline, study.thresholds  # an unsuitable question writes nothing
        try:
            self._saving.write(study)
        finally:  # a full disk must not cost the result
            self._print(study)

    def _print(self, study: Study) -> None:
        found, thresholds, reshuffled = study.findings, study.thresholds, study.reshuffled
        if self._as_json:
            record = found.to_dict()
            if thresholds:
                record["thresholds"] = list(map(asdict, thresholds))
            if reshuffled:
                record["shuffles"] = [
                    {"seed": each.evaluation.seed, "verdicts": each.to_dict()["verdicts"]}
                    for each in reshuffled
                ]
            click.echo(json.dumps(record, indent=2, allow_nan=False))
            return
        paragraphs = [found.headline, *_paragraphs(found), *(best.text for best in thresholds)]
        paragraphs += [details.shuffle_text(reshuffled, v) for v in found.verdicts if reshuffled]
        paragraphs += [f"Note: {notice.text}" for notice in found.notices + found.caveats]
        # A name from a file must not be able to steer the terminal.
        text = "\n\n".join(filter(None, paragraphs))
        click.echo("".join(c if c == "\n" or c.isprintable() else " " for c in text))
