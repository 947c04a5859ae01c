"""The public ways to make a result. `assess_core` exports them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from assess_core.data.predictions.proposal import describing_rows
from assess_core.data.predictions.reading import make_predictions
from assess_core.data.reading.files import ReadOptions
from assess_core.data.roles import ModelColumns, PredictionRoles, Roles
from assess_core.data.scores.reading import make_score_table
from assess_core.data.table import Kind
from assess_core.errors import AssessError, merged
from assess_core.experiment import imported
from assess_core.experiment.evaluation import Collection, Evaluation, LearnerResult
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.learners.parameters import Parameter
from assess_core.experiment.plan import Plan, default_learners, make_plan
from assess_core.experiment.running.forecast import long_run_notice
from assess_core.experiment.running.runner import Runner, run_here
from assess_core.experiment.schemes import Scheme
from assess_core.experiment.sources import Data, Source, as_source
from assess_core.experiment.tuning import Tuning

Columns = str | Iterable[str]
WORKERS = Parameter("workers", "Workers", "How many processes fit at the same time.", 1, 1, 256)


def _columns(names: Columns | None) -> tuple[str, ...]:
    if names is None:
        return ()
    return tuple(map(str, names)) if is_list_like(names) else (str(names),)


def _name(column: object) -> str | None:
    if is_list_like(column):
        raise AssessError(
            f"Give the name of one column, not a {type(column).__name__}. The classes, like "
            "groups and folds, must be a column of the table."
        )
    return None if column is None else str(column)


def _texts(mapping: Mapping[str, str] | None, remedy: str) -> dict[str, str]:
    if not isinstance(mapping, Mapping | None):
        raise AssessError(remedy)
    return {str(key): str(value) for key, value in (mapping or {}).items()}


def _require(value: object, kind: type, remedy: str) -> None:
    if not isinstance(value, kind):
        raise AssessError(f"{remedy}, not a {type(value).__name__}.")


@cache
def _warm_runner(workers: int) -> Runner:
    """Kept for the next call, since starting a worker takes seconds. It remembers no results."""
    return Runner(workers, cache_bytes=0)


def _run(
    plans: Sequence[Plan], workers: int, scheduler: str | None, known: Sequence[LearnerResult] = ()
) -> list[Evaluation]:
    for notice in filter(None, map(long_run_notice, plans)):
        warnings.warn(notice.text, stacklevel=3)
    count = WORKERS.parse(workers)
    if count == 1 and not scheduler:
        return [run_here(plan, known) for plan in plans]
    runner = Runner(scheduler=scheduler) if scheduler else _warm_runner(count)
    run = runner.submit(plans, known)
    try:
        return run.evaluations()
    finally:
        run.cancel()  # an interrupted call must not leave its fits running
        if scheduler:
            runner.close()


def reading_options(options: Mapping[str, Any]) -> ReadOptions:
    known = [entry.name for entry in fields(ReadOptions)]
    for unknown in options.keys() - known:
        raise AssessError(
            f"There is no reading option “{unknown}”. Choose from: {', '.join(known)}."
        )
    return ReadOptions(**options)


def read(path: str | Path, **options: Any) -> Source:
    """Read a file or a bundled data set, with the settings that an ambiguous file needs.

    The options are the command's reading flags, such as ``encoding``, ``separator``,
    ``decimal`` and ``sheet``.

    Examples
    --------
    >>> import assess_core as ac
    >>> ac.read("iris").frame.shape
    (150, 5)
    """
    return as_source(path, reading_options(options))


def evaluate(
    data: Data,
    target: str | None = None,
    learners: Any = None,
    *,
    scheme: Scheme | str | None = None,
    seed: int = 0,
    workers: int = 1,
    exclude: Columns = (),
    include: Columns = (),
    text: Columns = (),
    dates: Columns = (),
    types: Mapping[str, Kind] | None = None,
    group: str | None = None,
    order: str | None = None,
    sample: str | None = None,
    count: str | None = None,
    gap_labels: Columns = (),
    class_labels: Columns = (),
    label_sets: bool | None = None,
    test_data: Data | None = None,
    keep_overlap: bool = False,
    tuning: Tuning | None = None,
    size_curves: bool = False,
    importance: bool = False,
    reuse: Evaluation | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Train and validate learners on shared splits.

    Parameters
    ----------
    data : DataFrame, path, name of a bundled data set, or what `read` returns
    target : str, optional
        The class column; by default one that is named as a class, or else the last. Here and
        below, a number that is no column's name counts as on the command line: 1 is the first
        column and -1 the last.
    learners : mapping of names, or list, optional
        By default logistic regression, a forest and boosting; for a bundled data set, AdaBoost, a
        stump and a tree.
        Each is a text such as ``"adaboost"`` or ``"knn:n_neighbors=1,3,5"`` (several values are
        tuned) or ``"logistic:without=age+sex"`` (or ``only=``), or any scikit-learn classifier.
        A classifier gets imputed, scaled and one-hot coded numbers, unless it holds a
        ``ColumnTransformer``: then it gets the columns.
    scheme : Scheme or its key, optional
        By default repeated cross-validation, or what `test_data`, `order` or `sample` implies.
    seed, workers : int
        The results depend on the seed, and not on the number of worker processes.
    exclude, include, text, dates : column names
        To leave out; to keep although a check objects; to use as words; to use as dates.
    types : mapping of column to {"number", "category", "text", "date"}
    group, order, sample : str, optional
        The column whose rows stay together; that says which rows are earlier; that names
        independent samples. A check may fill in the first two. ``""`` says that there is none.
    count : str, optional
        The column that says how many cases each row stands for; ``""`` for none.
    gap_labels, class_labels : labels, optional
        Those in the class column that mean "unknown"; that are classes although they look so.
    label_sets : bool, optional
        Whether the same labels in another order, as in "a; b" and "b; a", are one class.
    test_data : like `data`, optional
    keep_overlap : bool
        Also score the test rows that stand in the training data, or whose subjects do.
    tuning : Tuning, optional
    size_curves : bool
        Also fit on smaller training sets, for the learning curves.
    importance : bool
        Also find what drives each model, for `Findings.importance`.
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
    roles = Roles(
        target=_name(target),
        exclude=_columns(exclude),
        include=_columns(include),
        text=_columns(text),
        dates=_columns(dates),
        group=_name(group),
        order=_name(order),
        sample=_name(sample),
        types=dict(types or {}),
        count=_name(count),
        gap_labels=_columns(gap_labels),
        class_labels=_columns(class_labels),
        label_sets=label_sets,
        keep_overlap=bool(keep_overlap),
    )
    plan = make_plan(
        as_source(data),
        learners,
        roles=roles,
        test=None if test_data is None else as_source(test_data),
        scheme=scheme,
        seed=seed,
        tuning=tuning,
        size_curves=size_curves,
        importance=importance,
    )
    return _run([plan], workers, scheduler, reuse.working if reuse else ())[0]


def collect(evaluations: Sequence[Evaluation], names: Iterable[str] | None = None) -> Collection:
    unique = distinct_names(names or [each.name for each in evaluations])
    named = tuple(replace(each, name=name) for each, name in zip(evaluations, unique, strict=True))
    recipe = {"function": "evaluate_many", "datasets": [[e.name, e.recipe] for e in named]}
    return Collection(named, recipe=recipe)


def evaluate_many(
    datasets: Mapping[str, Data] | Sequence[Data],
    learners: Any = None,
    *,
    target: str | None = None,
    scheme: Scheme | None = None,
    seed: int = 0,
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
    roles, sources = Roles(target=_name(target)), list(map(as_source, listed))
    learners = default_learners(*sources) if learners is None else learners
    plans = [
        make_plan(each, learners, roles=roles, scheme=scheme, seed=seed, tuning=tuning)
        for each in sources
    ]
    return collect(_run(plans, workers, scheduler), map(str, datasets) if named else None)


def from_predictions(
    data: Data,
    target: str | None = None,
    models: Columns | ModelColumns | Sequence[str | ModelColumns] | None = None,
    *,
    fold: str | None = None,
    repeat: str | None = None,
    row_key: str | None = None,
    model_column: str | None = None,
    exclude: Columns | None = None,
    scores: Columns | None = None,
    lower: Columns | None = None,
    answers: Mapping[str, str] | None = None,
    no_answer: str | None = None,
    positive: str | None = None,
    by: Columns | None = None,
    group: str | None = None,
    count: str | None = None,
    partition: str | None = None,
    order: str | None = None,
    include: Columns | None = None,
    match_by: Columns | None = None,
    score_classes: Mapping[str, str] | None = None,
    gap_labels: Columns | None = None,
    class_labels: Columns | None = None,
    label_sets: bool | None = None,
) -> Evaluation:
    """Take a table with the true class and the labels or scores of some models.

    Each column's role is worked out from what it holds, unless it is stated here.

    Parameters
    ----------
    data : as for `evaluate`
    target : str, optional
        The column of true classes.
    models : column names or `ModelColumns`, optional
        By default every model that is found. A label column brings its probabilities along.
    fold, repeat : str, optional
        The columns that say in which split each row was held out. ``""`` says there is none, as
        it does for the next two.
    row_key : str, optional
        The column that names each row, where repeats or stacked models list it again.
    model_column : str, optional
        The column that names the model, where models stand one under another.
    exclude : column names, optional
    scores : column names, optional
        Columns that are scores, although their few values look like labels.
    lower : column names, optional
        Scores whose low values point to the positive class.
    answers : mapping of answer to class, optional
        What some answers mean; a key such as ``"forest:0"`` is about that column alone. Any other
        answer that is no class is an error of that model.
    no_answer : {"leave-out", "wrong"}, optional
        Whether an empty cell leaves the row out for all models, or is an error. By default it is
        an error of a model, whereas a row without a marker's measurement is left out.
    positive : str, optional
        The default positive class, to which a score belongs if the table does not show its class.
        Without it, such a score speaks for whichever class `summarize` calls positive.
    by : column names, optional
        Columns that you will ask subgroups by. None is taken for a model unless `models` names it.
    group, count, partition : str, optional
        The column whose rows are related; that says how many cases a row stands for; that marks
        the training rows, which are not scored. ``""`` says there is none.
    order : str, optional
        A column of times, where neighbours in time are related; ``""`` for none.
    include : column names, optional
        Models to take as they are written, although a check objects.
    match_by : column names, optional
        The keys of tables that were pasted side by side, to put their rows in step.
    score_classes : mapping of column to class, optional
        The class that high values of a score point to.
    gap_labels, class_labels, label_sets : as for `evaluate`

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"truth": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.9]})
    >>> ac.summarize(ac.from_predictions(table, target="truth")).score("risk", "auc").value
    0.75
    """
    listed: Any = () if models is None else models if is_list_like(models) else [models]
    roles = PredictionRoles(
        target=_name(target),
        models=tuple(each if isinstance(each, ModelColumns) else str(each) for each in listed),
        fold=_name(fold),
        repeat=_name(repeat),
        row_key=_name(row_key),
        model_column=_name(model_column),
        exclude=_columns(exclude),
        scores=_columns(scores),
        lower=_columns(lower),
        answers=_texts(answers, 'Give the answers as a mapping, such as {"mixed": "neutral"}.'),
        no_answer=no_answer,
        positive=None if positive is None else str(positive),
        group=_name(group),
        count=_name(count),
        partition=_name(partition),
        order=_name(order),
        include=_columns(include),
        match_by=_columns(match_by),
        score_classes=_texts(score_classes, 'Give a class for each column, as in {"p1": "yes"}.'),
        gap_labels=_columns(gap_labels),
        class_labels=_columns(class_labels),
        label_sets=label_sets,
    )
    source = as_source(data)
    roles = describing_rows(source.table, roles, _columns(by))
    return imported.evaluation_of_predictions(make_predictions(source.table, roles), source.origin)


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


def from_scores(
    data: Data,
    *,
    higher_is_better: bool | None = None,
    learners_in: str | None = None,
    rescale: bool | None = None,
    exclude: Columns = (),
) -> Collection:
    """Take a table of scores with a row for each data set and a column for each learner.

    The data sets' names may be a column, or a DataFrame's index. What is not stated here is
    worked out from the table's names and numbers, or asked.

    Parameters
    ----------
    data : as for `evaluate`
    higher_is_better : bool, optional
        False for errors, losses and costs.
    learners_in : {"columns", "rows"}, optional
        In the long form, ``"rows"`` swaps the data sets and the learners.
    rescale : bool, optional
        Whether columns that are far larger than those of shares hold percentages.
    exclude : names of learners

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
    settings: dict[str, Any] = {
        "higher_is_better": None if higher_is_better is None else bool(higher_is_better),
        "learners_in": learners_in,
        "rescale": rescale,
        "exclude": list(_columns(exclude)),
    }
    table = make_score_table(source.table, **settings)
    for notice in table.notices:
        settings |= merged(settings, notice.applied)
    higher = settings["higher_is_better"] = settings["higher_is_better"] is not False
    recipe = {"function": "from_scores", "data": source.origin, **settings}
    return Collection((), table, higher, recipe)
