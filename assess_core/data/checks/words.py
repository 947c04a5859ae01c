"""What the words of a free text say of the class."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.probe import balanced_accuracy, balanced_sample
from assess_core.data.reading.columns import codes_of

_STANDARD_ERRORS = 3
_LEAST_PRECISION = 0.9
_LONGEST_REMARK = 30  # different words
_LEAST_GAIN = 0.03  # in balanced accuracy
_MOST_TEXTS, _MOST_WORDS, _MOST_MARKS = 2000, 2000, 4


def _presence(texts: pd.Series) -> NDArray[np.bool_]:
    """Which of the commonest words each text has. The last column marks those without a text."""
    words = texts.reset_index(drop=True).str.lower().str.findall(r"\w+").explode().dropna()
    common = words.value_counts().index[:_MOST_WORDS]
    places = common.get_indexer(words)
    present = np.zeros((len(texts), len(common) + 1), dtype=bool)
    present[words.index, places] = True
    present[:, -1] = texts.isna()
    return present


def tell_of_class(
    texts: pd.Series, truth: NDArray[np.intp], groups: NDArray[np.intp] | None
) -> bool:
    """Whether naive Bayes on the words beats guessing beyond doubt, on texts that it never saw."""
    from sklearn.naive_bayes import MultinomialNB

    rows = balanced_sample(truth, _MOST_TEXTS)
    rows = rows[~pd.MultiIndex.from_arrays([texts.take(rows), truth[rows]]).duplicated()]
    fold = (np.arange(len(rows)) if groups is None else codes_of(groups[rows])) % 5
    if not fold.any():
        return False
    present, truth = _presence(texts.take(rows)).astype(np.float32), codes_of(truth[rows])
    right = np.zeros(len(rows), dtype=bool)
    for held in (fold == each for each in np.unique(fold)):
        model = MultinomialNB(fit_prior=False).fit(present[~held], truth[~held])
        right[held] = model.predict(present[held]) == truth[held]
    sizes = np.bincount(truth)
    chance = 1 / len(sizes)
    error = chance * np.sqrt(chance * (1 - chance) * np.sum(1 / sizes))
    return balanced_accuracy(right, truth) - chance >= max(_STANDARD_ERRORS * error, _LEAST_GAIN)


def accuracy_of_marks(texts: pd.Series, truth: NDArray[np.intp]) -> float:
    """The balanced accuracy of a few words that stand for each class, as "paid" might.

    A text has one such word, which hardly occurs in another class. Honest words of a class come
    several at a time, or turn up elsewhere too.
    """
    present, classes = _presence(texts), truth.max() + 1
    weights, said = 1 / np.bincount(truth)[truth], np.full(len(truth), -1)
    for label in range(classes):
        gains = np.where(truth == label, weights, -weights) @ present
        for _ in range(_MOST_MARKS):
            overlap = present[said >= 0].sum(axis=0) > 0.05 * present.sum(axis=0)
            best = np.where(overlap, 0, gains).argmax()
            if overlap[best] or gains[best] < 0.1:
                break
            said[present[:, best] & (said < 0)] = label
    if (said < 0).any():
        said[said < 0] = np.bincount(truth[said < 0], weights[said < 0]).argmax()
    precision = np.bincount(said, said == truth) / np.maximum(np.bincount(said), 1)
    accuracy = balanced_accuracy(said == truth, truth)
    # A whole document nearly always names its own topic.
    honest = np.median(present.sum(axis=1)) > _LONGEST_REMARK and accuracy < 0.99
    return 0.0 if honest or precision.min() < _LEAST_PRECISION else accuracy
