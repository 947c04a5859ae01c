"""The public way to use a learner on new rows. `assess_core` exports it."""

from pathlib import Path
from typing import Any

from assess_core.api.evaluating import reading_options
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.running.dispatch import run_all
from assess_core.experiment.sources import Data
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.model.in_use import default_learner, for_file
from assess_core.model.model import ScoredRows, plan_behind, train_and_score
from assess_core.model.new_rows import new_rows_reader
from assess_core.model.prediction import Prediction, check_flagging
from assess_core.output.files import check_not_read, write_file
from assess_core.output.writers.scored_rows import row_format, rows_bytes


def predict(
    results: Findings | Evaluation,
    new: Data,
    learner: str | None = None,
    *,
    only_flagged: bool = False,
    **options: Any,
) -> Prediction:
    """Train a learner on all the rows of an experiment, tuning included, and score new rows.

    Parameters
    ----------
    results : Findings or Evaluation
        From `evaluate`, in this process. Findings bring their cut-off, positive class and metric.
        A budget such as ``top=500`` is judged at its share of `new`.
    new : DataFrame, path, or name of a bundled data set
        Its columns are matched by name, and read as they were in training.
    learner : str, optional
        The name of one of the experiment's learners; by default the recommended one.
    only_flagged : bool
        Keep only the rows predicted positive, the likeliest first, with a ``rank``.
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
    findings = Findings(results, Question()) if isinstance(results, Evaluation) else results
    if not isinstance(findings, Findings):
        raise AssessError(
            f"A {type(results).__name__} has no one model to use. Pass what `evaluate` returns, "
            "or its findings from `summarize`."
        )
    evaluation, reading = findings.evaluation, reading_options(options)
    if only_flagged:
        check_flagging(findings.question, len(evaluation.classes))
    first = default_learner(findings) if learner is None else learner
    plan = plan_behind(evaluation, first)
    rows_for = new_rows_reader(plan, new, reading)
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
    ((model, output),) = run_all([train_and_score(plan, name, rows)])
    return Prediction(findings, ScoredRows(rows, model, output, bool(only_flagged)))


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
