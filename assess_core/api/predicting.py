"""The public way to use a learner on new rows. `assess_core` exports it."""

import warnings
from pathlib import Path
from typing import Any

from assess_core.api.evaluating import reading_options
from assess_core.data.options import ReadOptions
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.running.dispatch import run_all
from assess_core.experiment.sources import Data
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.model.in_use import default_learner, for_file
from assess_core.model.model import plan_behind
from assess_core.model.new_rows import NewRows, new_rows_reader, read_new_rows
from assess_core.model.observed import dates_for
from assess_core.model.prediction import Prediction, check_flagging
from assess_core.model.saved import SavedModel, rows_warning, train_to_save
from assess_core.model.scored import ScoredRows, Wanted, score, train_and_score
from assess_core.output.files import check_not_read, check_writable, write_file
from assess_core.output.writers.scored_rows import row_format, rows_bytes
from assess_core.storage.models.file import model_bytes, read_model


def _findings(results: object) -> Findings:
    found = Findings(results, Question()) if isinstance(results, Evaluation) else results
    if not isinstance(found, Findings):
        raise AssessError(
            f"A {type(results).__name__} has no one model to use. Pass what `evaluate` returns, "
            "or its findings from `summarize`."
        )
    return found


def rows_for_saved(saved: SavedModel, new: Data, reading: ReadOptions, wanted: Wanted) -> NewRows:
    """Internal, as is the next."""
    if wanted.only_flagged and not saved.validated.marks_a_class:
        raise AssessError(
            "The list is of the rows of one class, and this model was saved without a positive "
            "class. Take all the rows.",
            setting="only_flagged",
        )
    rows = read_new_rows(saved.model.columns, new, reading)
    dates_for(rows, wanted.month_by)
    return rows


def by_saved(saved: SavedModel, rows: NewRows, wanted: Wanted) -> Prediction:
    (said,) = run_all([score(saved.model, rows)])
    return Prediction(saved.validated, ScoredRows.of(rows, said, wanted))


def predict(
    results: Findings | Evaluation | SavedModel | str | Path,
    new: Data,
    learner: str | None = None,
    *,
    only_flagged: bool = False,
    reasons: int = 0,
    month_by: str | None = None,
    **options: Any,
) -> Prediction:
    """Score new rows, check them against training, and score any outcomes that they have.

    Parameters
    ----------
    results : Findings, Evaluation, SavedModel, or the path of a model file
        The first two come from `evaluate`, in this process, and the learner is then trained on all
        their rows, tuning included. Findings bring their cut-off, positive class and metric.
        A budget such as ``top=500`` is judged at its share of `new`.
    new : DataFrame, path, or name of a bundled data set
        Its columns are matched by name, and read as they were in training.
    learner : str, optional
        The name of one of the experiment's learners; by default the recommended one.
    only_flagged : bool
        Keep only the rows predicted positive, the likeliest first, with a ``rank``.
    reasons : int
        Add so many columns, with what moved each row's probability most.
    month_by : str, optional
        The column of dates by which outcomes are scored; by default the one with the latest dates.
    **options
        How to read `new`, as for `read`.

    Examples
    --------
    >>> import assess_core as ac
    >>> run = ac.evaluate("iris", learners="lda", scheme=ac.KFold(folds=5))
    >>> flowers = ac.read("iris").frame.iloc[[0, 149], :4]
    >>> ac.predict(run, flowers).frame["predicted"].tolist()
    ['Iris-setosa', 'Iris-virginica']
    """
    reading, wanted = reading_options(options), Wanted(only_flagged, reasons, month_by)
    results = read_model(results) if isinstance(results, str | Path) else results
    if isinstance(results, SavedModel):
        if learner not in (None, results.learner):
            raise AssessError(f"This file holds only {results.learner}.", setting="learner")
        return by_saved(results, rows_for_saved(results, new, reading, wanted), wanted)
    findings = _findings(results)
    evaluation = findings.evaluation
    if only_flagged:
        check_flagging(findings.question, len(evaluation.classes))
    first = default_learner(findings) if learner is None else learner
    plan = plan_behind(evaluation, first)
    rows_for = new_rows_reader(plan, new, reading)
    dates_for(rows_for(first), month_by)
    if (question := for_file(findings.question, len(rows_for(first).inputs))) != findings.question:
        findings = Findings(evaluation, question)
    name = default_learner(findings) if learner is None else learner
    rows = rows_for(name)
    if only_flagged and evaluation.learner(name).scores is None:
        raise AssessError(
            f"{name} gives no scores, so its rows cannot be ranked. Take all the rows, or choose "
            "another learner.",
            setting="only_flagged",
        )
    (said,) = run_all([train_and_score(plan, name, rows)])
    return Prediction.of(findings, ScoredRows.of(rows, said, wanted))


def save_model(
    results: Findings | Evaluation, path: str | Path, learner: str | None = None
) -> None:
    """Train a learner on all the rows of an experiment, and save it with its cut-off and score.

    The file holds no training rows, unless the learner is k-NN or an SVM. A warning says so first.

    Parameters
    ----------
    results, learner : as for `predict`
    path : str or Path
        By custom it ends in ``.assess-model``.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "iris.assess-model")
    >>> ac.save_model(ac.evaluate("iris", learners="lda", scheme=ac.HoldOut()), path)
    >>> ac.predict(path, ac.read("iris").frame.iloc[:1, :4]).counts["Iris-setosa"]
    1
    """
    findings = _findings(results)
    name = default_learner(findings) if learner is None else learner
    work, plan = train_to_save(findings, name), plan_behind(findings.evaluation, name)
    check_writable(path)
    check_not_read(path, plan.files)
    if warning := rows_warning(plan.learner(name)):
        warnings.warn(warning, stacklevel=2)
    write_file(path, model_bytes(*run_all([work])))


def open_model(path: str | Path) -> SavedModel:
    """Read a model file. Nothing in it is unpickled or run.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "iris.assess-model")
    >>> ac.save_model(ac.evaluate("iris", learners="stump", scheme=ac.HoldOut()), path)
    >>> model = ac.open_model(path)
    >>> model.learner, len(model.columns)
    ('Decision stump', 4)
    """
    return read_model(path)


def write_predictions(prediction: Prediction, path: str | Path) -> None:
    """Write the new rows and their predictions as ``.csv`` or ``.xlsx``.

    A cell that a spreadsheet would run as a formula stays text. An input is never overwritten.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "scored.csv")
    >>> run = ac.evaluate("iris", learners="lda", scheme=ac.HoldOut())
    >>> ac.write_predictions(ac.predict(run, "iris"), path)
    >>> list(pd.read_csv(path))[5:7]
    ['predicted', 'probability_Iris-setosa']
    """
    if not isinstance(prediction, Prediction):
        raise AssessError("Pass what `predict` returns, and then the path.")
    new = prediction.scored.new
    check_not_read(path, list(filter(None, [*new.columns.files, new.origin.file])))
    write_file(path, rows_bytes(prediction, row_format(path)))
