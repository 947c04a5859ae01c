"""What the user is told about a table of predictions: how it was read, and the notices."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.labels import NO_CLASS
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.predictions.layout import Layout, names_folds
from assess_core.data.predictions.outputs import AN_INPUT, Unused
from assess_core.data.predictions.proposal import Proposal
from assess_core.data.reading.columns import codes_of
from assess_core.data.roles import ModelColumns, Predictions, Reading
from assess_core.errors import AssessError, Choice, Notice

_LAYOUT_TITLES = {
    "fold": "Fold",
    "repeat": "Repeat",
    "row_key": "Row key",
    "model_column": "Model names",
    "group": "Subjects",
    "order": "Time",
    "count": "Cases in each row",
    "partition": "Marks of training rows",
}
_MOST_REASONS, _MOST_STRAYS, _MOST_MODELS = 8, 5, 3


def _sources(model: ModelColumns, reading: Reading) -> list[tuple[str, str]]:
    """What the model gives, with the column of each."""
    found = [("label", model.label)] if model.label else []
    for label, name in model.scores.items():
        kind = "probability of" if name in reading.probabilities else "score for"
        found.append((f"{kind} {quote(label)}", name))
    if model.score:
        side = "lower" if model.score in reading.lower else "higher"
        found.append((f"score ({side} for the positive class)", model.score))
    if model.confidence:
        found.append(("confidence in it", model.confidence))
    return found


def _model_words(models: Sequence[ModelColumns], reading: Reading) -> str:
    """Such as "label from “A”, probability of “yes” from “B”". The models give the same things."""
    parts = [
        f"{same[0][0]} from {listing((column for _, column in same), most=2)}"
        for same in zip(*(_sources(model, reading) for model in models), strict=True)
    ]
    return ", ".join(parts) if len(parts) <= 5 else join(parts, most=4)


def reading_parts(reading: Reading, *, brief: bool = False) -> list[tuple[str, str]]:
    """Each role with its columns. If `brief`, many models that were read alike share a line."""
    stacked = "model_column" in reading.layout and len(reading.models) == 1
    alike: dict[object, list[ModelColumns]] = {}
    for model in reading.models:
        kinds = tuple(kind for kind, _ in _sources(model, reading))
        together = brief and len(reading.models) > _MOST_MODELS
        alike.setdefault(kinds if together else model.name, []).append(model)

    def title(models: Sequence[ModelColumns]) -> str:
        if models[1:]:
            return count(len(models), "model")
        return "Each model" if stacked else f"Model {quote(models[0].name)}"

    return [
        ("Truth", quote(reading.target)),
        *((title(models), _model_words(models, reading)) for models in alike.values()),
        *((_LAYOUT_TITLES[role], quote(name)) for role, name in reading.layout.items()),
        *([("Left out", listing(reading.left_out, most=8))] if reading.left_out else []),
    ]


def reading_text(reading: Reading) -> str:
    """The parts as one paragraph."""
    return " ".join(f"{role}: {columns}." for role, columns in reading_parts(reading, brief=True))


def _reasons(columns: Mapping[str, Unused]) -> str:
    said = [f"{quote(name)} {unused.reason}" for name, unused in columns.items()]
    if len(said) > _MOST_REASONS:
        said[_MOST_REASONS:] = [f"and {len(said) - _MOST_REASONS:,} more"]
    return "; ".join(said)


def no_models(found: Proposal) -> AssessError:
    """The refusal of a table in which no column is a model's."""
    why = _reasons(found.unused)
    return AssessError(
        f"No column holds predictions of {quote(found.roles.target)}{': ' if why else ''}{why}. "
        "Check that this is the column with the truth. If the predictions are not written as "
        "the classes are, say which class each answer means.",
        setting="exclude" if found.roles.exclude and not why else "target",
    )


def unused_notices(found: Proposal, left_out: Collection[str]) -> Iterator[Notice]:
    """Say why some columns were taken for no model's."""
    unused_columns = {name: why for name, why in found.unused.items() if name in left_out}
    if inputs := [name for name, unused in unused_columns.items() if unused == AN_INPUT]:
        size = len(inputs)
        text = (
            f"{listing(inputs, most=6)} {agree(size, 'was', 'were')} taken for "
            f"{agree(size, 'an input', 'inputs')} of the model, and not for a rival to it."
        )
        undo = Choice(f"Compare {agree(size, 'it', 'them')} too", {"include": inputs})
        yield Notice(text, "inputs_beside", tuple(inputs), choices=(undo,))
    if rest := {name: unused for name, unused in unused_columns.items() if name not in inputs}:
        text = f"Not taken for a model's predictions: {_reasons(rest)}."
        values = tuple(value for unused in rest.values() for value in unused.values)
        yield Notice(text, "not_a_model", tuple(rest), "models", values=values)


def missing_answer_notices(wrong: Mapping[str, int], *, for_all: bool) -> Iterator[Notice]:
    """Count each model's missing answers. `for_all` is false if a marker's gaps are no errors."""
    if wrong:
        counts = join(f"{size:,} of {quote(name)}" for name, size in wrong.items())
        yield Notice(
            f"Missing answers count as wrong ({counts}).",
            "no_answer",
            tuple(wrong),
            choices=(Choice("Leave those rows out for all", {"no_answer": "leave-out"}),),
            applied={"no_answer": "wrong"} if for_all else {},
        )


def gap_notices(
    found: Proposal, layout: Layout, excused: Mapping[str, int], keep: NDArray[np.bool_]
) -> Iterator[Notice]:
    """Count the rows that were left out. `excused` has the gaps of each model that are no error."""
    roles, frame = found.roles, found.table.frame
    other = {str(roles.target): int(np.sum(found.truth.codes < 0))}
    other |= {name: int(frame[name].isna().sum()) for name in roles.layout.values()}
    where = {name: size for name, size in other.items() if size} | dict(excused)
    counts = join(f"{size:,} in {quote(name)}" for name, size in where.items())
    if np.count_nonzero(np.bincount(found.truth.codes[layout.first_lines][keep])) < 2:
        gappy = [role for role, name in roles.layout.items() if name in where]
        raise AssessError(
            f"Without the rows that have gaps ({counts or 'in some repeats'}), fewer than two "
            "classes are left. Fill in the gaps, "
            + ("or count a missing answer as wrong." if excused else "or choose other columns."),
            setting="no_answer" if excused else next(iter(gappy or roles.layout), "target"),
        )
    size = len(np.unique(layout.rows[~keep]))
    if size := size + int(frame[list(roles.layout.values())].isna().any(axis="columns").sum()):
        text = (
            f"{count(size, 'row')} with a gap {agree(size, 'was', 'were')} left out for all models "
            f"alike ({counts or 'missing from some repeats'})."
        )
        undo = Choice("Count a missing answer as wrong", {"no_answer": "wrong"})
        yield Notice(text, "gaps", tuple(where), choices=(undo,) if excused else ())


def answer_notices(found: Proposal, made: Predictions) -> Iterator[Notice]:
    """Point out answers that are no class."""
    table, true = found.table, made.classes[: made.truth.max() + 1]
    for name, answers in found.answers.items():
        strays = Counter(
            {text: n for text, n in answers.strays.items() if text not in made.classes}
        )
        # Those that the user set aside are errors too.
        strays.update(
            {t: n for t, n in answers.reworded.items() if answers.meanings[t] == NO_CLASS}
        )
        if not strays:
            continue
        top, rows = dict(strays.most_common(_MOST_STRAYS)), strays.total()
        listed = [f"{quote(answer)} ({count(size, 'row')})" for answer, size in top.items()]
        if more := len(strays) - len(top):
            listed.append(count(more, "other"))
        scale = table.kinds[name] == "number" and len(true) == 2 and table.frame[name].nunique() > 2
        text = (
            f"In {count(rows, 'row')}, {quote(name)} gives an answer that is no class: "
            f"{join(listed)}. Each counts as an error."
        )
        choices = (Choice("The column is a scale", {"scores": [name]}),) if scale else ()
        setting = "scores" if scale else "answers"
        yield Notice(text, "unknown_label", (name,), setting, values=tuple(top), choices=choices)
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
                yield Notice(text, "unknown_label", (model.name,))
    matched = {key for answers in found.answers.values() for key in answers.mapped}
    if idle := tuple(key for key in found.roles.answers if key not in matched):
        text = f"No model gives the answer {listing(idle)}, so mapping it changes nothing."
        yield Notice(text, "idle_mapping", setting="answers", values=idle)


def sentence_notices(found: Proposal) -> Iterator[Notice]:
    """Say that sentences were read as classes, with the commonest as an example."""
    if worded := {name: each for name, each in found.answers.items() if each.sentences}:
        first, rows = next(iter(worded.values())), sum(e.sentences.total() for e in worded.values())
        example = first.sentences.most_common(1)[0][0]
        text = (
            f"A sentence that names one class counts as that class ({count(rows, 'answer')} of "
            f"{listing(worded, most=3)}), as {quote(example)} does for "
            f"{quote(first.meanings[example])}."
        )
        undo = Choice("Count sentences as errors", {"sentences": False})
        yield Notice(text, "sentences", tuple(worded), values=(example,), choices=(undo,))


def layout_notices(found: Proposal, layout: Layout, made: Predictions) -> Iterator[Notice]:
    """Say which columns were taken to name the splits and the models."""
    roles, frame = found.roles, found.table.frame
    folds, repeats = (int(np.sum(np.bincount(each) > 0)) for each in (made.folds, made.repeats))
    named = [name for name in (roles.fold, roles.repeat) if name and frame[name].nunique() > 1]
    if named and made.repeats_one_sample:
        text = (
            f"The column {quote(named[0])} was taken to name {repeats:,} runs on the same "
            f"{count(len(made.truth), 'row')}. The scores are means over the runs, and the "
            "intervals allow for each row being counted several times."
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
    if made.separate:
        text = (
            f"No key matches the rows of the models named in {quote(roles.model_column)}, so they "
            "are compared as separate samples. With a row key the test would have more power."
        )
        yield Notice(text, "separate_samples", (str(roles.model_column),))
    elif roles.model_column and not found.stated.model_column:
        matched = f"by {quote(roles.row_key)}" if roles.row_key else "by their order"
        text = (
            f"The column {quote(roles.model_column)} was taken to name "
            f"{count(len(layout.models), 'model')}, whose rows were matched {matched}."
        )
        undo = Choice("It names something else", {"model_column": ""})
        yield Notice(text, "model_column", (roles.model_column,), choices=(undo,))


def spanning_notices(made: Predictions) -> Iterator[Notice]:
    """Subjects in several folds were trained on, which cannot be fixed afterwards."""
    if made.groups is None or not made.roles.group or made.separate or not made.folds.any():
        return
    places = pd.DataFrame({"group": made.groups[made.rows], "repeat": made.repeats})
    if len(places.drop_duplicates()) < len(places.assign(fold=made.folds).drop_duplicates()):
        text = (
            f"Rows with the same {quote(made.roles.group)} are in several folds, so the models "
            "were validated on subjects that they were trained on. The scores hold for known "
            "subjects only. For new ones, validate again with each subject in one fold."
        )
        yield Notice(text, "subjects_in_folds", (str(made.roles.group),), serious=True)
