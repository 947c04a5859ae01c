"""The default run on a user's own table, beside a script that does the usual."""

from collections.abc import Iterator
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import assess_core as ac
from assess_core.experiment.plan import make_plan
from assess_core.experiment.running import trial
from assess_core.experiment.running.costs import Cost
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.running.runner import Runner
from assess_core.experiment.sources import as_source
from benchmarks.speed.timing import Row, Stopwatch

TARGETS = {1000: 2, 5000: 3, 50_000: 4}
WORKERS = 2


def mixed(rows: int) -> pd.DataFrame:
    """14 numbers, three of them with gaps, and 6 categories of 2 to 12 values."""
    x, y = make_classification(rows, 20, n_informative=10, flip_y=0.08, random_state=0)
    random, frame = np.random.default_rng(0), pd.DataFrame(x.round(3)).add_prefix("x")
    for name, size in zip(frame.columns[14:], (2, 3, 4, 5, 8, 12), strict=True):
        letters = random.permutation([*"abcdefghijkl"])[:size]
        frame[name] = pd.qcut(frame[name], size, labels=letters).astype("str")
    for name in frame.columns[:3]:
        frame.loc[random.random(rows) < 0.04, name] = np.nan
    return frame.assign(outcome=np.where(y, "yes", "no"))


def default_run(frame: pd.DataFrame) -> ac.Findings:
    findings = ac.summarize(ac.evaluate(frame, "outcome", workers=WORKERS))
    findings.to_dict()
    return findings


def script(run: ac.Evaluation) -> pd.Series:
    """The best accuracy, AUC and log loss among the three models, on the run's own splits."""
    assert run.data is not None
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=categories
    )
    models = (
        LogisticRegression(max_iter=1000),
        RandomForestClassifier(random_state=0),
        HistGradientBoostingClassifier(random_state=0),
    )
    scoring = "accuracy", "roc_auc_ovr", "neg_log_loss"
    x, splits = run.data[list(run.features)], run.splits
    validate = partial(cross_validate, cv=splits, scoring=scoring, n_jobs=WORKERS)
    found = [validate(make_pipeline(columns, model), x, run.truth) for model in models]
    return pd.Series({s: max(each[f"test_{s}"].mean() for each in found) for s in scoring}).abs()


def losses(findings: ac.Findings, theirs: pd.Series) -> Iterator[Row]:
    name = str(findings.best)
    ours = [findings.score(name, key).value or 0 for key in ("accuracy", "auc", "log_loss")]
    yield Row(f"  error: {name} / their best", 1 - ours[0], 1 - theirs.iloc[0], "", at_most=1)
    yield Row("  1 − AUC", 1 - ours[1], 1 - theirs.iloc[1], "", at_most=1)
    yield Row("  log loss", ours[2], theirs.iloc[2], "", at_most=1)


def own_table(watch: Stopwatch) -> Iterator[Row]:
    script(default_run(mixed(200)).evaluation)  # both start their workers
    for rows, target in TARGETS.items():
        findings, found = default_run(frame := mixed(rows)), dict[str, Any]()
        theirs, mine = Stopwatch(watch.rounds).medians(
            lambda f=findings, found=found: found.update(best=script(f.evaluation)),  # type: ignore[misc]
            partial(default_run, frame),
            most_rounds=3,
        )
        yield Row(f"Default run, {rows:,} rows: cross_validate / Assess", theirs, mine, "s", target)
        yield from losses(findings, found["best"])


def forecasts(watch: Stopwatch) -> Iterator[Row]:
    """Before a run, from a trial; and during it, when a tenth is done. Each over the truth."""
    runner, within = Runner(WORKERS, cache_bytes=0), {"at_least": 1 / 1.5, "at_most": 1.5}
    runner.submit([make_plan(as_source(mixed(200)), "blend")]).results()
    cases = {
        "the default": (5000, None, {}),
        "the default ": (50_000, None, {}),
        "with size curves": (1000, None, {"size_curves": True}),
        "with importance": (5000, None, {"importance": True}),
        "forest and boosting": (5000, ["forest", "boosting"], {"scheme": ac.KFold(5, 5)}),
        "SVM": (12_000, "svm", {}),
        "tuned k-NN": (20_000, "knn:tune", {}),
        "network": (1000, "mlp", {"scheme": ac.KFold(10, 2)}),
    }
    for name, (rows, learners, options) in cases.items():
        plan = make_plan(as_source(mixed(rows)), learners, **options)  # type: ignore[arg-type]
        plan = plan if learners else with_usual_learners(plan)[0]
        before = trial.pace(plan, plan.learners) * Cost(plan, plan.learners).seconds
        run, started = runner.submit([plan]), monotonic()
        while (progress := run.progress()).share < 0.1:
            run.wait(0.02)
        asked = monotonic()
        run.wait()
        left, whole = monotonic() - asked, WORKERS * (monotonic() - started)
        title = f"Forecast, {rows:,} rows, {name.strip()}"
        yield Row(f"{title}: before", before, whole, "s", **within)
        yield Row(f"{title}: at a tenth", progress.seconds_left or 0, left, "s", **within)
    runner.close()
