"""scikit-learn's extra trees and boosting, with their automatic settings taken from the rows."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from assess_core.experiment.learners import sizes


class ExtraTrees(ExtraTreesClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        rows, columns = x.shape
        self.set_params(**sizes.extra_trees(rows, columns, len(np.unique(y)), self.get_params()))
        return super().fit(x, y)


class BoostedTrees(HistGradientBoostingClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        self.max_leaf_nodes: int = self.max_leaf_nodes or sizes.boosted_leaves(len(y))
        return super().fit(x, y)
