"""The flags that several commands share: how to read a file, and what to ask."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import click

from assess_core.data.options import READ_SETTINGS, ReadOptions
from assess_core.errors import AssessError
from assess_core.findings.cutoff_rules import RULES
from assess_core.findings.question import (
    AVERAGES,
    BETA,
    CONFIDENCE,
    MARGIN,
    PREVALENCE,
    THRESHOLD,
    THRESHOLD_PROBABILITY,
    Question,
)
from assess_core.stats.intervals import PROPORTION_INTERVALS
from assess_core.stats.metrics import METRICS
from assess_core.stats.multiple import ADJUSTMENTS

Decorator = Callable[[Any], Any]


class _RuleType(click.types.StringParamType):
    """The named rules, and any other that the question can read."""

    name, choices = "rule", tuple(RULES)


def together(options: Iterable[Decorator]) -> Decorator:
    ordered = list(options)[::-1]

    def apply(command: Any) -> Any:
        for option in ordered:
            command = option(command)
        return command

    return apply


def take(options: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Remove the flags that are fields of this dataclass, and return those that were given."""
    taken = {entry.name: options.pop(entry.name, None) for entry in fields(kind)}
    return {name: value for name, value in taken.items() if value not in (None, ())}


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**take(options, ReadOptions))


def question_changes(options: dict[str, Any]) -> dict[str, Any]:
    changes = take(options, Question)
    if text := changes.get("costs"):
        try:
            pairs = (part.split("=") for part in text.split(","))
            changes["costs"] = (
                json.loads(text) if text.startswith("[") else {k.strip(): v for k, v in pairs}
            )
        except ValueError:
            raise AssessError(
                f"The costs “{text}” cannot be read. Write fp=1,fn=5 or a table: [[0,1],[5,0]].",
                setting="costs",
            ) from None
    return changes


reading_flags = together(
    click.option(
        f"--{setting.field.replace('_', '-')}",
        type=setting.type if setting.free else click.Choice(list(setting.choices)),
        multiple=setting.several,
        help=setting.help,
    )
    for setting in READ_SETTINGS
)

# Those of `Roles` and `PredictionRoles` alike.
case_flags = together(
    (
        click.option(
            "--group", metavar="COL", help='Rows that share this value are related; "" for none.'
        ),
        click.option(
            "--count", metavar="COL", help='Each row stands for this many cases; "" for none.'
        ),
        click.option(
            "--gap-label",
            "gap_labels",
            metavar="LABEL",
            multiple=True,
            help="In the class column, this means that the class is unknown.",
        ),
        click.option(
            "--class-label",
            "class_labels",
            metavar="LABEL",
            multiple=True,
            help="This is a class, although it looks like a gap.",
        ),
        click.option(
            "--label-sets/--no-label-sets",
            default=None,
            help="Whether the same labels in another order are one answer.",
        ),
    )
)

question_flags = together(
    (
        click.option(
            "--metric", metavar="M", help=f"What the verdicts are about: {', '.join(METRICS)}."
        ),
        click.option("--positive", metavar="LABEL", help="The class of interest."),
        click.option("--confidence", type=float, help=f"{CONFIDENCE.help} By default 0.95."),
        click.option("--beta", type=float, help=f"For f_beta. {BETA.help}"),
        click.option("--average", type=click.Choice(AVERAGES), help="How to combine the classes."),
        click.option("--threshold", type=float, help=THRESHOLD.help),
        click.option(
            "--best-threshold",
            type=_RuleType(),
            help=f"Choose each model's cut-off by a rule: {', '.join(RULES)}, a target such as "
            '"recall>=0.9", top=500 or top=10%.',
        ),
        click.option("--threshold-probability", type=float, help=THRESHOLD_PROBABILITY.help),
        click.option("--prevalence", type=float, metavar="P", help=PREVALENCE.help),
        click.option(
            "--costs",
            metavar="fp=C,fn=C",
            help="Of a false alarm and a miss; or a table, true classes as rows: [[0,1],[5,0]].",
        ),
        click.option("--margin", type=float, help=f"{MARGIN.help} 0.01 is one point of accuracy."),
        click.option("--test", metavar="NAME", help="A test other than the design's default."),
        click.option(
            "--interval",
            type=click.Choice(list(PROPORTION_INTERVALS)),
            help="For scores that are proportions.",
        ),
        click.option(
            "--adjust",
            type=click.Choice(list(ADJUSTMENTS)),
            help="For many pairs. By default holm.",
        ),
        click.option(
            "--by", metavar="COL", multiple=True, help="Also answer in each subgroup of a column."
        ),
    )
)
