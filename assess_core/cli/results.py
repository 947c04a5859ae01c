"""Printing a result, and writing the files that were asked for."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import click
import pandas as pd

from assess_core.cli.options import question_changes, question_flags, together
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, Result
from assess_core.findings import details, training
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.findings.rankings import Rankings
from assess_core.findings.summary import answer
from assess_core.findings.thresholds import RULES, BestThreshold, best_threshold
from assess_core.output import tables

result_flags = together(
    (
        question_flags,
        click.option(
            "--best-threshold",
            type=click.Choice(list(RULES)),
            help="Also find each model's best threshold by this rule.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print strict JSON instead of text."),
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


def _thresholds(found: Findings | Rankings, rule: str | None) -> list[BestThreshold]:
    if rule is None:
        return []
    scored = isinstance(found, Findings) and [
        e for e in found.evaluation.working if e.scores is not None
    ]
    if not scored or not isinstance(found, Findings):
        raise AssessError(
            "A threshold needs a model's scores on one data set.", setting="best_threshold"
        )
    return [best_threshold(found, learner.name, rule) for learner in scored]


class Output:
    """What the flags ask for. Made before the work starts, so that a slip costs no run."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.changes = question_changes(options)
        self.question = Question(**self.changes)
        self._rule, self._as_json = options.pop("best_threshold"), options.pop("as_json")

    def deliver(
        self, result: Result, shuffles: Sequence[Evaluation] = (), saved: Question | None = None
    ) -> None:
        """`saved` is a study's own question, which the flags change."""
        found = answer(result, replace(saved, **self.changes) if saved else self.question)
        thresholds = _thresholds(found, self._rule)
        reshuffled = (
            details.across_shuffles(found, shuffles)
            if shuffles and isinstance(found, Findings)
            else []
        )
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
