"""Starts Streamlit on the dashboard. The only part of the package that knows Streamlit."""

import os
import runpy
import socket
import sys
import webbrowser
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from ipaddress import IPv4Address
from typing import Any

import click
import psutil

from assess_core.cli.instance import announce, running_dashboard
from assess_core.errors import AssessError
from assess_core.experiment.learners.parameters import Parameter
from assess_core.output.files import clear_drafts
from assess_core.output.work_store import CAP_MB, PERSONAL, WorkStore
from assess_core.paths import APP_FOLDER, data_folder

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


def classroom_notice(address: IPv4Address, port: int) -> str:
    """Who can reach a classroom that listens at this address, and where."""
    if address.is_loopback:
        return "Classroom mode: only this machine can reach it, and any proxy that runs on it."
    hosts = [str(address)]
    if address.is_unspecified:
        cards = (card for cards in psutil.net_if_addrs().values() for card in cards)
        own = (IPv4Address(card.address) for card in cards if card.family == socket.AF_INET)
        hosts = [socket.gethostname(), *(str(each) for each in own if not each.is_loopback)]
    where = " or ".join(f"http://{host}:{port}" for host in hosts)
    return (
        f"Classroom mode: anyone who can reach this machine can use it, at {where}. "
        "There is no password and no encryption."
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


def _settle_keeping(classroom: bool, keep_nothing: bool) -> None:
    os.environ[PERSONAL] = "" if classroom else "yes"
    if keep_nothing:
        os.environ[CAP_MB.label] = "0"
    clear_drafts(data_folder())
    if store := WorkStore.from_settings(""):
        with suppress(AssessError):  # the pages say so
            store.recent()  # which deletes what is too old


def _stop_address_lookups() -> None:
    """Before it refuses another site's page, Streamlit asks outside for this machine's address.

    It has no setting against that. A test of the real server fails if the lookup comes back.
    """
    from streamlit import net_util

    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def launch(*, reuse: bool, **options: Any) -> None:
    with running_dashboard() if reuse else nullcontext() as address:
        if address is None:
            _serve(announced=reuse, **options)
        else:
            click.echo(f"Assess is already running at {address}")
            if not options["no_browser"]:
                webbrowser.open(address)


def _serve(
    *,
    announced: bool,
    port: int | None,
    classroom: bool,
    workers: int | None,
    time_limit: float | None,
    scheduler: str | None,
    keep_nothing: bool,
    no_browser: bool,
) -> None:
    address = _classroom_address() if classroom else _LOOPBACK
    port = _free_port(address, [port] if port else _USUAL_PORTS)
    _hand_over(workers, time_limit, scheduler)
    _settle_keeping(classroom, keep_nothing)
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
    }
    if no_browser:
        options["server.headless"] = True
    if announced:
        announce(str(here), port)
    click.echo(f"Assess is at http://{here}:{port} (Ctrl+C stops it).")
    if classroom:
        os.environ.setdefault(_TIME_LIMIT.label, str(CLASSROOM_TIME_LIMIT))
        # Students may know the machine by any name. Other sites' pages are still refused.
        options |= {"server.allowedHosts": "*", "client.showErrorDetails": "none"}
        click.echo(classroom_notice(address, port))
    _stop_address_lookups()
    flags = [f"--{name}={value}" for name, value in options.items()]
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
