"""The Data page's controls over columns, and the notices with their remedies."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from assess_core.data.model import Dataset
from assess_core.data.table import Table
from assess_core.errors import Notice
from assess_core.output import previews
from pages._shared import ui, widgets

Settings = dict[str, Any]
_REMEDIES = {
    "exclude": "Leave it out",
    "include": "Use it anyway",
    "text": "Use its words",
    "dates": "Use the dates",
    "group": "Keep each group's rows together",
}


def _apply(settings: Settings, notice: Notice) -> None:
    assert notice.setting is not None
    if notice.setting == "group":
        settings["group"] = notice.columns[0]
    else:
        settings[notice.setting] = list(
            dict.fromkeys([*settings.get(notice.setting, ()), *notice.columns])
        )


def notices(found: Sequence[Notice], settings: Settings) -> None:
    """Each with a button for its remedy, where one click can apply it."""
    for place, notice in enumerate(found):
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.notices([notice])
            if notice.setting in _REMEDIES and notice.columns:
                label = _REMEDIES[notice.setting]
                label = (
                    label.replace(" it ", " them ").replace(" its ", " their ")
                    if len(notice.columns) > 1
                    else label
                )
                st.button(label, key=f"remedy {place}", on_click=_apply, args=(settings, notice))


def type_control(table: Table, settings: Settings, default: str | None = None) -> None:
    types = settings.setdefault("types", {})
    with st.container(horizontal=True):
        column = widgets.select(
            "Change the type of", list(table.kinds), settings, "retyping", default
        )

        def retype(kind: str) -> None:
            types[column] = kind
            if kind == table.kinds[column] and column != default:
                del types[column]

        settings["retyped"] = types.get(column, table.kinds[column])
        widgets.select(
            "to",
            previews.KINDS,
            settings,
            "retyped",
            then=retype,
            help="A category is one of a few names. Text is used as a bag of words.",
        )


def more_roles(table: Table, settings: Settings, target: str) -> None:
    others = [name for name in table.kinds if name != target]
    worded = [name for name in others if table.kinds[name] != "number"]
    left, right = st.columns(2)
    with left:
        widgets.several(
            "Use as a bag of words",
            worded,
            settings,
            "text",
            placeholder="None",
            help="Each common word becomes an input: is it there or not?",
        )
        widgets.several(
            "Use as dates",
            worded,
            settings,
            "dates",
            placeholder="None",
            help="The day, the season and the weekday become inputs.",
        )
    with right:
        widgets.several(
            "Use although a check objects", others, settings, "include", placeholder="None"
        )
        group_control(others, settings)


def group_control(columns: Sequence[str], settings: Settings) -> None:
    choices: dict[str | None, str] = {None: "No groups", **{name: name for name in columns}}
    help_text = "Rows that share this value, such as one patient's, are always validated together."
    widgets.select("Keep rows together by", choices, settings, "group", help=help_text)


def preview(table: Table, data: Dataset | None = None) -> None:
    rows, kinds = st.tabs(["Rows", "Columns"])
    with rows:
        frame: pd.DataFrame = previews.first_rows(table, data)
        ui.table(frame, height=282)
    with kinds:
        ui.text_table(previews.column_table(table, data))
