"""Any number of trees, as one list of nodes."""

from math import ceil
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from assess_core.model.scorers.scorer import Places, Scorer, SparseMatrix, Vector
from assess_core.stats.results import Floats, Ints
from assess_core.stored_arrays import shaped, within

_ROWS_AT_ONCE, _PATHS_AT_ONCE = 2500, 60_000  # more would leave the processor's cache
_FIRST_LEVELS, _MOST_LEVELS = 3, 8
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

    def scores(self, x: Any) -> Floats:
        x = np.ascontiguousarray(x, np.float32 if self.single_precision else float)
        walker, values = _Walker(self, x.dtype), self.values.matrix()
        if len(self.values) * self.values.width <= _MOST_DENSE_VALUES:
            values = values.toarray()

        def summed(rows: Floats) -> Floats:
            sums, step = np.zeros((len(rows), self.values.width)), _PATHS_AT_ONCE // len(rows)
            for first in range(0, len(self.roots), step):
                leaves = walker.leaves(rows, self.roots[first : first + step])
                ends = np.arange(len(rows) + 1) * leaves.shape[1]
                reached = np.ones(leaves.size), leaves.ravel(), ends
                sums += csr_array(reached, (len(rows), len(self.left))) @ values
            return sums

        sums = np.vstack(list(map(summed, np.array_split(x, ceil(len(x) / _ROWS_AT_ONCE)))))
        if self.offsets is None:
            return sums / len(self.roots)
        return softmax(sums + self.offsets, axis=1)


class _Walker:
    """Takes many rows down many trees, a level at a time.

    A node is known by twice its position, so that adding 0 or 1 finds its child. A leaf leads to
    itself, so that the paths that have ended need weeding out only now and then.
    """

    def __init__(self, trees: Trees, dtype: Any) -> None:
        ends, own = trees.left < 0, np.arange(len(trees.left))
        children = (np.where(ends, own, each) for each in (trees.left, trees.right))
        self._children = 2 * np.column_stack(list(children)).ravel()
        largest = np.finfo(dtype).max
        cuts = trees.threshold.clip(-largest, largest).astype(dtype)
        cuts = np.where(cuts > trees.threshold, np.nextafter(cuts, -largest), cuts)  # round down
        self._cuts, self._going = cuts.repeat(2), ~ends.repeat(2)
        self._columns = np.where(ends, 0, trees.column).repeat(2)

    def leaves(self, x: Floats, roots: Ints) -> Ints:
        """Rows by trees."""
        cells, nodes = x.ravel(), np.repeat(2 * roots, len(x))
        starts = np.tile(np.arange(len(x)) * x.shape[1], len(roots))
        found, paths, levels = np.empty_like(nodes), np.arange(len(nodes)), _FIRST_LEVELS
        while len(paths):
            for _ in range(levels):
                nodes += cells.take(self._columns.take(nodes) + starts) > self._cuts.take(nodes)
                nodes = self._children.take(nodes)
            found[paths], going = nodes, np.flatnonzero(self._going.take(nodes))
            paths, nodes, starts = paths.take(going), nodes.take(going), starts.take(going)
            levels = min(levels + 1, _MOST_LEVELS)
        return found.reshape(len(roots), -1).T // 2
