"""The checks on predictions: which columns are models, their codes, and related rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from assess_core.data import column_names
from assess_core.data.cells import lookup
from assess_core.data.checks import Draft
from assess_core.data.checks.probe import RELATED, kappa
from assess_core.data.checks.spells import STRETCHES, errors_run_in_spells
from assess_core.data.checks.subjects import (
    group_codes,
    grouping_notice,
    in_blocks,
    relates_rows,
    subject_part,
)
from assess_core.data.column_names import (
    is_model_name,
    name_words,
    plainly_called,
)
from assess_core.data.labels import label_key, natural_order
from assess_core.data.marks.recognition import marks_in
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.predictions.answers import read_answers
from assess_core.data.predictions.layout import FEWEST_CHANGES, MOST_MODELS
from assess_core.data.predictions.proposal import Proposal
from assess_core.data.predictions.truth import truth_choice
from assess_core.data.reading.columns import codes_of, text_of
from assess_core.data.roles import PredictionRoles, Predictions
from assess_core.data.table import Codes
from assess_core.errors import AssessError, Choice, Notice

_FEWEST_ROWS = 50  # with fewer, a model may well get them all right
_TRUTH_WORDS = ("label", "class", "target", "truth", "true", "actual", "gold", "outcome", "copy")
_MANY_ERRORS = 30  # if the next best model makes this many, a flawless one is implausible
_LEAST_GAIN, _STRONG = 0.1, 0.5  # in kappa
_SPARE_ANSWERS = 10


def marks_for_predictions(draft: Draft[PredictionRoles]) -> list[Notice]:
    """Ask before one model's marks are taken for the truth, or a grader's C for the class C."""
    table, roles = draft.table, draft.roles
    if roles.models or roles.include:
        return []
    named = column_names.called_truth(table.kinds)
    if (roles.target and not named) or not (marks := marks_in(table)):
        return []
    if roles.target and lookup(roles.target, marks):
        return []
    choices = [Choice("No, they are answers", {"include": marks})] if named else []
    raise AssessError(
        f"{listing(marks, most=4)} {agree(len(marks), 'seems', 'seem')} to hold marks, such as "
        "right or wrong, and no answers to hold against a truth. If so, read the table as marks "
        "(assess marks). " + ("Are they marks?" if named else "Or is one of them the truth?"),
        choices=choices or map(truth_choice, marks[:5]),
    )


def copies_of_truth(found: Proposal) -> Iterator[Notice]:
    """Leave out a column that is never wrong, unless it could well be a flawless model."""
    if found.roles.models:
        return
    truth, known = found.truth.codes, found.truth.codes >= 0

    def errors_of(codes: Codes) -> int:
        """Of two classes, the opposite in every row is a copy in other codes."""
        wrong = (codes != truth)[known & (codes >= 0)]
        opposite = wrong.all() and codes.max() < len(found.truth.names) == 2
        return 0 if opposite else int(wrong.sum())

    errors = {name: errors_of(each.codes) for name, each in found.answers.items()}
    implausible = min(filter(None, errors.values()), default=0) >= _MANY_ERRORS
    for name in (m.name for m in found.models if m.columns == (m.label,) and not errors[m.name]):
        named = column_names.is_model_like(name)
        short = known.sum() < _FEWEST_ROWS and not column_names.says(name, _TRUTH_WORDS)
        stated = name in found.roles.include or found.answers[name].mapped
        # A model that answers only where it is right is no copy either.
        exact = np.array_equal(found.answers[name].codes[known], truth[known])
        if stated or short or (named and not (implausible and exact)):
            continue
        text = f"The column {quote(name)} restates the truth in every row"
        undo = Choice("It is a model", {"include": [name]})
        if all(errors.get(model.name) == 0 for model in found.models):
            message = f"{text}, and no other holds predictions. Is it a model that is never wrong?"
            raise AssessError(message, choices=[undo])
        text += ", so it was left out as a copy."
        yield Notice(text, "copy_of_truth", (name,), choices=(undo,), applied={"exclude": [name]})


def table_of_counts(found: Proposal) -> list[Notice]:
    """Refuse a confusion matrix, whose columns are named after classes like probabilities."""
    classes = found.truth.names
    for model in (each for each in found.models if each.scores.keys() == {*classes}):
        cells = found.table.frame[list(model.score_columns)].to_numpy()
        if len(cells) <= len(classes) + 1 and cells.max() > 1 and not (cells % 1).any():
            raise AssessError(
                "This looks like a contingency table (confusion matrix). List each of its cells on "
                "a row of its own, under the names “truth”, “predicted” and “count”."
            )
    return []


def _names_models(name: str, values: pd.Series) -> bool:
    """Whether a column is like a list of models, as opposed to an input such as a car's model."""
    if (
        values.dtype.kind in "fM"
        and not {*name_words(name)} - {"id", "no", "number"} <= column_names.MODEL
    ):
        return False
    if not is_model_name(name) and not column_names.says(str(values.iloc[0]), column_names.LEARNER):
        return False
    sizes = values.value_counts()
    if not 1 < len(sizes) <= min(MOST_MODELS, len(values) / 3):
        return False
    learners = [
        column_names.says(str(value), column_names.LEARNER | column_names.MODEL)
        for value in sizes.index
    ]
    planned = sizes.nunique() == 1 or in_blocks(codes_of(values))
    return all(learners) or (is_model_name(name) and (planned or any(learners)))


def stacked_models(found: Proposal) -> list[Notice]:
    """Ask where models stand one under another, and nothing shows that they share their rows."""
    roles, frame = found.roles, found.table.frame
    if roles.model_column is None:
        used = {name for model in found.models for name in model.columns} | roles.assigned
        # Models that are numbered like the classes look like answers, but tell nothing of them.
        used -= {
            n
            for n, a in found.answers.items()
            if kappa(a.codes, found.truth.codes) < RELATED / 2 and found.models[1:]
        }
        name = next((n for n in frame if n not in used and _names_models(n, frame[n])), None)
    elif roles.model_column and not (roles.row_key or found.stated.model_column):
        first = (frame[roles.model_column] == frame[roles.model_column].iloc[0]).to_numpy()
        proven = np.count_nonzero(np.diff(found.truth.codes[first])) >= FEWEST_CHANGES
        name = None if proven else roles.model_column
    else:
        name = None
    if name is None:
        return []
    models = text_of(found.table, name).dropna().unique()
    raise AssessError(
        f"The column {quote(name)} seems to name {count(len(models), 'model')}, "
        f"{listing(models, most=3)}, but no key matches their rows. Are they several models?",
        choices=[
            Choice("Yes, compare them", {"model_column": name}),
            Choice("No, all rows are one model's", {"model_column": ""}),
        ],
    )


def _marks(made: Predictions) -> NDArray[np.float64]:
    """How well each model did on each prediction of the first repeat."""
    first = made.repeats == made.repeats[0]
    truth, marks = made.truth[made.rows[first]], []
    for model in made.models:
        if model.predicted is not None:
            marks.append(model.predicted[first] == truth)
        elif model.scores is not None:
            ranks = pd.Series(model.scores[first].reshape(len(truth), -1)[:, -1]).rank(pct=True)
            marks.append((ranks - ranks.groupby(truth).transform("mean")) * (1 - 2 * (truth > 0)))
    return np.column_stack(marks).astype(float)


def _names_subjects(made: Predictions, name: str, values: pd.Series) -> bool:
    marks, first = None if made.separate else partial(_marks, made), made.repeats == made.repeats[0]
    if not relates_rows(name, values, made.frame, marks, made.rows[first]):
        return False
    codes = group_codes(values)
    joint = len(np.unique(codes * len(made.classes) + made.truth))
    return not codes.max() + 1 == joint <= len(made.classes)  # the classes under other names


def _spells(made: Predictions, name: str) -> bool:
    if made.separate or made.frame[name].dtype.kind != "M" or made.frame[name].isna().mean() > 0.1:
        return False
    order = codes_of(made.frame[name], sort=True)[made.rows[made.repeats == made.repeats[0]]]
    return errors_run_in_spells(order, _marks(made))


def related_rows(made: Predictions) -> Iterator[Notice]:
    """Count subjects where each gave several rows, or else stretches of time that differ."""
    roles, others = made.roles, made.reading.left_out
    if roles.group or roles.order:
        return
    named = {name: subject_part(made.frame[name]) for name in others if roles.group is None}
    if named := {name: each for name, each in named.items() if _names_subjects(made, name, each)}:
        yield grouping_notice(named, "the intervals and tests count subjects, not rows")
    elif roles.order is None and (name := next((n for n in others if _spells(made, n)), None)):
        yield Notice(
            f"The error rate changes over time ({quote(name)}), so the intervals and tests count "
            f"{STRETCHES} stretches of time, not rows.",
            "spells",
            (name,),
            choices=(Choice("The rows are unrelated", {"order": ""}),),
            applied={"order": name},
        )


def _best_match(said: pd.Series, truth: Codes, classes: list[int]) -> dict[str, int]:
    """One of the `classes` for each answer: in their order, unless another match does better."""
    known = said.notna().to_numpy() & (truth >= 0)
    answers = natural_order(said.value_counts().index[: len(classes) + _SPARE_ANSWERS])
    cells = pd.crosstab(said[known], truth[known])
    rows = cells.reindex(index=answers, columns=classes, fill_value=0).to_numpy()
    pairs = linear_sum_assignment(rows, maximize=True)
    if len(answers) == len(classes) and rows.trace() >= 0.8 * rows[pairs].sum():
        return dict(zip(answers, classes, strict=True))
    return {answers[row]: classes[column] for row, column in zip(*pairs, strict=True)}


def _is_shifted(answers: list[str], classes: tuple[str, ...]) -> bool:
    mine, true = (
        pd.to_numeric(list(map(label_key, e)), errors="coerce") for e in (answers, classes)
    )
    return len(mine) == len(true) and any(set(mine + step) == set(true) for step in (-1, 1))


def _restates(found: Proposal, name: str) -> bool:
    """Whether the column is the truth, or a model's labels, under other names."""
    own = codes_of(found.table.frame[name])
    others = [found.truth.codes, *(a.codes for a in found.answers.values() if not a.strays)]
    return any(np.array_equal(own, codes_of(np.where(c < 0, np.nan, c))) for c in others)


def _is_numbered(found: Proposal, name: str) -> bool:
    """Whether it holds numbers, or codes such as LABEL_0."""
    top = found.table.frame[name].head(200).dropna().astype("str")
    return bool(top.str.fullmatch(r"(?i)(?:label|class)?[ _]?-?[\d.]+").all())


def _recoding(found: Proposal, name: str) -> dict[str, str]:
    """The class that each of a column's answers seems to mean, if that is not what it says."""
    table, truth, classes = found.table, found.truth.codes, found.truth.names
    is_model, numeric = name in found.answers, _is_numbered(found, name)
    named = column_names.is_model_like(name)
    if not is_model and (
        not (named or numeric)
        or table.frame[name].head(1000).nunique() > len(classes) + named
        or column_names.says(name, column_names.FLAG)
        or plainly_called([name], tuple(column_names.MODEL))
        or _restates(found, name)
    ):
        return {}
    answers = found.answers.get(name) or read_answers(table, name, classes, found.roles.answers)
    unsaid = sorted({*range(len(classes))} - {*np.unique(answers.codes)})
    if not (answers.strays and unsaid) or (answers.mapped and numeric):
        return {}
    said = text_of(table, name)
    if numeric:
        match = _best_match(said, truth, list(range(len(classes))))
    else:
        match = _best_match(said.where(answers.codes == len(classes)), truth, unsaid)
    meant = said.map(match).fillna(pd.Series(answers.codes)).to_numpy(np.intp)
    gain = kappa(meant, truth) - kappa(answers.codes, truth)
    shifted = is_model and _is_shifted(list(match), classes)
    if shifted or gain >= (_LEAST_GAIN if is_model or named else _STRONG):
        return {answer: classes[place] for answer, place in match.items()}
    return {}


def own_codes(found: Proposal) -> Iterator[Notice]:
    """Ask what a model's own codes mean, and say where 0 and 1 were taken for no and yes."""
    doubtful = [n for n, a in found.answers.items() if a.strays]
    doubtful += [name for name, unused in found.unused.items() if unused.values]
    for name in (name for name in doubtful if name not in found.roles.include):
        if match := _recoding(found, name):
            pairs = join((f"{quote(a)} for {quote(c)}" for a, c in match.items() if a != c), most=4)
            mapping = {f"{name}:{answer}": label for answer, label in match.items()}
            choices = [Choice("Yes, that is what they mean", {"answers": mapping})]
            if name in found.answers:
                choices.append(Choice("No, take them as written", {"include": [name]}))
            raise AssessError(
                f"The answers of {quote(name)} are not written as the classes are, "
                f"{listing(found.truth.names, most=5)}. Does it write {pairs}?",
                choices=[*choices, Choice("Leave the column out", {"exclude": [name]})],
            )
    for name, answers in found.answers.items():
        if taken := answers.translated:
            pairs = join((f"{quote(a)} for {quote(c)}" for a, c in taken.items()), most=4)
            other = dict(zip(found.truth.names, found.truth.names[::-1], strict=True))
            swapped = {f"{name}:{answer}": other[label] for answer, label in taken.items()}
            undo = Choice("It is the other way round", {"answers": swapped})
            text = f"In {quote(name)}, Assess took {pairs}."
            yield Notice(text, "yes_or_no", (name,), choices=(undo,))
