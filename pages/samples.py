"""Two rules, each validated on a sample of its own."""

from functools import partial

import streamlit as st

from assess_core.api import evaluating
from assess_core.data.predictions.recognition import looks_like_predictions
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.learner import distinct_names
from assess_core.experiment.plan import Plan, make_plan
from assess_core.experiment.schemes import HoldOut
from assess_core.experiment.sources import Source
from pages._shared import ui
from pages._shared.controls import design, files, reading, runs, widgets
from pages._shared.session import visit
from pages._shared.session.visit import Upload, Visit
from pages._shared.shell import frame

frame.enter()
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
count_box = partial(widgets.kept, widgets.whole_box, advice=widgets.COUNT_ADVICE)


def typed_counts() -> None:
    boxes = (
        CELLS
        if widgets.tick("I have all four cells of each confusion matrix", store, "four_cells")
        else TOTALS
    )
    names, counts = [], []
    for place, column in enumerate(st.columns(2, border=True)):
        side = store.setdefault(SIDES[place], {})
        with column:
            names.append(
                widgets.text("Name", side, "name", f"Rule {place + 1}").strip()
                or f"Rule {place + 1}"
            )
            # The boxes have no limits, or a count outside them would give way to the last one.
            counts.append(
                [
                    count_box(label, side, key, side.get(key, usual[place]))
                    for key, (label, *usual) in boxes.items()
                ]
            )
    if st.button("Compare", type="primary", icon=":material/play_arrow:"):
        with ui.showing_errors():
            widgets.require_whole_numbers()
            runs.file_result(
                owner, evaluating.from_counts(dict(zip(distinct_names(names), counts, strict=True)))
            )
            ui.go_to("summary")


def predictions(upload: Upload, source: Source) -> Evaluation | None:
    """Read as on the Data page. Of several models, the user picks one."""
    if (whole := reading.view(upload.cache, source, upload.settings)) is None:
        return None
    names = [each.name for each in whole.learners]
    if len(names) == 1:
        return whole
    name = widgets.select("Model to compare", names, upload.settings, "model")
    with ui.showing_errors():
        return reading.one_model(upload.cache, source, upload.settings, name)
    return None


def examples(upload: Upload, source: Source) -> Plan | None:
    if (data := design.side_dataset(upload, source)) is None:
        return None
    titles = {key: kind.title for key, kind in LEARNERS.items()}
    help_text = "It is trained on 70% of the file and validated on the rest."
    key = widgets.select("Learner", titles, upload.settings, "learner", "tree", help=help_text)
    scheme = design.side_scheme(data, HoldOut())
    with ui.showing_errors():
        make = partial(make_plan, source, key, dataset=data, scheme=scheme)
        plan = upload.cache.get("side", (data, key), make)
        ui.notices(filter(None, [runs.long_run_notice(plan)]))
        return plan
    return None


def one_side(side: str) -> Plan | Evaluation | None:
    if (found := files.one_file(owner, f"{side}_sample", f"The {side} file")) is None:
        return None
    upload, source = found
    guess = upload.cache.get("holds", source, lambda: looks_like_predictions(source.table))
    kinds = "examples", "predictions"
    if reading.holds_control(upload.settings, kinds[guess], kinds) == "predictions":
        return predictions(upload, source)
    return examples(upload, source)


def two_files() -> None:
    sides = []
    for side, column in zip(SIDES, st.columns(2, border=True), strict=True):
        with column:
            sides.append(one_side(side))

    def finish(visitor: Visit, trained: list[Evaluation]) -> None:
        both = [each if isinstance(each, Evaluation) else trained.pop(0) for each in sides]
        runs.file_result(visitor, evaluating.compare_samples(*both))

    ready = False
    if None not in sides:
        with ui.showing_errors():
            files.check_distinct(
                (files.read(owner.uploads[f"{side}_sample"][0]) for side in SIDES),
                "They are one sample, not two. To compare two rules on the same rows, upload the "
                "file on the Data page.",
            )
            ready = True
    if st.button("Compare", type="primary", icon=":material/play_arrow:", disabled=not ready):
        with ui.showing_errors():
            runs.start([each for each in sides if isinstance(each, Plan)], finish)
            ui.go_to("summary")


st.title("Two samples")
ui.say(
    "For two rules that were validated on different rows. If both saw the same rows, upload their "
    "predictions on the Data page instead: that test can detect smaller gaps."
)
modes = {"counts": "Type the counts", "files": "Two data files"}
if widgets.switch("Source", modes, store, "mode") == "counts":
    typed_counts()
else:
    two_files()
