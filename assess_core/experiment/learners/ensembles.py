"""scikit-learn's extra trees and boosting, with their automatic settings taken from the rows."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from assess_core.experiment.learners import sizes
from assess_core.stats.results import Floats


class ExtraTrees(ExtraTreesClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        rows, columns = x.shape
        self.set_params(**sizes.extra_trees(rows, columns, len(np.unique(y)), self.get_params()))
        return super().fit(x, y)

    def predict_proba(self, x: Any) -> Floats:
        """One more vote is spread over the classes, so that a few trees never claim certainty."""
        votes = self.n_estimators * super().predict_proba(x)
        return (votes + 1 / self.n_classes_) / (self.n_estimators + 1)


class BoostedTrees(HistGradientBoostingClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        self.max_leaf_nodes: int = self.max_leaf_nodes or sizes.boosted_leaves(len(y))
        self.max_bins: int = self.max_bins or sizes.boosted_bins(len(y))
        return super().fit(x, y)
