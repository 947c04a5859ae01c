"""The public ways to make a result. `assess_core` exports them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from assess_core.data.marks.roles import MarkRoles
from assess_core.data.predictions.proposal import describing_rows
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.files import ReadOptions
from assess_core.data.roles import ModelColumns, PredictionRoles, Roles, ScoreRoles
from assess_core.data.scores.reading import make_score_table
from assess_core.errors import AssessError, merged
from assess_core.experiment import imported, recipes
from assess_core.experiment.batches import Batch, Several, as_batch, hand_in, mark_sheet
from assess_core.experiment.evaluation import Collection, Evaluation, LearnerResult, MarkSheet
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.plan import SEED, Plan, default_learners, make_plan
from assess_core.experiment.running.defaults import with_usual_learners
from assess_core.experiment.running.dispatch import run_all
from assess_core.experiment.running.forecast import long_run_notice
from assess_core.experiment.schemes import Scheme
from assess_core.experiment.sources import Data, Source, as_source
from assess_core.experiment.tuning import Tuning
from assess_core.options import as_names, check_names, from_keywords, options_of, takes


def _require(value: object, kind: type, remedy: str) -> None:
    if not isinstance(value, kind):
        raise AssessError(f"{remedy}, not a {type(value).__name__}.")


def _is_several(data: object) -> bool:
    return isinstance(data, Batch | Mapping | list | tuple)


def _run(
    plans: Sequence[Plan], workers: int, scheduler: str | None, known: Sequence[LearnerResult] = ()
) -> list[Evaluation]:
    for notice in filter(None, map(long_run_notice, plans)):
        warnings.warn(notice.text, stacklevel=3)
    return run_all(plans, workers, scheduler, known=known)


def reading_options(options: Mapping[str, Any]) -> ReadOptions:
    check_names(ReadOptions, options)
    return ReadOptions(**options)


@takes(ReadOptions)
def read(path: str | Path, **options: Any) -> Source:
    """Read a file or a bundled data set, with the settings that an ambiguous file needs.

    Parameters
    ----------
    path : str or Path

    Examples
    --------
    >>> import assess_core as ac
    >>> ac.read("iris").frame.shape
    (150, 5)
    """
    return as_source(path, reading_options(options))


@takes(Plan, Roles)
def evaluate(
    data: Data,
    target: str | None = None,
    learners: Any = None,
    *,
    scheme: Scheme | str | None = None,
    workers: int = 1,
    test_data: Data | None = None,
    tuning: Tuning | None = None,
    reuse: Evaluation | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Evaluation:
    """Train and validate learners on shared splits.

    An option about columns or labels takes one name or a list. `size_curves` is for the learning
    curves, and `importance` for `Findings.importance`.

    Parameters
    ----------
    data : DataFrame, path, name of a bundled data set, or what `read` returns
    target : str, optional
        The class column; by default one that is named as a class, or else the last. Here and
        below, a number that is no column's name counts as on the command line: 1 is the first
        column and -1 the last.
    learners : mapping of names, or list, optional
        By default logistic regression, the blend and boosted trees, with extra trees where the
        blend would take long; for a bundled data set, AdaBoost, a stump and a tree.
        Each is a text such as ``"adaboost"`` or ``"knn:n_neighbors=1,3,5"`` (several values are
        tuned) or ``"logistic:without=age+sex"`` (or ``only=``), or any scikit-learn classifier.
        A classifier gets imputed, scaled and one-hot coded numbers, unless it holds a
        ``ColumnTransformer``: then it gets the columns.
    scheme : Scheme or its key, optional
        By default repeated cross-validation, or what `test_data`, `order` or `sample` implies.
    workers : int
        The results do not depend on the number of worker processes.
    test_data : like `data`, optional
    tuning : Tuning, optional
    reuse : Evaluation, optional
        An earlier result; learners that it has fitted in the same way are not fitted again.
    scheduler : str, optional
        The address of a Dask scheduler, whose cluster then does the fits.

    Examples
    --------
    >>> import assess_core as ac
    >>> ac.evaluate("iris", learners={"mine": "tree:max_depth=3"}, scheme=ac.KFold(folds=5))
    <Evaluation of mine on Iris: 5-fold cross-validation>
    """
    if reuse is not None:
        _require(reuse, Evaluation, "To reuse fits, give what `evaluate` returned")
    plan_options = {name: options.pop(name) for name in options_of(Plan) if name in options}
    plan = make_plan(
        as_source(data),
        learners,
        roles=from_keywords(Roles, {"target": target, **options}),
        test=None if test_data is None else as_source(test_data),
        scheme=scheme,
        tuning=tuning,
        **plan_options,
    )
    plan = with_usual_learners(plan)[0] if learners is None else plan
    return _run([plan], workers, scheduler, reuse.working if reuse else ())[0]


def collect(evaluations: Sequence[Evaluation], names: Iterable[str] | None = None) -> Collection:
    unique = distinct_names(names or [each.name for each in evaluations])
    named = tuple(replace(each, name=name) for each, name in zip(evaluations, unique, strict=True))
    recipe = recipes.EvaluateMany(datasets=[(each.name, each.recipe) for each in named])  # type: ignore[misc]
    return Collection(named, recipe=recipe)


def evaluate_many(
    datasets: Mapping[str, Data] | Sequence[Data],
    learners: Any = None,
    *,
    target: str | None = None,
    scheme: Scheme | None = None,
    seed: int = SEED.default,
    workers: int = 1,
    tuning: Tuning | None = None,
    scheduler: str | None = None,
) -> Collection:
    """Run the same learners on several data sets, to rank them in general.

    The arguments are those of `evaluate`; `target` must then be a column of every set.

    Examples
    --------
    >>> import assess_core as ac
    >>> both = ac.evaluate_many(["iris", "ionosphere"], ["stump", "lda"], scheme=ac.HoldOut())
    >>> ac.summarize(both).datasets
    ('Iris', 'Ionosphere')
    """
    named = isinstance(datasets, Mapping)
    several = is_list_like(datasets) and not isinstance(datasets, pd.DataFrame)
    given = datasets.values() if isinstance(datasets, Mapping) else datasets
    listed = list(given) if several else []
    if len(listed) < 2:
        raise AssessError("Give at least two data sets, or use `evaluate` for one.")
    roles, sources = from_keywords(Roles, {"target": target}), list(map(as_source, listed))
    learners = default_learners(*sources) if learners is None else learners
    plans = [
        make_plan(each, learners, roles=roles, scheme=scheme, seed=seed, tuning=tuning)
        for each in sources
    ]
    return collect(_run(plans, workers, scheduler), map(str, datasets) if named else None)


@takes(PredictionRoles)
def from_predictions(
    data: Data | Several,
    target: str | None = None,
    models: str | ModelColumns | Iterable[str | ModelColumns] | None = None,
    *,
    truth: Data | None = None,
    by: str | Iterable[str] | None = None,
    **roles: Any,
) -> Evaluation:
    """Take a table with the true class and the labels or scores of some models.

    Each column's role is worked out from what it holds, unless it is stated here.

    Parameters
    ----------
    data : as for `evaluate`, or a list or mapping of those
        Several are one for each model, which is named after its file or its key in the mapping.
        They are joined on the column that names their rows, and one that is broken is left out.
    target : str, optional
        The column of true classes.
    truth : as for `evaluate`, optional
        The answer key: a table with the true classes.
    models : column names or `ModelColumns`, optional
        By default every model that is found. A label column brings its probabilities along.
    by : column names, optional
        Columns that you will ask subgroups by. None is taken for a model unless `models` names it.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.9]})
    >>> ac.summarize(ac.from_predictions(table, target="truth")).score("risk", "auc").value
    0.75
    """
    given = from_keywords(PredictionRoles, {"target": target, "models": models, **roles})
    if truth is not None or _is_several(data):
        batch = as_batch(data if _is_several(data) else [data])  # type: ignore[arg-type]
        return hand_in(batch, None if truth is None else as_source(truth), given)[1]
    source = as_source(data)
    made = make_predictions(source.table, describing_rows(source.table, given, as_names(by)))
    return imported.evaluation_of_predictions(made, source.origin)


@takes(MarkRoles)
def from_marks(
    data: Data | Several,
    models: str | Iterable[str] | None = None,
    *,
    by: str | Iterable[str] | None = None,
    **roles: Any,
) -> MarkSheet:
    """Take a table in which each cell is a model's mark on an item, and no column is the truth.

    A mark is right or wrong, a grade, or any number. The table has a column for each model, or a
    column of model names. Each column's role is worked out, unless it is stated here.

    Parameters
    ----------
    data : as for `from_predictions`
    models : column names, optional
        The columns of marks.
    by : column names, optional
        Columns that you will ask subgroups by. None is taken for a model.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"old": ["pass", "fail"] * 2, "new": ["pass"] * 3 + ["fail"]})
    >>> ac.summarize(ac.from_marks(table)).score("new").value
    0.75
    """
    given = from_keywords(MarkRoles, {"models": models, **roles})
    read = as_batch(data) if _is_several(data) else as_source(data)  # type: ignore[arg-type]
    return mark_sheet(read, given, as_names(by))


def from_counts(counts: Mapping[str, str | Sequence[int]]) -> Evaluation:
    """Take each rule's ``(errors, rows)`` or ``(tp, fp, fn, tn)`` on a sample of its own.

    Examples
    --------
    >>> import assess_core as ac
    >>> ac.summarize(ac.from_counts({"old": (66, 600), "new": (59, 600)})).verdicts[0].outcome
    'undecided'
    """
    _require(counts, Mapping, "Give a dict of each rule's name and its counts")
    return imported.evaluation_of_counts(counts)


def compare_samples(a: Evaluation, b: Evaluation) -> Evaluation:
    """Put side by side two models that were validated on different samples.

    Each evaluation holds one model and one validation sample.

    Examples
    --------
    >>> import assess_core as ac
    >>> flowers = ac.read("iris").frame
    >>> a = ac.evaluate(flowers[0::2], learners="stump", scheme=ac.HoldOut())
    >>> b = ac.evaluate(flowers[1::2], learners="lda", scheme=ac.HoldOut())
    >>> ac.compare_samples(a, b).design
    'unpaired'
    """
    for part in (a, b):
        _require(part, Evaluation, "Give what `evaluate` or `from_predictions` returned")
    return imported.join_samples(a, b)


@takes(ScoreRoles)
def from_scores(data: Data, **roles: Any) -> Collection:
    """Take a table of scores with a row for each data set and a column for each learner.

    The data sets' names may be a column, or a DataFrame's index. What is not stated here is
    worked out from the table's names and numbers, or asked.

    Parameters
    ----------
    data : as for `evaluate`

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"set": list("xyz"), "a": [0.9, 0.8, 0.7], "b": [0.8, 0.7, 0.75]})
    >>> ac.summarize(ac.from_scores(table)).leader
    'a'
    """
    if isinstance(data, pd.DataFrame) and data.index.dtype.kind not in "iu":
        data = data.reset_index(allow_duplicates=True)
    source = as_source(data)
    given = from_keywords(ScoreRoles, roles)
    table, settings = make_score_table(source.table, given), asdict(given)
    for notice in table.notices:
        settings |= merged(settings, notice.applied)
    higher = settings["higher_is_better"] = settings["higher_is_better"] is not False
    recipe = recipes.FromScores(data=source.origin, roles=ScoreRoles(**settings))
    return Collection((), table, higher, recipe)
