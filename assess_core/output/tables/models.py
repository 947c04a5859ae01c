"""The tables about the trained models: their errors, tuning, importances, words and odds ratios."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from assess_core.data.phrases import quote
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.explanation import FLAG, Term, Word
from assess_core.findings import wording
from assess_core.findings.details import training
from assess_core.findings.drivers.importance import OddsRatio, odds_ratios
from assess_core.findings.findings import Findings
from assess_core.output.tables.kinds import (
    COUNT,
    ENDS,
    ESTIMATE,
    GAP_INTERVAL,
    LOW_HIGH,
    SCORE,
    VALUE,
    Measured,
    interval_title,
)
from assess_core.output.tables.rows import split_names
from assess_core.output.tables.table import CellKind, Column, result_table
from assess_core.stats.metrics import METRICS


@result_table
def training_errors(found: Findings) -> Iterator[Column]:
    plain, learners = training.as_trained(found), training.trained(found.evaluation)

    def means(field: str) -> list[float]:
        return [np.mean(getattr(each, field)) for each in learners]

    errors = [Measured.of(METRICS["error"], plain.score(each, "error")) for each in learners]
    sizes, units = means("size"), [each.size_unit for each in learners]
    yield Column("Learner", [each.name for each in learners])
    yield Column("Training error", means("training_error"), CellKind(wording.percent))
    title = f"Validation error ({interval_title(found)})"
    yield Column(title, errors, ESTIMATE, sheet=("Validation error", *LOW_HIGH))
    yield Column(
        "Mean size of a model" if found.evaluation.split_count > 1 else "Size",
        [f"{size:,.0f} {unit}" if unit else "" for size, unit in zip(sizes, units, strict=True)],
        sheet=(),
    )
    yield Column("Size", sizes, shown=False)
    yield Column("Unit", units, shown=False)
    yield Column("Seconds a split", means("seconds"), shown=False)


@result_table
def candidates(found: Findings, name: str) -> Iterator[Column]:
    outcome = training.tuning_outcome(found, name)
    yield Column("Learner", name, constant=True)
    yield Column("Candidate", outcome.labels)
    yield Column("Metric", outcome.metric.title, constant=True)
    yield Column("Mean inner score", [Measured(outcome.metric, y) for y in outcome.inner.y], SCORE)
    yield Column("Times chosen", outcome.times_chosen, COUNT)


@result_table
def chosen_by_split(evaluation: Evaluation, name: str) -> Iterator[Column]:
    search = evaluation.learner(name).search
    assert search is not None
    metric = METRICS[search.metric]
    winning = (row[place] for row, place in zip(search.inner_scores, search.chosen, strict=True))
    yield Column("Split", split_names(evaluation)[: len(search.chosen)])
    yield Column("Chosen", [search.labels[place] for place in search.chosen])
    yield Column(f"Inner {metric.noun}", [Measured(metric, each) for each in winning], SCORE)


_LOSS = CellKind(lambda cell: wording.gap(cell.metric, cell.value), VALUE)
_IMPORTANT = CellKind(lambda important: "Important" if important else "Loss could be chance")


@result_table
def importances(found: Findings, name: str) -> Iterator[Column]:
    listed = found.importance(name) or ()
    losses = [Measured.of(found.metric, each) for each in listed]
    yield Column("Learner", name, constant=True, sheet=("learner",))
    yield Column("metric", found.metric.key, constant=True, shown=False)
    yield Column("Column", [each.column for each in listed], sheet=("column",))
    yield Column(f"Loss of {found.metric.noun}", losses, _LOSS, sheet=VALUE)
    yield Column(interval_title(found), losses, GAP_INTERVAL, sheet=ENDS)
    yield Column("note", [each.note for each in listed], shown=False)
    yield Column("Verdict", [each.important for each in listed], _IMPORTANT, sheet=("important",))


def _words(found: Findings, name: str) -> tuple[Word, ...]:
    known = found.evaluation.learner(name).explanation
    return known.words if known else ()


@result_table
def words_by_class(found: Findings, name: str) -> Iterator[Column]:
    listed, by_class = _words(found, name), dict[str, list[str]]()
    several = len({each.column for each in listed}) > 1
    for each in listed:
        text = each.text or "(empty)"
        by_class.setdefault(each.label, []).append(f"{text} ({each.column})" if several else text)
    yield Column("Class", list(by_class))
    yield Column("Words that speak for it", [", ".join(each) for each in by_class.values()])


@result_table
def words(found: Findings, name: str) -> Iterator[Column]:
    yield Column("learner", name, constant=True)
    fields = {"class": "label", "column": "column", "word": "text", "weight": "weight"}
    for title, field in fields.items():
        yield Column(title, [getattr(each, field) for each in _words(found, name)])


def change_words(term: Term) -> str:
    if term.level is not None:
        return f"{quote(term.level)} against {quote(term.reference)}"
    if term.unit == FLAG:
        return "1 against 0"
    return f"per {wording.threshold(term.step) if term.unit == 'unit' else term.unit}"


def _ratio(ratio: float, decimals: int) -> str:
    if ratio < 1e-6 or ratio > 1e6:
        return "under 0.000001" if ratio < 1 else "over 1,000,000"
    return f"{ratio:,.{max(decimals, 1 - floor(log10(ratio)))}f}"


def ratio_words(each: OddsRatio) -> tuple[str, str]:
    """The ratio and its interval, with enough digits to tell the ends apart, and each from 1."""
    if each.value is None or each.low is None or each.high is None:
        return "no estimate", "separates the classes" if each.separates else "repeats other columns"
    decimals = min(max(1 - floor(log10(max(each.high - each.low, 1e-12))), 2), 12)
    while decimals < 12 and 1 in (round(each.low, decimals), round(each.high, decimals)):
        decimals += 1
    value, low, high = (_ratio(ratio, decimals) for ratio in (each.value, each.low, each.high))
    return value, f"{low} to {high}"


_RATIO = CellKind(lambda each: ratio_words(each)[0], VALUE)
_RATIO_INTERVAL = CellKind(lambda each: ratio_words(each)[1], ENDS)


@result_table
def odds(found: Findings, name: str) -> Iterator[Column]:
    ratios = odds_ratios(found.evaluation, found.question, name)
    positive = found.evaluation.classes[found.positive_index]
    yield Column("Learner", name, constant=True, sheet=("learner",))
    yield Column("Class", positive, constant=True, sheet=("class",))
    yield Column("Column", [each.term.column for each in ratios], sheet=("column",))
    # A spreadsheet has the ratio for one unit first, which is what a calculation needs.
    plain = odds_ratios(found.evaluation, found.question, name, for_one=True)
    yield Column("change", [change_words(each.term) for each in plain], shown=False)
    yield Column("odds_ratio", plain, _RATIO, shown=False)
    yield Column("", plain, _RATIO_INTERVAL, sheet=ENDS, shown=False)
    yield Column("Change", [change_words(each.term) for each in ratios], sheet=("step",))
    yield Column("Odds ratio", ratios, _RATIO, sheet=("odds_ratio_of_step",))
    yield Column(interval_title(found), ratios, _RATIO_INTERVAL, sheet=("step_low", "step_high"))
    if (known := found.evaluation.learner(name).explanation) and known.withheld:
        yield Column("note", "Categories were left out with the data.", constant=True, shown=False)
