"""Inside the training: the values that tuning chose, and learning curves."""

import streamlit as st

from assess_core.findings.details import training
from pages._shared import ui
from pages._shared.controls import runs
from pages._shared.results import header, sections
from pages._shared.session import visit
from pages._shared.shell import frame

frame.enter()
page = header.begin("Tuning and curves", metric=False, one_data_set=True)
owner, entry, learners = visit.current(), header.entry(), training.trained(page.found.evaluation)
sections.draw("training", page)

plan = runs.plan_of(entry)
if plan is not None and learners and not any(each.size_curve for each in learners):
    st.subheader("Would more data help?")
    if st.button("Draw error by training set size", disabled=owner.job is not None):
        runs.extend(entry, plan, "size_curves")

if not learners:
    ui.say("These models were trained elsewhere, so there is no training to look into.", "note")
elif not any(each.search for each in learners) and not owner.read_only:
    st.caption("Nothing was tuned. To tune a learner, open its settings on the Experiment page.")
