"""Choose the table, and say what its columns are for."""

import streamlit as st

from assess_core.data.phrases import join
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.reading.files import KNOWN_FORMATS
from assess_core.data.roles import Roles
from assess_core.errors import AssessError
from assess_core.experiment.sources import Source
from assess_core.output.charts.scores import class_balance
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import columns, decisions, files, reading, runs, widgets, workspace
from pages._shared.session import choices, visit
from pages._shared.session.questions import QuestionStore
from pages._shared.session.visit import Upload
from pages._shared.shell import frame

frame.enter()
owner = visit.own()


def pick_source() -> Source | None:
    choice = owner.part("data")
    # The link that was followed says what the next file holds. It ends on leaving the page.
    if announced := st.query_params.get("own"):
        choice["origin"] = "upload"

    def arrived(upload: Upload | None = None) -> None:
        st.query_params.pop("own", None)
        if upload and announced == "predictions":
            upload.settings["holds"] = announced

    origins = {"upload": "My own file", "bundled": "A bundled data set"}
    label = "Where the data comes from"
    if widgets.switch(label, origins, choice, "origin", then=lambda _: arrived()) == "upload":
        found = files.one_file(owner, "data", "Upload a table", then=arrived)
        return found[1] if found else None
    key = widgets.select(
        "Data set", {k: each.title for k, each in BUNDLED.items()}, choice, "bundled", width=320
    )
    entry = BUNDLED[key]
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
    left, right = st.columns([3, 2], gap="medium")
    with left:
        columns.preview(table, data)
    with right:
        st.subheader("Class balance")
        ui.chart(class_balance(data.classes, data.truth), "Rows in each class")


def predictions(source: Source) -> None:
    made = reading.view(owner.cache, source, settings, positive_control)
    if made:
        lapsed_positive(made.classes)
    if made and st.button("Judge the predictions", type="primary", icon=":material/play_arrow:"):
        with ui.showing_errors():
            runs.judge_predictions()
    columns.preview(table)


st.title("Data")
source = pick_source()
if source is None:
    ui.say(
        f"{KNOWN_FORMATS} One row for each example, or for each prediction made elsewhere.", "small"
    )
    st.stop()

table, settings = source.table, workspace.table_settings(owner)
names, is_upload = list(table.kinds), not source.origin.bundled
with st.container(horizontal=True, vertical_alignment="center"):
    ui.say(previews.shape(table))
    if is_upload:
        reading.holds_control(settings, guess=workspace.holds_predictions(owner))
if workspace.holds_predictions(owner):
    predictions(source)
else:
    examples()
