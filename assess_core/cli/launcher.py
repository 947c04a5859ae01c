"""Starts Streamlit on the dashboard."""

import os
import re
import runpy
import socket
import sys
import webbrowser
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from ipaddress import IPv4Address
from typing import Any

import click

from assess_core.cli.instance import announce, running_dashboard
from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError
from assess_core.output.files import clear_drafts
from assess_core.paths import APP_FOLDER
from assess_core.server.access import plain_code, usual_class_code
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import CLASS_CODE, WORK_MB, Browser
from assess_core.storage.work.store import WorkStore

CLASSROOM_TIME_LIMIT = 300.0
_USUAL_PORTS = range(8501, 8601)
_LOOPBACK, _EVERY_NETWORK = IPv4Address("127.0.0.1"), IPv4Address(0)
_WORKERS = Parameter("workers", "ASSESS_WORKERS", "", None, 1, 256)
_TIME_LIMIT = Parameter("time_limit", "ASSESS_TIME_LIMIT", "", None, 1, 1e9, False)


def _classroom_address() -> IPv4Address:
    try:
        return IPv4Address(os.environ.get("ASSESS_ADDRESS") or _EVERY_NETWORK)
    except ValueError:
        raise AssessError(
            "ASSESS_ADDRESS must be one of this machine's addresses, such as 127.0.0.1."
        ) from None


def _free_port(address: IPv4Address, ports: Iterable[int]) -> int:
    for port in ports:
        try:
            socket.create_server((str(address), port)).close()
        except OSError:
            continue
        return port
    raise AssessError(
        f"Port {port} is in use, or cannot be opened at {address}. Choose another.", setting="port"
    )


def _hand_over(workers: int | None, time_limit: float | None, scheduler: str | None) -> None:
    """The dashboard reads its settings from the environment, where a flag overrides the host's."""
    for setting, flag in ((_WORKERS, workers), (_TIME_LIMIT, time_limit)):
        if value := flag or os.environ.pop(setting.label, None):
            os.environ[setting.label] = str(setting.parse(value))
    if scheduler := scheduler or os.environ.get("ASSESS_SCHEDULER"):
        from assess_core.experiment.running.workers import cluster_workers

        cluster_workers(scheduler)[0].close()  # a wrong address is the host's to hear of, and now
        os.environ["ASSESS_SCHEDULER"] = scheduler


def _settle_class_code(classroom: bool, chosen: str | None) -> None:
    if chosen is not None and not classroom:
        raise AssessError("A class code is for a classroom. Add --classroom.")
    code = plain_code(chosen or os.environ.get(CLASS_CODE) or usual_class_code())
    if classroom and not re.fullmatch(r"[A-Z0-9]{6,20}", code):
        raise AssessError(
            f"The class code (--class-code or {CLASS_CODE}) must be 6 to 20 letters and digits."
        )
    os.environ[CLASS_CODE] = code if classroom else ""


def _settle_keeping(keep_nothing: bool) -> None:
    if keep_nothing:
        os.environ[WORK_MB.label] = "0"
    clear_drafts(LinkStore.from_settings().folder)
    if store := WorkStore.from_settings(Browser("")):
        with suppress(AssessError):  # the pages say so
            store.recent()  # which deletes a classroom's expired work


def launch(*, reuse: bool, **options: Any) -> None:
    with running_dashboard() if reuse else nullcontext() as running:
        if running is None:
            _serve(announced=reuse, **options)
        else:
            click.echo(running.greeting("Assess is already running at"))
            if not options["no_browser"]:
                webbrowser.open(running.to_open())


def _serve(
    *,
    announced: bool,
    port: int | None,
    classroom: bool,
    class_code: str | None,
    workers: int | None,
    time_limit: float | None,
    scheduler: str | None,
    keep_nothing: bool,
    no_browser: bool,
) -> None:
    address = _classroom_address() if classroom else _LOOPBACK
    port = _free_port(address, [port] if port else _USUAL_PORTS)
    _hand_over(workers, time_limit, scheduler)
    _settle_class_code(classroom, class_code)
    _settle_keeping(keep_nothing)
    here = _LOOPBACK if address.is_unspecified else address
    options = {
        "server.address": address,
        "server.port": port,
        "browser.serverAddress": here,
        "logger.hideWelcomeMessage": True,
        # Outside a folder called site-packages, Streamlit takes itself for its own checkout.
        "global.developmentMode": False,
        # A flag outranks the user's own Streamlit settings, which must not let other sites in.
        "server.enableCORS": True,
        "server.enableXsrfProtection": True,
        "server.enableAgentApi": False,
        "server.headless": no_browser,
    }
    if announced:
        announce(str(address), port, os.environ[CLASS_CODE])
    if classroom:
        os.environ.setdefault(_TIME_LIMIT.label, str(CLASSROOM_TIME_LIMIT))
        # Students may know the machine by any name. Other sites' pages are still refused.
        options |= {"server.allowedHosts": "*", "client.showErrorDetails": "none"}
    flags = [f"--{name}={value}" for name, value in options.items()]
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
