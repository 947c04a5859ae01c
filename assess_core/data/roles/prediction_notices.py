"""What the user should know about a table of finished predictions."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from assess_core.data.checks.inputs import is_id_name, is_subject_name
from assess_core.data.labels import conventional_positive
from assess_core.data.model import Predictions
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.reading.columns import codes_of, plainly_called
from assess_core.data.roles.layout import FEWEST_CHANGES, Layout, is_model_name, names_folds
from assess_core.data.roles.proposal import Proposal
from assess_core.errors import AssessError, Notice

_MODEL = ("model", "modelname", "classifier", "learner", "algorithm", "method")
_MOST_REASONS, _MOST_STRAYS = 8, 5
_MANY_BLANKS = 0.02  # of the rows


def _reasons(found: Proposal) -> str:
    said = [f"{quote(name)} {unused.reason}" for name, unused in found.unused.items()]
    more = [f"and {len(said) - _MOST_REASONS:,} more"] * (len(said) > _MOST_REASONS)
    return "; ".join([*said[:_MOST_REASONS], *more])


def no_models(found: Proposal) -> AssessError:
    """The refusal of a table in which no column is a model's."""
    why = _reasons(found)
    return AssessError(
        f"No column holds predictions of {quote(found.roles.target)}{': ' if why else ''}{why}. "
        "Check that this is the column with the truth. If the predictions are written otherwise "
        "than the truth, say which class each answer means.",
        setting="exclude" if found.roles.exclude and not why else "target",
    )


def unused_notices(found: Proposal) -> Iterator[Notice]:
    """Say why some columns were taken for no model's."""
    if found.unused:
        text = (
            f"Not taken for a model's predictions: {_reasons(found)}. If that is wrong, choose the "
            "models yourself."
        )
        values = tuple(value for unused in found.unused.values() for value in unused.values)
        yield Notice(text, "not_a_model", tuple(found.unused), "models", values=values)


def _could_mislead(found: Proposal, blanks: Mapping[str, NDArray[np.bool_]], rows: int) -> bool:
    """Whether the rows that models left blank are many, or as many as decide between two."""
    size, truth = int(np.logical_or.reduce(list(blanks.values())).sum()), found.truth.codes
    right = sorted(int(np.sum(each.codes == truth)) for each in found.answers.values())
    return size >= _MANY_BLANKS * rows or (len(right) > 1 and 0 < size >= right[-1] - right[-2])


def gap_notices(
    found: Proposal,
    layout: Layout,
    blanks: Mapping[str, NDArray[np.bool_]],
    keep: NDArray[np.bool_],
    *,
    too_few: bool,
) -> list[Notice]:
    """Count the rows that were left out, and the missing answers that count as errors."""
    roles, target = found.roles, str(found.roles.target)
    own = {name: int(blank.sum()) for name, blank in blanks.items() if blank.any()}
    other = {target: int(np.sum(found.truth.codes < 0))}
    other |= {name: int(found.table.frame[name].isna().sum()) for name in roles.layout.values()}
    where = {name: size for name, size in other.items() if size}
    notices = []
    if roles.no_answer == "leave-out":
        where |= own
    elif own:
        counts = join(f"{size:,} of {quote(name)}" for name, size in own.items())
        text = f"Missing answers count as errors ({counts})."
        notices.append(Notice(text, "no_answer", tuple(own), "no_answer"))
    counts = join(f"{size:,} in {quote(name)}" for name, size in where.items())
    unanswered = bool(own) and roles.no_answer == "leave-out"
    if too_few:
        gappy = [role for role, name in roles.layout.items() if name in where]
        raise AssessError(
            f"Without the rows that have gaps ({counts or 'in some repeats'}), fewer than two "
            "classes are left. Fill in the gaps, "
            + ("or count a missing answer as wrong." if unanswered else "or choose other columns."),
            setting="no_answer" if unanswered else next(iter(gappy or roles.layout), "target"),
        )
    size = len(np.unique(layout.rows[~keep])) + int(
        found.table.frame[list(roles.layout.values())].isna().any(axis="columns").sum()
    )
    if not size:
        return notices
    text = (
        f"{count(size, 'row')} with a gap {agree(size, 'was', 'were')} left out for all models "
        f"alike ({counts or 'missing from some repeats'}). "
    )
    if not unanswered:
        text += f"Fill in the gaps to use {agree(size, 'it', 'them')}."
        return [*notices, Notice(text, "gaps", tuple(where))]
    text += (
        "That flatters a model that gives no answer where it would be wrong, and can change the "
        "winner. To prevent it, count no answer as wrong."
    )
    return [
        Notice(text, "gaps", tuple(where), "no_answer", _could_mislead(found, blanks, len(keep)))
    ]


def answer_notices(found: Proposal, made: Predictions) -> Iterator[Notice]:
    """Point out answers that are no class, and a model that is never wrong."""
    table, true = found.table, made.classes[: made.truth.max() + 1]
    for name, answers in found.answers.items():
        if len(answers.codes) >= 50 and np.array_equal(answers.codes, found.truth.codes):
            text = (
                f"The column {quote(name)} equals the truth in every row. If it is a copy of the "
                "truth and no model's prediction, leave it out."
            )
            yield Notice(text, "copy_of_truth", (name,), "exclude", serious=True)
        if not answers.strays:
            continue
        top, rows = dict(answers.strays.most_common(_MOST_STRAYS)), answers.strays.total()
        listed = [f"{quote(answer)} ({count(size, 'row')})" for answer, size in top.items()]
        listed += [count(len(answers.strays) - len(top), "other")] * (
            len(answers.strays) > len(top)
        )
        scale = table.kinds[name] == "number" and len(true) == 2 and table.frame[name].nunique() > 2
        text = (
            f"In {count(rows, 'row')}, {quote(name)} gives an answer that is no class: "
            f"{join(listed)}. Each counts as an error. If one means a class, map it to that class."
        ) + " If the column is a scale, say that it holds scores." * scale
        setting = "scores" if scale else "answers"
        yield Notice(text, "unknown_label", (name,), setting, serious=True, values=tuple(top))
    for model in made.models:
        if model.predicted is not None and len(made.classes) > len(true):
            sizes = np.bincount(model.predicted, minlength=len(made.classes))
            if said := {
                c: n for c, n in zip(made.classes, sizes, strict=False) if n and c not in true
            }:
                text = (
                    f"The model {quote(model.name)} predicts {listing(said)}, which the truth "
                    f"never holds. That counts as an error, in {count(sum(said.values()), 'row')}."
                )
                yield Notice(text, "unknown_label", (model.name,), serious=True)
    matched = {key for answers in found.answers.values() for key in answers.mapped}
    if idle := tuple(key for key in found.roles.answers if key not in matched):
        text = f"No model gives the answer {listing(idle)}, so mapping it changes nothing."
        yield Notice(text, "idle_mapping", setting="answers", values=idle)


def direction_notices(found: Proposal, made: Predictions) -> Iterator[Notice]:
    """Say which class a score was taken for, where neither the file nor a convention says."""
    for before, model in zip(found.models, made.reading.models, strict=True):
        if before in found.by_position:
            pairs = join(f"{quote(name)} for {quote(c)}" for c, name in model.scores.items())
            text = (
                "These probabilities don't say of which class they are, and were taken in the "
                f"order of the classes: {pairs}. If that is wrong, choose each one's class."
            )
            yield Notice(text, "score_direction", model.columns, "models", serious=True)
        elif before.score and before.score not in found.roles.lower:
            if conventional_positive(found.truth.names):
                continue
            text = (
                f"The column {quote(before.score)} holds scores, and doesn't say of which class. "
            )
            if model.scores:
                text += (
                    f"A higher score is taken to mean {listing(model.scores)}. If that is wrong, "
                    "choose its class."
                )
            else:
                text += (
                    "A higher score is taken to mean the positive class, which is "
                    f"{quote(made.positive)} unless you choose the other."
                )
            yield Notice(text, "score_direction", model.columns, "positive")


def layout_notices(found: Proposal, layout: Layout, made: Predictions) -> Iterator[Notice]:
    """Say which columns were taken to name the splits and the models."""
    roles, frame = found.roles, found.table.frame
    folds, repeats = (int(np.sum(np.bincount(each) > 0)) for each in (made.folds, made.repeats))
    named = [name for name in (roles.fold, roles.repeat) if name and frame[name].nunique() > 1]
    if named and made.repeats_one_sample:
        text = (
            f"The column {quote(named[0])} was taken to name {repeats:,} runs on the same "
            f"{count(len(made.truth), 'row')}. The scores are means over the runs, and the "
            "intervals allow for each row's being counted several times."
        )
        yield Notice(text, "folds", tuple(named))
    elif named:
        text = f"The column {quote(named[0])} was taken to name "
        if made.repeats_hold_out:
            text += f"{repeats:,} repeats of a hold-out."
        else:
            text += count(folds if folds > 1 else repeats, "fold")
            if len(named) > 1:
                text += f", and {quote(named[1])} to name {count(repeats, 'repeat')}"
            elif folds > 1 < repeats:
                text += f" in {repeats:,} repeats"
            text += ", so these predictions are treated as cross-validation."
        yield Notice(text, "folds", tuple(named))
    others = [
        name for name in made.reading.left_out if roles.fold and names_folds(found.table, name)
    ]
    if layout.own_folds or any(
        (codes_of(frame[n]) != codes_of(frame[roles.fold])).any() for n in others
    ):
        text = (
            "The models were not validated in the same folds. They are compared row by row within "
            "the first model's folds, so the tests are approximate. For a sound comparison, "
            "validate all models on the same folds."
        )
        yield Notice(text, "own_folds", (str(roles.fold), *others), serious=True)
    if roles.model_column and not made.stated.model_column:
        matched = f"by {quote(roles.row_key)}" if roles.row_key else "by their order"
        text = (
            f"The column {quote(roles.model_column)} was taken to name "
            f"{count(len(layout.models), 'model')}, whose rows were matched {matched}. If it names "
            "something else, choose no column of model names."
        )
        unproven = not roles.row_key and np.count_nonzero(np.diff(made.truth)) < FEWEST_CHANGES
        doubtful = bool(unproven) or not is_model_name(roles.model_column)
        yield Notice(text, "model_column", (roles.model_column,), "model_column", doubtful)


def dependence_notices(made: Predictions) -> Iterator[Notice]:
    """Warn where the other columns show that the rows are no fair, independent test."""
    for name in made.reading.left_out:
        values = made.frame[name]
        if (is_id_name(name) or is_subject_name(name)) and not made.repeats.any():
            if 4 < (different := values.nunique()) <= 0.75 * values.count():
                text = (
                    f"The column {quote(name)} names only {different:,} subjects in "
                    f"{count(len(values), 'row')}. The intervals and tests take every row as "
                    "independent, so they may be too sure. If you can, keep one row a subject."
                )
                yield Notice(text, "repeated_subjects", (name,), serious=True)
        elif (
            values.dtype == "str" and values.isin(["train", "Train", "training", "Training"]).any()
        ):
            text = (
                f"The column {quote(name)} marks some rows as training rows. They were scored with "
                "the rest, which flatters the models. Remove them from the file."
            )
            yield Notice(text, "training_rows", (name,), serious=True)
        elif plainly_called([name], _MODEL) and values.nunique() > 1:
            text = (
                f"The column {quote(name)} seems to name several models, whose rows were scored "
                "as one. Choose it as the column of model names, and a row key to match the rows."
            )
            yield Notice(text, "stacked_models", (name,), "model_column", serious=True)
