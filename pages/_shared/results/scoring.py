"""New rows on the Predict page: reading them, and showing what a model made of them."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st

from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.experiment.learners.learner import distinct_names
from assess_core.model.columns import InputColumns
from assess_core.model.new_rows import NewRows, read_new_rows
from assess_core.model.prediction import Prediction
from assess_core.model.scored import Wanted
from assess_core.output.files import file_stem
from assess_core.output.sections import applied
from assess_core.output.sections.blocks import Text
from assess_core.output.writers.scored_rows import ROW_FORMATS, check_rows, rows_bytes
from pages._shared import ui
from pages._shared.controls import decisions, files, widgets
from pages._shared.results.sections import draw_block
from pages._shared.session.visit import Upload, Visit

SLOT = "new_rows"
_ROWS_SHOWN, _COLUMNS_SHOWN = 100, 50
_MOST_EXPLAINED_CELLS = 1_000_000  # each takes a few predictions, while the download waits
_REASONS = {0: "No reasons", 1: "1 reason", 3: "3 reasons", 5: "5 reasons"}

Choices = dict[str, Any]


def file_held(owner: Visit, invitation: str) -> Upload | None:
    """With its name; or else the box to drop it in."""
    if held := owner.uploads.setdefault(SLOT, []):
        files.name_row(owner, SLOT, held, held[0])
        return held[0]
    ui.say(invitation)
    files.uploader(owner, SLOT, "New rows", inherit=False)
    return None


def new_rows(upload: Upload, key: Hashable, columns: Callable[[], InputColumns]) -> NewRows:
    """They are read again only when the `key` of the columns changes."""
    reading = ReadOptions(**files.reading_of(upload))
    read = partial(read_new_rows, new=upload.content, options=reading, name=upload.name)
    return upload.cache.get(SLOT, (key, reading), lambda: read(columns()))


def checked(upload: Upload, read: Callable[[], NewRows]) -> NewRows | None:
    """The rows; or the reason why not, with the control that settles it."""
    new = None
    try:
        with st.spinner("Reading the file…"):
            new = read()
        upload.reading_in_view |= {n.setting or "" for n in new.notices if not n.choices}
    except AssessError as error:
        upload.reading_in_view |= decisions.problem(error, upload.settings)
    decisions.chosen(upload.settings)
    return new


def _reasons(prediction: Prediction, choices: Choices) -> int:
    """How many the downloads have."""
    listed = prediction.scored.new.cells.index[prediction.listed]
    if len(listed) * prediction.scored.new.inputs.shape[1] > _MOST_EXPLAINED_CELLS:
        ui.say("For reasons in a file of this size, use assess predict --reasons.", "small")
        return 0
    hidden: Choices = {"label_visibility": "collapsed", "width": 150}
    return widgets.select("Reasons in the file", _REASONS, choices, "reasons", **hidden)


def _asking(prediction: Prediction, **changes: Any) -> Prediction:
    scored = prediction.scored
    return replace(prediction, scored=replace(scored, wanted=replace(scored.wanted, **changes)))


def _downloads(prediction: Prediction, choices: Choices) -> None:
    stem = file_stem(PureWindowsPath(prediction.scored.new.name).stem)
    ending = "flagged" if prediction.scored.wanted.only_flagged else "scored"
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, vertical_alignment="center", width="content")
        whole = _asking(prediction, reasons=_reasons(prediction, choices))
        if prediction.can_list:
            widgets.tick("Only the marked rows, the likeliest first", choices, "only_flagged")
    for place, each in enumerate(ROW_FORMATS.values()):
        with buttons:
            try:
                check_rows(prediction.scored.new, each, prediction.listed)
            except AssessError as error:
                ui.say(str(error), "note")
            else:
                st.download_button(
                    f"Download as {each.title}", partial(rows_bytes, whole, each),
                    f"{stem}-{ending}{each.suffix}", on_click="ignore", icon=":material/download:",
                    type="secondary" if place else "primary",
                )  # fmt: skip


def _preview(prediction: Prediction) -> None:
    listed = prediction.scored.wanted.only_flagged
    st.subheader("The top of the list" if listed else "The first rows")
    ui.say("Click a row to see why it got its prediction.", "small")
    rows, own = prediction.written.head(_ROWS_SHOWN), prediction.scored.new.cells.shape[1]
    # The predictions come forward, beside the first column, which most often names the row.
    rows = rows.iloc[:, [0, *range(own, rows.shape[1]), *range(1, own)][:_COLUMNS_SHOWN]]
    key = f"scored rows {widgets.identity(prediction.scored.output)} {listed}"
    place = ui.clicked_row(rows.set_axis(distinct_names(rows), axis=1), key)
    if place is not None and place < len(rows):
        st.subheader(f"Why: row {rows.index[place] + 1:,} of the file")
        with st.spinner("Working it out…"), ui.showing_errors():
            for block in applied.why(prediction, place):
                draw_block(block, {})


def as_wanted(prediction: Prediction, choices: Choices) -> Prediction:
    """All the rows or the list alone, and the dates that were chosen, as far as these apply."""
    outcomes, month_by = prediction.scored.new.outcomes, choices.get("month_by")
    dated = month_by if outcomes and month_by in outcomes.dates else None
    wanted = Wanted(prediction.can_list and choices.get("only_flagged", False), month_by=dated)
    return prediction if wanted == prediction.scored.wanted else _asking(prediction, **vars(wanted))


def show(prediction: Prediction, upload: Upload, choices: Choices) -> None:
    outcomes = prediction.scored.new.outcomes
    dates = list(outcomes.dates) if outcomes else []
    for passage in applied.passages(prediction):
        if passage.section.heading:
            st.subheader(passage.section.heading)
        for number, block in enumerate(passage.blocks):
            if isinstance(block, Text) and block.choices:  # they are about the file
                choose = partial(decisions.choose, upload.settings)
                decisions.line(block.text, block.tone, block.choices, f"scored {number}", choose)
            else:
                draw_block(block, {})
        if passage.section.key == "applied":
            _downloads(prediction, choices)
            if len(dates) > 1:
                widgets.select(
                    "Score the outcomes over time by", dates, choices, "month_by", width=260
                )
    _preview(prediction)
