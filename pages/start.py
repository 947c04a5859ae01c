"""What Assess is, and the example. It draws before the heavy libraries have loaded."""

import streamlit as st

from assess_core.server import uploads
from pages._shared import ui
from pages._shared.session import background, shared_study, visit
from pages._shared.shell import frame, recent

frame.enter()

st.title("How good is this classifier, and is that one really better?")
ui.say(
    "Assess tests learners on rows they have not seen, puts an interval on every number, picks "
    "the statistical test that suits your design, and gives its verdict in plain words."
)

recent.whose()
with ui.showing_errors():
    recent.listing()

with st.container(border=True):
    st.subheader("See it work")
    ui.say(
        "Does boosting help? Compare AdaBoost with a one-question stump and a full decision tree, "
        "on the 351 radar echoes of the Ionosphere data."
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        example = st.button("Run the example", type="primary", icon=":material/play_arrow:")
        prompts = st.button(
            "Or compare three prompts (invented marks)",
            type="tertiary",
            icon=":material/play_arrow:",
        )
    if example or prompts:
        with st.spinner("Getting ready…"):
            background.wait_for_warm_up()
            from pages._shared.controls import runs
        (runs.start_example if example else runs.show_example_marks)()

own, made, learn = st.columns(3, border=True)
with own:
    st.subheader("I have data")
    ui.say("A table with a row for each example and a column for its class.")
    ui.link("data", "Use my own data", query_params={"own": "examples"})
    ui.link("calculator", "Plan how many rows", query_params={"tool": "plan"})
with made:
    st.subheader("I have results")
    ui.say("Predictions, marks of prompts, error counts or scores, made elsewhere.")
    ui.link("data", "Predictions", query_params={"own": "predictions"})
    ui.link("data", "Marks", query_params={"own": "marks"})
    ui.link("samples", "Counts")
    ui.link("many", "Scores", query_params={"own": "scores"})
with learn:
    st.subheader("I want to learn")
    ui.say("Ten short lessons with sliders, from true error to the winner's curse.")
    ui.link("learn_true_error", "Begin the lessons")
    ui.link("lessons", "All the lessons")

with st.expander("Open a saved study or model"):
    if upload := st.file_uploader("A saved study (.assess) or model (.assess-model)"):
        background.wait_for_warm_up()
        from assess_core.storage.models.file import is_model
        from assess_core.storage.studies.file import read_study
        from pages._shared.results import saved_model

        with ui.showing_errors():
            if of_model := is_model(upload.getvalue(), upload.name):
                saved_model.keep(visit.own(), visit.Upload(upload.name, upload.getvalue()))
            else:
                study = read_study(upload.getvalue(), upload.name)
                visit.own().add(shared_study.entry_of(study, study.title or upload.name))
            uploads.release(upload.file_id)
            ui.go_to("predict" if of_model else "summary")

ui.say(recent.terms(), "small")
