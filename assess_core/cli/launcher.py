"""Starts Streamlit on the dashboard. The only part of the package that knows Streamlit."""

import os
import socket

import click

from assess_core.errors import AssessError
from assess_core.paths import APP_FOLDER

CLASSROOM_TIME_LIMIT = 300.0
_USUAL_PORTS = range(8501, 8601)


def _in_use(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch(
    *,
    port: int | None,
    classroom: bool,
    workers: int | None,
    time_limit: float | None,
    scheduler: str | None,
    no_browser: bool,
) -> None:
    from streamlit.web import cli

    port = port or next((each for each in _USUAL_PORTS if not _in_use(each)), _USUAL_PORTS[0])
    if _in_use(port):
        raise AssessError(f"Port {port} is in use. Choose another.", setting="port")
    settings = {
        "ASSESS_WORKERS": workers,
        "ASSESS_TIME_LIMIT": time_limit or (CLASSROOM_TIME_LIMIT if classroom else None),
        "ASSESS_SCHEDULER": scheduler,
    }
    os.environ.update({name: str(value) for name, value in settings.items() if value})
    flags = [f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    flags += ["--server.headless=true"] if no_browser else []
    click.echo(f"Assess is at http://127.0.0.1:{port} (Ctrl+C stops it).")
    if classroom:
        flags += ["--server.address=0.0.0.0", "--server.allowedHosts=*"]
        click.echo(
            f"Classroom mode: anyone who can reach this machine can use it, at "
            f"http://{socket.gethostname()}:{port}. There is no password and no encryption."
        )
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="assess")
