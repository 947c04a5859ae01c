"""How a table of predictions was read, with the controls that change each part of it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from assess_core.data.model import LAYOUT_ROLES, ModelColumns, PredictionRoles, Predictions
from assess_core.data.roles.packed import unpacked
from assess_core.data.roles.predictions import make_predictions
from assess_core.data.roles.proposal import propose_roles
from assess_core.data.roles.truth import as_classes
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.imported import evaluation_of_predictions
from assess_core.experiment.sources import Source
from assess_core.output import previews
from pages._shared import reading_controls as controls
from pages._shared import ui, widgets
from pages._shared.visit import Visit

Settings = dict[str, Any]
_REMEDIES = {
    "target": "The guess is right",
    "no_answer": "Count no answer as wrong",
    "scores": "Use it as a score",
    "exclude": "Leave it out",
}


@dataclass(frozen=True, eq=False)
class _Attempt:
    """As much of the reading as there is. The controls need the first three even after an error."""

    table: Table
    roles: PredictionRoles  # with the truth and the layout filled in
    classes: tuple[str, ...]
    made: Predictions | None = None
    evaluation: Evaluation | None = None
    problem: AssessError | None = None


def _stated(settings: Settings, table: Table) -> PredictionRoles:
    """The choices about columns that the table has. No column gets two roles."""
    free, single = list(table.kinds), {}
    for role, key in {"target": "truth", **{role: role for role in LAYOUT_ROLES}}.items():
        if (name := settings.get(key)) in free or name == "":
            single[role], free = name, [each for each in free if each != name]
    exclude = tuple(name for name in settings.get("exclude", ()) if name in free)
    free = [name for name in free if name not in exclude]

    def present(key: str) -> tuple[str, ...]:
        return tuple(name for name in settings.get(key, ()) if name in free)

    def model(parts: Settings) -> ModelColumns:
        own = {key: parts[key] for key in ("label", "confidence") if parts.get(key) in free}
        scores = {label: name for label, name in parts["scores"].items() if name in free}
        return ModelColumns(parts["name"], scores=scores, **own)

    edited = tuple(each for each in map(model, settings.get("model_parts", ())) if each.columns)
    return PredictionRoles(
        **single,
        models=edited or present("models"),
        exclude=exclude,
        scores=present("scores"),
        lower=present("lower"),
        answers=dict(settings.get("answers", {})),
        no_answer=settings.get("no_answer", "leave-out"),
        positive=(present("lower") and settings.get("lower_means")) or settings.get("positive"),
    )


def _read(source: Source, table: Table, stated: PredictionRoles) -> _Attempt:
    roles = stated
    with suppress(AssessError):  # making the predictions reports it
        roles = propose_roles(table, stated)[0]
    labels = as_classes(table, roles.target) if roles.target else None
    classes = labels.names if labels else ()
    stated = replace(
        stated,
        answers={answer: label for answer, label in stated.answers.items() if label in classes},
        positive=stated.positive if stated.positive in classes else None,
    )
    try:
        # The positive class is part of the question, unless a score needs it for a direction.
        needed = stated.lower or stated.no_answer == "wrong"
        made = make_predictions(table, stated if needed else replace(stated, positive=None))
        if any(model.score for model in made.reading.models):
            # Tie every score to a class, so that no later question can turn it round.
            tied = replace(stated, positive=stated.positive or made.positive)
            made = make_predictions(table, tied)
        return _Attempt(table, roles, classes, made, evaluation_of_predictions(made, source.origin))
    except AssessError as error:
        return _Attempt(table, roles, classes, problem=error)


def _attempt(visit: Visit, source: Source, settings: Settings) -> _Attempt:
    table = visit.cache.get("unpacked", source.table, lambda: unpacked(source.table))
    stated = _stated(settings, table)
    return visit.cache.get("reading", (table, stated), lambda: _read(source, table, stated))


def evaluation(visit: Visit, source: Source, settings: Settings) -> Evaluation:
    """The same object for as long as the file and the choices stay the same."""
    attempt = _attempt(visit, source, settings)
    if attempt.evaluation is None:
        raise AssessError(str(attempt.problem))
    return attempt.evaluation


def _apply(settings: Settings, notice: Notice) -> None:
    if notice.setting == "target":
        settings["truth"] = notice.columns[0]
    elif notice.setting == "no_answer":
        settings["no_answer"] = "wrong"
    else:
        settings[str(notice.setting)] = [*settings.get(str(notice.setting), ()), *notice.columns]
        settings.pop("model_parts", None)


def _notices(found: Sequence[Notice], settings: Settings) -> None:
    """The serious ones first, each with a button for its remedy where one click applies it."""
    for place, notice in enumerate(sorted(found, key=lambda each: not each.serious)):
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.notices([notice])
            if notice.serious and notice.setting in _REMEDIES:
                label = _REMEDIES[notice.setting]
                st.button(label, key=f"remedy {place}", on_click=_apply, args=(settings, notice))


def view(
    visit: Visit,
    source: Source,
    settings: Settings,
    positive_control: Callable[[tuple[str, ...], str, bool], object],
) -> Evaluation | None:
    """Draw the reading and its controls. None if the table cannot be read as it stands."""
    attempt = _attempt(visit, source, settings)
    table, roles, made, problem = attempt.table, attempt.roles, attempt.made, attempt.problem
    with st.container(horizontal=True):
        truth = widgets.select(
            "True class",
            list(table.kinds),
            settings,
            "truth",
            roles.target,
            then=lambda _: settings.pop("positive", None),
        )
        if attempt.evaluation:
            found = attempt.evaluation
            positive_control(found.classes, found.positive, found.two_class)
        others = [name for name in table.kinds if name != truth]
        widgets.several("Leave out", others, settings, "exclude", placeholder="No column")
    if made:
        ui.text_table(previews.reading_table(made.reading))
        _notices(made.notices, settings)
    else:
        ui.say(str(problem), "error")
    screen = visit.part("reading controls")  # what the controls show, which is no choice
    strays = made.strays if made else previews.unknown_answers(table, others, attempt.classes)
    controls.answers(strays, attempt.classes, settings, screen, expanded=bool(made and made.strays))
    with st.expander("Change the reading", expanded=bool(problem and problem.setting != "target")):
        controls.models(table, others, made, attempt.classes, settings, screen)
        controls.scores_and_blanks(table, others, made, settings)
        controls.layout(others, roles, settings)
    return attempt.evaluation
