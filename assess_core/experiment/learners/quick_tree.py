"""scikit-learn's decision tree without its repeated checks.

On a small table, checking the input and reading the settings take longer than growing a stump,
and boosting does both in every round. Prepared columns are known to be finite numbers.
"""

from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier

_SETTINGS = tuple(DecisionTreeClassifier().get_params())


class QuickTree(DecisionTreeClassifier):
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SETTINGS}

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params())

    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(np.asarray(x, np.float32), y, sample_weight, check_input=False)

    def predict(self, x: Any) -> Any:
        return super().predict(np.asarray(x, np.float32), check_input=False)

    def predict_proba(self, x: Any) -> Any:
        return super().predict_proba(np.asarray(x, np.float32), check_input=False)
