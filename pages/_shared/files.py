"""Uploads, and the settings that settle how one is read."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from assess_core.data.options import READ_SETTINGS, ReadOptions, ReadSetting
from assess_core.data.reading.files import sheet_names
from assess_core.errors import AssessError, Notice
from assess_core.experiment.sources import Source, uploaded
from pages._shared import ui, widgets
from pages._shared.visit import Upload, Visit

FORMATS = "CSV or another text table, Excel, OpenDocument, Parquet or ARFF."


def uploader(visit: Visit, slot: str, label: str, *, many: bool = False) -> list[Upload]:
    """Streamlit forgets an upload on leaving the page, so it moves into the visit at once."""
    turn = f"upload turn {slot}"
    key = f"upload {slot} {st.session_state.get(turn, 0)}"

    def keep() -> None:
        files = st.session_state[key] if many else [st.session_state[key]]
        new = [Upload(file.name, file.getvalue()) for file in files if file is not None]
        visit.uploads[slot] = [*(visit.uploads.get(slot, []) if many else []), *new]
        st.session_state[turn] = st.session_state.get(turn, 0) + 1

    st.file_uploader(label, accept_multiple_files=many, key=key, on_change=keep, help=FORMATS)
    return visit.uploads.get(slot, [])


def read(upload: Upload) -> Source:
    reading = upload.settings.get("reading", {})

    def make() -> Source:
        return uploaded(upload.content, upload.name, ReadOptions(**reading))

    return upload.cache.get("source", repr(reading), make)


def _control(setting: ReadSetting, upload: Upload) -> None:
    reading, choices = upload.settings.setdefault("reading", {}), dict(setting.choices)
    if setting.field == "sheet":
        try:
            choices = {
                name: name
                for name in upload.cache.get("sheets", None, lambda: sheet_names(upload.content))
            }
        except AssessError:
            return
        if len(choices) < 2:
            return
    if choices:
        offered: dict[Any, str] = {None: "Automatic", **choices}
        widgets.select(setting.label, offered, reading, setting.field, help=setting.help)
    elif setting.type is int:
        box = partial(st.number_input, min_value=1, value=None, placeholder="Automatic")
        value = reading.get(setting.field)
        widgets.kept(box, setting.label, reading, setting.field, value, help=setting.help)
    else:
        widgets.text(setting.label, reading, setting.field, help=setting.help)


def source_of(upload: Upload) -> Source | None:
    """The table; or the reason why not, with the control that settles it right below."""
    source, pressing = None, {"sheet"}
    try:
        with st.spinner("Reading the file…"):
            source = read(upload)
        pressing |= {notice.setting or "" for notice in source.table.notices}
    except AssessError as error:
        ui.say(f"{upload.name}: {error}", "error")
        pressing.add(error.setting or "")
    # A control that settled something stays in view, so that it can be changed again.
    pressing = upload.settings["pressing"] = pressing | upload.settings.get("pressing", set())
    with st.container(horizontal=True):
        for setting in READ_SETTINGS:
            if setting.field in pressing:
                _control(setting, upload)
    with st.expander("How the file is read", key=f"reading {upload.id}"):
        rest = [setting for setting in READ_SETTINGS if setting.field not in pressing]
        columns = st.columns(2)
        for place, setting in enumerate(rest):
            with columns[place % 2]:
                _control(setting, upload)
    return source


def bring_forward(upload: Upload, later: Iterable[Notice | AssessError]) -> None:
    """Put in view a reading control that a check further down the page has turned out to need."""
    needed = {each.setting for each in later} & {setting.field for setting in READ_SETTINGS}
    if not needed <= upload.settings["pressing"]:
        upload.settings["pressing"] |= needed
        st.rerun()


def one_file(visit: Visit, slot: str, label: str) -> tuple[Upload, Source] | None:
    for upload in uploader(visit, slot, label):
        if source := source_of(upload):
            return upload, source
    return None
