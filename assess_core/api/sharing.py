"""The public ways to keep and pass on a result. `assess_core` exports them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Result
from assess_core.findings.answer import Answer
from assess_core.findings.planning import SampleSize
from assess_core.findings.question import Question
from assess_core.model.prediction import Prediction
from assess_core.output.charts.kinds import ChartData
from assess_core.output.charts.planning import precision_chart
from assess_core.output.files import replacing, write_file
from assess_core.output.sections import exports_of, figures_of
from assess_core.output.study.contents import Keep
from assess_core.output.study.privacy import outgoing
from assess_core.output.study.study import Study
from assess_core.output.writers.figures import figure_format, figures_bytes
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.output.writers.report_files import is_word, word_bytes
from assess_core.output.writers.risk_workbook import risk_workbook
from assess_core.output.writers.script import script_text
from assess_core.output.writers.table_files import format_for
from assess_core.storage.studies import file

Shareable = Study | Answer | Result | Prediction


def _study(results: Shareable, title: str | None = None, notes: str | None = None) -> Study:
    if isinstance(results, Prediction):
        if results.findings is None:
            raise AssessError(
                "A saved model holds no study. Use `write_predictions` or `write_report`."
            )
        results = Study(results.findings.result, results.findings.question, scored=results.scored)
    elif isinstance(results, Answer):
        results = Study(results.result, results.question)
    elif isinstance(results, Result):
        results = Study(results, Question())
    elif not isinstance(results, Study):
        raise AssessError(
            f"A {type(results).__name__} holds no results. Pass what `summarize`, `evaluate` or "
            "`open_study` returns, and then the path."
        )
    if title is None and notes is None:
        return results  # with the findings that it has already worked out
    return replace(
        results,
        title=results.title if title is None else title,
        notes=results.notes if notes is None else notes,
    )


def _names(only: str | Sequence[str]) -> list[str]:
    return [only] if isinstance(only, str) else list(dict.fromkeys(only))


def save_study(
    results: Shareable,
    path: str | Path,
    *,
    title: str | None = None,
    notes: str | None = None,
    with_data: bool = True,
    keep_columns: Keep = (),
) -> None:
    """Save a result as a study file, from which new questions can be asked without refitting.

    Parameters
    ----------
    results : a result, what `summarize` made of one, or a Study
        The last two bring their question with them.
    path : str or Path
        By custom it ends in ``.assess``. A file already there is replaced whole, or not at all.
    title, notes : str, optional
    with_data : bool
        True keeps the columns that the result uses: the learners' inputs, the models' columns and
        those of `by`. False keeps none, and replaces a marker's values by their ranks. No score or
        verdict changes. It also leaves out an answer key.
    keep_columns : column names or True, optional
        Keep these too, such as an ID or a column for later subgroups. True keeps every column.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "iris.assess")
    >>> run = ac.evaluate("iris", learners=["lda", "stump"], scheme=ac.HoldOut())
    >>> ac.save_study(ac.summarize(run, metric="f1"), path, with_data=False)
    >>> ac.open_study(path).findings.to_dict()["metric"]
    'f1'
    """
    study = outgoing(_study(results, title, notes), with_data=with_data, keep=keep_columns)
    with replacing(path) as stream:
        file.write_study(study, stream)


def open_study(path: str | Path) -> Study:
    """Read a study file. Nothing in it is unpickled or run.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "rules.assess")
    >>> ac.save_study(ac.from_counts({"old": (60, 600)}), path, title="The old rule")
    >>> study = ac.open_study(path)
    >>> study.title, ac.summarize(study.result, metric="accuracy").score("old").value
    ('The old rule', 0.9)
    """
    return file.read_study(path)


def write_report(
    results: Shareable,
    path: str | Path,
    *,
    title: str | None = None,
    notes: str | None = None,
    with_data: bool = False,
    keep_columns: Keep = (),
    full: bool = False,
) -> None:
    """Write a report for a browser (``.html``) or for Word (``.docx``). Both open offline.

    The arguments are those of `save_study`. `with_data` names the categories and subgroups, and in
    HTML adds the first rows of the data. In Word it is a brief of one page, or the `full` paper.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "report.html")
    >>> ac.write_report(ac.from_counts({"old": (66, 600), "new": (59, 600)}), path, title="Rules")
    >>> "<h1>Rules</h1>" in path.read_text(encoding="utf-8")
    True
    """
    in_word = is_word(path)
    wanted = {"with_data": with_data, "one_page": in_word and not full}
    if isinstance(results, Prediction) and results.findings is None:
        report = Report.of_prediction(results, title or "", **wanted)
    else:
        report = Report.of(_study(results, title, notes), keep=keep_columns, **wanted)
    write_file(path, word_bytes(report) if in_word else html_bytes(report))


def write_figures(
    results: Shareable | SampleSize,
    path: str | Path,
    *,
    only: str | Sequence[str] = (),
    with_data: bool = False,
) -> None:
    """Write a figure for print as ``.png`` (300 dpi), ``.svg`` or ``.pdf``, or all as a ``.zip``.

    Parameters
    ----------
    results, path : as for `save_study`, or what `plan` returns
    only : names of figures, optional
        Of ``forest``, ``ranks``, ``gaps``, ``roc``, ``precision_recall``, ``calibration``,
        ``decision``, ``gains``, ``contingency`` and ``importance``. By default an image holds the
        first that the result has.
    with_data : bool
        With an answer key, only this allows the curves, since they give the key away.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "roc.pdf")
    >>> run = ac.evaluate("ionosphere", learners="lda", scheme=ac.HoldOut())
    >>> ac.write_figures(run, path, only="roc")
    >>> path.read_bytes()[:4]
    b'%PDF'
    """
    ending = figure_format(path, len(keys := _names(only)))
    if isinstance(results, SampleSize):
        charts: dict[str, ChartData] = {"precision": precision_chart(results)}
    else:
        charts = figures_of(_study(results), keys, with_data=with_data)
    write_file(path, figures_bytes(charts, ending))


def check_workbook_name(path: str | Path) -> None:
    """Internal."""
    if Path(path).suffix.lower() != ".xlsx":
        raise AssessError(
            f"A workbook's name ends in .xlsx, and “{path}” does not.", setting="risk_workbook"
        )


def write_risk_workbook(results: Shareable, path: str | Path, learner: str | None = None) -> None:
    """Write an Excel workbook in which typing a case's values gives its probability.

    It holds the equation of a logistic regression: the `learner`, or else the best one.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "risk.xlsx")
    >>> ac.write_risk_workbook(ac.evaluate("iris", learners="logistic", scheme=ac.HoldOut()), path)
    >>> ac.read(path, sheet="Equation").frame["Term"][0]
    'Intercept'
    """
    check_workbook_name(path)
    write_file(path, risk_workbook(_study(results), learner))


def write_script(results: Shareable, path: str | Path) -> None:
    """Write a Python file that repeats the experiment and prints its results as JSON.

    A DataFrame or a classifier of your own cannot be written down: a line marked SUPPLY asks
    for each.

    Examples
    --------
    >>> import assess_core as ac, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "repeat.py")
    >>> ac.write_script(ac.from_counts({"old": (66, 600)}), path)
    >>> "ac.from_counts({'old': (66, 600)})" in path.read_text(encoding="utf-8")
    True
    """
    folder = Path(path).expanduser().resolve().parent
    write_file(path, script_text(_study(results), folder).encode())


def write_tables(
    results: Shareable,
    path: str | Path,
    *,
    only: str | Sequence[str] = (),
    with_data: bool = False,
    keep_columns: Keep = (),
) -> None:
    """Write tables as Excel (``.xlsx``), LaTeX (``.tex``) or CSV (``.csv``; several, ``.zip``).

    Parameters
    ----------
    results, path : as for `save_study`
    only : names of tables, optional
        Of ``scores``, ``verdicts``, ``ranks``, ``contingency``, ``splits``, ``training``,
        ``tuning``, ``thresholds``, ``notices`` and ``predictions``. By default all that the result
        has; in a ``.csv`` file, the scores. Models with scores have ``cutoffs``, ``gains`` and
        ``net_benefit``. With `by` there are ``subgroups``, ``subgroup_rates``,
        ``subgroup_verdicts`` and ``subgroup_differences``. Marks have ``marks``, and a test file
        ``validation``. A ``.tex`` file leaves out long tables after the first.
    with_data : bool
        Add the tables that hold cells of the data: ``data`` (the table as it was evaluated),
        ``characteristics`` (Table 1), ``differences``, ``all_wrong``, ``odds_ratios``, ``equation``
        and ``words``. Naming one does too. Without it, the other tables hide the cells that a note
        quotes, and rank a marker's values.
    keep_columns : column names or True, optional
        As for `save_study`: those tables hold only the columns that the result uses, and these.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "rows.csv")
    >>> run = ac.evaluate("iris", learners="stump", scheme=ac.KFold(folds=5))
    >>> ac.write_tables(run, path, only="predictions")
    >>> list(pd.read_csv(path))[:4]
    ['Row', 'Fold', 'True class', 'Decision stump: predicted']
    """
    chosen = format_for(path, len(keys := _names(only)))
    tables = exports_of(_study(results), keys, with_data=with_data, keep=keep_columns)
    write_file(path, chosen.content(tables))
