"""Which classes are mistaken for which, and the metrics that follow."""

import streamlit as st

from assess_core.findings import caveats, wording
from assess_core.lessons.working import score_working
from assess_core.output import captions, sentences, tables
from assess_core.output.charts import scores
from pages._shared import results, shell, ui, widgets
from pages._shared.working import show_working

shell.enter()
findings = results.begin_one("Contingency table", metric=False)
evaluation, view = findings.evaluation, results.view()
classes = evaluation.classes

names = [each.name for each in evaluation.working if findings.contingency(each) is not None]
if not names:
    ui.say(findings.score(evaluation.working[0], "recall").note, "note")
    if evaluation.design != "counts":
        ui.link("decisions", "Choose a threshold")
    st.stop()

ui.notices(filter(None, [caveats.imbalance(evaluation)]))
ui.notices(notice for notice in findings.caveats if notice.kind == "threshold_set")
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = results.learner(names)
    shares = widgets.switch("Show", scores.SHARES, view, "shares")
ui.say(sentences.contingency_text(findings, name), "answer")

chart_key = "Contingency table"


def pick_cell() -> None:
    for point in st.session_state[f"chart {chart_key}"].selection.points:
        view.update(true=classes[int(point["y"])], predicted=classes[int(point["x"])])


left, right = st.columns(2, gap="large") if len(classes) <= 6 else (st.container(), st.container())
with left:
    figure = scores.contingency_map(
        findings.contingency(name) or [], classes, shares, evaluation.repeat_count
    )
    ui.chart(figure, chart_key, on_select=pick_cell, selection_mode="points")
    st.caption(f"{captions.contingency(evaluation.repeat_count)} Click a cell to list its rows.")
with right:
    worst = sentences.commonest_mistake(findings, name) or (classes[0], classes[0])
    with st.container(horizontal=True):
        true = widgets.select("Rows that are", classes, view, "true", worst[0])
        predicted = widgets.select("and were called", classes, view, "predicted", worst[1])
    count, rows = tables.cell_rows(findings, name, classes.index(true), classes.index(predicted))
    if count and "counts" not in evaluation.recipe:
        ui.table(rows, height=min(245, 38 + 35 * len(rows)))
    shown = f" The first {len(rows):,} are listed." if len(rows) < count else ""
    st.caption(f"{wording.counted(count, 'different row')} in this cell.{shown}")

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Metrics", width="stretch")
    betas = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
    help_text = "Above 1 recall counts more in F, below 1 precision does."
    widgets.steps(
        "β of the F measure",
        betas,
        results.question(),
        "beta",
        1.0,
        format_func="{:g}".format,
        width=300,
        help=help_text,
    )
ui.text_table(tables.metric_table(findings, name, tables.count_metrics(findings)))
show_working(score_working(findings, name, "f_beta"), "Show the working of F")

by_class = st.expander(
    "Class by class, with macro and micro averages",
    len(classes) in range(3, 13),
    key="by class",
    on_change="rerun",
)
if by_class.open:
    with by_class:
        ui.text_table(tables.class_table(findings, name))
        st.caption("Macro gives every class the same say. Micro gives every row the same say.")
ui.onward("roc", "to see how well the scores rank the rows")
