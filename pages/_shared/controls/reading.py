"""How a table of predictions was read, with the controls that change each part of it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from assess_core.cache import Cache
from assess_core.data.labels import NO_CLASS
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
from assess_core.options import from_keywords, options_of
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import columns, decisions, widgets, wordings
from pages._shared.session import choices

Settings = dict[str, Any]
# The group is read apart, since it may be the row key too.
_SINGLE = [role for role in (*LAYOUT_ROLES, *CASE_ROLES) if role != "group"]
_LAYOUT = {
    "fold": ("Fold column", "If the predictions come from cross-validation."),
    "repeat": ("Repeat column", "If the same rows were predicted again in another run."),
    "row_key": ("Row key", "Names each row, so that repeats and stacked models are matched up."),
    "model_column": ("Column of model names", "If each model's rows come one after another."),
}
_NO_ANSWER: dict[Any, str] = {
    **options_of(PredictionRoles)["no_answer"].choices,
    None: "Count it as wrong, except for a marker",
}
_HOLDS = {
    "examples": "Examples to learn from",
    "predictions": "Predictions made elsewhere",
    "marks": "Marks, with no truth",
}


@dataclass(frozen=True, eq=False)
class _Proposal:
    """What the controls need, even where the table cannot be read."""

    table: Table
    stated: PredictionRoles
    roles: PredictionRoles  # with the truth and the layout filled in
    classes: tuple[str, ...]


def _stated(settings: Settings, table: Table) -> PredictionRoles:
    """The choices about columns that the table has. No column gets two roles."""
    free, single = list(table.kinds), dict.fromkeys(("target", *_SINGLE))
    for role in single:
        name = settings.get("truth" if role == "target" else role)
        if name in ("", *free):
            single[role], free = name, [each for each in free if each != name]
    inputs = [name for name in free if name not in settings.get("exclude", ())]
    groups = [*free, single["row_key"] or ""]
    given = choices.applicable(PredictionRoles, settings, inputs, exclude=free, group=groups)

    def model(parts: Settings) -> ModelColumns:
        own = {key: parts[key] for key in ("label", "confidence") if parts.get(key) in inputs}
        scores = {label: name for label, name in parts["scores"].items() if name in inputs}
        return ModelColumns(parts["name"], scores=scores, **own)

    if edited := [each for each in map(model, settings.get("model_parts", ())) if each.columns]:
        given["models"] = edited
    if given.get("lower") and settings.get("lower_means"):
        given["positive"] = settings["lower_means"]
    return from_keywords(PredictionRoles, given | single)


def _propose(table: Table, stated: PredictionRoles) -> _Proposal:
    roles = stated
    with suppress(AssessError):  # `_read` reports it
        roles = propose_roles(table, stated)[0]
    labels = as_classes(table, roles.target) if roles.target else None
    classes = labels.names if labels else ()
    stated = replace(
        stated,
        answers={
            answer: label
            for answer, label in stated.answers.items()
            if label in (*classes, NO_CLASS)
        },
        positive=stated.positive if stated.positive in classes else None,
    )
    return _Proposal(table, stated, roles, classes)


def _proposal(cache: Cache, source: Source, settings: Settings) -> _Proposal:
    table = cache.get("unpacked", source.table, lambda: unpacked(source.table))
    stated = _stated(settings, table)
    return cache.get("proposal", (table, stated), lambda: _propose(table, stated))


def _read(cache: Cache, source: Source, proposal: _Proposal) -> tuple[Predictions, Evaluation]:
    table, stated = proposal.table, proposal.stated

    def make() -> tuple[Predictions, Evaluation]:
        # The positive class is part of the question, unless a score needs it for a direction.
        needed = stated.lower or stated.no_answer == "wrong"
        made = make_predictions(table, stated if needed else replace(stated, positive=None))
        if any(model.score for model in made.reading.models):
            # Tie every score to a class, so that no later question can reverse it.
            tied = replace(stated, positive=stated.positive or made.positive)
            made = make_predictions(table, tied)
        return made, evaluation_of_predictions(made, source.origin)

    return cache.get("reading", proposal, make)


def evaluation(cache: Cache, source: Source, settings: Settings) -> Evaluation:
    """The same object for as long as the file and the choices stay the same."""
    return _read(cache, source, _proposal(cache, source, settings))[1]


def one_model(cache: Cache, source: Source, settings: Settings, name: str) -> Evaluation:
    """The same reading, of one of its models alone."""
    proposal = _proposal(cache, source, settings)
    made, _ = _read(cache, source, proposal)
    models = tuple(model for model in made.reading.models if model.name == name)

    def make() -> Evaluation:
        alone = make_predictions(proposal.table, replace(made.roles, models=models))
        return evaluation_of_predictions(alone, source.origin)

    return cache.get("one model", (proposal, name), make)


def holds_control(settings: Settings, guess: str, offered: Collection[str] = _HOLDS) -> str:
    """What the table is taken for."""
    holds = {key: words for key, words in _HOLDS.items() if key in offered}
    return widgets.switch("This table holds", holds, settings, "holds", guess)


def view(
    cache: Cache,
    source: Source,
    settings: Settings,
    positive_control: Callable[[tuple[str, ...], str, bool], object] | None = None,
) -> Evaluation | None:
    """Draw the reading and its controls. None if the table cannot be read with these settings."""
    proposal = _proposal(cache, source, settings)
    table, roles, classes = proposal.table, proposal.roles, proposal.classes
    made, found, problem = None, None, None
    try:
        made, found = _read(cache, source, proposal)
    except AssessError as error:
        problem = error
    with st.container(horizontal=True):
        truth = widgets.select(
            "True class",
            list(table.kinds),
            settings,
            "truth",
            roles.target,
            then=lambda _: settings.pop("positive", None),
        )
        if found and positive_control:
            positive_control(found.classes, found.positive, found.two_class)
        others = [name for name in table.kinds if name != truth]
        widgets.several("Leave out", others, settings, "exclude", placeholder="No column")
    if made:
        ui.text_table(previews.reading_table(made.reading))
        decisions.notices(made.notices, settings)
    elif problem:
        decisions.problem(problem, settings)
    # What the controls show, which is not a choice.
    screen: Settings = cache.get("reading controls", None, dict)
    mapped = proposal.stated.answers
    said = made.wordings if made else previews.unknown_answers(table, others, classes, mapped)
    wordings.editor(said, classes, settings)
    stuck = bool(problem and not problem.choices and problem.setting != "target")
    with st.expander("Change the reading", expanded=stuck):
        _models(table, others, made, classes, settings, screen)
        _scores_and_blanks(table, others, made, settings)
        with st.container(horizontal=True):
            for role, (title, help_text) in _LAYOUT.items():
                offered, proposed = columns.or_none(others), getattr(roles, role) or ""
                widgets.select(title, offered, settings, role, proposed, help=help_text)
        columns.case_controls(table, others, settings, made.roles if made else roles)
    return found


def _models(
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
        placeholder="As set below" if "model_parts" in settings else "Every suitable column",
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
        """A column has one part in a model, and a confidence replaces the scores."""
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
        for number, (title, part, label, allowed, column) in enumerate(parts):
            screen[f"part {number}"] = column or ""
            then = partial(assign, part, label)
            # The class is the user's text, so it goes in the options and not in the title.
            before = "" if label is None else f"{label}: "
            offered = {name: before + words for name, words in columns.or_none(allowed).items()}
            widgets.select(title, offered, screen, f"part {number}", then=then, width=190)


def _scores_and_blanks(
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
