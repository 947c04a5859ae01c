"""A model that writes the classes in codes of its own, such as from 0 where the truth is from 1."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from assess_core.data import column_names
from assess_core.data.labels import label_key, natural_order
from assess_core.data.phrases import join, listing, quote
from assess_core.data.predictions.agreement import Codes, kappa
from assess_core.data.predictions.answers import read_answers
from assess_core.data.predictions.proposal import Proposal
from assess_core.data.reading.columns import codes_of, plainly_called, text_of
from assess_core.errors import AssessError, Choice, Notice

_LEAST_GAIN, _STRONG = 0.1, 0.5  # in kappa
_SPARE_ANSWERS = 10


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
            written = [Choice("No, take them as written", {"include": [name]})]
            raise AssessError(
                f"The answers of {quote(name)} are not written as the classes are, "
                f"{listing(found.truth.names, most=5)}. Does it write {pairs}?",
                choices=[
                    Choice("Yes, that is what they mean", {"answers": mapping}),
                    *written * (name in found.answers),
                    Choice("Leave the column out", {"exclude": [name]}),
                ],
            )
    for name, answers in found.answers.items():
        if taken := answers.translated:
            pairs = join((f"{quote(a)} for {quote(c)}" for a, c in taken.items()), most=4)
            other = dict(zip(found.truth.names, found.truth.names[::-1], strict=True))
            swapped = {f"{name}:{answer}": other[label] for answer, label in taken.items()}
            undo = Choice("It is the other way round", {"answers": swapped})
            text = f"In {quote(name)}, Assess took {pairs}."
            yield Notice(text, "yes_or_no", (name,), choices=(undo,))
