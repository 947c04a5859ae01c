"""Choose the learners and the validation scheme, and run."""

import streamlit as st

from assess_core.errors import AssessError
from assess_core.experiment.running import forecast
from assess_core.findings import wording
from pages._shared import ui
from pages._shared.controls import columns, decisions, design, files, runs, widgets, workspace
from pages._shared.session import choices, visit
from pages._shared.shell import frame

frame.enter()
owner = visit.own()
st.title("Experiment")

if (holds := workspace.holds(owner)) != "examples":
    ui.say(f"Your data holds finished {holds}, so there is nothing to train.")
    ui.link("data", "Judge them on the Data page")
    st.stop()
try:
    table, data = workspace.source(owner).table, workspace.dataset(owner)
except AssessError as error:
    ui.say(f"The data is not ready. {error}")
    if error.setting == "group":  # it may have been chosen on this page
        names = list(workspace.source(owner).table.kinds)
        columns.group_control(names, workspace.table_settings(owner))
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.link("data", "Choose the data")
        if st.button("Run the example", icon=":material/play_arrow:"):
            runs.start_example()
    st.stop()

settings = workspace.table_settings(owner)
others = [name for name in table.kinds if name != data.target]
inputs = wording.counted(len(data.kinds), "input")
ui.say(
    f"{data.name} · {len(data.truth):,} rows · predicting “{data.target}” from {inputs}", "small"
)

left, right = st.columns([3, 2], gap="large")
with left:
    st.subheader("Learners")
    design.learners_and_question(owner, data)

with right:
    st.subheader("Validation")
    scheme, column = design.scheme_choice(owner), None
    if role := scheme.role:
        label, none = {
            "order": ("Order the rows by", "As in the table"),
            "sample": ("Samples named by", "Split at random"),
        }[role]
        offered, found = columns.or_none(others, none), getattr(data.roles, role)
        column = widgets.select(
            label, offered, settings, role, found, then=lambda _: settings.update(scheme=scheme.key)
        )
    if scheme.needs_test_file:
        held = settings.setdefault(choices.TEST_FILE, [])
        files.one_file(owner, "test", "Upload the test file", held=held)
    design.scheme_sizes(
        owner, workspace.usual_scheme(owner, data), without="samples" if column else ""
    )
    design.tuning(owner, workspace.running_rows(owner, data))
    with st.expander("More options"):
        design.seed(owner)
        columns.group_control(others, settings, data.roles.group)
        help_text = "Also trains on smaller parts of the data. See the page “Tuning and curves”."
        widgets.tick(
            "Add curves by training set size",
            owner.part("experiment"),
            "size_curves",
            help=help_text,
        )
        widgets.tick(
            "Measure permutation importance",
            owner.part("experiment"),
            "importance",
            help="Finds which columns each model relies on. See the page “What drives it”.",
        )

    decisions.chosen(settings)
    with decisions.settling(settings):
        plan = workspace.plan(owner)
        decisions.notices((n for n in plan.notices if n.serious or n not in data.notices), settings)
        ui.notices(forecast.unusable_value_notices(plan))
        runs.check_time(owner, [plan])
        long_run = runs.long_run_notice(plan)
        ui.notices(filter(None, [long_run, forecast.memory_notice(plan)]))
        if st.button(
            "Run anyway" if long_run else "Run",
            type="secondary" if long_run else "primary",
            icon=":material/play_arrow:",
            width="stretch",
        ):
            runs.start_experiment()
        if scheme.stratified:
            st.caption("All learners get the same random splits, with the classes in proportion.")
        else:
            st.caption("All learners get the same splits.")
