"""What drives a model: the columns that it relies on, its words, odds ratios and rules."""

from collections.abc import Iterator, Sequence
from functools import partial

from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.experiment.explanation import FLAG, Explanation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.findings import wording
from assess_core.findings.drivers import added_value
from assess_core.findings.drivers.importance import Importance, OddsRatio, odds_ratios
from assess_core.findings.findings import Findings
from assess_core.output.charts.scores import importance_forest
from assess_core.output.sections import summary
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.section import (
    DOWNLOADS,
    PAGE,
    Exported,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.sections.training_methods import fitted_rows
from assess_core.output.tables import models as tables
from assess_core.output.tables.table import stacked

HELPS = Topic(summary.TOPIC.title, page=summary.TOPIC.page, paper="brief")
TOPIC = Topic("What drives the models", page="drivers", paper="results")
_MOST_DRAWN, _MOST_NAMED = 10, 5
_FEW_SPLITS = 10


def _permuted(found: Findings) -> list[str]:
    return [name for name in found.ranking if found.evaluation.learner(name).permuted]


LEARNER = each_learner(_permuted)


@HELPS.section(
    "Does this column help?", when=lambda view: added_value.added_values(view.found), brief=True
)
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
            f"No single column is one that {learner} clearly cannot do without. Permuting "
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


def _shared_credit(found: Findings, listed: Sequence[Importance]) -> Iterator[Text]:
    """The pairs of alike columns, in the order of these importances."""
    alike = {each.name: each.alike for each in found.evaluation.inputs}
    used = dict.fromkeys(each.column for each in listed)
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


def _linked(found: Findings, view: View, listed: Sequence[Importance]) -> Iterator[Text]:
    """The columns whose odds ratio is clear, although their loss is not."""
    unclear = {each.column for each in listed if not each.important}
    ratios = (
        e for n in _regressions(view) for e in odds_ratios(found.evaluation, found.question, n)
    )
    clear = (e.term.column for e in ratios if e.clarity > 1 and e.term.column in unclear)
    if columns := list(dict.fromkeys(clear)):
        yield Text(
            f"The odds ratios below do link {listing(columns, most=_MOST_NAMED)} to the class. A "
            f"real link can be too slight, or too rare, to show in the {found.subject()}."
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


def _caveats(found: Findings, learners: Sequence[str]) -> Iterator[Text]:
    listed = [each for name in learners for each in _importances(found, name)]
    yield from (Text(note, "warning") for note in dict.fromkeys(e.note for e in listed) if note)
    yield from _shared_credit(found, listed)
    if found.evaluation.design_info.by_split and found.evaluation.split_count < _FEW_SPLITS:
        yield Text("So few splits give wide intervals. More folds or repeats would help.", "note")


@TOPIC.section("Permutation importance", each=LEARNER, brief=True)
def importance(found: Findings, view: View) -> Iterator[Block]:
    learner, listed = view.learner, _importances(found, view.learner)
    shown = [learner] if view.medium is PAGE else _permuted(found)
    yield Text(_answer(found, learner), "answer")
    if learner == shown[0]:
        yield from _linked(found, view, listed)
    yield from _caveats(found, shown)
    some = f"The first {_MOST_DRAWN} of {len(listed):,}. " if len(listed) > _MOST_DRAWN else ""
    yield Chart(
        "Importance",
        partial(importance_forest, found, learner, listed[:_MOST_DRAWN]),
        f"{some}Each column was permuted (put in random order) among rows that the model had not "
        "seen. A hollow dot could be chance; the intervals allow for the number of columns. This "
        f"shows what the model relies on, not what causes the outcome.{_coverage(found, learner)}",
        "importance",
    )


@TOPIC.section(
    "Every column",
    each=LEARNER,
    folded=True,
    paper="supplement",
    export=Exported("importance", "Importance"),
)
def every_column(found: Findings, view: View) -> Iterator[Block]:
    table = tables.importances(found, view.learner)
    yield table.scrolling() if len(_importances(found, view.learner)) > 4 * _MOST_DRAWN else table


def _explanation(found: Findings, name: str) -> Explanation:
    return found.evaluation.learner(name).explanation or Explanation()


@TOPIC.section(
    "The tree as rules",
    each=LEARNER,
    when=lambda view: _explanation(view.found, view.learner).rules,
)
def rules(found: Findings, view: View) -> Iterator[Block]:
    known = _explanation(found, view.learner)
    yield Text(known.rules, "code")
    yield Text(
        f"A tree that is shown as rules was grown on {fitted_rows(known)}, so its counts are "
        "optimistic, and other rows could give other cut points. A missing number counts as its "
        "column's median.",
        "small",
    )


def _with_words(view: View) -> list[str]:
    """One for each set of columns: the learner that is looked at, or else the best."""
    found, chosen = view.found, view.chosen.get("learner")
    names = (each.name for each in found.evaluation.working if _explanation(found, each.name).words)
    first: dict[tuple[str, ...], str] = {}
    for name in sorted(names, key=lambda each: (each != chosen, place_of(found, each))):
        first.setdefault(found.evaluation.learner(name).columns, name)
    return list(first.values())


@TOPIC.section("The words for each class", when=_with_words, shown=~DOWNLOADS)
def words(found: Findings, view: View) -> Iterator[Block]:
    name = _with_words(view)[0]
    yield tables.words_by_class(found, name)
    yield Text(
        f"The words and pairs of words that weigh most in {name}, the weightiest first, when it "
        f"is fitted on {fitted_rows(_explanation(found, name))}. Other rows would change the list, "
        "most of all its end.",
        "small",
    )


TOPIC.add_table(
    Exported("words", "Words", lists_data=True),
    lambda view: stacked([tables.words(view.found, name) for name in _with_words(view)]),
    when=_with_words,
)


def _with_odds(found: Findings) -> list[str]:
    return [each.name for each in found.evaluation.working if _explanation(found, each.name).terms]


def _regressions(view: View) -> list[str]:
    """One for each set of columns, since the settings change no odds ratio. The widest leads."""
    found, chosen = view.found, view.chosen.get("learner")
    columns = {name: found.evaluation.learner(name).columns for name in _with_odds(found)}
    first: dict[tuple[str, ...], str] = {}
    for name in sorted(columns, key=lambda e: (e != chosen, -len(columns[e]), place_of(found, e))):
        first.setdefault(columns[name], name)
    return list(first.values())


def _odds_answer(found: Findings, name: str, ratios: Sequence[OddsRatio]) -> str:
    """The ratio whose interval is furthest from 1, for its width, stands for the table."""
    label = quote(found.evaluation.classes[found.positive_index])
    clearest = max(ratios, key=lambda each: each.clarity)
    if clearest.clarity <= 1:
        return f"In {name}, no odds ratio below is shown to differ from 1."
    term, (value, within) = clearest.term, tables.ratio_words(clearest)
    if term.level is not None:
        change = f"is {quote(term.level)} rather than {quote(term.reference)}"
    elif term.unit == "unit":
        change = f"is {wording.threshold(term.step)} higher"
    else:
        change = "is 1 rather than 0" if term.unit == FLAG else f"is 1 {term.unit} later"
    return (
        f"In {name}, the odds of {label} are {value} times as high when {quote(term.column)} "
        f"{change} ({wording.level(found.question.confidence)} interval {within})."
    )


@TOPIC.section("Odds ratios", when=_regressions, shown=~DOWNLOADS)
def odds(found: Findings, view: View) -> Iterator[Block]:
    evaluation, name = found.evaluation, _regressions(view)[0]
    ratios = odds_ratios(evaluation, found.question, name)
    yield Text(_odds_answer(found, name, ratios), "answer")
    yield tables.odds(found, name).titled(f"Odds ratios of {name}")
    if apart := list(dict.fromkeys(each.term.column for each in ratios if each.separates)):
        who = f"{listing(apart, most=_MOST_NAMED)} {agree(len(apart), 'tells', 'tell')}"
        if apart[1:] and all(each.value is None for each in ratios):
            who = "One of the columns, or several together, can tell"
        yield Text(
            f"{who} the classes apart without error in some or all rows, so no finite odds ratio "
            "fits. Merge rare categories, use fewer columns, or collect more rows.",
            "note",
        )
    yield Text(
        f"The odds are the chance of {quote(evaluation.classes[found.positive_index])} divided by "
        "the chance of anything else. Each change multiplies them by its ratio, with the other "
        "columns held constant: above 1 they rise, and below 1 they fall. An interval that "
        "includes 1 could be chance. A ratio shows a link, not a cause.",
        "small",
    )


@TOPIC.section(
    "Odds ratios with other columns",
    when=lambda view: _regressions(view)[1:],
    shown=~DOWNLOADS,
    folded=True,
)
def other_odds(found: Findings, view: View) -> Iterator[Block]:
    for name in _regressions(view)[1:]:
        yield Text(name)
        yield tables.odds(found, name).titled(f"Odds ratios of {name}")


@TOPIC.section("How the odds ratios were fitted", when=_regressions, shown=~DOWNLOADS, folded=True)
def odds_method(found: Findings, view: View) -> Iterator[Block]:
    rows = fitted_rows(_explanation(found, _regressions(view)[0]))
    related = "" if found.evaluation.clusters is None else " and allow for related rows"
    yield Text(
        f"They come from a logistic regression on {rows} without a penalty or class weights, as a "
        "statistics program fits it. The validated model has a penalty, which pulls its own ratios "
        f"towards 1. The intervals are Wald's{related}, each for its own line, so among many lines "
        "a few exclude 1 by chance.",
        "detail",
    )


TOPIC.add_table(
    Exported(
        "odds_ratios",
        "Odds ratios",
        lists_data=True,
        without_cells=lambda view: _with_odds(view.found),
    ),
    lambda view: stacked([tables.odds(view.found, name) for name in _with_odds(view.found)]),
    when=lambda view: _with_odds(view.found),
)


def _unexplained(view: View) -> Iterator[str]:
    evaluation = view.found.evaluation
    for each in evaluation.working:
        kind, known = LEARNERS.get((each.spec or "").partition(":")[0]), each.explanation
        has_odds = kind and kind.has_odds
        if known and known.obstacle:
            which = f" for {each.name}" if _with_odds(view.found) else ""
            yield f"There are no odds ratios{which}. {known.obstacle}"
        elif known and known.withheld:
            what = "The odds ratios of categories" if has_odds else "A tree's rules"
            texts = (i.kind == "text" and i.name in each.columns for i in evaluation.inputs)
            what = "The words" if kind and kind.weighs_words and any(texts) else what
            yield f"{what} were left out with the data, since they quote its values."
        elif has_odds and not known and not evaluation.design_info.separate:
            yield "This result was saved without its odds ratios. Run again to see them."


@TOPIC.section(when=lambda view: any(_unexplained(view)))
def unexplained(found: Findings, view: View) -> Iterator[Block]:
    return (Text(each, "note") for each in dict.fromkeys(_unexplained(view)))
