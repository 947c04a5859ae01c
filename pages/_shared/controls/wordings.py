"""How each wording of an answer was read, in a table where one click changes it."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from assess_core.data.labels import NO_CLASS
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import widgets

_MOST_LISTED = 2000


def editor(
    wordings: Mapping[str, tuple[int, str]], classes: Sequence[str], settings: dict[str, Any]
) -> None:
    """`wordings` has the rows of each, and the class that it counts as."""
    mapping, shown = settings.setdefault("answers", {}), widgets.scratch(settings)
    if not (wordings and classes):
        return
    # The rows keep their places while they are changed.
    order = shown["wordings"] = [
        each for each in dict.fromkeys([*shown.get("wordings", ()), *wordings]) if each in wordings
    ]
    key = f"wordings {widgets.identity(settings)} {shown.get('edits', 0)}"
    unread = any(label == NO_CLASS for _, label in wordings.values())
    with st.expander("How each wording was read", expanded=unread or bool(mapping)):
        sought = ""
        if len(order) > _MOST_LISTED:
            sought = widgets.text("Find a wording", shown, "sought").casefold()
            ui.say(f"The first {_MOST_LISTED:,} of {len(order):,} wordings are listed.", "small")
        listed = [each for each in order if sought in each.casefold()][:_MOST_LISTED]

        def assign() -> None:
            for row, cells in st.session_state[key]["edited_rows"].items():
                mapping[listed[int(row)]] = next(iter(cells.values()))
            shown["edits"] = shown.get("edits", 0) + 1

        frame = previews.wording_table({each: wordings[each] for each in listed})
        *fixed, meaning = frame.columns
        choice = st.column_config.SelectboxColumn(options=[*classes, NO_CLASS], required=True)
        st.data_editor(
            frame,
            height=min(248, 38 + 35 * len(frame)),
            hide_index=True,
            column_config={meaning: choice},
            disabled=fixed,
            key=key,
            on_change=widgets.callback(key, assign),
        )
        ui.say(f"Double-click a class to change it. {NO_CLASS} counts as an error.", "small")
