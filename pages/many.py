"""The same learners over many data sets, run here or uploaded as a table of scores."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from assess_core.api import evaluating
from assess_core.data.reading.bundled import BUNDLED
from assess_core.data.roles import Dataset, ScoreRoles
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.plan import make_plan
from assess_core.experiment.schemes import KFold
from assess_core.experiment.sources import Source
from assess_core.findings.question import Question
from assess_core.findings.verdicts.advice import too_few_data_sets
from assess_core.options import options_of
from assess_core.output.tables import previews
from pages._shared import ui
from pages._shared.controls import decisions, design, files, runs, widgets, workspace
from pages._shared.session import visit
from pages._shared.session.visit import Upload, Visit
from pages._shared.shell import frame

_SCORE_SETTINGS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "higher_is_better": ("Better scores are", {True: "Higher", False: "Lower, as with errors"}),
    "learners_in": ("The learners are in", options_of(ScoreRoles)["learners_in"].choices),
    "rescale": ("Far larger columns are", {True: "Percentages", False: "As written"}),
}

frame.enter()
owner = visit.own()
store = owner.part("many")
shown = widgets.scratch(store)
if st.query_params.pop("own", None):
    store["mode"] = "table"
# Two to begin with, since the bundled data sets are too few to decide the pairs of three.
learner_rows = store.setdefault("learners", workspace.first_two_learners(owner))


def own_file(upload: Upload, uploads: list[Upload]) -> tuple[Source, Dataset | None] | None:
    with st.container(border=True):
        files.name_row(owner, "many", uploads, upload)
        source = files.source_of(upload)
        data = source and design.side_dataset(upload, source)
        return (source, data) if source and data else None


def run_here() -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader("Learners")
        design.learners(learner_rows)
    with right:
        st.subheader("Data sets")
        titles = {key: entry.title for key, entry in BUNDLED.items()}
        keys = widgets.several(
            "Bundled", list(titles), store, "bundled", list(titles), format_func=titles.get
        )
        uploads = files.uploader(owner, "many", "Your own files", many=True)
        own = [own_file(upload, uploads) for upload in uploads]
        design.tuning(owner, learner_rows)
        st.caption("Each gets 10-fold cross-validation, or a split by time if its rows need one.")
        sets = [*((workspace.bundled(key), None) for key in keys), *filter(None, own)]
        if len(sets) < 2:
            ui.say("Choose at least two data sets.", "note")
        elif learner_rows[1:] and (
            few := too_few_data_sets(len(sets), len(learner_rows), Question())
        ):
            ui.say(few.text, "note")
        anyway = shown.get("long") and widgets.tick("Run it however long it takes", shown, "anyway")
        if not st.button(
            "Run",
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=len(sets) < 2 or None in own,
        ):
            return
        with ui.showing_errors():
            start(sets, bool(anyway))


def start(sets: list[tuple[Source, Dataset | None]], anyway: bool) -> None:
    learners, plans = list(map(workspace.learner_of, learner_rows)), []
    if len(learners) < 2:
        raise AssessError("A ranking takes at least two learners. Add another.")
    files.check_distinct((source for source, _ in sets), "Remove one, or it would count twice.")
    for source, data in sets:
        try:
            plans.append(
                make_plan(
                    source,
                    learners,
                    dataset=data,
                    scheme=design.side_scheme(data, KFold(10)),
                    seed=workspace.seed(owner),
                    tuning=workspace.tuning(owner, learner_rows),
                )
            )
            plans[-1].check()
            runs.check_time(owner, plans)
            notice = None if anyway else runs.long_run_notice(plans[-1])
        except AssessError as error:
            raise AssessError(f"{source.table.name}: {error}") from None
        if notice:
            shown["long"] = f"{source.table.name}: {notice.text}"
            st.rerun()
    shown.update(long="", anyway=False)

    def finish(visitor: Visit, evaluations: list[Evaluation]) -> None:
        runs.file_result(visitor, evaluating.collect(evaluations))

    runs.start(plans, finish)
    ui.go_to("summary")


def score_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `from_scores`, kept with the upload under their own names."""
    with st.expander("Change the reading"), st.container(horizontal=True):
        stated = {
            name: widgets.select(label, {None: "Automatic", **words}, settings, name, width=220)
            for name, (label, words) in _SCORE_SETTINGS.items()
        }
    return stated | {"exclude": settings.get("exclude", [])}


def from_table() -> None:
    ui.say("A row for each data set, with its name first, and a column for each learner.")
    # The direction is not inherited, since errors and accuracies come under the same columns.
    if found := files.one_file(owner, "scores", "Upload the table of scores", inherit=False):
        upload, source = found
        ui.say(previews.shape(source.table))
        ui.table(source.frame.head(previews.MOST_ROWS))
        stated = score_settings(upload.settings)
        with decisions.settling(upload.settings):
            collection = evaluating.from_scores(source, **stated)
            assert collection.table is not None
            decisions.notices(collection.table.notices, upload.settings)
            if st.button("Rank the learners", type="primary", icon=":material/play_arrow:"):
                runs.file_result(owner, collection)
                ui.go_to("summary")


st.title("Many data sets")
ui.say("Which learner is better in general? Rank them on each data set, and compare the ranks.")
modes = {"run": "Run the learners here", "table": "I have a table of scores"}
if widgets.switch("Source", modes, store, "mode") == "run":
    if shown.get("long"):
        ui.say(shown["long"], "warning")
    run_here()
else:
    from_table()
