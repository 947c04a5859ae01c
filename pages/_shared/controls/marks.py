"""How marks were read, with the controls that change each part of it."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import streamlit as st

from assess_core.cache import Cache
from assess_core.data.marks.roles import MarkLayout, MarkRoles
from assess_core.data.marks.values import mark_of
from assess_core.data.phrases import quoted_in
from assess_core.errors import AssessError
from assess_core.experiment.batches import Batch, mark_sheet
from assess_core.experiment.evaluation import MarkSheet
from assess_core.experiment.recipes import FromMarks
from assess_core.experiment.sources import Source
from assess_core.options import from_keywords, options_of
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import columns, decisions, widgets
from pages._shared.session import choices

Settings = dict[str, Any]
_NO_MARK: dict[Any, str] = {None: "Automatic", **options_of(MarkRoles)["no_answer"].choices}


def _columns(data: Source | Batch) -> list[str]:
    sources = data.sources.values() if isinstance(data, Batch) else [data]
    return list(dict.fromkeys(name for each in sources for name in each.table.kinds))


def sheet(cache: Cache, data: Source | Batch, settings: Settings) -> MarkSheet:
    """The same object for as long as the files and the choices stay the same."""
    names = _columns(data)
    given = choices.applicable(
        MarkRoles, settings, names, item_keys=["", *names], model_columns=["", *names]
    )
    roles = from_keywords(MarkRoles, given)
    return cache.get("marks", (data, repr(roles)), lambda: mark_sheet(data, roles))


def _several(
    label: str,
    names: Sequence[str],
    settings: Settings,
    role: str,
    found: Sequence[str],
    **options: Any,
) -> None:
    """It shows what was found until the user changes it. An emptied box then means none."""

    def keep_empty(chosen: list[str]) -> None:
        settings[role] = chosen or [""]

    widgets.several(
        label, names, settings, role, found, then=keep_empty, placeholder="No column", **options
    )


def _words(unread: Sequence[str], settings: Settings) -> None:
    """A box for each word that is no mark."""
    mapping, shown = settings.setdefault("words", {}), widgets.scratch(settings)
    for place, word in enumerate(dict.fromkeys([*mapping, *unread])):

        def assign(mark: str, word: str = word) -> None:
            mapping[word] = mark
            if not mark.strip():
                del mapping[word]

        shown[name := f"mark of {word}"] = mapping.get(word, "")
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"word {place}"):
            st.text(word)
            widgets.text("Counts as", shown, name, then=assign, placeholder="Missing", width=140)


def view(cache: Cache, data: Source | Batch, settings: Settings) -> MarkSheet | None:
    """Draw the reading and its controls. None if the marks cannot be read with these settings."""
    made, problem, names, layout = None, None, _columns(data), MarkLayout(())
    try:
        made = sheet(cache, data, settings)
    except AssessError as error:
        problem = error
    with st.container():  # so that the fold keeps its place, and stays open, as notices go
        if made and isinstance(made.recipe, FromMarks):
            layout = made.recipe.layout
            ui.text_table(previews.marks_table(made, layout))
            decisions.notices(made.notices, settings)
        elif problem:
            decisions.problem(problem, settings)
    with st.expander("Change the reading", expanded=bool(problem and problem.setting)):
        unread = [
            w for n in (made.notices if made else ()) if n.setting == "words" for w in n.values
        ]
        if problem and problem.setting == "words" and isinstance(data, Source):
            found = previews.few_words(data.table, settings.get("models", ()))
            unread = [word for word in found or quoted_in(problem) if isnan(mark_of(word))]
        _words(unread, settings)
        widgets.several(
            "Columns of marks",
            names,
            settings,
            "models",
            layout.marks,
            placeholder="Every suitable column",
        )
        with st.container(horizontal=True):
            _several(
                "Columns of model names",
                names,
                settings,
                "model_columns",
                layout.model_columns,
                help="If each model's rows come one after another.",
            )
            _several(
                "Columns that name the item",
                names,
                settings,
                "item_keys",
                layout.item_keys,
                help="Rows of one item and model are its tries, which are averaged.",
            )
        with st.container(horizontal=True):
            widgets.select(
                "Related items", columns.or_none(names), settings, "group", layout.group or "",
                help="Such as the passage that several questions are about.",
            )  # fmt: skip
            widgets.select(
                "Cost or time",
                columns.or_none(names),
                settings,
                "cost",
                next(iter(layout.costs), ""),
            )
            directions = {True: "Higher marks", False: "Lower marks"}
            widgets.select(
                "Which are better",
                directions,
                settings,
                "higher_is_better",
                made.higher_is_better if made else True,
            )
            widgets.select("A missing mark", _NO_MARK, settings, "no_answer")
    return made
