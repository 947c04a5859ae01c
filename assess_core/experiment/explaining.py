"""What can be read off a model of all the rows but a test file's: odds ratios, words or rules."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from assess_core.experiment import training
from assess_core.experiment.evaluation import Explanation, Term, Word
from assess_core.experiment.learners.encoding import DAYS, WEEKDAY, Encoding
from assess_core.experiment.learners.learner import Learner, parse_learner
from assess_core.experiment.training import Fold, TrainingData
from assess_core.stats.odds import log_odds_ratios

MOST_TERMS = 150
MOST_CLASSES = 10
WORDS_A_CLASS = 15
_DAYS_A_YEAR = 365.25


def _terms(fold: Fold) -> Iterator[tuple[int, Term | None, float]]:
    """The prepared columns in the model, each with its term and the term's step in that column.

    A date's seasons are adjusted for, but have no step that a reader could picture.
    """
    columns, kinds = fold.scaling, fold.data.encoded.kinds
    names, start, x = columns.names, len(columns.scale), fold.prepared(Encoding())
    for at, source in enumerate(columns.sources[:start]):
        steps = {
            f"{source} ({DAYS})": ("year", _DAYS_A_YEAR),
            f"{source} ({WEEKDAY})": ("weekday", 1),
        }
        unit, step = ("unit", 1) if kinds[source] == "number" else steps.get(names[at], ("", 1))
        yield at, Term(source, unit) if unit else None, step / columns.scale[at]
    for source, levels in columns.levels.items():
        words, reference = columns.labels(source), "(filled in)"
        if kinds[source] == "category":
            reference = words[int(x[:, start : start + len(levels)].sum(0).argmax())]
        for at, word in enumerate(words):
            if word != reference:
                yield start + at, Term(source, level=word, reference=reference), 1.0
        start += len(levels)


def _odds(fold: Fold) -> Explanation:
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
    return Explanation(terms=tuple(terms.values()), log_odds=log_odds, errors=errors)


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
            found = _odds(fold)
        except (ArithmeticError, MemoryError, ValueError):  # the learner's own fits are sound
            found = Explanation(obstacle="They could not be fitted to these rows.")
    else:
        return None
    return replace(found, training_only=test_start is not None)
