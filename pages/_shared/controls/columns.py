"""The Data page's controls over columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from assess_core.data.roles import Dataset, PredictionRoles, Roles
from assess_core.data.table import Table
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import widgets

Settings = dict[str, Any]


def type_control(table: Table, settings: Settings, default: str | None = None) -> None:
    types, shown = settings.setdefault("types", {}), widgets.scratch(settings)
    with st.container(horizontal=True):
        column = widgets.select("Change the type of", list(table.kinds), shown, "retyping", default)

        def retype(kind: str) -> None:
            types[column] = kind
            if kind == table.kinds[column] and column != default:
                del types[column]

        shown["retyped"] = types.get(column, table.kinds[column])
        widgets.select(
            "to",
            previews.KINDS,
            shown,
            "retyped",
            then=retype,
            help="A category is one of a few names. Text is used as a bag of words.",
        )


def more_roles(table: Table, settings: Settings, target: str, roles: Roles) -> None:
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
        widgets.several("Use despite a warning", others, settings, "include", placeholder="None")
    case_controls(table, others, settings, roles)


def or_none(columns: Sequence[str], none: str = "No column") -> dict[str, str]:
    return {"": none, **{name: name for name in columns}}


def group_control(columns: Sequence[str], settings: Settings, in_force: str | None = None) -> None:
    help_text = "Rows that share this value, such as one patient's, are related, and stay together."
    offered = or_none(columns, "No groups")
    widgets.select("Keep rows together by", offered, settings, "group", in_force, help=help_text)


def case_controls(
    table: Table, others: Sequence[str], settings: Settings, roles: Roles | PredictionRoles
) -> None:
    """Which rows are related, and how many cases each stands for. `roles` are those in force."""
    offered = or_none([name for name in others if table.kinds[name] == "number"], "One case a row")
    help_text = "For a table that lists each combination once, with its number of cases."
    with st.container(horizontal=True):
        group_control(others, settings, roles.group)
        widgets.select("Cases counted in", offered, settings, "count", roles.count, help=help_text)


def preview(table: Table, data: Dataset | None = None) -> None:
    rows, kinds = st.tabs(["Rows", "Columns"])
    with rows:
        frame: pd.DataFrame = previews.first_rows(table, data)
        ui.table(frame, height=282)
    with kinds:
        ui.text_table(previews.column_table(table, data))
