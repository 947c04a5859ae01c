"""The controls over each part of the reading of a table of predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from assess_core.data.roles import PredictionRoles, Predictions
from assess_core.data.table import Table
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import widgets

Settings = dict[str, Any]
_LAYOUT = {
    "fold": ("Fold column", "If the predictions come from cross-validation."),
    "repeat": ("Repeat column", "If the same rows were predicted again in another run."),
    "row_key": ("Row key", "Names each row, so that repeats and stacked models are matched up."),
    "model_column": ("Column of model names", "If the models stand one under another."),
}
_NO_ANSWER = {
    "leave-out": "Leaves the row out for all models",
    "wrong": "Counts as wrong",
    None: "Counts as wrong, but not of a marker",
}
_MOST_ANSWERS = 200


def _or_none(columns: Sequence[str]) -> dict[str, str]:
    return {"": "No column", **{name: name for name in columns}}


def answers(
    strays: Mapping[str, int],
    classes: Sequence[str],
    settings: Settings,
    screen: Settings,
    *,
    expanded: bool,
) -> None:
    """The answers that are no class, with their counts, and the class that each means."""
    mapping = settings.setdefault("answers", {})
    listed = dict.fromkeys([*list(strays)[:_MOST_ANSWERS], *mapping])
    if not listed or not classes:
        return

    def assign(label: str) -> None:
        mapping[answer] = label
        if not label:
            del mapping[answer]

    with st.expander("Answers that are no class", expanded=expanded):
        with st.container(horizontal=True):
            answer = widgets.select("The answer", list(listed), screen, "answer")
            meanings = {"": "No class: an error", **{label: label for label in classes}}
            screen["meaning"] = mapping.get(answer, "")
            widgets.select("means", meanings, screen, "meaning", then=assign)
        frame = previews.answer_table(list(listed), strays, mapping)
        ui.table(frame, height=min(213, 38 + 35 * len(frame)))


def models(
    table: Table,
    others: Sequence[str],
    made: Predictions | None,
    classes: Sequence[str],
    settings: Settings,
    screen: Settings,
) -> None:
    """Which columns are models, and the columns of one model at a time."""
    widgets.several(
        "Models",
        others,
        settings,
        "models",
        placeholder="As put together below"
        if "model_parts" in settings
        else "Every suitable column",
        then=lambda _: settings.pop("model_parts", None),
        help="Each holds a model's classes or its scores. A label brings its probabilities along.",
    )
    proposed = [asdict(model) for model in made.reading.models] if made else []
    every: list[Settings] = settings.get("model_parts", proposed)

    def keep() -> None:
        """From the first change on, the models are as the user has put them together."""
        settings.update(model_parts=every, models=[], scores=[], lower=[])

    def add() -> None:
        taken = {each["name"] for each in every}
        name = next(n for n in (f"Model {number}" for number in count(1)) if n not in taken)
        every.append({"name": name, "scores": {}})
        screen["model"] = len(every) - 1
        keep()

    def remove() -> None:
        del every[place]
        keep()

    def assign(part: str, label: str | None, column: str) -> None:
        """A column has one part in a model, and a confidence stands instead of scores."""
        model = every[place]
        scores = {c: name for c, name in model["scores"].items() if name != column and c != label}
        model |= {key: None for key in ("label", "confidence") if model.get(key) == column}
        if label is None:
            model |= {part: column or None, "scores": {} if column and part != "label" else scores}
        else:
            model |= {"scores": scores | {label: column} if column else scores, "confidence": None}
        keep()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if every:
            names = {number: each["name"] for number, each in enumerate(every)}
            place = widgets.select("Columns of the model", names, screen, "model")
            st.button(
                "Remove it",
                f"remove model {id(settings)}",
                on_click=remove,
                disabled=len(every) < 2,
            )
        st.button("Add a model", f"add model {id(settings)}", on_click=add)
    if not every:
        return
    model, numbers = every[place], [name for name in others if table.kinds[name] == "number"]
    parts = [
        ("Label", "label", None, others, model.get("label")),
        *(("Score for a class", "scores", c, numbers, model["scores"].get(c)) for c in classes),
        ("Confidence in the label", "confidence", None, numbers, model.get("confidence")),
    ]
    with st.container(horizontal=True):
        for number, (title, part, label, columns, column) in enumerate(parts):
            screen[f"part {number}"] = column or ""
            then = partial(assign, part, label)
            # The class is the user's text, so it stands in the options and not in the title.
            before = "" if label is None else f"{label}: "
            offered = {name: before + words for name, words in _or_none(columns).items()}
            widgets.select(title, offered, screen, f"part {number}", then=then, width=190)


def scores_and_blanks(
    table: Table, others: Sequence[str], made: Predictions | None, settings: Settings
) -> None:
    numbers = [name for name in others if table.kinds[name] == "number"]

    def remember_class(_: object) -> None:
        """Low values keep their class when another becomes the positive one."""
        settings["lower_means"] = settings.get("positive") or (made and made.positive)

    with st.container(horizontal=True):
        widgets.several(
            "Use as scores",
            numbers,
            settings,
            "scores",
            placeholder="No column",
            then=lambda _: settings.pop("model_parts", None),
            help="For a short scale, such as a grade from 0 to 3, that looks like labels.",
        )
        widgets.several(
            "Lower values mean the positive class",
            numbers,
            settings,
            "lower",
            placeholder="In no column",
            then=remember_class,
        )
        widgets.select("A missing answer", _NO_ANSWER, settings, "no_answer")


def layout(others: Sequence[str], roles: PredictionRoles, settings: Settings) -> None:
    with st.container(horizontal=True):
        for role, (title, help_text) in _LAYOUT.items():
            proposed = getattr(roles, role) or ""
            widgets.select(title, _or_none(others), settings, role, proposed, help=help_text)
