"""Files that were dropped together, one for each model, and perhaps an answer key."""

from functools import partial
from typing import Any

import streamlit as st

from assess_core.data import several
from assess_core.data.phrases import count, join
from assess_core.data.predictions.hand_in import key_among
from assess_core.data.roles import PredictionRoles, Predictions
from assess_core.errors import AssessError
from assess_core.experiment.batches import Batch, hand_in
from assess_core.experiment.evaluation import Evaluation
from assess_core.options import from_keywords
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import columns, decisions, files, widgets, wordings
from pages._shared.session import choices
from pages._shared.session.visit import Upload, Visit

Settings = dict[str, Any]
SLOT = "data"


def _named(visit: Visit) -> dict[str, Upload]:
    uploads = visit.uploads[SLOT]
    return dict(zip(several.model_names([each.name for each in uploads]), uploads, strict=True))


def batch(visit: Visit) -> Batch:
    named = _named(visit)
    reads = [(name, each.name, partial(files.read, each)) for name, each in named.items()]
    key = [(each.id, repr(files.reading_of(each))) for each in named.values()]
    return visit.cache.get("batch", tuple(key), lambda: Batch.of(reads))


def _remove_all(visit: Visit) -> None:
    files.remove_all(visit, SLOT)
    visit.part("together").clear()


def listing(visit: Visit) -> None:
    """Their names in a line, and one click away each file with its own reading."""
    held, named = visit.uploads[SLOT], _named(visit)
    with st.container(horizontal=True, vertical_alignment="center"):
        names = join((each.name for each in held), most=4)
        ui.say(f"{count(len(held), 'file')}: {names}. Another upload joins them.")
        remove = widgets.callback("remove all", partial(_remove_all, visit))
        st.button(
            "Remove all", "remove all", icon=":material/delete:", type="tertiary", on_click=remove
        )
    with (
        st.container(border=True)
        if (shown := widgets.scratch(held)).get("open")
        else st.container()
    ):
        if widgets.tick("Look at one file, or remove it", shown, "open"):
            upload = named[widgets.select("File", list(named), shown, "file", width=320)]
            files.name_row(visit, SLOT, held, upload)
            if source := files.source_of(upload):
                columns.preview(source.table)


def key_name(visit: Visit, settings: Settings) -> str:
    """As the user says, or else as the files suggest; empty if each file has the truth."""
    found = batch(visit)
    guess = visit.cache.get("answer key", found, lambda: key_among(found.tables)) or ""
    return widgets.chosen(settings, "answer_key", ["", *found.sources], guess)


def handed_in(visit: Visit, settings: Settings) -> tuple[Predictions, Evaluation]:
    found = batch(visit)
    key = found.sources.get(key_name(visit, settings))
    names = [name for each in found.tables.values() for name in each.kinds]
    given = choices.applicable(PredictionRoles, settings | {"target": settings.get("truth")}, names)
    roles = from_keywords(PredictionRoles, given)
    return visit.cache.get(
        "hand-in", (found, key, repr(roles)), lambda: hand_in(found, key, roles, guess=False)
    )


def view(visit: Visit, settings: Settings) -> Evaluation | None:
    """Draw how the files were joined. None if they cannot be."""
    found, made, evaluation, problem = batch(visit), None, None, None
    try:
        made, evaluation = handed_in(visit, settings)
    except AssessError as error:
        problem = error
    offered = {"": "None: each file has the truth"}
    offered |= {name: table.name for name, table in found.tables.items()}
    with st.container(horizontal=True):
        key = widgets.select(
            "Answer key", offered, settings, "answer_key", key_name(visit, settings)
        )
        tables = [found.tables[key]] if key else found.tables.values()
        names = list(dict.fromkeys(name for each in tables for name in each.kinds))
        automatic: dict[Any, str] = {None: "Automatic", **{name: name for name in names}}
        widgets.select("True class", automatic, settings, "truth", made and made.reading.target)
        widgets.select(
            "Join the files on",
            automatic,
            settings,
            "row_key",
            made and made.reading.layout.get("row_key"),
        )
    if made:
        ui.text_table(previews.reading_table(made.reading, brief=True))
        decisions.notices(made.notices, settings)
        wordings.editor(made.wordings, made.classes, settings)
    elif problem:
        decisions.problem(problem, settings)
    return evaluation
