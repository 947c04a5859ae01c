"""Whole experiments against hand-written scikit-learn and against WEKA."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import assess_core as ac
from benchmarks.speed.timing import Row, Stopwatch

TEN_FOLD = ac.KFold(folds=10)
SCORERS = ("accuracy", "precision", "recall", "f1", "roc_auc")


def table(rows: int, columns: int = 20) -> pd.DataFrame:
    x, y = make_classification(
        rows, columns, n_informative=min(columns, 8), n_redundant=0, flip_y=0.05, random_state=0
    )
    return pd.DataFrame(x).add_prefix("x").assign(kind=y)


def _ionosphere() -> pd.DataFrame:
    """Without its one repeated row, so that plain StratifiedKFold draws the same inner folds."""
    return ac.read("ionosphere").frame.drop_duplicates()


def _pipeline(model: Any) -> Pipeline:
    steps = [("fill", SimpleImputer(strategy="median")), ("scale", StandardScaler())]
    return Pipeline([*steps, ("model", model)])


def _adaboost() -> AdaBoostClassifier:
    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), random_state=0)


def product(
    frame: pd.DataFrame, learners: Sequence[str], workers: int = 1, scheme: Any = TEN_FOLD
) -> ac.Findings:
    """From the table to every score, interval and verdict; `summarize` alone would be lazy."""
    run = ac.evaluate(frame, learners=list(learners), scheme=scheme, workers=workers)
    findings = ac.summarize(run)
    findings.to_dict()
    return findings


def _same_folds(findings: ac.Findings, name: str, theirs: dict[str, Any]) -> None:
    run = findings.evaluation
    right = run.learner(name).predicted == run.truth[run.rows]
    by_fold = np.bincount(run.split_of, right) / np.bincount(run.split_of)
    np.testing.assert_allclose(by_fold, theirs["test_accuracy"])
    auc = findings.score(name, "auc").value
    np.testing.assert_allclose(auc or 0, theirs["test_roc_auc"].mean())


def _script(run: ac.Evaluation, model: Any, **options: Any) -> Any:
    assert run.data is not None
    x, y, splits = run.data[list(run.features)].to_numpy(float), run.truth, run.splits
    return partial(cross_validate, model, x, y, cv=splits, scoring=SCORERS, **options)


def example_script() -> Callable[[], object]:
    """The example's three learners on its splits, with two workers."""
    run = ac.evaluate("ionosphere", workers=2)
    trees = (DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (1, None))
    scripts = [_script(run, _pipeline(model), n_jobs=2) for model in (_adaboost(), *trees)]
    findings = ac.summarize(run)
    for learner, script in zip(run.learners, scripts, strict=True):
        _same_folds(findings, learner.name, script())
    return lambda: [script() for script in scripts]


def light(watch: Stopwatch) -> Iterator[Row]:
    models = {
        "naive_bayes": GaussianNB(),
        "logistic": LogisticRegression(max_iter=1000),
        "knn": KNeighborsClassifier(),
        "tree": DecisionTreeClassifier(random_state=0),
    }
    ours = partial(product, ac.read("ionosphere").frame, list(models))
    findings = ours()
    scripts = [_script(findings.evaluation, _pipeline(model)) for model in models.values()]
    # Assess's naive Bayes has WEKA's floor under its variances, so its answers differ.
    for learner, script in zip(findings.evaluation.learners[1:], scripts[1:], strict=True):
        _same_folds(findings, learner.name, script())
    # Each takes a fraction of a second, so more rounds are cheap and steady the median.
    quick = Stopwatch(3 * watch.rounds, watch.clock)
    with threadpool_limits(1):  # on so small a table, more threads only slow the script down
        theirs, mine = quick.medians(lambda: [script() for script in scripts], ours)
    yield Row("Four light learners: cross_validate / Assess", theirs, mine, at_least=6)


def _nested(
    watch: Stopwatch, kind: str, model: Any, key: str, values: list[int], folds: int
) -> list[float]:
    spec = f"{kind}:{key}={','.join(map(str, values))}"
    ours = partial(product, _ionosphere(), [spec], scheme=ac.KFold(folds))
    findings, inner = ours(), StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(_pipeline(model), {f"model__{key}": values}, cv=inner)
    script = _script(findings.evaluation, search, return_estimator=True)

    def checked_script() -> None:
        theirs, (learner,) = script(), findings.evaluation.learners
        assert learner.search is not None
        inner_scores = [each.cv_results_["mean_test_score"] for each in theirs["estimator"]]
        np.testing.assert_allclose(learner.search.inner_scores, inner_scores)
        _same_folds(findings, learner.name, theirs)

    with threadpool_limits(1):
        return watch.medians(checked_script, ours, most_rounds=3)


def nested_knn(watch: Stopwatch) -> Iterator[Row]:
    theirs, mine = _nested(
        watch, "knn", KNeighborsClassifier(), "n_neighbors", [*range(1, 32, 2)], 10
    )
    yield Row("Nested k-NN, 16 values: GridSearchCV / Assess", theirs, mine, at_least=10)


def nested_adaboost(watch: Stopwatch) -> Iterator[Row]:
    rounds = [1, 2, 5, 10, 20, 50, 100, 200]
    theirs, mine = _nested(watch, "adaboost", _adaboost(), "n_estimators", rounds, 3)
    yield Row("Nested AdaBoost, 8 values: GridSearchCV / Assess", theirs, mine, at_least=2)


def heavy(watch: Stopwatch) -> Iterator[Row]:
    models = {
        "adaboost": _adaboost(),
        "forest": RandomForestClassifier(random_state=0),
        "svm": SVC(),
    }
    frame = table(2000)
    ours = partial(product, frame, list(models), workers=2)
    run = ours().evaluation
    x, y = frame.to_numpy()[:, :-1], run.truth
    scaled = ((StandardScaler().fit(x[train]), train, test) for train, test in run.splits)
    folds = [(s.transform(x[train]), y[train], s.transform(x[test])) for s, train, test in scaled]

    def bare() -> None:
        with threadpool_limits(1):
            for model, learner in zip(models.values(), run.learners, strict=True):
                said = [clone(model).fit(seen, truth).predict(new) for seen, truth, new in folds]
                np.testing.assert_array_equal(np.concatenate(said), learner.predicted)

    theirs, mine = Stopwatch(watch.rounds).medians(bare, ours, most_rounds=3)
    yield Row("Heavy learners: bare fits on one core / two workers", theirs, mine, at_least=1.7)


def weka(watch: Stopwatch) -> Iterator[Row]:
    jar = Path("/usr/share/java/weka.jar")
    if not (jar.exists() and shutil.which("java")):
        print("Left out: WEKA is not installed (Debian's package is weka).")
        return
    frame = ac.read("ionosphere").frame
    header = [f"@attribute {name} numeric" for name in frame.columns[:-1]]
    lines = ["@relation ionosphere", *header, "@attribute class {b,g}", "@data"]
    ours = partial(product, frame, ["adaboost"], workers=2)
    accuracy = ours().score("AdaBoost").value or 0
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder, "ionosphere.arff")
        arff.write_text("\n".join([*lines, frame.to_csv(header=False, index=False)]), "utf-8")
        command = ["java", "-cp", str(jar), "weka.classifiers.meta.AdaBoostM1", "-I", "50"]
        command += ["-t", str(arff), "-x", "10", "-o", "-v"]

        def script() -> None:
            said = subprocess.check_output(command, encoding="utf-8")
            percent = re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", said)[-1]
            # Its folds and its stumps are its own, so the two agree only roughly.
            assert abs(float(percent) / 100 - accuracy) < 0.03

        theirs, mine = Stopwatch(watch.rounds).medians(script, ours)
    yield Row("AdaBoost, 50 rounds: WEKA / two warm workers", theirs, mine, at_least=1.5)
