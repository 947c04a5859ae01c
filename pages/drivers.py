"""What drives a model: permutation importance, odds ratios, rules, and whether a column helps."""

from functools import partial

import streamlit as st

from assess_core.experiment.learners.learner import parse_learner
from assess_core.findings.details import training
from assess_core.output.sections import equation
from assess_core.output.sections.section import View
from assess_core.output.writers.risk_workbook import risk_workbook
from pages._shared import ui
from pages._shared.controls import runs, widgets
from pages._shared.results import header, sections
from pages._shared.session import visit
from pages._shared.shell import frame

SMALL_TREE = "tree:max_depth=3"

frame.enter()
page = header.begin("What drives it", metric="look", one_data_set=True)
owner, entry, learners = visit.current(), header.entry(), training.trained(page.found.evaluation)


def regression_control(view: View) -> View:
    names = equation.regressions(view)
    if names[1:]:
        chosen = widgets.select(
            "Equation of", sorted(names), sections.choices(), "equation", names[0], width=300
        )
        view = view.choosing(equation=chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        make = partial(risk_workbook, view.study, equation.regressions(view)[0])
        header.download("Download as a workbook", make, "-risk.xlsx")
        ui.say("In Excel, type a case's values to get its risk.", "small")
    return view


sections.draw("drivers", page, above={"equation": regression_control})
plan, busy = runs.plan_of(entry), owner.job is not None

if not learners:
    ui.say(
        "These models were trained elsewhere, so Assess cannot measure which columns they use.",
        "note",
    )
elif not any(each.permuted for each in learners):
    st.subheader("Permutation importance")
    ui.say(
        "Permutation importance shows which columns a model relies on. Assess puts the values of "
        "one column in random order, in rows that the model has not seen, and measures how much "
        "worse the model gets. It also shows a tree as rules."
    )
    if plan is None:
        ui.say(
            "This result does not include it. Run again to see this: load its data, and tick "
            "“Measure permutation importance” under More options on the Experiment page.",
            "note",
        )
    elif st.button("Find what drives the models", type="primary", disabled=busy):
        runs.extend(entry, plan, "importance")
elif (
    plan is not None
    and not any(each.columns or (each.kind and each.kind.as_rules) for each in plan.learners)
    and st.button("Add a small tree, to read as rules", disabled=busy)
):
    sections.choices()["learner"] = parse_learner(SMALL_TREE).name
    runs.add_learner(entry, plan, SMALL_TREE)

if plan is not None and len(plan.dataset.kinds) > 1:
    ui.link("experiment", "Test whether one column helps")
