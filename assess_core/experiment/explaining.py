"""Fitting a model on all the rows but a test file's, to read an `Explanation` off it."""

from collections.abc import Iterator
from dataclasses import replace
from math import floor, log10

import numpy as np

from assess_core.data.labels import conventional_positive
from assess_core.experiment import training
from assess_core.experiment.equation import equation_of
from assess_core.experiment.explanation import FLAG, Explanation, Term, Word
from assess_core.experiment.learners.encoding import DAYS, WEEKDAY, Encoding, Levels
from assess_core.experiment.learners.learner import Learner, parse_learner
from assess_core.experiment.training import Fold, TrainingData
from assess_core.stats.odds import log_odds_ratios
from assess_core.stats.results import Floats

MOST_TERMS = 150
MOST_CLASSES = 10
WORDS_A_CLASS = 15
_DAYS_A_YEAR = 365.25


def _of_number(column: str, values: Floats, deviation: float) -> Term:
    """Its step is the power of ten that is up to twice its standard deviation."""
    known = values[~np.isnan(values)]
    if np.isin(known, (0, 1)).all():
        return Term(column, FLAG)
    step = 10.0 ** floor(log10(2 * deviation))
    return Term(column, "unit", step=step if (known % 1).any() else max(step, 1))


def _reference(levels: Levels, sizes: Floats) -> int:
    """The no of a yes and a no, or else the commonest."""
    named = [each for each in levels if each is not None]
    if yes := conventional_positive(named):
        return levels.index(named[named[0] == yes])
    return int(sizes.argmax())


def _terms(fold: Fold) -> Iterator[tuple[int, Term | None, float]]:
    """The prepared columns in the model, each with its term and the term's step in that column.

    A date's seasons are adjusted for, but have no step that a reader could picture.
    """
    columns, kinds = fold.scaling, fold.data.encoded.kinds
    names, start, x = columns.names, len(columns.scale), fold.prepared(Encoding())
    numbers = fold.data.encoded.numbers[fold.training_rows]
    for at, source in enumerate(columns.sources[:start]):
        steps = {
            f"{source} ({DAYS})": ("year", _DAYS_A_YEAR),
            f"{source} ({WEEKDAY})": ("weekday", 1),
        }
        unit, step = steps.get(names[at], ("", 1))
        term = Term(source, unit) if unit else None
        if kinds[source] == "number":
            term = _of_number(source, numbers[:, at], columns.scale[at])
        yield at, term, step / columns.scale[at]
    for source, levels in columns.levels.items():
        words, reference = columns.labels(source), "(present)"
        if kinds[source] == "category":
            reference = words[_reference(levels, x[:, start : start + len(levels)].sum(0))]
        for at, word in enumerate(words):
            if word != reference:
                yield start + at, Term(source, level=word, reference=reference), 1.0
        start += len(levels)


def _odds(learner: Learner, fold: Fold) -> Explanation:
    data = fold.data
    if len(data.classes) > MOST_CLASSES or data.encoded.width > MOST_TERMS:
        return Explanation(
            obstacle=f"They are given for up to {MOST_TERMS} numbers and categories, and up to "
            f"{MOST_CLASSES} classes."
        )
    found = list(_terms(fold))
    if not found:
        return Explanation(obstacle="No input column varies.")
    x = fold.prepared(Encoding())[:, [at for at, _, _ in found]]
    clusters = data.structure.subset(fold.training_rows).clusters
    if len(data.classes) == 2:  # the odds of one class are those of the other, upside down
        weights, spread = log_odds_ratios(x, fold.y == 1, clusters)
        fits = np.array([(-weights, spread), (weights, spread)])
    else:
        classes = range(len(data.classes))
        fits = np.array([log_odds_ratios(x, fold.y == c, clusters) for c in classes])
    fits *= [step for _, _, step in found]
    terms = {place: term for place, (_, term, _) in enumerate(found) if term}
    log_odds, errors = fits[:, :, list(terms)].swapaxes(0, 1)
    references = {each.column: each.reference for each in terms.values()}
    equation = equation_of(training.tuned(learner, fold), fold, references)
    return Explanation(
        terms=tuple(terms.values()), log_odds=log_odds, errors=errors, equation=equation
    )


def _words(learner: Learner, fold: Fold) -> Iterator[Word]:
    """Those with the largest weights in a logistic regression: the learner, or its like."""
    assert learner.kind is not None
    model = training.tuned(learner if learner.kind.has_odds else parse_learner("logistic"), fold)
    columns, weights = model.preprocessor, model.estimator.coef_
    assert columns is not None
    weights = np.vstack([-weights, weights]) if len(weights) == 1 else weights
    terms = [(name, str(term)) for name in columns.idf for term in columns.levels[name]]
    for code, own in zip(model.estimator.classes_, weights, strict=True):
        own = own[len(own) - len(terms) :]
        for at in np.argsort(-own, kind="stable")[:WORDS_A_CLASS]:
            if own[at] > 0:
                column, text = terms[at]
                yield Word(fold.data.classes[code], column, text, float(own[at]))


def explain(learner: Learner, data: TrainingData, *, rules: bool = True) -> Explanation | None:
    """None for a learner whose models cannot be read. `data` has the learner's columns.

    A tree is read only if its `rules` are wanted, since that takes a whole further fit.
    """
    kind, test_start = learner.kind, data.structure.test_start
    rows = np.arange(len(data.structure))[:test_start]
    fold = Fold(data, rows, rows[:0])
    if kind and kind.as_rules and rules:
        model = training.tuned(learner, fold)
        seen = fold.seen_by(learner)
        columns, x = seen.preprocessor(learner.encoding), seen.inputs(learner)
        found = Explanation(kind.as_rules(model.estimator, columns, data.classes, x, seen.y))
    elif kind and kind.weighs_words and "text" in data.encoded.kinds.values():
        found = Explanation(words=tuple(_words(learner, fold)))
    elif kind and kind.has_odds:
        try:
            found = _odds(learner, fold)
        except (ArithmeticError, MemoryError, ValueError):  # the learner's own fits are sound
            found = Explanation(obstacle="They could not be fitted to these rows.")
    else:
        return None
    return replace(found, training_only=test_start is not None)
