"""Whether ten times the rows cost more than they cost the bare fits, or the bare sorts."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import assess_core as ac
from benchmarks.speed.fits import product, table
from benchmarks.speed.intervals import predictions
from benchmarks.speed.timing import Row, Stopwatch

Work = Callable[[pd.DataFrame], Any]
_LEEWAY = 1.15  # for noise, and for what outgrows the processor's caches


def _megabytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _growth(watch: Stopwatch, frames: list[pd.DataFrame], ours: Work, bare: Work) -> Iterator[Row]:
    works = [partial(work, frame) for work in (ours, bare) for frame in frames]
    with threadpool_limits(1):
        large_mb, small_mb, bare_large_mb, bare_small_mb = map(_megabytes, works)
        large, small, bare_large, bare_small = watch.medians(*works, most_rounds=3)
    sizes = " / ".join(f"{len(frame):,}" for frame in frames)
    yield Row(f"{sizes} rows, bare {bare.__name__}: time", bare_large, bare_small)
    yield Row("  Assess", large, small, at_most=_LEEWAY * bare_large / bare_small)
    yield Row(f"{sizes} rows, bare {bare.__name__}: memory", bare_large_mb, bare_small_mb, "MB")
    yield Row("  Assess", large_mb, small_mb, "MB", at_most=_LEEWAY * bare_large_mb / bare_small_mb)


def growth(watch: Stopwatch) -> Iterator[Row]:
    def fits(frame: pd.DataFrame) -> None:
        x, y = frame.drop(columns="kind").to_numpy(), frame["kind"].to_numpy()
        for model in (GaussianNB(), LogisticRegression(), DecisionTreeClassifier(max_depth=1)):
            cross_val_predict(model, x, y, cv=10, method="predict_proba")

    def sorts(frame: pd.DataFrame) -> None:
        for name in "ab":
            np.argsort(frame[name].to_numpy())

    def judged(frame: pd.DataFrame) -> None:
        ac.summarize(ac.from_predictions(frame, target="truth"), metric="auc").to_dict()

    trained = partial(product, learners=["naive_bayes", "logistic", "stump"])
    yield from _growth(watch, [table(100_000), table(10_000)], trained, fits)
    yield from _growth(watch, [predictions(1_000_000), predictions(100_000)], judged, sorts)
