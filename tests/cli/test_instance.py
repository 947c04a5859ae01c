"""A second start with --reuse finds the first. Streamlit is a socket on loopback here."""

import os
import runpy
import socket
import subprocess
import sys
import threading
import webbrowser

import platformdirs
import pytest
from click.testing import CliRunner

from assess_core.cli import assess, instance
from assess_core.server.access import ticket_number

FIRST = """
import pathlib, platformdirs, runpy, socket, sys
from assess_core.cli import main

def streamlit(*_, **__):
    port = next(flag for flag in sys.argv if "server.port" in flag).partition("=")[2]
    print(port, flush=True)
    input()
    with socket.create_server(("127.0.0.1", int(port))):
        input()

folder = pathlib.Path(sys.argv[1])
platformdirs.user_cache_path = lambda *_, **__: folder
runpy.run_module = streamlit
main(["--reuse", "--port", sys.argv[2]])
"""


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts Assess in this process, and returns what it served and what it opened."""
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(sys, "argv", [])

    def run(*flags):
        done = []
        monkeypatch.setattr(runpy, "run_module", lambda *_, **__: done.append("served"))
        monkeypatch.setattr(webbrowser, "open", done.append)
        assert CliRunner().invoke(assess, flags).exit_code == 0
        return done

    return run


@pytest.fixture
def first(tmp_path):
    """Has its port, and listens there once it is sent a line."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", FIRST, tmp_path, str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.url = f"http://127.0.0.1:{port}"
        assert str(port) in process.stdout.readline().decode()
        yield process
        process.kill()


def test_a_second_start_waits_for_the_first_and_opens_it(start, first):
    threading.Timer(0.3, lambda: (first.stdin.write(b"\n"), first.stdin.flush())).start()
    (opened,) = start("--reuse")
    assert ticket_number(opened.removeprefix(f"{first.url}/?key="))
    assert start("--reuse", "--no-browser") == []
    assert start() == ["served"]


def test_it_takes_over_from_a_first_that_is_killed(start, first):
    threading.Timer(0.3, first.kill).start()
    assert start("--reuse") == ["served"]


def test_another_program_at_the_last_address_is_not_taken_for_assess(start):
    with socket.create_server(("127.0.0.1", 0)) as other:
        instance.announce(*other.getsockname(), "")
        assert start("--reuse") == ["served"]


def test_it_starts_without_a_folder_to_write_in(start, monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "missing")
    assert start("--reuse") == ["served"]
