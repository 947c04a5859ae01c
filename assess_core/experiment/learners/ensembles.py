"""scikit-learn's extra trees and boosting, with their automatic settings taken from the rows."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from assess_core.experiment.learners import sizes
from assess_core.stats.results import Floats


class ExtraTrees(ExtraTreesClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        (rows, columns), asked = x.shape, self.get_params()
        self.shares_: Floats = np.unique(y, return_counts=True)[1] / rows
        sized = sizes.extra_trees(rows, columns, len(self.shares_), asked)
        trees = asked["n_estimators"] or sizes.trees_for_shares(sized["n_estimators"], self.shares_)
        self.set_params(**sized | {"n_estimators": trees})
        return super().fit(x, y)

    def predict_proba(self, x: Any) -> Floats:
        """One more vote goes by the classes' shares, so that a few trees never claim certainty."""
        votes = self.n_estimators * super().predict_proba(x)
        return (votes + self.shares_) / (self.n_estimators + 1)


class BoostedTrees(HistGradientBoostingClassifier):
    def fit(self, x: Any, y: Any) -> Self:
        self.max_leaf_nodes: int = self.max_leaf_nodes or sizes.boosted_leaves(len(y))
        self.max_bins: int = self.max_bins or sizes.boosted_bins(len(y))
        return super().fit(x, y)
