"""`assess plan`: how many rows a study needs."""

from typing import Any

import click

from assess_core.api import sharing
from assess_core.api.planning import plan
from assess_core.cli.options import flags_of
from assess_core.cli.results import json_flag, strict_json, table_text
from assess_core.findings.planning import GOALS, Goal
from assess_core.output.tables.planning import criteria


def _command(goal: type[Goal]) -> click.Command:
    @click.command(goal.key, help=goal.__doc__)
    @flags_of(goal)
    @json_flag
    @click.option(
        "--figures",
        metavar="OUT.png",
        help="Draw rows against precision: .png, .svg, .pdf or .zip.",
    )
    def command(as_json: bool, figures: str | None, **given: Any) -> None:
        size = plan(goal.key, **given)
        if figures is not None:
            sharing.write_figures(size, figures)
            click.echo(f"Wrote {click.format_filename(figures)}", err=True)
        said = size.text, table_text(criteria(size).words()), size.remark
        click.echo(strict_json(size.to_dict()) if as_json else "\n\n".join(said))

    return command


plan_command = click.Group(
    "plan",
    list(map(_command, GOALS.values())),
    help="Work out how many rows a study needs, before you collect them.",
)
