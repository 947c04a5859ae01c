"""Drives the dashboard through AppTest, by the words on the screen."""

import html
import json
import re
import secrets
import threading
from functools import cache
from pathlib import Path

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, local_script_runner

from assess_core.storage.settings import Browser
from pages._shared.session import snapshots
from pages._shared.session.visit import Entry, Visit

ROOT = Path(__file__).parents[2]
RESULT_PAGES = ("summary", "contingency", "roc", "intervals", "verdicts", "decisions", "training")
RESULT_PAGES += ("subgroups",)


def _wait_for_script(runner, timeout):
    timer = threading.Timer(timeout, runner.request_stop)
    timer.start()
    runner.join()
    assert not timer.finished.is_set(), "the page took too long"
    timer.cancel()


# AppTest would search every installed package for components, compile the pages again on every
# run, and ask a thousand times a second whether a run has ended.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None
local_script_runner.ScriptCache = cache(local_script_runner.ScriptCache)
local_script_runner.require_widgets_deltas = _wait_for_script


class Visitor:
    INPUTS = ROOT / "tests" / "inputs"

    def __init__(self, page="start", *, owner=False, entry=None):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        browser = self.app.session_state["browser"] = Browser(secrets.token_urlsafe(32), owner)
        if entry:
            self.app.session_state["visit"] = Visit(browser)
            self.visit.add(entry)
        self.open(page)

    @classmethod
    def showing(cls, result, page="summary", **settings):
        """With a result that was made beforehand, which is quicker than running one."""
        return cls(page, entry=Entry(result, "A result", settings=settings))

    @property
    def visit(self):
        return self.app.session_state["visit"]

    @property
    def buttons(self):
        return [each.label for each in self.app.button]

    @property
    def errors(self):
        return [each.proto.body for each in self.app.get("html") if '"alert"' in each.proto.body]

    def follow(self, page, **address):
        self.app.switch_page(f"pages/{page}.py").query_params.update(address)
        return self._ran(self.app.run())

    def _ran(self, app):
        assert not app.exception, app.exception[0].stack_trace
        if "visit" in app.session_state:
            self._check_that_every_setting_is_in_the_format()
        return self

    def _check_that_every_setting_is_in_the_format(self):
        with self.visit.lock:
            kept = json.loads(snapshots.snapshot(self.visit).state)
            assert kept == {"version": 2, **snapshots.state_of(self.visit, {})}

    def open(self, page):
        return self._ran(self.app.switch_page(f"pages/{page}.py").run())

    def control(self, kind, label, place=0):
        found = [each for each in self.app.get(kind) if each.label.startswith(label)]
        found = [each for each in found if each.label == label] or found
        assert found, f"no {kind} “{label}” in: {self.text}"
        return found[place]

    def click(self, label, place=0):
        return self._ran(self.control("button", label, place).click().run())

    def choose(self, label, words, place=0):
        box = self.control("selectbox", label, place)
        position = [each.startswith(words) for each in box.options].index(True)
        return self._ran(box.set_value(position).run())

    def set(self, kind, label, value, place=0):
        return self._ran(self.control(kind, label, place).set_value(value).run())

    def read_as(self, wording, label):
        """Change a cell of the table of wordings, as the browser would report it."""
        table = next(each for each in self.app.dataframe if "Counts as" in each.value)
        row = table.value.Answer.tolist().index(wording)
        states = self.app._tree.get_widget_states()
        edits = {"edited_rows": {row: {"Counts as": label}}, "added_rows": [], "deleted_rows": []}
        states.widgets.add(id=table.proto.id, string_value=json.dumps(edits))
        return self._ran(self.app._run(states))

    def drop(self, files):
        """Several at once, each a DataFrame or bytes under its name."""
        box = self.app.get("file_uploader")[0]
        for name, each in files.items():
            box.upload(name, each if isinstance(each, bytes) else each.to_csv(index=False).encode())
        return self._ran(box.run())

    def upload(self, content, name="table.csv", place=0):
        """`content` is a DataFrame, bytes, or the name of a file in tests/inputs."""
        if isinstance(content, str):
            name, data = content, (self.INPUTS / content).read_bytes()
        elif isinstance(content, bytes):
            data = content
        else:
            data = content.to_csv(index=False).encode()
        return self._ran(self.app.get("file_uploader")[place].upload(name, data).run())

    def with_learners(self, *kinds):
        """As if they had been chosen on the Experiment page."""
        self.visit.part("experiment")["learners"] = [{"kind": kind} for kind in kinds]
        return self

    def finish(self, page="summary"):
        """Wait for the run in the background."""
        if self.visit.job:
            self.visit.job.run.wait()
        return self.open(page)

    @property
    def text(self):
        bodies = [
            each.proto.body for each in self.app.get("html") if "<style" not in each.proto.body
        ]
        plain = [
            html.unescape(re.sub(r"<[^>]+>", " ", body)) for body in bodies if "<script" not in body
        ]
        marked = [
            each.value
            for each in (*self.app.markdown, *self.app.caption, *self.app.subheader, *self.app.text)
        ]
        return " ".join(plain + marked)

    def tour(self):
        """The text of every result page, none of which may show a programmer's words."""
        tabs = {
            "decisions": ("Topic", ("costs", "gains", "benefit", "calibration", "threshold")),
            "subgroups": ("View", ("rows", "subgroups")),
        }
        texts = {}
        for page in RESULT_PAGES:
            texts[page] = self.open(page).text
            label, names = tabs.get(page, ("", ()))
            for name in names if self.app.get("button_group") else ():
                texts[name] = self.set("button_group", label, name).text
        for page, text in texts.items():
            assert not re.search(r"\b(nan|inf|None|Traceback)\b(?!,)", text), (page, text)
        return texts
