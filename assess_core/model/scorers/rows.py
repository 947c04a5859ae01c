"""The scorers that are made of training rows: k-NN and the SVM."""

from itertools import combinations, pairwise
from typing import Any, Literal

import numpy as np

from assess_core.model.scorers.scorer import Matrix, Places, Scorer, SparseMatrix, Vector
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import Number, shaped, within

_KERNEL_CELLS = 4_000_000


def _like(x: Any, rows: SparseMatrix) -> Any:
    return rows.matrix().toarray() if isinstance(x, np.ndarray) else rows.matrix()


class Neighbours(Scorer):
    kind: Literal["neighbours"] = "neighbours"
    rows: SparseMatrix
    classes: Places  # of the rows
    count: int
    votes: Literal["uniform", "distance"]

    def fits(self, columns: int, classes: int) -> bool:
        return (
            self.rows.width == columns
            and 1 <= self.count <= len(self.rows) == len(self.classes)
            and np.array_equal(np.unique(self.classes), np.arange(classes))
        )

    def scores(self, x: Any) -> Floats:
        from sklearn.neighbors import KNeighborsClassifier

        search = KNeighborsClassifier(self.count, weights=self.votes)
        return search.fit(_like(x, self.rows), self.classes).predict_proba(x)


class Margins(Scorer):
    """One class against one, laid out as in libsvm."""

    kind: Literal["svm"] = "svm"
    rows: SparseMatrix  # the support vectors, class after class
    sizes: Places  # how many each class has
    weights: Matrix  # each one's, against each of the other classes
    offsets: Vector  # for each pair of classes
    kernel: Literal["rbf", "linear", "poly"]
    gamma: Number

    @property
    def probabilities(self) -> bool:
        return False

    def fits(self, columns: int, classes: int) -> bool:
        return (
            self.rows.width == columns
            and self.gamma > 0
            and shaped([self.sizes], classes)
            and within(self.sizes, 0, len(self.rows))
            and 0 < self.sizes.sum() == len(self.rows)
            and shaped([self.weights], len(self.rows), classes - 1)
            and shaped([self.offsets], classes * (classes - 1) // 2)
        )

    def _contests(self, x: Any, vectors: Any) -> Floats:
        """For each row and class, its wins and the sum of its margins."""
        from sklearn.metrics.pairwise import pairwise_kernels

        shape = {"gamma": self.gamma, "degree": 3, "coef0": 0}
        likeness = pairwise_kernels(x, vectors, self.kernel, filter_params=True, **shape)
        bounds = pairwise([0, *self.sizes.cumsum()])
        parts = [likeness[:, a:b] @ self.weights[a:b] for a, b in bounds]
        found = wins, margins = np.zeros((2, x.shape[0], len(parts)))
        for (a, b), offset in zip(combinations(range(len(parts)), 2), self.offsets, strict=True):
            margin = parts[a][:, b - 1] + parts[b][:, a] + offset
            wins[:, [a, b]] += np.column_stack([margin > 0, margin <= 0])
            margins[:, [a, b]] += np.column_stack([margin, -margin])
        return found

    def answers(self, x: Any) -> tuple[Ints, Floats]:
        vectors, step = _like(x, self.rows), max(_KERNEL_CELLS // len(self.rows), 1)
        parts = [self._contests(x[at : at + step], vectors) for at in range(0, x.shape[0], step)]
        wins, margins = np.hstack(parts)
        tie_breaks = margins / (3 * (np.abs(margins) + 1))
        return wins.argmax(1), margins if len(self.sizes) == 2 else wins + tie_breaks

    def scores(self, x: Any) -> Floats:
        return self.answers(x)[1]
