"""From what the user states about a table of predictions to a role for every column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from assess_core.cache import cached_property
from assess_core.data.cells import lookup
from assess_core.data.labels import NO_CLASS, default_positive, match_label
from assess_core.data.phrases import listing, quote
from assess_core.data.predictions.answers import Answers
from assess_core.data.predictions.grouping import group_outputs, propose_models, too_few_scores
from assess_core.data.predictions.layout import names_folds, propose_layout, same_for_each_row
from assess_core.data.predictions.outputs import Outputs, Unused, answers_of, find_outputs
from assess_core.data.predictions.packed import unpacked
from assess_core.data.predictions.truth import (
    named_truth,
    propose_truth,
    rival_truths,
    truth_choice,
)
from assess_core.data.reading.columns import find_column
from assess_core.data.roles import CASE_ROLES, ModelColumns, PredictionRoles
from assess_core.data.table import Table
from assess_core.data.targets import Labels, check_classes, read_labels
from assess_core.errors import AssessError
from assess_core.options import check_choices

_ROLE_WORDS = {
    "target": "the truth",
    "fold": "the folds",
    "repeat": "the repeats",
    "row_key": "the row key",
    "model_column": "the models' names",
    "order": "the times",
    "count": "the counts",
    "partition": "the marks of training rows",
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """A role for every column, and what was read on the way to it."""

    table: Table
    roles: PredictionRoles  # under the table's own names, with the truth and the layout filled in
    stated: PredictionRoles  # before that
    truth: Labels
    models: list[ModelColumns]
    answers: dict[str, Answers]  # of each model's label column
    by_position: list[ModelColumns]  # the models whose columns were given classes in their order
    unused: dict[str, Unused]

    @cached_property
    def default_positive(self) -> str:
        # Rows with a gap count here: otherwise one empty cell could reverse every lone score.
        return default_positive(self.truth.names, self.truth.codes[self.truth.codes >= 0])

    @property
    def positive(self) -> str:
        stated, classes = self.roles.positive, self.truth.names
        return classes[match_label(stated, classes)] if stated else self.default_positive


def _class(label: str, classes: Sequence[str], setting: str) -> str:
    try:
        return classes[match_label(label, classes)]
    except AssessError as error:
        raise AssessError(str(error), setting=setting) from None


def under_own_names(table: Table, roles: PredictionRoles) -> PredictionRoles:
    """The roles under the table's own column names, with no column in two of them."""
    check_choices(roles)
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
            if setting not in ("target", *CASE_ROLES) and table.frame[name].nunique() < 2:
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

    def several(setting: str) -> tuple[str, ...]:
        return tuple(find_column(table, name, setting=setting) for name in getattr(roles, setting))

    # The subject may be the row key as well.
    group = roles.group and find_column(table, roles.group, setting="group")
    if group and taken.get(group) != "row_key":
        claim(group, "group")
    return replace(
        roles,
        group=group,
        include=several("include"),
        match_by=several("match_by"),
        score_classes={numbers(n, "score_classes"): c for n, c in roles.score_classes.items()},
        models=tuple(map(model, roles.models)),
        exclude=several("exclude"),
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
    """A label comes with its scores, unless the user names those too."""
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
    return {*roles.scores, *roles.lower, *roles.include, *(n for each in models for n in each)}


def propose_roles(table: Table, roles: PredictionRoles) -> tuple[PredictionRoles, list[str]]:
    """The roles with the truth and the layout filled in, and the columns that rival that truth."""
    taken = roles.assigned - {roles.group} | _stated_columns(roles)
    free = [name for name in table.kinds if name not in taken]
    declared = table.declared_target if table.declared_target in free else None
    named = None if roles.target or declared else named_truth(table, free)
    roles = replace(roles, target=roles.target or declared or named)
    roles = propose_layout(table, [name for name in free if name != roles.target], roles)
    if roles.target:
        return roles, rival_truths(table, named, free) if named else []
    columns = [name for name in table.kinds if name not in roles.assigned]
    if not (free := [name for name in free if name in columns]):
        raise AssessError(
            "Every column has another role, so none is left for the truth. Choose its column.",
            setting="target",
        )
    free = same_for_each_row(table, free, roles)
    target, *rivals = propose_truth(table, columns, free, replace(roles, answers={}))
    return replace(roles, target=target), rivals


def which_is_the_truth(columns: Sequence[str]) -> AssessError:
    return AssessError(
        f"Nothing in the file shows which column holds the truth: {listing(columns, most=5)} could "
        "each be it. Which is it? If each cell is a model's mark and none is the truth, read the "
        "table as marks (assess marks).",
        choices=map(truth_choice, columns[:5]),
    )


def describing_rows(table: Table, stated: PredictionRoles, names: Sequence[str]) -> PredictionRoles:
    """The roles with these columns left out, unless they plainly have another role."""
    if not names:
        return stated
    table = unpacked(table)
    found = [name for wanted in names if (name := lookup(wanted, table.kinds))]
    roles = propose_roles(table, under_own_names(table, stated))[0]
    truth = roles.target if stated.target else named_truth(table, list(table.kinds))
    kept = {truth, *roles.describing.values(), *roles.exclude, *_stated_columns(roles)}
    return replace(stated, exclude=(*stated.exclude, *(n for n in found if n not in kept)))


def _truth(table: Table, roles: PredictionRoles, columns: Sequence[str]) -> Labels:
    target = str(roles.target)

    def answered(label: str) -> bool:
        """Whether some model knows the label for a class."""
        classes = read_labels(table, target, roles=replace(roles, class_labels=(label,))).names
        found = find_outputs(table, columns, classes, roles)
        labels = (each.codes for each in found.answers.values())
        return any(classes.index(label) in codes for codes in labels) or any(
            len(model.scores) == len(classes) for model in found.scores
        )

    truth = read_labels(table, target, roles=roles, answered=answered)
    check_classes(table, target, truth, stated=bool(roles.count), can_state=False)
    return truth


def _with_stated_classes(model: ModelColumns, stated: Mapping[str, str]) -> ModelColumns:
    scores = {stated.get(name, label): name for label, name in model.scores.items()}
    if len(scores) < len(model.scores):
        raise AssessError(
            f"Two columns of {quote(model.name)} would be of one class. Give each its own.",
            setting="score_classes",
        )
    return replace(model, scores=scores)


def propose(table: Table, stated: PredictionRoles, roles: PredictionRoles) -> Proposal:
    """Find the models, under the `roles` that `propose_roles` made of the `stated` ones."""
    target, columns = str(roles.target), [n for n in table.kinds if n not in roles.assigned]
    truth = _truth(table, roles, columns)
    classes = truth.names
    meanings = classes, (NO_CLASS,)
    answers = {
        key: _class(label, meanings[label == NO_CLASS], "answers")
        for key, label in roles.answers.items()
    }
    tied = {n: _class(label, classes, "score_classes") for n, label in roles.score_classes.items()}
    roles = replace(roles, answers=answers, score_classes=tied)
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
        models = propose_models(found, target, truth.codes, [*_stated_columns(roles), *tied])
    labels = {
        label: found.answers.get(label) or answers_of(table, label, classes, roles)
        for label in filter(None, (model.label for model in models))
    }
    guessed = [m for m in models if m in found.by_position and tied.keys().isdisjoint(m.columns)]
    models = [_with_stated_classes(model, tied) for model in models]
    unused = {name: found.unused[name] for name in table.kinds if name in found.unused}
    return Proposal(table, roles, stated, truth, models, labels, guessed, unused)
