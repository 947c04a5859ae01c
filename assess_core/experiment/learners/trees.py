"""The decision tree, and two ways to keep it small: stop it early, or cut it back afterwards.

Both start from the tree that the unpruned learner grows, so that pruning is all that differs.
"""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from assess_core.stats.results import Bools, Floats, Ints


class QuickTree(DecisionTreeClassifier):
    """Without the input checks, which take longer than growing a stump on a small table."""

    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(np.asarray(x, np.float32), y, sample_weight, check_input=False)

    def predict(self, x: Any) -> Any:
        return super().predict(np.asarray(x, np.float32), check_input=False)

    def predict_proba(self, x: Any) -> Any:
        return super().predict_proba(np.asarray(x, np.float32), check_input=False)


class CountingClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Sends a row to one place, a leaf or a rule, and answers from the training rows there."""

    counts_: Floats  # places by classes

    @abstractmethod
    def _learn(self, x: Any, y: Ints) -> None: ...

    @abstractmethod
    def _place(self, x: Any) -> Ints: ...

    def fit(self, X: Any, y: Any) -> Self:
        # Single precision is what scikit-learn's trees compare in.
        x, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._learn(x, codes)
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float32, reset=False)
        # Laplace's extra row of each class keeps a handful of rows from claiming certainty.
        counts = self.counts_[self._place(x)] + 1
        return counts / counts.sum(1, keepdims=True)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]


class _CutTree(CountingClassifier):
    random_state: Any

    def _grow(self, x: Any, y: Ints) -> None:
        self.grown_ = DecisionTreeClassifier(random_state=self.random_state).fit(x, y)

    @property
    def _forks(self) -> list[tuple[int, int, int]]:
        """Each node that asks a question, with its two children; parents come first."""
        left, right = self.grown_.tree_.children_left, self.grown_.tree_.children_right
        asking = np.flatnonzero(left >= 0)
        return list(zip(*(a.tolist() for a in (asking, left[asking], right[asking])), strict=True))

    def _class_counts(self, x: Any, y: Ints) -> Floats:
        """How many of these rows of each class pass through each node."""
        counts = np.zeros((self.grown_.tree_.node_count, len(self.classes_)))
        np.add.at(counts, (self.grown_.apply(x, check_input=False), y), 1)
        for node, left, right in reversed(self._forks):
            counts[node] = counts[left] + counts[right]
        return counts

    def _cut(self, ends_here: Bools) -> None:
        self.ends_at_ = np.arange(len(ends_here))
        for node, left, right in self._forks:
            if ends_here[self.ends_at_[node]]:
                self.ends_at_[[left, right]] = self.ends_at_[node]
        self.size_ = len(np.unique(self.ends_at_))

    def _place(self, x: Any) -> Ints:
        return self.ends_at_[self.grown_.apply(x, check_input=False)]


class EarlyStoppingTree(_CutTree):
    """A branch ends where its best question fails a chi-squared test at this `significance`."""

    def __init__(self, significance: float = 0.001, random_state: Any = None) -> None:
        self.significance, self.random_state = significance, random_state

    def _learn(self, x: Any, y: Ints) -> None:
        # A question never depends on those below it, so cutting here equals never growing on.
        self._grow(x, y)
        self.counts_ = counts = self._class_counts(x, y)
        nodes, left, right = np.array(self._forks, dtype=int).reshape(-1, 3).T
        seen, whole = np.stack([counts[left], counts[right]]), counts[nodes]
        expected = seen.sum(2, keepdims=True) * whole / whole.sum(1, keepdims=True)
        chi2 = ((seen - expected) ** 2 / np.where(expected > 0, expected, 1)).sum((0, 2))
        ends_here = np.zeros(len(counts), dtype=bool)
        ends_here[nodes] = special.chdtrc((whole > 0).sum(1) - 1, chi2) > self.significance
        self._cut(ends_here)


class ReducedErrorTree(_CutTree):
    """Grown without `pruning_share` of the rows; a branch stays only if it helps on those.

    The leaves that remain then count all the training rows.
    """

    def __init__(self, pruning_share: float = 0.33, random_state: Any = None) -> None:
        self.pruning_share, self.random_state = pruning_share, random_state

    def _set_aside(self, y: Ints) -> Bools:
        """That share of each class, rounded down, so that every class is left to grow on."""
        shuffled = check_random_state(self.random_state).permutation(len(y))
        aside = np.zeros(len(y), dtype=bool)
        for code in range(len(self.classes_)):
            rows = shuffled[y[shuffled] == code]
            aside[rows[: int(len(rows) * self.pruning_share)]] = True
        return aside

    def _learn(self, x: Any, y: Ints) -> None:
        aside = self.set_aside_ = self._set_aside(y)
        self._grow(x[~aside], y[~aside])
        grown, checked = (
            self._class_counts(x[~aside], y[~aside]),
            self._class_counts(x[aside], y[aside]),
        )
        errors = checked.sum(1) - checked[np.arange(len(grown)), grown.argmax(1)]
        ends_here = np.zeros(len(grown), dtype=bool)
        # With no row to spare there is nothing to judge a branch by.
        for node, left, right in reversed(self._forks if aside.any() else []):
            ends_here[node] = errors[node] <= errors[left] + errors[right]
            errors[node] = min(errors[node], errors[left] + errors[right])
        self.counts_ = grown + checked
        self._cut(ends_here)
