"""A real server on loopback, and a visitor who speaks its protocol without a browser's weight."""

import html
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect

PATIENCE = 900  # seconds, for any one wait
CLASS_CODE = "TIMING"


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    host: str

    def cpu_seconds(self) -> float:
        """Of the server itself, without its workers."""
        return sum(self.process.cpu_times()[:2])


@contextmanager
def classroom_server() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "assess_core", "--classroom", "--no-browser", f"--port={port}"]
    settings = os.environ | {"ASSESS_ADDRESS": "127.0.0.1", "ASSESS_WORKERS": "2"}
    settings |= {"ASSESS_CLASS_CODE": CLASS_CODE}
    with (
        TemporaryDirectory() as store,
        psutil.Popen(
            command, env=settings | {"ASSESS_STORE": store}, stdout=subprocess.DEVNULL
        ) as process,
    ):
        try:
            for _ in range(3000):
                time.sleep(0.02)
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
            yield Server(process, f"127.0.0.1:{port}")
        finally:
            process.terminate()


class Visitor:
    def __init__(self, line: ClientConnection, host: str, web: requests.Session) -> None:
        self._line, self._host, self._web = line, host, web
        self._page = self._session = ""
        self._elements: list[Any] = []
        self._timers: dict[str, tuple[float, float]] = {}  # each fragment's next tick, and interval
        self.progress: list[str] = []  # all that a progress bar has said

    def open(self, page: str = "") -> None:
        self._page = ""
        self._rerun(page_name=page)

    @property
    def text(self) -> str:
        return "".join(str(getattr(each, "body", "")) for each in self._elements)

    def widget(self, label: str) -> Any:
        widgets = {each.label: each for each in self._elements if hasattr(each, "label")}
        assert label in widgets, f"The page has no “{label}”, only {list(widgets)}."
        return widgets[label]

    def set(self, label: str, **value: Any) -> None:
        self._rerun(widget_states={"widgets": [WidgetState(id=self.widget(label).id, **value)]})

    def press(self, label: str) -> None:
        self.set(label, trigger_value=True)

    def upload(self, label: str, name: str, content: bytes) -> None:
        request = {"request_id": "1", "file_names": [name], "session_id": self._session}
        self._send(file_urls_request=request)
        (urls,) = self._until(
            lambda m: m.HasField("file_urls_response")
        ).file_urls_response.file_urls
        token = self._web.get(f"http://{self._host}/_stcore/health").cookies["_streamlit_xsrf"]
        self._web.put(
            f"http://{self._host}{urls.upload_url}",
            files={"file": (name, content)},
            headers={"X-Xsrftoken": str(token)},
        ).raise_for_status()
        sent = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        self.set(label, file_uploader_state_value={"uploaded_file_info": [sent]})

    def wait(self, text: str | None = None) -> None:
        """Poll as a browser would, until the page has this text or the run is over."""
        deadline = time.monotonic() + PATIENCE
        while self._timers and not (text and text in self.text):
            fragment, (due, interval) = min(self._timers.items(), key=lambda each: each[1])
            if due > deadline:  # the timer of a page with no run is set for a day
                break
            time.sleep(max(due - time.monotonic(), 0))
            self._timers[fragment] = time.monotonic() + interval, interval
            self._rerun(fragment_id=fragment, is_auto_rerun=True)

    def answer(self) -> str:
        """The page's first answer, once the run is over."""
        self.wait()
        return html.unescape(re.findall(r'assess-answer"[^>]*>([^<]*)', self.text)[0])

    def _send(self, **message: Any) -> None:
        self._line.send(BackMsg(**message).SerializeToString())

    def _rerun(self, **state: Any) -> None:
        self._send(rerun_script={"page_script_hash": self._page, **state})
        early = ForwardMsg.FINISHED_EARLY_FOR_RERUN
        self._until(lambda m: m.HasField("script_finished") and m.script_finished != early)

    def _until(self, wanted: Callable[[Any], bool]) -> Any:
        while True:
            message = ForwardMsg.FromString(self._line.recv(PATIENCE, decode=False))
            kind = message.WhichOneof("type")
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self._elements, self._timers = [], {}
                self._session = message.new_session.initialize.session_id
            elif kind == "navigation":
                self._page = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                timer = message.auto_rerun
                self._timers[timer.fragment_id] = time.monotonic() + timer.interval, timer.interval
            elif element := message.delta.new_element.WhichOneof("type"):
                assert element != "exception", "A page failed."
                self._elements.append(getattr(message.delta.new_element, element))
                if element == "progress":
                    self.progress.append(self._elements[-1].text)
            if wanted(message):
                return message


@contextmanager
def visiting(host: str, page: str = "") -> Iterator[Visitor]:
    web = requests.Session()
    web.trust_env = False  # a proxy in the environment has no business with loopback
    web.get(f"http://{host}/?code={CLASS_CODE}")
    cookie = {"Cookie": "; ".join(f"{each.name}={each.value}" for each in web.cookies)}
    options: dict[str, Any] = {"proxy": None, "max_size": None, "ping_interval": None}
    options |= {"additional_headers": cookie, "origin": f"http://{host}", "open_timeout": 60}
    with web, connect(f"ws://{host}/_stcore/stream", **options) as line:
        visitor = Visitor(line, host, web)
        visitor.open(page)
        yield visitor
