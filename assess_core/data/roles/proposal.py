"""From what the user states about a table of predictions to a role for every column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assess_core.data.labels import match_label
from assess_core.data.model import ModelColumns, PredictionRoles
from assess_core.data.phrases import listing, quote
from assess_core.data.reading.columns import find_column, lookup, require_columns
from assess_core.data.roles.answers import Answers, read_answers
from assess_core.data.roles.grouping import group_outputs, propose_models, too_few_scores
from assess_core.data.roles.layout import names_folds, propose_layout, same_for_each_row
from assess_core.data.roles.outputs import Outputs, Unused, find_outputs
from assess_core.data.roles.packed import unpacked
from assess_core.data.roles.targets import Labels, check_classes, read_labels
from assess_core.data.roles.truth import named_truth, propose_truth
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice

NO_ANSWER_RULES = ("leave-out", "wrong")
_ROLE_WORDS = {
    "target": "the truth",
    "fold": "the folds",
    "repeat": "the repeats",
    "row_key": "the row key",
    "model_column": "the models' names",
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """A role for every column, and what was read on the way to it."""

    table: Table
    roles: PredictionRoles  # under the table's own names, with the truth and the layout filled in
    truth: Labels
    models: list[ModelColumns]
    answers: dict[str, Answers]  # of each model's label column
    by_position: list[ModelColumns]  # the models whose columns were given classes in their order
    unused: dict[str, Unused]
    notices: list[Notice]


def _class(label: str, classes: Sequence[str], setting: str) -> str:
    try:
        return classes[match_label(label, classes)]
    except AssessError as error:
        raise AssessError(str(error), setting=setting) from None


def _resolve(table: Table, roles: PredictionRoles) -> PredictionRoles:
    """The roles under the table's own column names, with no column in two of them."""
    if roles.no_answer not in NO_ANSWER_RULES:
        raise AssessError(
            f"A missing answer can't count as {quote(roles.no_answer)}. Choose from "
            f"{listing(NO_ANSWER_RULES)}.",
            setting="no_answer",
        )
    taken: dict[str, str] = {}

    def claim(wanted: str, setting: str) -> str:
        name = find_column(table, wanted, setting=setting)
        if name in taken:
            raise AssessError(
                f"The column {quote(name)} holds {_ROLE_WORDS[taken[name]]}, so it can't have "
                "another role as well. Choose another.",
                setting=setting,
            )
        return name

    for setting in _ROLE_WORDS:
        if wanted := getattr(roles, setting):
            taken[name := claim(wanted, setting)] = setting
            if setting != "target" and table.frame[name].nunique() < 2:
                raise AssessError(
                    f"The column {quote(name)} can't hold {_ROLE_WORDS[setting]}: that needs at "
                    "least two values. Choose another.",
                    setting=setting,
                )
            roles = replace(roles, **{setting: name})  # type: ignore[arg-type]

    def numbers(wanted: str, setting: str) -> str:
        name = claim(wanted, setting)
        if table.kinds[name] != "number":
            raise AssessError(
                f"The column {quote(name)} holds no numbers, so it can't be a score. Choose "
                "another.",
                setting=setting,
            )
        return name

    def model(given: str | ModelColumns) -> str | ModelColumns:
        if isinstance(given, str):  # a column, or the name of a model that Assess finds
            return claim(given, "models") if lookup(given, table.kinds) else given
        return ModelColumns(
            str(given.name),
            given.label and claim(given.label, "models"),
            {str(label): numbers(name, "models") for label, name in given.scores.items()},
            given.score and numbers(given.score, "models"),
            given.confidence and numbers(given.confidence, "models"),
        )

    return replace(
        roles,
        models=tuple(map(model, roles.models)),
        exclude=tuple(find_column(table, name, setting="exclude") for name in roles.exclude),
        scores=tuple(numbers(name, "scores") for name in roles.scores),
        lower=tuple(numbers(name, "lower") for name in roles.lower),
    )


def _checked(model: ModelColumns, classes: Sequence[str]) -> ModelColumns:
    """A model that the user put together, with the classes in the truth's spelling."""
    scores = {}
    for label, column in model.scores.items():
        # Beside a column for every true class, a model may know one that these rows lack.
        extra = len(model.scores) > len(classes) and lookup(label, classes) is None
        scores[label if extra else _class(label, classes, "models")] = column
    problem = ""
    if not model.columns:
        problem = "has no column. Choose its label or its scores"
    elif sum(map(bool, (scores, model.score, model.confidence))) > 1:
        problem = "has scores of more than one kind. Keep one of them"
    elif model.confidence and not model.label:
        problem = "has a confidence but no label. Choose the column of its labels"
    elif len(set(model.columns)) < len(model.columns):
        problem = "has the same column twice. Choose another for one of them"
    elif len(model.score_columns) > (len(classes) == 2) and not scores.keys() >= set(classes):
        problem = f"needs a column of scores for each of {listing(classes)}, or for none"
    if problem:
        raise AssessError(f"The model {quote(model.name)} {problem}.", setting="models")
    return replace(model, scores=scores)


def _named_model(found: Outputs, roles: PredictionRoles, wanted: str) -> ModelColumns:
    """A label brings its scores along, unless the user names those too."""
    joined = [m for m in group_outputs(found, str(roles.target)) if m.label and m.columns[1:]]
    family = None if wanted in found.table.kinds else lookup(wanted, [m.name for m in found.scores])
    name = family or find_column(found.table, wanted, setting="models")
    for model in joined:
        named = sum(column in roles.models for column in model.columns)
        if name in (model.label, model.confidence) and named < 2:
            return model
    for model in found.scores:
        if model.name == family if family else name in model.columns:
            if not (model.score and len(found.classes) > 2):
                return model
            found.unused[name] = too_few_scores(found.classes)
    if name in found.answers:
        return ModelColumns(name, name)
    reason = found.unused.get(name, Unused("has another role")).reason
    raise AssessError(
        f"The column {quote(name)} can't be a model's predictions: it {reason}. Choose other "
        "columns, or say which class each answer means.",
        setting="models",
    )


def _stated_columns(roles: PredictionRoles) -> set[str]:
    models = (
        model.columns if isinstance(model, ModelColumns) else [model] for model in roles.models
    )
    return {*roles.exclude, *roles.scores, *roles.lower, *(n for each in models for n in each)}


def propose_roles(table: Table, stated: PredictionRoles) -> tuple[PredictionRoles, list[Notice]]:
    """The roles with the truth and the layout filled in. The table is already unpacked."""
    roles = _resolve(table, stated)
    taken = {roles.target, *roles.layout.values(), *_stated_columns(roles)}
    free = [name for name in table.kinds if name not in taken]
    declared = table.declared_target if table.declared_target in free else None
    roles = replace(roles, target=roles.target or declared or named_truth(table, free))
    roles = propose_layout(table, [name for name in free if name != roles.target], roles)
    if roles.target:
        return roles, []
    spoken = {*roles.layout.values(), *roles.exclude}
    columns = [name for name in table.kinds if name not in spoken]
    if not (free := [name for name in free if name in columns]):
        raise AssessError(
            "Every column has another role, so none is left for the truth. Choose its column.",
            setting="target",
        )
    free = same_for_each_row(table, free, roles)
    target, notices = propose_truth(table, columns, free, replace(roles, answers={}))
    return replace(roles, target=target), notices


def describing_rows(table: Table, stated: PredictionRoles, names: Sequence[str]) -> PredictionRoles:
    """The roles with these columns left out, unless they plainly have another role."""
    if not names:
        return stated
    table = unpacked(table)
    found = [name for wanted in names if (name := lookup(wanted, table.kinds))]
    roles = propose_roles(table, stated)[0]
    truth = roles.target if stated.target else named_truth(table, list(table.kinds))
    kept = {truth, *roles.layout.values(), *_stated_columns(roles)}
    return replace(stated, exclude=(*stated.exclude, *(n for n in found if n not in kept)))


def propose(table: Table, stated: PredictionRoles) -> Proposal:
    """Keep what the user states, and work out the rest from what the columns hold."""
    table = unpacked(table)
    require_columns(table, "the truth and at least one model's predictions")
    roles, notices = propose_roles(table, stated)
    target = str(roles.target)
    truth = read_labels(table, target)
    notices += [*truth.notices, *check_classes(table, target, truth, can_state=False)]
    classes = truth.names
    answers = {key: _class(label, classes, "answers") for key, label in roles.answers.items()}
    roles = replace(roles, answers=answers)
    spoken = {target, *roles.layout.values(), *roles.exclude}
    columns = [name for name in table.kinds if name not in spoken]
    folds = [n for n in columns if roles.fold and n not in roles.models and names_folds(table, n)]
    found = find_outputs(table, [name for name in columns if name not in folds], classes, roles)
    found.unused |= dict.fromkeys(folds, Unused("names folds as well"))
    if roles.models:
        models = [
            _named_model(found, roles, each) if isinstance(each, str) else _checked(each, classes)
            for each in roles.models
        ]
        models = [model for place, model in enumerate(models) if model not in models[:place]]
        found.unused = {}
    else:
        models = propose_models(found, target, truth.codes, [*roles.scores, *roles.lower])
    labels = {
        label: found.answers.get(label) or read_answers(table, label, classes, answers)
        for label in filter(None, (model.label for model in models))
    }
    guessed = [model for model in models if model in found.by_position]
    unused = {name: found.unused[name] for name in table.kinds if name in found.unused}
    return Proposal(table, roles, truth, models, labels, guessed, unused, notices)
