"""What drives a model: the columns that it relies on, its odds ratios, and a tree's rules."""

from collections.abc import Iterator, Sequence
from functools import partial

from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.experiment.evaluation import Explanation
from assess_core.findings import wording
from assess_core.findings.drivers import added_value
from assess_core.findings.drivers.importance import Importance, odds_ratios
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import importance_forest
from assess_core.output.sections import summary
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.methods import fitted_rows
from assess_core.output.sections.section import Exported, Topic, View, each_learner
from assess_core.output.tables import models as tables

HELPS = Topic(summary.TOPIC.title, page=summary.TOPIC.page)
TOPIC = Topic("What drives the models", page="drivers")
_MOST_DRAWN, _MOST_NAMED = 10, 5
_FEW_SPLITS = 10


def _permuted(found: Findings) -> list[str]:
    return [name for name in found.ranking if found.evaluation.learner(name).permuted]


LEARNER = each_learner(_permuted)


@HELPS.section("Does this column help?", when=lambda view: added_value.added_values(view.found))
def helps(found: Findings, view: View) -> Iterator[Block]:
    for each in added_value.added_values(found):
        yield Text(added_value.answer_text(found, each), "answer")
        more = added_value.alone_text(found, each)
        if each.verdict.outcome == "undecided" and found.metric.needs == "labels":
            more += " AUC and the Brier score use the whole score, and can find a smaller gain."
        if more:
            yield Text(more.strip())


def _importances(found: Findings, learner: str) -> Sequence[Importance]:
    return found.importance(learner) or ()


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
            f"No single column can be shown to drive {learner}. Permuting "
            f"{quote(listed[0].column)} costs most, {_loss(found, listed[0])}, "
            "and that could be chance."
        )
    first, *others = (each for each in listed if each.important)
    text = (
        f"{learner} relies most on {quote(first.column)}: permuting it costs {_loss(found, first)}."
    )
    if others:
        text += f" It also uses {listing((e.column for e in others), most=_MOST_NAMED)}."
    if unsure := len(listed) - len(others) - 1:
        text += f" For {count(unsure, 'other column')}, any loss could be chance."
    return text


def _shared_credit(found: Findings, learner: str) -> Iterator[Text]:
    """The pairs of alike columns, those that matter most to the learner first."""
    alike = {each.name: each.alike for each in found.evaluation.inputs}
    used = dict.fromkeys(each.column for each in _importances(found, learner))
    pairs: dict[frozenset[str], str] = {}
    for column in used:
        for other in (each for each in alike.get(column, ()) if each in used):
            pairs.setdefault(frozenset((column, other)), f"{quote(column)} with {quote(other)}")
    if pairs:
        named = join(pairs.values(), most=3) + (" pairs" if len(pairs) > 3 else "")
        yield Text(
            f"Some columns are strongly correlated: {named}. Such columns share the credit, so "
            "each can look unimportant although together they matter. To find out, leave them out "
            "together.",
            "warning",
        )


def _coverage(found: Findings, learner: str) -> str:
    evaluation, permuted = found.evaluation, found.evaluation.learner(learner).permuted
    assert permuted is not None
    parts = []
    if len(permuted.rows) < evaluation.first_repeats(permuted.repeats).validated_rows:
        parts.append(f"a random {len(permuted.rows):,} of the held-out rows")
    if permuted.repeats < evaluation.repeat_count:
        parts.append(f"the first {count(permuted.repeats, 'repeat')}")
    return f" Measured on {' in '.join(parts)}." if parts else ""


@TOPIC.section("Permutation importance", each=LEARNER)
def importance(found: Findings, view: View) -> Iterator[Block]:
    learner, listed = view.learner, _importances(found, view.learner)
    yield Text(_answer(found, learner), "answer")
    yield from (Text(note, "warning") for note in {each.note for each in listed} if note)
    yield from _shared_credit(found, learner)
    if found.evaluation.design_info.by_split and found.evaluation.split_count < _FEW_SPLITS:
        yield Text("So few splits give wide intervals. More folds or repeats would help.", "note")
    some = f"The first {_MOST_DRAWN} of {len(listed):,}. " if len(listed) > _MOST_DRAWN else ""
    yield Chart(
        "Importance",
        partial(importance_forest, found, learner, listed[:_MOST_DRAWN]),
        f"{some}Each column was permuted among rows that the model had not seen. A hollow dot "
        "could be chance; the intervals allow for the number of columns. This shows what the model "
        f"relies on, not what causes the outcome.{_coverage(found, learner)}",
    )


@TOPIC.section(
    "Every column", each=LEARNER, folded=True, export=Exported("importance", "Importance")
)
def every_column(found: Findings, view: View) -> Iterator[Block]:
    table = tables.importances(found, view.learner)
    yield table.scrolling() if len(_importances(found, view.learner)) > 4 * _MOST_DRAWN else table


def _explanation(view: View) -> Explanation:
    return view.found.evaluation.learner(view.learner).explanation or Explanation()


@TOPIC.section(
    "Odds ratios",
    each=LEARNER,
    when=lambda view: _explanation(view).terms,
    export=Exported("odds_ratios", "Odds ratios", lists_data=True),
)
def odds(found: Findings, view: View) -> Iterator[Block]:
    evaluation = found.evaluation
    ratios = odds_ratios(evaluation, found.question, view.learner)
    yield Text(
        f"How many times the odds of {quote(evaluation.classes[found.positive_index])} are "
        "multiplied by each change, with the other columns held constant. Above 1 they rise, and "
        "below 1 they fall."
    )
    yield tables.odds(found, view.learner)
    if apart := list(dict.fromkeys(each.term.column for each in ratios if each.separates)):
        yield Text(
            f"{listing(apart, most=_MOST_NAMED)} {agree(len(apart), 'tells', 'tell')} the classes "
            "apart without error in some or all rows, so no finite odds ratio fits. Merge rare "
            "categories, use fewer columns, or collect more rows.",
            "note",
        )
    related = "" if evaluation.clusters is None else " and allow for related rows"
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
        f"This tree was grown on {fitted_rows(_explanation(view))}, so its counts are optimistic, "
        "and other rows could give other cut points. A missing number counts as its column's "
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
        yield Text(
            "Rules and the odds ratios of categories were left out with the data, since they "
            "quote its values.",
            "note",
        )
