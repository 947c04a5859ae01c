"""ROC and precision-recall curves, and the areas under them."""

import streamlit as st

from assess_core.findings import curves
from assess_core.lessons.working import score_working
from assess_core.output import captions, tables
from assess_core.output.charts.curves import precision_recall_chart, roc_chart
from assess_core.stats.metrics import METRICS
from pages._shared import results, shell, ui, widgets
from pages._shared.working import show_working

shell.enter()
findings = curves.for_one_class(results.begin_one("ROC and AUC", metric=False, one_class=True))
view, names = results.view(), curves.with_curves(findings)
if not names:
    ui.say(
        f"There is no curve to draw. {findings.score(findings.evaluation.working[0], 'auc').note}",
        "note",
    )
    ui.onward("intervals", "to see how sure each score is")
    st.stop()

findings = findings.asking(metric="auc")
ui.say(findings.headline, "answer")
ui.notices(n for n in findings.notices if n.kind == "pooling")
if len(names) > 4:
    names = widgets.several("Curves to draw", names, view, "curves", findings.ranking[:4]) or names

left, right = st.columns(2, gap="large")
with left:
    st.subheader("ROC curve")
    misses, spread = view.get("misses", False), widgets.chosen(view, "learner", names)
    ui.chart(roc_chart(findings, names, misses=misses, spread=spread), "ROC curves")
    banded = any(curves.roc_line(findings, name).low is not None for name in names)
    st.caption(captions.roc(banded=banded, misses=misses))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if banded:
            widgets.select("Spread over folds of", names, view, "learner", width=220)
        widgets.tick(
            "Show misses instead",
            view,
            "misses",
            help="The false negative rate: the same curve upside down.",
        )
with right:
    st.subheader("Precision against recall")
    ui.chart(precision_recall_chart(findings, names), "Precision-recall curves")
    st.caption(captions.PRECISION)

st.subheader("Area under the ROC curve")
against = (
    " This is the chosen class against all the rest." if not findings.evaluation.two_class else ""
)
st.caption(METRICS["auc"].help + against)
ui.text_table(tables.interval_table(findings))
show_working(score_working(findings, findings.ranking[0]), "Show the working of the best AUC")
ui.onward("intervals", "to see how sure each score is")
