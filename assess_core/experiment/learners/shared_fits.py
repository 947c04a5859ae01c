"""Fitting and asking a model once, where it is both a learner and a member of the blend."""

import warnings
from time import perf_counter
from typing import Any

from assess_core.stats.results import Floats


class SharedFits:
    """The fits of one split. Inputs come with their classes, so they alone tell fits apart."""

    def __init__(self) -> None:
        self._fits: dict[tuple[str, int], tuple[Any, Any, float, list[Any]]] = {}
        self._said: dict[tuple[int, int], tuple[Any, Floats]] = {}
        self.seconds_saved = 0.0

    def fit(self, key: str, estimator: Any, x: Any, y: Any) -> Any:
        """`key` names a kind of learner, and the estimator has that kind's default settings."""
        if known := self._fits.get((key, id(x))):
            _, estimator, seconds, caught = known
            self.seconds_saved += seconds
        else:
            started = perf_counter()
            with warnings.catch_warnings(record=True) as caught:
                estimator.fit(x, y)
            # Holding on to the inputs keeps their id from being used again.
            self._fits[key, id(x)] = x, estimator, perf_counter() - started, caught
        for each in caught:
            warnings.warn(each.message, stacklevel=1)
        return estimator

    def probabilities(self, estimator: Any, x: Any) -> Floats:
        """They are remembered only for a model that was fitted here."""
        if not any(estimator is each[1] for each in self._fits.values()):
            return estimator.predict_proba(x)
        if (key := (id(estimator), id(x))) not in self._said:
            self._said[key] = x, estimator.predict_proba(x)
        return self._said[key][-1]
