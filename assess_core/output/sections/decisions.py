"""From scores to decisions: thresholds, costs, calibration, gains and net benefit."""

from collections.abc import Iterator
from functools import partial

from assess_core.data.phrases import quote
from assess_core.findings import wording
from assess_core.findings.cutoffs.best import BestThreshold, best_threshold
from assess_core.findings.cutoffs.tables import gain_points
from assess_core.findings.details import curves, external, in_practice
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import (
    calibration_chart,
    decision_chart,
    gains_chart,
    lift_chart,
    operating_chart,
)
from assess_core.output.sections.blocks import Block, Chart, Text
from assess_core.output.sections.curves import by_auc, drawn
from assess_core.output.sections.mistakes import contingency_chart, with_contingency
from assess_core.output.sections.scores import score_chart
from assess_core.output.sections.section import (
    COMMAND,
    DOWNLOADS,
    PAGE,
    REPORT,
    Exported,
    Topic,
    View,
    each_learner,
    place_of,
)
from assess_core.output.sections.verdicts import compared
from assess_core.output.tables import cutoffs as tables
from assess_core.output.tables.kinds import interval_title, with_interval
from assess_core.output.tables.scores import side_by_side
from assess_core.stats.metrics import METRICS

TOPIC = Topic("Decisions", page="decisions", paper="results")
CALIBRATION = Topic("Calibration", page="decisions/calibration", paper="results")
BENEFITS = Topic("Gains and net benefit")
LEARNER = each_learner(curves.with_curves)
_HEADLINE_SHARE = 0.1  # of the rows, in the sentence about gains


def calibrated(view: View) -> list[str]:
    return curves.with_curves(view.found, probabilities=True)


def _calibration_of(view: View) -> list[str]:
    """The first is the one that is shown in full."""
    best_first = sorted(calibrated(view), key=partial(place_of, view.found))
    return view.chosen.get("curves") or best_first


def recalibrated(view: View) -> bool:
    """Whether there is one model to recalibrate, and its probabilities allow that."""
    found, names = curves.for_one_class(view.found), _calibration_of(view)
    fitted = bool(names) and found.score(names[0], "calibration_slope").value is not None
    return fitted and found.evaluation.design_info.trained_once


def _best(found: Findings, view: View) -> BestThreshold:
    return best_threshold(found, view.learner, _rule(view))


def _rule(view: View) -> str:
    """The one in force, or the one that a page suggests."""
    return view.found.question.best_threshold or view.chosen.get("suggested rule", "")


def _ranked(view: View) -> bool:
    return view.found.evaluation.learner(view.learner).ranked


def scored(view: View) -> list[str]:
    return curves.with_curves(view.found)


@TOPIC.section(each=LEARNER, when=_rule, shown=PAGE)
def rule_in_a_sentence(found: Findings, view: View) -> Iterator[Block]:
    cutoff = found.cutoff(view.learner)
    text = _best(found, view).text
    if cutoff is None or cutoff.rule is None:
        text = f"A suggestion, not yet in use: {text}"
    yield Text(text, "answer")


@TOPIC.section("What to expect of it", each=LEARNER, when=_rule, shown=PAGE, folded=True)
def expectation(found: Findings, view: View) -> Iterator[Block]:
    best, level = _best(found, view), wording.level(found.question.confidence)
    any_rank = view.medium is DOWNLOADS and any(each.is_rank for each in view.study.thresholds)
    yield tables.at_best(found, best, any_rank=any_rank)
    if best.low is None or best.high is None:
        return
    low, high = map(tables.threshold_kind(found, view.learner).words, (best.low, best.high))
    ends = f"the ranks {low} and {high}" if best.is_rank else f"{low} and {high}"
    yield Text(
        f"On other rows like these, the cut-off would fall between {ends} ({level} interval).",
        "detail",
    )


@TOPIC.section(
    "The best threshold",
    each=LEARNER,
    when=_rule,
    shown=~PAGE,
    brief=True,
    export=Exported("thresholds", "Best thresholds"),
)
def threshold(found: Findings, view: View) -> Iterator[Block]:
    yield Text(_best(found, view).text, "answer")
    if not view.brief:
        yield from expectation(found, view)
    if (cutoff := found.cutoff(view.learner)) is None or cutoff.rule is None:
        yield Text("The other results are made at the threshold that was given.", "detail")


@TOPIC.section(
    "Table of cut-offs",
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or view.found.question.sets_cutoffs,
    shown=~COMMAND,
    folded=True,
    export=Exported("cutoffs", "Cut-offs"),
    paper="supplement",
)
def cutoffs(found: Findings, view: View) -> Iterator[Block]:
    yield tables.every_cutoff(found, view.learner).scrolling()
    yield Text(
        f"Each line calls a row “{curves.for_one_class(found).positive}” at that cut-off, with "
        f"{wording.level(found.question.confidence)} intervals. A line picked by eye looks a "
        "little better here than it will on new rows.",
        "small",
    )


TOPIC.add(
    "by_hand",
    heading="Or set it by hand",
    each=LEARNER,
    when=lambda view: not _ranked(view),
    shown=PAGE,
)


@TOPIC.section(each=LEARNER, when=_ranked, shown=PAGE)
def only_ranks(found: Findings, view: View) -> Iterator[Block]:
    yield Text(
        f"The values of {view.learner} were left out with the data, and ranks stand in for them, 1 "
        "for the lowest. A rule can choose a cut-off. Setting one by hand needs the data.",
        "note",
    )


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def at_threshold(found: Findings, view: View) -> Iterator[Block]:
    if found.contingency(view.learner) is None:
        how = "Use" if _ranked(view) else "Move the slider, or use"
        yield Text(
            f"These scores are not probabilities, so no threshold is assumed. {how} the one "
            "suggested above.",
            "note",
        )
        return
    yield contingency_chart(found, view)
    if (cutoff := found.cutoff(view.learner)) and cutoff.rule:
        return  # the answer above has its scores
    found = curves.for_one_class(found)
    scores = [
        f"{metric.with_clinical_name(found.subject(metric))} is "
        + with_interval(metric, found.score(view.learner, metric.key))
        for metric in (METRICS["recall"], METRICS["precision"], METRICS["accuracy"])
    ]
    yield Text(f"As the rows are now called, {wording.listed(scores)}.")


@TOPIC.section(each=LEARNER, shown=PAGE, half_width=True)
def operating_point(found: Findings, view: View) -> Iterator[Block]:
    yield Chart(
        "The threshold's point on the ROC curve",
        partial(operating_chart, curves.for_one_class(found), view.learner),
        "A threshold set here applies on every result page, until you reset it.",
    )


@TOPIC.section(page="decisions/costs", shown=PAGE)
def costs(found: Findings, view: View) -> Iterator[Block]:
    by_cost = curves.for_one_class(found).on_metric("cost")
    yield from compared(by_cost)
    if not by_cost.recommendation:
        return
    if saving := in_practice.saving(by_cost, view.learner):
        yield Text(saving)
    yield score_chart(by_cost)
    yield Text(
        "Once a cost is changed, expected cost is on offer as a metric on the other pages.", "small"
    )


@CALIBRATION.section(when=calibrated, shown=PAGE)
def best_calibrated(found: Findings, view: View) -> Iterator[Block]:
    return compared(curves.for_one_class(found).on_metric("brier"))


@CALIBRATION.section("Calibration", when=calibrated, shown=~COMMAND)
def calibration(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, _calibration_of(view))
    found, level = curves.for_one_class(found), wording.level(found.question.confidence)
    yield Chart(
        "Calibration",
        partial(calibration_chart, found, names),
        "Of the rows given a 70% chance, 70% should be positive. A well calibrated model follows "
        f"the dotted line. The {level} intervals are those of {names[0]}, as are the histograms of "
        "the probabilities, each at a scale of its own." + remark,
        "calibration",
    )


@CALIBRATION.section(when=calibrated, shown=PAGE | REPORT)
def recalibration(found: Findings, view: View) -> Iterator[Block]:
    name, found = _calibration_of(view)[0], curves.for_one_class(found)
    observed, expected = external.observed_and_expected(found, name)
    ratio = with_interval(external.RATIO, external.observed_over_expected(found, name))
    yield Text(
        f"By the probabilities of {name}, {wording.amount(expected)} rows should be "
        f"{quote(found.positive)}, and {observed:,.0f} are. Observed over expected is {ratio}."
    )
    if recalibrated(view):
        intercept = external.recalibrated_intercept(found, name)
        slope = METRICS["calibration_slope"]
        yield Text(
            "To recalibrate it for cases like these, multiply its log odds by "
            f"{with_interval(slope, found.score(name, slope.key))} and add "
            f"{with_interval(slope, intercept)}. The recalibrated model needs validating on "
            "other rows."
        )


@CALIBRATION.section("Scores of the probabilities", when=calibrated, shown=~COMMAND)
def losses(found: Findings, view: View) -> Iterator[Block]:
    metrics = [metric for metric in METRICS.values() if metric.needs == "probabilities"]
    found, title = curves.for_one_class(found), f"With {interval_title(found)}"
    names = calibrated(view) if view.medium is not REPORT else drawn(found, calibrated(view))[0]
    yield side_by_side(found, names, metrics, title, lambda metric: metric.title)
    if len(names) < len(calibrated(view)):
        yield Text(f"These are the best {len(names)} of {len(calibrated(view)):,}.", "small")
    if view.medium is PAGE:  # the report explains every metric in one table
        yield from (Text(f"{metric.title}: {metric.help}", "small") for metric in metrics)


def _with_classes(view: View) -> bool:
    """Whether some learner calls rows by class, which costs and net benefit need."""
    return bool(with_contingency(view.found))


@BENEFITS.section(page="decisions/gains", when=scored, shown=PAGE)
def best_gains(found: Findings, view: View) -> Iterator[Block]:
    name = view.learner if view.learner in scored(view) else by_auc(found).ranking[0]
    if points := gain_points(found, name):
        point = min(points, key=lambda each: abs((each.called.value or 0) - _HEADLINE_SHARE))
        recall = with_interval(METRICS["recall"], point.scores["recall"])
        lift = wording.number(point.scores["lift"].value, 1)
        yield Text(
            f"The top {wording.percent(point.called.value)} of the rows by {name} contain {recall} "
            f"of those that are “{point.cutoff.label}”: {lift} times as many as picking at random.",
            "answer",
        )


@BENEFITS.section("Gains", page="decisions/gains", when=scored, shown=~COMMAND, half_width=True)
def gains_curve(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, scored(view))
    caption = "Work down the rows from the highest score. The dotted line is picking at random."
    yield Chart("Gains", partial(gains_chart, found, names), caption + remark, "gains")


@BENEFITS.section("Lift", page="decisions/gains", when=scored, shown=~COMMAND, half_width=True)
def lift_curve(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, scored(view))
    caption = "The share of positives in the top rows, divided by their share in all rows."
    yield Chart("Lift", partial(lift_chart, found, names), caption + remark)


@BENEFITS.section(
    "The top rows",
    page="decisions/gains",
    each=LEARNER,
    when=lambda view: view.medium is not REPORT or place_of(view.found, view.learner) == 0,
    shown=~COMMAND,
    export=Exported("gains", "Gains and lift"),
)
def gains(found: Findings, view: View) -> Iterator[Block]:
    yield tables.gains(found, view.learner)


def _by_benefit(found: Findings) -> Findings:
    return curves.for_one_class(found).on_metric("net_benefit")


@BENEFITS.section(page="decisions/benefit", when=_with_classes, shown=PAGE)
def best_benefit(found: Findings, view: View) -> Iterator[Block]:
    found = _by_benefit(found)
    yield from compared(found)
    if against := found.baseline_verdicts.get(view.learner):
        who = "all" if found.baseline_class == found.positive else "none"
        yield Text(f"The baseline is treating {who}, the better of the two. {against.statement}")


@BENEFITS.section(
    "Decision curve",
    page="decisions/benefit",
    when=lambda view: _with_classes(view) and (view.medium is PAGE or calibrated(view)),
    shown=~COMMAND,
    paper="results",
)
def decision_curve(found: Findings, view: View) -> Iterator[Block]:
    found = _by_benefit(found)
    names, remark = drawn(found, list(found.ranking) or with_contingency(found))
    yield Chart(
        "Decision curve",
        partial(decision_chart, found, names),
        "A model is worth using where its line is above both grey ones. Along a line, rows are "
        "called from that probability up; a model without probabilities keeps its calls. The "
        "points, with their intervals, are at the cut-offs in use." + remark,
        "decision",
    )


@BENEFITS.section(
    "Net benefit at each threshold probability",
    page="decisions/benefit",
    each=each_learner(partial(curves.with_curves, probabilities=True)),
    shown=PAGE | DOWNLOADS,
    folded=True,
    export=Exported("net_benefit", "Net benefit"),
)
def benefits(found: Findings, view: View) -> Iterator[Block]:
    yield tables.net_benefit(found, view.learner)
    yield Text(METRICS["net_benefit"].help, "small")


@BENEFITS.section(page="decisions/benefit", when=lambda view: not _with_classes(view), shown=PAGE)
def no_benefit(found: Findings, view: View) -> Iterator[Block]:
    note = curves.for_one_class(found).score(found.evaluation.working[0], "net_benefit").note
    yield Text(note, "note")
