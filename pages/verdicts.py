"""Every pair of learners: is the gap real?"""

import streamlit as st

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import details, wording
from assess_core.findings.findings import Findings
from assess_core.findings.verdicts import Verdict
from assess_core.lessons.working import verdict_working
from assess_core.output import captions, tables
from assess_core.output.charts import verdicts as charts
from assess_core.output.report.gallery import MOST_PAIRS_DRAWN
from assess_core.stats.multiple import ADJUSTMENTS
from pages._shared import results, runs, shell, ui, visit, widgets
from pages._shared.visit import Visit
from pages._shared.working import show_working

shell.enter()
SHUFFLES = 4


def rules() -> None:
    question, percent = results.question(), found.metric.percent
    with st.container(horizontal=True, gap="medium"):
        results.confidence_slider()
        results.margin_box(percent)
        names = {key: name for key, (name, _) in ADJUSTMENTS.items()}
        help_text = (
            "With many pairs, one may pass by luck. The adjustment makes each test stricter."
        )
        widgets.select(
            "Adjustment for many pairs", names, question, "adjust", width=220, help=help_text
        )
    if tests := found.offered_tests:
        titles: dict[str | None, str] = {None: f"{tests[0].title} (recommended)"}
        titles |= {test.key: test.title for test in tests[1:]}
        widgets.select(
            "Test",
            titles,
            question,
            "test",
            width=520,
            help="The design picks the test. The others are here to compare with.",
        )


def shuffles(findings: Findings, verdict: Verdict) -> None:
    entry = results.entry()
    if not entry.shuffles and (entry.plan is None or not entry.plan.scheme.shuffled):
        return
    st.subheader("Would another shuffle change this?")
    if entry.shuffles:
        every = details.across_shuffles(findings, entry.shuffles)
        ui.say(details.shuffle_text(every, verdict))
        ui.chart(
            charts.shuffle_forest(findings, details.shuffle_verdicts(every, verdict)),
            "The gap under each seed",
        )
        return

    def keep(_: Visit, evaluations: list[Evaluation]) -> None:
        entry.shuffles = evaluations

    st.caption(f"Runs the experiment {SHUFFLES} more times, with the rows shuffled differently.")
    if entry.plan and st.button("Try other shuffles", disabled=visit.current().job is not None):
        with ui.mendable():
            runs.start(entry.plan.reshuffled(SHUFFLES), keep, replaces=False)
            st.rerun()


found = results.begin("Verdicts")
if not found.verdicts:
    ui.say("A verdict takes two learners, and there is only one here.")
    if not visit.current().read_only:
        ui.link("experiment", "Add another on the Experiment page")
    st.stop()

ui.say(found.headline, "answer")
ui.notices(notice for notice in found.notices if notice.serious)
if isinstance(found, Findings) and (overall := details.overall_text(found)):
    ui.say(overall)
with st.expander("Change the confidence, the margin or the test"):
    rules()

few = len(found.verdicts) <= MOST_PAIRS_DRAWN
order = found.ranking
if len(order) > 1:
    st.subheader("Gaps, with their intervals")
    only = None if few else results.learner(order)
    ui.chart(charts.gap_forest(found, only), "The gap in each pair with its interval")
    st.caption(captions.GAPS)
if len(order) > 2:
    st.subheader("Every pair")
    ui.chart(charts.verdict_matrix(found), "Which learner beats which")
    st.caption(captions.MATRIX)
ui.text_table(tables.verdict_table(found))
st.caption(
    "p is how often luck alone would give a gap this large between equally good learners. A pair "
    f"is decided when its adjusted p is below {wording.significance(found.question.confidence)}."
)

st.subheader("One pair in full")
pairs = {place: f"{v.a} and {v.b}" for place, v in enumerate(found.verdicts)}
verdict = found.verdicts[widgets.select("Pair", pairs, results.view(), "pair", width=520)]
ui.say(verdict.text)
if verdict.difference is not None:
    show_working(verdict_working(found, verdict))
if isinstance(found, Findings) and verdict.difference is not None:
    for remark in details.pair_remarks(found, verdict):
        ui.say(remark)
    if record := details.false_alarms(found, verdict.test_key):
        ui.say(record.text, "note")
    with st.expander("What other tests say, and how often each cries wolf"):
        ui.text_table(tables.opinion_table(found, verdict))
    shuffles(found, verdict)
ui.onward("decisions" if isinstance(found, Findings) else "share", "to put the result to use")
