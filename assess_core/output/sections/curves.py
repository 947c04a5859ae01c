"""ROC and precision-recall curves, and the areas under them."""

from collections.abc import Iterator
from functools import partial

from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import precision_recall_chart, roc_chart
from assess_core.output.sections.blocks import Block, Chart, Formulas, Text, notices
from assess_core.output.sections.scores import with_methods
from assess_core.output.sections.section import COMMAND, PAGE, Topic, View, place_of
from assess_core.output.sections.verdicts import compared
from assess_core.working.writing import score_working

TOPIC = Topic("Curves", page="roc")
_MOST_CURVES = 8


def by_auc(found: Findings) -> Findings:
    return curves.for_one_class(found).on_metric("auc")


def drawn(found: Findings, names: list[str]) -> tuple[list[str], str]:
    """As many of the learners as one chart has room for, and the end of its caption."""
    label = curves.for_one_class(found).positive  # the line of context names it, if it was chosen
    remark = "" if label == found.positive else f" The positive class is “{label}”."
    if len(names) <= _MOST_CURVES:
        return names, remark
    best = sorted(names, key=partial(place_of, found))[:_MOST_CURVES]
    return best, f"{remark} The best {len(best)} {found.result.noun}s are drawn."


def _names(view: View) -> list[str]:
    return view.chosen.get("curves") or curves.with_curves(view.found)


@TOPIC.section(when=_names, shown=PAGE)
def best_auc(found: Findings, view: View) -> Iterator[Block]:
    found = by_auc(found)
    yield from compared(found)
    yield from notices(each for each in found.notices if each.kind == "pooling")


@TOPIC.section("ROC curve", when=_names, shown=~COMMAND, paper="results", half_width=True)
def roc(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, _names(view))
    misses, one_class = view.chosen.get("misses", False), curves.for_one_class(found)
    caption = (
        "Each point is one threshold. The dotted line is guessing; the nearer the "
        f"{'bottom' if misses else 'top'} left, the better."
    )
    if misses:
        caption += " The area under this view is not the AUC."
    if curves.roc_line(one_class, names[0]).low is not None:
        caption += " A curve is the mean of the folds, and the band covers the middle 80% of them."
    draw = partial(roc_chart, one_class, names, misses=misses, band_of=view.chosen.get("band_of"))
    yield Chart("ROC curves", draw, caption + remark, "roc")


@TOPIC.section("Precision against recall", when=_names, shown=~COMMAND, half_width=True)
def precision_recall(found: Findings, view: View) -> Iterator[Block]:
    names, remark = drawn(found, _names(view))
    yield Chart(
        "Precision against recall",
        partial(precision_recall_chart, curves.for_one_class(found), names),
        "The nearer the top right, the better. It says more than ROC when positives are rare."
        + remark,
        "precision_recall",
    )


@TOPIC.section("Area under the ROC curve", when=_names, shown=PAGE)
def area(found: Findings, view: View) -> Iterator[Block]:
    found = by_auc(found)
    rest = "" if found.evaluation.two_class else " This is the chosen class against all the rest."
    yield Text(found.metric.help + rest, "small")
    yield from with_methods(found)
    yield Formulas(score_working(found, found.ranking[0]), "Show the working of the best AUC")
