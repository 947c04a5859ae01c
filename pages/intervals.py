"""How sure each score is."""

import streamlit as st

from assess_core.findings import details, wording
from assess_core.lessons.working import score_working
from assess_core.output import tables
from assess_core.output.charts import scores
from pages._shared import results, shell, ui, widgets
from pages._shared.working import show_working

shell.enter()
findings = results.begin_one("Intervals")
if not findings.ranking:
    ui.say(findings.headline, "note")
    st.stop()

with st.container(horizontal=True, gap="large"):
    name = results.learner(findings.ranking)
    results.confidence_slider()
ui.say(findings.score_text(name), "answer")
ui.chart(scores.score_forest(findings), "Each learner's score with its interval")
st.caption(
    f"Intervals made this way hold the true value in about "
    f"{wording.level(findings.question.confidence)} of experiments. "
    "Two that overlap can still differ: Verdicts tests the gap itself."
)
ui.text_table(tables.interval_table(findings))
if record := details.coverage(findings):
    ui.say(record.text, "warning" if record.broke else "note")
show_working(score_working(findings, name))

if proportion := details.proportion_of(findings, name):
    st.subheader("Three textbook intervals for a share")
    ui.say(f"{name}. {proportion.text}")
    ui.chart(
        scores.proportion_forest(findings, name, proportion), "Normal, Wilson and exact intervals"
    )
    if findings.evaluation.design_info.trained_once:
        methods = {None: "Wilson", "exact": "Exact", "normal": "Normal"}
        widgets.select("Use on every page", methods, results.question(), "interval", width=220)
    else:
        st.caption(
            "These three take every validation row for an independent trial. Here the rows lean "
            "on each other, which is why the interval at the top is wider."
        )
ui.onward("verdicts", "to see which gaps are real")
