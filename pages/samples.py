"""Two rules, each validated on a sample of its own."""

import streamlit as st

from assess_core import api
from assess_core.data.model import Roles
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.plan import Plan, make_plan
from assess_core.experiment.schemes import HoldOut
from pages._shared import files, runs, shell, ui, visit, widgets
from pages._shared.visit import Visit

shell.enter()
owner = visit.own()
store = owner.part("samples")
SIDES = ("first", "second")
TOTALS = {"errors": ("Errors", 66, 41), "rows": ("Rows", 600, 500)}
CELLS = {
    "tp": ("True positives", 140, 125),
    "fp": ("False positives", 26, 16),
    "fn": ("False negatives", 40, 25),
    "tn": ("True negatives", 394, 334),
}


def typed_counts() -> None:
    boxes = (
        CELLS
        if widgets.tick("I have all four cells of each contingency table", store, "four")
        else TOTALS
    )
    names, counts = [], []
    for place, column in enumerate(st.columns(2, border=True)):
        side = owner.part(f"counts {place}")
        with column:
            names.append(
                widgets.text("Name", side, "name", f"Rule {place + 1}").strip()
                or f"Rule {place + 1}"
            )
            # The boxes have no limits, or a count outside them would give way to the last one.
            counts.append(
                [
                    widgets.kept(
                        st.number_input, label, side, key, side.get(key, usual[place]), step=1
                    )
                    for key, (label, *usual) in boxes.items()
                ]
            )
    if st.button("Compare", type="primary", icon=":material/play_arrow:"):
        with ui.mendable():
            runs.file_result(
                owner, api.from_counts(dict(zip(distinct_names(names), counts, strict=True)))
            )
            ui.go_to("summary")


def one_side(side: str) -> Plan | Evaluation | None:
    found = files.one_file(owner, f"{side} sample", f"The {side} file")
    if found is None:
        return None
    (upload, source), names = found, list(found[1].table.kinds)
    target = widgets.select("Class column", names, upload.settings, "target", names[-1])
    rules = {("learner", key): f"Train: {kind.title}" for key, kind in LEARNERS.items()}
    rules |= {("column", name): f"Predictions in: {name}" for name in names if name != target}
    help_text = "A learner is trained on 70% of the file and validated on the rest."
    how, which = rule = widgets.select(
        "Rule", rules, upload.settings, "rule", ("learner", "tree"), help=help_text
    )

    def make() -> Plan | Evaluation:
        if how == "column":
            return api.from_predictions(source, target, which)
        return make_plan(source, which, roles=Roles(target), scheme=HoldOut())

    with ui.mendable():
        made = upload.cache.get("side", (source, target, rule), make)
        long_run = runs.long_run_notice(made) if isinstance(made, Plan) else None
        ui.notices(filter(None, [*made.notices, long_run]))
        return made
    return None


def two_files() -> None:
    sides = []
    for side, column in zip(SIDES, st.columns(2, border=True), strict=True):
        with column:
            sides.append(one_side(side))

    def finish(visitor: Visit, trained: list[Evaluation]) -> None:
        both = [each if isinstance(each, Evaluation) else trained.pop(0) for each in sides]
        runs.file_result(visitor, api.compare_samples(*both))

    ready = False
    if None not in sides:
        with ui.mendable():
            files.check_distinct(
                (files.read(owner.uploads[f"{side} sample"][0]) for side in SIDES),
                "They are one sample, not two. To compare two rules on the same rows, upload the "
                "file on the Data page.",
            )
            ready = True
    if st.button("Compare", type="primary", icon=":material/play_arrow:", disabled=not ready):
        with ui.mendable():
            runs.start([each for each in sides if isinstance(each, Plan)], finish)
            ui.go_to("summary")


st.title("Two samples")
ui.say(
    "For two rules that were validated on different rows. If both saw the same rows, upload their "
    "predictions on the Data page instead: that test is sharper."
)
if (
    widgets.switch(
        "Source", {"counts": "Type the counts", "files": "Two data files"}, store, "mode"
    )
    == "counts"
):
    typed_counts()
else:
    two_files()
