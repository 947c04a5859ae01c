"""Inside the training: the values that tuning chose, and learning curves."""

from dataclasses import replace

import streamlit as st

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import training
from assess_core.output import captions, tables
from assess_core.output.charts import scores
from assess_core.output.charts.curves import learning_curve, validation_curve
from pages._shared import results, runs, shell, ui, visit, workspace
from pages._shared.visit import Visit

shell.enter()
findings = results.begin_one("Tuning and curves", metric=False)
learners = training.trained(findings.evaluation)
if not learners:
    ui.say("These models were trained elsewhere, so there is no training to look into.", "note")
    ui.onward("share", "to pass the result on")
    st.stop()

owner = visit.current()
entry = results.entry()
tuned_first = sorted(learners, key=lambda each: (each.search is None, each.rounds_curve is None))
name = results.learner([each.name for each in tuned_first])
learner = findings.evaluation.learner(name)

if learner.search:
    outcome = training.tuning_outcome(findings, name)
    ui.say(outcome.text, "answer")
    st.subheader("Validation curve")
    ui.chart(validation_curve(findings, name, outcome), "The inner score of each value tried")
    st.caption(captions.TUNING)
    with st.expander("The value chosen in each split"):
        ui.table(tables.chosen_table(findings.evaluation, name))

if learner.rounds_curve:
    st.subheader("Error as rounds are added")
    ui.chart(learning_curve(findings, learner, learner.rounds_curve, "Rounds"), "Error by round")
    st.caption(captions.ROUNDS)

if learner.size_curve:
    st.subheader("Error as the training set grows")
    ui.chart(
        learning_curve(findings, learner, learner.size_curve, "Training rows"),
        "Error by training set size",
    )
    st.caption(captions.SIZES)
elif entry.plan is not None:
    st.subheader("Would more data help?")
    plan = replace(entry.plan, size_curves=True)

    def keep(visitor: Visit, evaluations: list[Evaluation]) -> None:
        if entry.signature == workspace.signature(visitor):
            visitor.part("experiment")["size_curves"] = True
        entry.result, entry.plan, entry.signature = evaluations[0], plan, plan.signature

    if st.button("Draw error by training set size", disabled=owner.job is not None):
        with ui.mendable():
            runs.start([plan], keep, replaces=False)
            st.rerun()

if learner.model_text:
    st.subheader("The model of the first split")
    st.code(learner.model_text, language=None, wrap_lines=True)

st.subheader("Overfitting at a glance")
ui.chart(scores.training_and_validation(findings), "Training and validation error of each learner")
st.caption(captions.OVERFITTING)
if not any(each.search for each in learners) and not owner.read_only:
    st.caption("Nothing was tuned. To tune a learner, open its settings on the Experiment page.")
ui.onward("share", "to pass the result on")
