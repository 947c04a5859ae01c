"""Choose the table, and say what its columns are for."""

import streamlit as st

from assess_core.data.phrases import join
from assess_core.data.reading.bundled import EVERY_BUNDLED
from assess_core.data.reading.files import KNOWN_FORMATS
from assess_core.data.roles import Roles
from assess_core.errors import AssessError
from assess_core.experiment.sources import Source
from assess_core.findings.planning import size_caution
from assess_core.output.charts.scores import class_balance
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import (
    batches,
    columns,
    decisions,
    files,
    marks,
    reading,
    runs,
    widgets,
    workspace,
)
from pages._shared.session import choices, visit
from pages._shared.session.questions import QuestionStore
from pages._shared.session.visit import Upload
from pages._shared.shell import frame

frame.enter()
owner = visit.own()


def pick_source() -> Source | None:
    """None if there is no table yet, or if there are several."""
    choice = owner.part("data")
    # The link that was followed says what the next file holds. It ends on leaving the page.
    if announced := st.query_params.get("own"):
        choice["origin"] = "upload"

    def arrived(upload: Upload | None = None) -> None:
        st.query_params.pop("own", None)
        if upload and announced in ("predictions", "marks"):
            upload.settings["holds"] = announced

    origins = {"upload": "My own file", "bundled": "A bundled data set"}
    label = "Where the data comes from"
    if widgets.switch(label, origins, choice, "origin", then=lambda _: arrived()) == "upload":
        label = "Upload a table, or a file for each model together"
        held = files.uploader(owner, "data", label, together=True, then=arrived)
        found = None if held[1:] else files.only_file(owner, "data", held)
        return found[1] if found else None
    key = widgets.select(
        "Data set",
        {k: each.title for k, each in EVERY_BUNDLED.items()},
        choice,
        "bundled",
        width=320,
    )
    entry = EVERY_BUNDLED[key]
    ui.say(f"{entry.description} By {entry.credit}; {entry.licence}.", "small")
    return workspace.bundled(key)


def positive_control(classes: tuple[str, ...], default: str, pair: bool) -> None:
    def pass_on(label: str | None) -> None:
        if owner.current and owner.current.signature == workspace.signature(owner):
            QuestionStore(owner.current).change(positive=label)

    offered: dict[str | None, str] = {} if pair else {None: "All, averaged"}
    offered |= {label: label for label in classes}
    help_text = "The class that you are looking for, such as the illness or the fraud."
    first = default if pair else None
    widgets.select(
        "Positive class", offered, settings, "positive", first, then=pass_on, help=help_text
    )


def lapsed_positive(classes: tuple[str, ...]) -> None:
    if (chosen := settings.get("positive")) and chosen not in classes:
        ui.say(f"You chose “{chosen}” as the positive class, but no row has it now.", "warning")


def what_will_run() -> None:
    """Compare uses the Experiment page's settings, so they are shown here."""
    try:
        plan = workspace.plan(owner)
    except AssessError as error:
        if error.choices:
            decisions.problem(error, settings, "plan")
            return
        ui.say(f"The experiment cannot run as it is set. {error}", "error")
        ui.link("experiment", "Change the learners or the scheme")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        compare = st.button("Compare learners", type="primary", icon=":material/play_arrow:")
        ui.link("experiment", "or choose the learners and the scheme first")
    ui.say(f"{join([each.name for each in plan.learners])} · {plan.description}", "small")
    if compare:
        with ui.showing_errors():
            if runs.long_run_notice(plan):
                ui.go_to("experiment")
            runs.start_experiment()


def examples() -> None:
    data, problem = None, None
    try:
        data = workspace.dataset(owner)
    except AssessError as error:
        problem = error
    with st.container(horizontal=True):
        guess = data.target if data else names[-1]
        target = widgets.select(
            "Class column",
            names,
            settings,
            "target",
            guess,
            help="What the learners are to predict.",
            then=lambda _: settings.pop("positive", None),
        )
        if data:
            positive_control(data.classes, data.positive, len(data.classes) == 2)
        widgets.several(
            "Leave out",
            [n for n in names if n != target],
            settings,
            "exclude",
            placeholder="No column",
        )
    if problem:
        decisions.problem(problem, settings)
    if is_upload:
        files.bring_forward(
            owner.uploads["data"][0], [problem] if problem else data.notices if data else ()
        )
    if data:
        lapsed_positive(data.classes)
    ui.notices(choices.displaced(settings))
    if not is_upload:
        decisions.chosen(settings)
    decisions.notices((n for n in data.notices if n.kind != "leak") if data else (), settings)
    stuck = bool(problem and not problem.choices and problem.setting != "target")
    with st.expander("Column types and other roles", expanded=stuck):
        columns.type_control(table, settings, target if problem else None)
        columns.more_roles(table, settings, target, data.roles if data else Roles())
    if data is None:
        columns.preview(table)
        return
    what_will_run()
    if shortage := size_caution(data):
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(shortage, "small")
            ui.link("calculator", "Plan a study", query_params={"tool": "plan"})
    left, right = st.columns([3, 2], gap="medium")
    with left:
        columns.preview(table, data)
    with right:
        st.subheader("Class balance")
        ui.chart(class_balance(data.classes, data.truth), "Rows in each class")


def judge_button(label: str, made: object) -> None:
    if made and st.button(label, type="primary", icon=":material/play_arrow:"):
        with ui.showing_errors():
            runs.judge_made_elsewhere()


def predictions(source: Source) -> None:
    if made := reading.view(owner.cache, source, settings, positive_control):
        lapsed_positive(made.classes)
    judge_button("Judge the predictions", made)


def several_files() -> None:
    batches.listing(owner)
    holds = reading.holds_control(settings, workspace.holds(owner), ("predictions", "marks"))
    decisions.chosen(settings)
    with ui.showing_errors():
        if holds == "marks":
            judge_button("Judge the marks", marks.view(owner.cache, batches.batch(owner), settings))
        else:
            judge_button("Judge the predictions", batches.view(owner, settings))


st.title("Data")
source = pick_source()
settings = workspace.table_settings(owner)
if workspace.has_batch(owner):
    several_files()
    st.stop()
if source is None:
    ui.say(
        f"{KNOWN_FORMATS} One row for each example, prediction or marked item. For a class's "
        "hand-in, drop all the files and the answer key at once.",
        "small",
    )
    st.stop()

table, holds = source.table, workspace.holds(owner)
names, is_upload = list(table.kinds), not source.origin.bundled
with st.container(horizontal=True, vertical_alignment="center"):
    ui.say(previews.shape(table))
    if is_upload:
        reading.holds_control(settings, holds)
if holds == "examples":
    examples()
else:
    if holds == "marks":
        judge_button("Judge the marks", marks.view(owner.cache, source, settings))
    else:
        predictions(source)
    columns.preview(table)
