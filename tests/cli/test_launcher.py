"""The launcher. No test opens a classroom to the network: each listens on loopback."""

import os
import runpy
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest
import requests
from click.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from assess_core.cli import assess, launcher
from assess_core.server.access import Access
from assess_core.server.addresses import Addresses
from assess_core.storage.settings import Browser
from assess_core.storage.work.store import WorkStore


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """Runs the command up to where Streamlit would take over."""

    def run(*arguments, **settings):
        flags = []
        others = {k: v for k, v in os.environ.items() if not k.startswith("ASSESS_")}
        others["ASSESS_STORE"] = str(tmp_path)
        monkeypatch.setattr(os, "environ", others | settings)
        monkeypatch.setattr(sys, "argv", [])
        monkeypatch.setattr(runpy, "run_module", lambda *_, **__: flags.extend(sys.argv))
        return CliRunner().invoke(assess, arguments), flags

    return run


def test_without_classroom_it_stays_on_this_machine_and_has_no_time_limit(launch):
    _, flags = launch(ASSESS_ADDRESS="127.0.0.2")
    assert "--server.address=127.0.0.1" in flags
    assert not any("allowedHosts" in flag for flag in flags)
    assert "ASSESS_TIME_LIMIT" not in os.environ


def test_it_starts_wherever_streamlit_is_installed(launch):
    assert "--global.developmentMode=False" in launch()[1]


@pytest.mark.parametrize(
    ("flag", "setting", "limit"), [((), "", 300), ((), "60", 60), (("--time-limit", "9"), "60", 9)]
)
def test_a_classroom_has_a_time_limit_that_the_host_can_set(launch, flag, setting, limit):
    launch(
        "--classroom", "--workers=3", *flag, ASSESS_ADDRESS="127.0.0.1", ASSESS_TIME_LIMIT=setting
    )
    assert float(os.environ["ASSESS_TIME_LIMIT"]) == limit
    assert os.environ["ASSESS_WORKERS"] == "3"


def test_a_classroom_says_who_can_reach_it_and_where(launch, monkeypatch):
    cards = [SimpleNamespace(family=socket.AF_INET, address=a) for a in ("127.0.0.1", "192.0.2.7")]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"card": cards})
    monkeypatch.setattr(socket, "gethostname", lambda: "lectern")
    monkeypatch.setattr(launcher, "_free_port", lambda *_: 8501)  # nothing is opened
    _, flags = launch("--classroom", "--class-code", "stats-101")
    assert {"--server.address=0.0.0.0", "--client.showErrorDetails=none"} <= set(flags)
    access = Access.from_settings()
    printed = Addresses("0.0.0.0", 8501, access).greeting()
    assert f"Assess is at http://127.0.0.1:8501/classroom?key={access.key}\n" in printed
    students = "http://192.0.2.7:8501/?code=STATS101\n  http://lectern:8501/?code=STATS101"
    assert "The class code is STATS101." in printed and students in printed
    assert "Only this machine" in Addresses("127.0.0.1", 8501, access).greeting()


@pytest.mark.parametrize(
    "name",
    [
        "ASSESS_ADDRESS",
        "ASSESS_WORKERS",
        "ASSESS_TIME_LIMIT",
        "ASSESS_WORK_DAYS",
        "ASSESS_CLASS_CODE",
        "ASSESS_VISITOR_PERCENT",
    ],
)
def test_a_bad_setting_is_named_before_anything_starts(launch, name):
    result, flags = launch("--classroom", **{"ASSESS_ADDRESS": "127.0.0.1", name: "many"})
    assert (result.exit_code, flags) == (2, [])
    assert name in result.output


def test_work_expires_only_in_a_classroom_and_only_that_has_a_code(launch, tmp_path):
    (draft := tmp_path / ".assess-0123456789ab.part").touch()
    os.utime(draft, (0, 0))
    launch(ASSESS_CLASS_CODE="ABCDEF")
    assert WorkStore.from_settings(Browser("")).days is None and not list(tmp_path.iterdir())
    assert Access.from_settings().admits({})
    launch("--classroom", ASSESS_ADDRESS="127.0.0.1")
    assert WorkStore.from_settings(Browser("")).days == 30
    assert len(Access.from_settings().class_code) == 6 and not Access.from_settings().admits({})
    assert "Add --classroom" in launch("--class-code", "ABCDEF")[0].output
    launch("--keep-nothing")
    assert WorkStore.from_settings(Browser("")) is None


def test_a_port_in_use_is_refused_if_asked_for_and_otherwise_passed_over(launch, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port, other = taken.getsockname()[1], free_port()
        result, _ = launch("--port", str(port))
        assert result.exit_code == 2
        assert f"Port {port} is in use" in result.output
        monkeypatch.setattr(launcher, "_USUAL_PORTS", [port, other])
        assert f"--server.port={other}" in launch()[1]


# The real command, in a Python that notes and refuses every attempt to reach out.
WATCHED = """
import sys

def watch(event, details):
    asks = event == "socket.getaddrinfo" and details[0] != "127.0.0.1"
    sends = event in ("socket.connect", "socket.sendto") and details[1][0] != "127.0.0.1"
    if asks or sends or event == "http.client.connect":
        print("reached out", details, flush=True)
        raise OSError

sys.addaudithook(watch)
from assess_core.cli import main
main(sys.argv[1:])
"""


def admitted(port, host, origin):
    """The names go into the headers alone; the connection is to loopback."""
    with socket.create_connection(("127.0.0.1", port)) as line:
        try:
            with connect(f"ws://{host}/_stcore/stream", sock=line, origin=f"http://{origin}"):
                return True
        except InvalidStatus:
            return False


@pytest.mark.slow
def test_a_classroom_admits_any_name_for_itself_and_no_other_site_and_contacts_nothing():
    port = free_port()
    command = [sys.executable, "-c", WATCHED, "--classroom", "--no-browser", f"--port={port}"]
    settings = os.environ | {"ASSESS_ADDRESS": "127.0.0.1"}
    # The host's own Streamlit settings must not open the door.
    settings |= {f"STREAMLIT_SERVER_ENABLE_{name}": "false" for name in ("CORS", "XSRF_PROTECTION")}
    with psutil.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            for _ in range(1200):
                time.sleep(0.05)
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
            assert not admitted(port, f"127.0.0.1:{port}", origin="127.0.0.1:9")
            for name in (f"lectern:{port}", f"192.0.2.7:{port}", "assess.example.org"):
                assert admitted(port, name, origin=name)
            assert not admitted(port, f"lectern:{port}", origin="elsewhere.example.org")
            assert (
                requests.put(f"http://127.0.0.1:{port}/_stcore/upload_file/a/b").status_code == 403
            )
        finally:
            server.kill()
        printed = server.stdout.read()
    assert "Classroom mode" in printed
    assert "reached out" not in printed
