"""What each column of finished predictions holds: a model's answers, its scores, or neither."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.checks.inputs import exclusion_reason
from assess_core.data.column_names import (
    is_id_name,
    is_identifier,
    is_saved_index,
    name_words,
    plainly_called,
)
from assess_core.data.labels import label_key, yes_and_no
from assess_core.data.phrases import listing
from assess_core.data.predictions.answers import Answers, read_answers
from assess_core.data.roles import ModelColumns, PredictionRoles
from assess_core.data.table import Table

_WEIGHT = ("weight", "weights", "sampleweight")
_PROSE = frozenset(
    {"text", "review", "question", "input", "query", "comment", "comments", "note", "notes"}
    | {"explanation", "reason", "reasoning", "rationale", "feedback", "description", "message"}
    | {"sentence", "passage", "context", "tweet", "title", "body", "report", "findings"}
)
_MOST_COMBINATIONS = 3000


@dataclass(frozen=True)
class Unused:
    """Why a column is no model's output."""

    reason: str  # completes "it ..."
    values: tuple[str, ...] = ()  # the cells that the reason quotes


AN_INPUT = Unused("looks like an input of the model")


@dataclass(eq=False)
class Outputs:
    """The columns that could be a model's, given the classes."""

    table: Table
    classes: tuple[str, ...]
    answers: dict[str, Answers] = field(default_factory=dict)
    scores: list[ModelColumns] = field(default_factory=list)  # none has a label yet
    by_position: list[ModelColumns] = field(default_factory=list)  # whose classes are a guess
    unused: dict[str, Unused] = field(default_factory=dict)

    def values(self, model: ModelColumns) -> NDArray[np.float64]:
        """The model's score columns, side by side."""
        return self.table.frame[list(model.score_columns)].to_numpy(float)


def total_of(scores: NDArray[np.float64]) -> int | None:
    """1 if each row is a set of probabilities and 100 if of percentages, allowing for rounding."""
    digits = 1 if np.allclose(scores[:500], scores[:500].round(1), equal_nan=True) else 2
    sums, columns = scores.sum(axis=1), scores.shape[1]
    for total, slack in ((1, 0.51 * 10**-digits * columns), (100, 0.51 * columns)):
        slack = min(slack, total * max(0.11, 0.0051 * columns))
        if not ((np.abs(sums - total) > slack).any() or (scores < 0).any()):
            return total
    return None


def in_unit_range(values: NDArray[np.float64]) -> bool:
    """Whether the numbers could be probabilities."""
    return not ((values < 0) | (values > 1)).any()


def _holds_scores(
    table: Table, name: str, classes: Sequence[str], mapped: Iterable[str] = ()
) -> bool:
    """Whether a column is a scale, as opposed to labels with a few strange ones."""
    size, labels = len(classes), [*classes, *(key.removeprefix(f"{name}:") for key in mapped)]
    labels += ["0", "1"] if yes_and_no(classes) else []
    # "$5" is a number to the reader, but a label where the truth is written so.
    spelled = name in table.written and table.written[name].head(200).isin(labels).mean() > 0.85
    if table.kinds[name] != "number" or spelled:
        return False
    values = table.frame[name].dropna().to_numpy()
    numbers = pd.to_numeric(pd.Series(map(label_key, labels)), errors="coerce")
    known = np.isin(values[:1000], numbers)
    if (values[:1000][~known] % 1).any():
        return True
    known = np.isin(values, numbers)
    strange = np.unique(values[~known])
    if (strange % 1).any():
        return True
    if len(strange) == 1 and strange[0] < 0 and known.mean() > 0.5:  # a code for "no answer"
        return False
    if size > 2:
        return bool(known.mean() < 0.5 and len(strange) > size)
    return len(np.unique(values)) > 2 and bool(known.mean() < 0.85 or len(strange) > 2)


def _named_families(
    table: Table, numeric: Sequence[str], classes: Sequence[str], target: str
) -> list[ModelColumns]:
    """The models whose columns are named after classes."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in numeric:
        if split := column_names.class_named(name, classes, target):
            families[split[0], split[2]].setdefault(split[1], name)
    models = []
    for (before, after), members in families.items():
        rest = f"{before} {after}"
        probable = column_names.says(rest, column_names.PROBABILITY | {"class"})
        alike = {
            name[len(before) : len(name) - len(after)]: name
            for name in numeric
            if name.startswith(before) and name.endswith(after) and name not in members.values()
        }
        # "model_1" and "model_a" are named by counting, whatever the classes are called.
        counted = all(len(c) < 2 or not any(map(str.isalpha, label_key(c))) for c in members)
        if len(members) == len(classes):
            values = table.frame[list(members.values())].to_numpy()
            whole, total = not (np.nan_to_num(values[:1000]) % 1).any(), total_of(values)
            wider = [*members.values(), *alike.values()]
            if alike and not total and total_of(table.frame[wider].to_numpy()):
                members |= alike  # the model knows a class that these rows happen to lack
            elif (
                counted
                and not (total and (not whole or probable or total > 1))
                and (
                    len(classes) == 2
                    or whole
                    or not (probable or column_names.says(rest, column_names.SCORE))
                )
            ):
                continue
            models.append(ModelColumns(column_names.family_name(before, after), scores=members))
        elif len(classes) == 2 and not (
            counted and (not probable or any(len(part) < 3 for part in alike))
        ):
            (name,) = members.values()
            if _holds_scores(table, name, classes):
                models.append(ModelColumns(name, scores=members))
    return models


def _unnamed_families(
    table: Table, numeric: Sequence[str], classes: Sequence[str]
) -> list[ModelColumns]:
    """Sets of columns that add up to one in every row, given the classes in their order."""
    size, models = len(classes), []
    tops = {name: table.frame[name].to_numpy()[:20] for name in numeric}
    free = [name for name in numeric if not ((tops[name] < 0) | (tops[name] > 100)).any()]
    neighbours = (tuple(free[start : start + size]) for start in range(len(free) - size + 1))
    taken: set[str] = set()
    for group in chain(neighbours, islice(combinations(free, size), _MOST_COMBINATIONS)):
        sums = np.add.reduce([tops[name] for name in group])
        whole = any(not (np.abs(sums / total - 1) > 0.11).any() for total in (1, 100))
        if whole and taken.isdisjoint(group):
            values = table.frame[list(group)].dropna().to_numpy()
            if len(values) and total_of(values):
                taken.update(group)
                name = column_names.family_name(os.path.commonprefix(group))  # noqa: RUF071
                models.append(ModelColumns(name, scores=dict(zip(classes, group, strict=True))))
    return models


def _is_id(table: Table, name: str, *, alone: bool) -> bool:
    """Whether numbers name the rows. Ranks are scores, though they look much the same."""
    values = table.frame[name].dropna()
    if (values.head(100) % 1).any() or (
        column_names.says(name, column_names.SCORE) and not is_id_name(name)
    ):
        return False
    if is_identifier(name) or is_saved_index(name, table.kinds):
        return True
    if "#" in name or "ids" in name_words(name):
        return True
    first = name == next(iter(table.kinds)) and exclusion_reason(name, values, "number") == "id"
    return not alone and (first or (len(values) > 3 and bool((values.diff()[1:] == 1).all())))


def _with_sentences(
    table: Table, name: str, classes: Sequence[str], roles: PredictionRoles, *, chosen: bool
) -> Answers:
    """A review or a grader's reason may name a class too, but it is no model's answer."""
    plain = read_answers(table, name, classes, roles.answers)
    output = column_names.says(name, column_names.ANSWER)
    prose = column_names.says(name, _PROSE) and not output
    if not plain.strays or roles.sentences is False or (prose and not chosen):
        return plain
    found = read_answers(table, name, classes, roles.answers, sentences=True)
    filled = int(np.sum(found.codes >= 0))
    answered = filled - plain.strays.total() > 0.1 * filled or found.strays.total() < 0.5 * filled
    return found if chosen or output or answered else plain


def answers_of(table: Table, name: str, classes: Sequence[str], roles: PredictionRoles) -> Answers:
    """Of a column that is known to be a model's."""
    return _with_sentences(table, name, classes, roles, chosen=True)


def _as_answers(
    table: Table, name: str, classes: Sequence[str], roles: PredictionRoles, *, chosen: bool
) -> Answers | Unused:
    # The top of a long column is enough to rule out an ID or a text.
    top = 5000 if table.frame[name].head(5000).nunique() > 4000 else None
    written = {name: table.written[name][:top]} if name in table.written else {}
    part = Table("", table.frame[[name]][:top], table.kinds, "", written=written)
    answers = _with_sentences(part, name, classes, roles, chosen=chosen)
    filled, stray = int(np.sum(answers.codes >= 0)), answers.strays.total()
    found = tuple(answer for answer, _ in answers.strays.most_common(3))
    if filled == stray:
        if not chosen and exclusion_reason(name, table.frame[name], table.kinds[name]) == "id":
            return Unused("looks like an ID")
        reason = f"holds {listing(found)}, while the classes are {listing(classes, most=5)}"
        return Unused(reason if found else "is empty", found)
    rare = stray > 0.9 * filled and len(answers.strays) > len(classes)
    varied = np.count_nonzero(np.bincount(answers.codes + 1)[1:-1]) > 1
    worded = table.kinds[name] != "number"  # a model that mostly writes prose still names classes
    if rare and not (chosen or (varied and worded) or column_names.says(name, column_names.OUTPUT)):
        return Unused(f"holds {listing(found)}, and hardly any of the true classes", found)
    return answers_of(table, name, classes, roles) if top else answers


def find_outputs(
    table: Table, columns: Sequence[str], classes: tuple[str, ...], roles: PredictionRoles
) -> Outputs:
    """Sort the columns by what they hold. One that `roles` names is never taken for an ID."""
    found, stated = Outputs(table, classes), {*roles.scores, *roles.lower}
    numeric = [name for name in columns if table.kinds[name] == "number"]
    found.scores = _named_families(table, numeric, classes, roles.target or "")
    claimed = {name for model in found.scores for name in model.score_columns}
    lone = []
    for name in (name for name in columns if name not in claimed):
        chosen = name in stated or name in roles.models or name in roles.include
        if not table.frame[name].notna().any():
            found.unused[name] = Unused("is empty")
        elif not chosen and plainly_called([name], _WEIGHT):
            found.unused[name] = Unused("looks like a weight")
        elif name in stated or _holds_scores(table, name, classes, roles.answers):
            if not chosen and _is_id(table, name, alone=len(columns) == 1):
                found.unused[name] = Unused("looks like an ID")
            else:
                lone.append(name)
        elif isinstance(answers := _as_answers(table, name, classes, roles, chosen=chosen), Unused):
            found.unused[name] = answers
        else:
            found.answers[name] = answers
    found.by_position = _unnamed_families(table, [n for n in lone if n not in stated], classes)
    claimed = {name for model in found.by_position for name in model.score_columns}
    found.scores += found.by_position
    found.scores += [ModelColumns(name, score=name) for name in lone if name not in claimed]
    return found
