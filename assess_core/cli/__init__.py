"""The `assess` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from assess_core._version import __version__
from assess_core.cli import choices
from assess_core.errors import AssessError

# Each is imported when it is used, so that the dashboard starts without the heavy libraries.
_COMMANDS = {
    "plan": "planning",
    "compare": "training",
    "predict": "predicting",
    "predictions": "reading",
    "marks": "reading",
    "counts": "reading",
    "scores": "reading",
    "open": "reading",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), f"{cmd_name}_command")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AssessError as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "") or self
            below = getattr(command, "commands", {}).values()
            flags = {e.name: e.opts[0] for each in (command, *below) for e in each.params}
            hint = f" (See {flags[error.setting]}.)" if error.setting in flags else ""
            offered = choices.lines(error.choices, command)
            said = [f"Question: {error}", *offered] if offered else [f"Error: {error}{hint}"]
            click.echo(choices.printable("\n".join(said)), err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="The dashboard's port. By default 8501, or the next free one.",
)
@click.option(
    "--classroom", is_flag=True, help="Let in anyone on the network who has the class code."
)
@click.option("--class-code", metavar="CODE", help="A class code of your own, or a new one.")
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    help="Processes that fit at the same time. By default one a core.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=1),
    metavar="SECONDS",
    help="The most computing for one run.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the fits to this Dask cluster.")
@click.option("--keep-nothing", is_flag=True, help="Keep no uploads or results on the disk.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser window.")
@click.option(
    "--reuse", is_flag=True, help="If you have one running with --reuse, open that dashboard."
)
@click.version_option(__version__, prog_name="assess")
@click.pass_context
def assess(ctx: click.Context, **options: Any) -> None:
    """How good is this classifier, and is that one really better?

    With no command, opens the dashboard on this machine.
    """
    if ctx.invoked_subcommand is None:
        from assess_core.cli.launcher import launch

        launch(**options)


def main(arguments: Sequence[str] | None = None) -> None:
    # Unlike OpenBLAS, Apple's Accelerate cannot be held to one thread once it has started.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
    assess.main(arguments, prog_name="assess")
