"""The blend and the recommended model beside CatBoost's defaults, on public tables split 60:40.

python -m benchmarks.models.blend [--chosen-on]
"""

import sys
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

import assess_core as ac
from assess_core.data.options import ReadOptions
from assess_core.data.roles import Roles
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.running.dispatch import run_all
from assess_core.experiment.sources import as_source
from assess_core.experiment.training import thread_control
from assess_core.model.columns import InputColumns
from assess_core.model.in_use import default_learner
from assess_core.model.model import train, training_fold
from assess_core.model.new_rows import read_new_rows
from benchmarks.models import tables

SPLITS = 3
Fitted = tuple[Callable[[pd.DataFrame], Any], list[str], float]  # scoring, classes and seconds


def _catboost(training: pd.DataFrame) -> Fitted:
    from catboost import CatBoostClassifier

    worded = [name for name in training.select_dtypes("str") if name != "outcome"]

    def inputs(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns="outcome").fillna(dict.fromkeys(worded, ""))

    model = CatBoostClassifier(verbose=False, thread_count=1, allow_writing_files=False)
    start = process_time()
    model.fit(inputs(training), training["outcome"], cat_features=worded)
    return lambda rows: model.predict_proba(inputs(rows)), [*model.classes_], process_time() - start


def _assess(training: pd.DataFrame, *, recommended: bool) -> Fitted:
    """The checks are off, so that both see the same rows and columns."""
    roles = Roles(target="outcome", include=tuple(training.columns.drop("outcome")), group="")
    plan = make_plan(as_source(training), None if recommended else "blend", roles=roles)
    learner = plan.learners[0]
    if recommended:
        plan = with_usual_learners(plan)[0]
        learner = plan.learner(default_learner(ac.summarize(run_all([plan], None)[0])))
    columns, start = InputColumns.of(plan, learner.name), process_time()
    model = train(learner, columns, training_fold(learner, plan.training_data))
    seconds = process_time() - start
    reading = ReadOptions(unlike_training="accept")

    def score(new: pd.DataFrame) -> Any:
        return model.output(read_new_rows(columns, new, reading).inputs).scores

    return score, [*plan.dataset.classes], seconds


def _losses(fitted: Fitted, test: pd.DataFrame) -> dict[str, float]:
    """Half an error and 0.0001 of AUC are added, so that a perfect score leaves a ratio."""
    score, classes, seconds = fitted
    said, truth = score(test), pd.Index(classes).get_indexer(test["outcome"])
    auc = np.mean([roc_auc_score(truth == code, said[:, code]) for code in np.unique(truth)])
    return {
        "error": (np.sum(said.argmax(1) != truth) + 0.5) / len(test),
        "1 − AUC": 1 - auc + 1e-4,
        "log loss": log_loss(truth, said, labels=range(len(classes))),
        "time": seconds,
    }


def _ratios(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    training, test = tables.split(table, seed)
    ours = {
        name: _losses(_assess(training, recommended=name == "recommended"), test)
        for name in ("blend", "recommended")
    }
    return pd.DataFrame(ours).T / _losses(_catboost(training), test)


def main() -> None:
    found: dict[tuple[str, int], pd.DataFrame] = {}
    thread_control()  # loading the libraries is no part of a fit
    for name in tables.CHOSEN_ON if "--chosen-on" in sys.argv else tables.REPORTED_ON:
        table = tables.table(name)
        found |= {(name, seed): _ratios(table, seed) for seed in range(SPLITS)}
        print(name, flush=True)
    logs = np.log(pd.concat(found, names=["table", "split", "model"]))
    by_table = logs.groupby(["model", "table"]).mean()
    by_split, by_model = logs.groupby(["model", "split"]).mean(), by_table.groupby("model")
    summary = pd.concat({"geometric mean": by_model.mean(), "worst table": by_model.max()})
    for each in (by_table, by_split, summary):
        print(np.exp(each).round(2).to_string())


if __name__ == "__main__":
    main()
