"""What drives a model: the columns that it leans on, its odds ratios, and a tree's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from math import floor, log10

import pandas as pd

from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.experiment.evaluation import Explanation, Term
from assess_core.findings import wording
from assess_core.findings.drivers import added_value
from assess_core.findings.drivers.importance import Importance, OddsRatio, odds_ratios
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import importance_forest
from assess_core.output.sections import summary
from assess_core.output.sections.blocks import Block, Chart, TableBlock, Text
from assess_core.output.sections.methods_of_training import fitted_rows
from assess_core.output.sections.section import FullTable, Topic, View, each_learner
from assess_core.output.tables.worded import frame

HELPS = Topic(summary.TOPIC.title, page=summary.TOPIC.page)
TOPIC = Topic("What drives the models", page="drivers")
_MOST_DRAWN, _MOST_NAMED = 10, 5
_FEW_SPLITS = 10
_WITHHELD = "were left out with the data, since they quote its values."


def _shuffled(found: Findings) -> list[str]:
    return [name for name in found.ranking if found.evaluation.learner(name).permuted]


LEARNER = each_learner(_shuffled)


@HELPS.section("Does this column help?", when=lambda view: added_value.added_values(view.found))
def helps(found: Findings, view: View) -> Iterator[Block]:
    for each in added_value.added_values(found):
        yield Text(added_value.answer_text(found, each), "answer")
        coarse = each.verdict.outcome == "undecided" and found.metric.needs == "labels"
        hint = " AUC and the Brier score use the whole score, and can find a smaller gain." * coarse
        if more := f"{added_value.alone_text(found, each)}{hint}".strip():
            yield Text(more)


def _importances(found: Findings, learner: str) -> Sequence[Importance]:
    return found.importance(learner) or ()


def _all_importances(view: View) -> pd.DataFrame:
    found = view.found
    return pd.DataFrame(
        {"learner": name, "metric": found.metric.key, **asdict(each), "important": each.important}
        for name in _shuffled(found)
        for each in _importances(found, name)
    )


def _loss(found: Findings, each: Importance) -> str:
    within = wording.gap_range(found.metric, each.low, each.high)
    level = wording.level(found.question.confidence)
    return (
        f"{wording.gap(found.metric, each.value)} of {found.subject()} ({level} interval {within})"
    )


def _answer(found: Findings, learner: str) -> str:
    listed = _importances(found, learner)
    if not any(each.important for each in listed):
        return (
            f"No single column can be shown to drive {learner}. Shuffling "
            f"{quote(listed[0].column)} costs most, {_loss(found, listed[0])}, "
            "and that could be chance."
        )
    first, *others = (each for each in listed if each.important)
    also = listing((each.column for each in others), most=_MOST_NAMED)
    unsure = len(listed) - len(others) - 1
    return (
        f"{learner} leans most on {quote(first.column)}: shuffling it costs {_loss(found, first)}."
        + f" It also relies on {also}." * bool(others)
        + f" For {count(unsure, 'other column')}, any loss could be chance." * bool(unsure)
    )


def _shared_credit(found: Findings, learner: str) -> Iterator[Text]:
    """The pairs of alike columns, those that matter most to the learner first."""
    alike = {each.name: each.alike for each in found.evaluation.inputs}
    used = dict.fromkeys(each.column for each in _importances(found, learner))
    pairs: dict[frozenset[str], str] = {}
    for column in used:
        for other in (each for each in alike.get(column, ()) if each in used):
            pairs.setdefault(frozenset((column, other)), f"{quote(column)} with {quote(other)}")
    if pairs:
        yield Text(
            f"Some columns are strongly correlated: {join(pairs.values(), most=3)}"
            f"{' pairs' * (len(pairs) > 3)}. Such columns share the credit, so each can look "
            "unimportant although together they matter. To find out, leave them out together.",
            "warning",
        )


def _coverage(found: Findings, learner: str) -> str:
    evaluation, shuffled = found.evaluation, found.evaluation.learner(learner).permuted
    assert shuffled is not None
    parts = [f"a random {len(shuffled.rows):,} of the held-out rows"] * (
        len(shuffled.rows) < evaluation.first_repeats(shuffled.repeats).validated_rows
    )
    parts += [f"the first {count(shuffled.repeats, 'repeat')}"] * (
        shuffled.repeats < evaluation.repeat_count
    )
    return f" Measured on {' in '.join(parts)}." * bool(parts)


@TOPIC.section(each=LEARNER, export=FullTable("importance", "Importance", _all_importances))
def importance(found: Findings, view: View) -> Iterator[Block]:
    learner, listed = view.learner, _importances(found, view.learner)
    yield Text(_answer(found, learner), "answer")
    yield from (Text(note, "warning") for note in {each.note for each in listed} if note)
    yield from _shared_credit(found, learner)
    if found.evaluation.design_info.by_split and found.evaluation.split_count < _FEW_SPLITS:
        yield Text("So few splits give wide intervals. More folds or repeats would help.", "note")
    some = f"The first {_MOST_DRAWN} of {len(listed):,} columns. " * (len(listed) > _MOST_DRAWN)
    yield Chart(
        "Importance",
        partial(importance_forest, found, learner, listed[:_MOST_DRAWN]),
        f"{some}Each was shuffled in rows that the model had not seen. A hollow dot could be "
        "chance; the intervals allow for the number of columns. This shows what the model leans "
        f"on, not what causes the outcome.{_coverage(found, learner)}",
    )


@TOPIC.section("Every column", each=LEARNER, folded=True)
def every_column(found: Findings, view: View) -> Iterator[Block]:
    metric, listed = found.metric, _importances(found, view.learner)
    rows = [
        (
            each.column,
            wording.gap(metric, each.value),
            wording.gap_range(metric, each.low, each.high),
            "Important" if each.important else "Not shown to matter",
        )
        for each in listed
    ]
    level = wording.level(found.question.confidence)
    titles = "Column", f"Loss of {metric.noun}", f"{level} interval", "Verdict"
    yield TableBlock(partial(frame, rows, *titles), long=len(rows) > 4 * _MOST_DRAWN)


def _explanation(view: View) -> Explanation:
    return view.found.evaluation.learner(view.learner).explanation or Explanation()


def _step(term: Term) -> str:
    if term.level is None:
        return "1 more" if term.unit == "unit" else f"1 {term.unit} later"
    return f"{quote(term.level)} against {quote(term.reference)}"


def _ratio(ratio: float, decimals: int) -> str:
    if ratio < 1e-6 or ratio > 1e6:
        return "under 0.000001" if ratio < 1 else "over 1,000,000"
    return f"{ratio:,.{max(decimals, 1 - floor(log10(ratio)))}f}"


def _ratio_cells(each: OddsRatio) -> tuple[str, str]:
    """With the digits that it takes to tell the ends apart, as a ratio per euro needs."""
    if each.value is None or each.low is None or each.high is None:
        return "no estimate", "separates the classes" if each.separates else "repeats other columns"
    decimals = min(max(1 - floor(log10(max(each.high - each.low, 1e-12))), 2), 12)
    value, low, high = (_ratio(ratio, decimals) for ratio in (each.value, each.low, each.high))
    return value, f"{low} to {high}"


def _all_odds(view: View) -> pd.DataFrame:
    found = view.found
    positive = found.evaluation.classes[found.positive_index]
    return pd.DataFrame(
        [
            (name, positive, each.term.column, _step(each.term), each.value, each.low, each.high)
            for name in _shuffled(found)
            for each in odds_ratios(found.evaluation, found.question, name)
        ],
        columns=["learner", "class", "column", "change", "odds_ratio", "low", "high"],
    )


@TOPIC.section(
    "Odds ratios",
    each=LEARNER,
    when=lambda view: _explanation(view).terms,
    export=FullTable("odds_ratios", "Odds ratios", _all_odds, lists_data=True),
)
def odds(found: Findings, view: View) -> Iterator[Block]:
    evaluation = found.evaluation
    ratios = odds_ratios(evaluation, found.question, view.learner)
    yield Text(
        f"How many times the odds of {quote(evaluation.classes[found.positive_index])} are "
        "multiplied by each change, with the other columns held still. Above 1 they rise, and "
        "below 1 they fall."
    )
    rows = [(each.term.column, _step(each.term), *_ratio_cells(each)) for each in ratios]
    level = wording.level(found.question.confidence)
    yield TableBlock(partial(frame, rows, "Column", "Change", "Odds ratio", f"{level} interval"))
    if apart := list(dict.fromkeys(each.term.column for each in ratios if each.separates)):
        yield Text(
            f"{listing(apart, most=_MOST_NAMED)} {agree(len(apart), 'tells', 'tell')} the classes "
            "apart without error in some or all rows, so no finite odds ratio fits. Merge rare "
            "categories, use fewer columns, or bring more rows.",
            "note",
        )
    related = " and allow for related rows" * (evaluation.clusters is not None)
    yield Text(
        f"These come from a logistic regression on {fitted_rows(_explanation(view))} without a "
        "penalty or class weights, as a statistics program fits it. The validated model has a "
        "penalty, which pulls its own ratios towards 1. The intervals are "
        f"Wald's{related}, each for its own line.",
        "detail",
    )


@TOPIC.section("The tree as rules", each=LEARNER, when=lambda view: _explanation(view).rules)
def rules(found: Findings, view: View) -> Iterator[Block]:
    yield Text(_explanation(view).rules, "code")
    yield Text(
        f"This tree was grown on {fitted_rows(_explanation(view))}, so its counts flatter it, and "
        "other rows could give other cut points. A gap in a column of numbers counts as its "
        "median.",
        "small",
    )


@TOPIC.section(
    each=LEARNER, when=lambda view: _explanation(view).obstacle or _explanation(view).withheld
)
def unexplained(found: Findings, view: View) -> Iterator[Block]:
    known = _explanation(view)
    if known.obstacle:
        yield Text(f"There are no odds ratios. {known.obstacle}", "note")
    else:
        yield Text(f"Rules and the odds ratios of categories {_WITHHELD}", "note")
