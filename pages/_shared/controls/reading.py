"""How a table of predictions was read, with the controls that change each part of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from assess_core.cache import Cache
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.proposal import propose_roles
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.roles import (
    CASE_ROLES,
    LAYOUT_ROLES,
    ModelColumns,
    PredictionRoles,
    Predictions,
)
from assess_core.data.table import Table
from assess_core.data.targets import as_classes
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.imported import evaluation_of_predictions
from assess_core.experiment.sources import Source
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import columns, decisions, widgets
from pages._shared.controls import reading_controls as controls

Settings = dict[str, Any]
# The group is read apart, since it may be the row key too.
_SINGLE = [role for role in (*LAYOUT_ROLES, *CASE_ROLES) if role != "group"]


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
    for role, key in {"target": "truth", **{role: role for role in _SINGLE}}.items():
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
    group = settings.get("group")
    return PredictionRoles(
        **single,
        models=edited or present("models"),
        exclude=exclude,
        scores=present("scores"),
        lower=present("lower"),
        answers=dict(settings.get("answers", {})),
        no_answer=settings.get("no_answer"),
        group=group if group in ("", single.get("row_key"), *free, *exclude) else None,
        include=present("include"),
        match_by=present("match_by"),
        score_classes={n: c for n, c in settings.get("score_classes", {}).items() if n in free},
        gap_labels=tuple(settings.get("gap_labels", ())),
        class_labels=tuple(settings.get("class_labels", ())),
        label_sets=settings.get("label_sets"),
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


def _attempt(cache: Cache, source: Source, settings: Settings) -> _Attempt:
    table = cache.get("unpacked", source.table, lambda: unpacked(source.table))
    stated = _stated(settings, table)
    return cache.get("reading", (table, stated), lambda: _read(source, table, stated))


def evaluation(cache: Cache, source: Source, settings: Settings) -> Evaluation:
    """The same object for as long as the file and the choices stay the same."""
    attempt = _attempt(cache, source, settings)
    if attempt.problem:
        raise attempt.problem.after("")
    assert attempt.evaluation is not None
    return attempt.evaluation


def one_model(cache: Cache, source: Source, settings: Settings, name: str) -> Evaluation:
    """The same reading, of one of its models alone."""
    attempt = _attempt(cache, source, settings)
    assert attempt.made is not None
    models = tuple(model for model in attempt.made.reading.models if model.name == name)
    roles = replace(attempt.made.roles, models=models)

    def make() -> Evaluation:
        return evaluation_of_predictions(make_predictions(attempt.table, roles), source.origin)

    return cache.get("one model", (attempt, name), make)


def holds_control(settings: Settings, *, guess: bool) -> bool:
    """Whether the table is taken for predictions."""
    holds = {"examples": "Examples to learn from", "predictions": "Predictions made elsewhere"}
    first = "predictions" if guess else "examples"
    return widgets.switch("This table holds", holds, settings, "holds", first) == "predictions"


def view(
    cache: Cache,
    source: Source,
    settings: Settings,
    positive_control: Callable[[tuple[str, ...], str, bool], object] | None = None,
) -> Evaluation | None:
    """Draw the reading and its controls. None if the table cannot be read as it stands."""
    attempt = _attempt(cache, source, settings)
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
        if attempt.evaluation and positive_control:
            found = attempt.evaluation
            positive_control(found.classes, found.positive, found.two_class)
        others = [name for name in table.kinds if name != truth]
        widgets.several("Leave out", others, settings, "exclude", placeholder="No column")
    if made:
        ui.text_table(previews.reading_table(made.reading))
        decisions.notices(made.notices, settings)
    elif problem:
        decisions.problem(problem, settings)
    # What the controls show, which is no choice.
    screen: Settings = cache.get("reading controls", None, dict)
    strays = made.strays if made else previews.unknown_answers(table, others, attempt.classes)
    controls.answers(strays, attempt.classes, settings, screen, expanded=bool(made and made.strays))
    stuck = bool(problem and not problem.choices and problem.setting != "target")
    with st.expander("Change the reading", expanded=stuck):
        controls.models(table, others, made, attempt.classes, settings, screen)
        controls.scores_and_blanks(table, others, made, settings)
        controls.layout(others, roles, settings)
        columns.case_controls(table, others, settings, made.roles if made else roles)
    return attempt.evaluation
