"""scikit-learn's decision tree without its repeated checks.

On a small table, checking the input takes longer than growing a stump. Prepared columns are known
to be finite numbers.
"""

from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier


class QuickTree(DecisionTreeClassifier):
    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(np.asarray(x, np.float32), y, sample_weight, check_input=False)

    def predict(self, x: Any) -> Any:
        return super().predict(np.asarray(x, np.float32), check_input=False)

    def predict_proba(self, x: Any) -> Any:
        return super().predict_proba(np.asarray(x, np.float32), check_input=False)
