"""Any number of trees, as one list of nodes."""

from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from assess_core.model.scorers.scorer import Places, Scorer, SparseMatrix, Vector
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import shaped, within

_PATHS_AT_ONCE = 30_000  # more would leave the processor's cache
_MOST_DENSE_VALUES = 5_000_000


class Trees(Scorer):
    """A row goes left if its value is at most the threshold. A leaf's children are -1."""

    kind: Literal["trees"] = "trees"
    roots: Places
    left: Places
    right: Places
    column: Places
    threshold: Vector
    values: SparseMatrix  # nodes by classes
    offsets: Vector | None  # with these, the leaves add up to logits; without, they are averaged
    single_precision: bool  # to which the rows are rounded first

    def fits(self, columns: int, classes: int) -> bool:
        nodes, forks = len(self.left), np.flatnonzero(self.left >= 0)
        return (
            shaped([self.right, self.column, self.threshold], nodes)
            and (len(self.values), self.values.width) == (nodes, classes)
            and shaped([self.offsets], classes)
            and len(self.roots) > 0
            and within(self.roots, 0, nodes - 1)
            and within(np.diff(self.roots), 1, nodes)
            and within(self.column[forks], 0, columns - 1)
            # A child comes after its parent, so every path ends.
            and all(within(c[forks] - forks, 1, nodes - 1 - forks) for c in (self.left, self.right))
        )

    def _leaves(self, x: Floats, children: Ints, ends: Any) -> Ints:
        """Row after row, its leaf in each tree. All paths go down one level at a time."""
        cells, leaves = x.ravel(), np.tile(self.roots, len(x))
        paths = np.flatnonzero(~ends.take(leaves))
        nodes, starts = leaves.take(paths), paths // len(self.roots) * x.shape[1]
        while len(paths):
            above = cells.take(starts + self.column.take(nodes)) > self.threshold.take(nodes)
            nodes = children.take(2 * nodes + above)
            if (done := ends.take(nodes)).any():
                leaves[paths] = nodes
                going = np.flatnonzero(~done)
                paths, nodes, starts = paths.take(going), nodes.take(going), starts.take(going)
        return leaves

    def scores(self, x: Any) -> Floats:
        x = np.ascontiguousarray(x, np.float32 if self.single_precision else float)
        children, ends = np.column_stack([self.left, self.right]).ravel(), self.left < 0
        values, trees = self.values.matrix(), len(self.roots)
        if len(ends) * self.values.width <= _MOST_DENSE_VALUES:
            values = values.toarray()
        sums, step = np.zeros((len(x), self.values.width)), max(_PATHS_AT_ONCE // trees, 1)
        for start in range(0, len(x), step):
            leaves = self._leaves(rows := x[start : start + step], children, ends)
            reached = np.ones(len(leaves)), leaves, np.arange(len(rows) + 1) * trees
            sums[start : start + step] += csr_array(reached, (len(rows), len(ends))) @ values
        return sums / trees if self.offsets is None else softmax(sums + self.offsets, axis=1)
