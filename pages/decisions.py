"""From scores to decisions: cut-offs, costs, gains, and whether probabilities are calibrated."""

from functools import partial

import streamlit as st

from assess_core.findings.details import curves
from assess_core.findings.question import THRESHOLD_PROBABILITY
from assess_core.output.files import file_stem
from assess_core.output.sections import exports_of
from assess_core.output.sections.decisions import calibrated
from assess_core.output.sections.section import View
from assess_core.output.writers.table_files import FORMATS
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import cutoffs, header, sections
from pages._shared.shell import frame

frame.enter()
page = header.begin("Decisions", metric=False, one_data_set=True, one_class=True)
findings, choices = curves.for_one_class(page.found), sections.choices()


def download(key: str, view: View) -> None:
    """As it is on the screen, so a marker's cut-offs are in its own units."""

    def content() -> bytes:
        return FORMATS[".csv"].content(exports_of(view.study, [key], with_data=True))

    data_set = header.question().data_set
    ending = f"-{file_stem(data_set.name)}-{key}.csv" if data_set else f"-{key}.csv"
    header.download("Download this table", content, ending)


def say_if_no_scores(lack: str) -> None:
    if not curves.with_curves(findings):
        ui.say(f"{lack} {findings.score(findings.evaluation.working[0], 'auc').note}", "note")


def threshold_tab() -> None:
    say_if_no_scores("There is no threshold to move.")
    rule = cutoffs.rule_shown(page.study)
    if scored := curves.with_curves(findings):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            cutoffs.rule_controls(rule, page)
        if page.learner not in scored:
            ui.say(f"{page.learner} gives no scores, so it has no cut-off to move.", "note")
            cutoffs.rule_buttons(rule, page)
    sections.draw(
        "decisions",
        page.choosing(**{"suggested rule": rule.key}),
        above={"by_hand": cutoffs.slider},
        below={
            "rule_in_a_sentence": partial(cutoffs.rule_buttons, rule),
            "cutoffs": partial(download, "cutoffs"),
        },
    )


def costs_tab() -> None:
    ui.say(
        "Errors rarely cost the same. Say what each costs, in any unit, and the "
        f"{findings.result.noun}s are judged by the mean cost of a row."
    )
    cutoffs.cost_boxes(findings)
    sections.draw("decisions/costs", page)


def gains_tab() -> None:
    say_if_no_scores("The rows cannot be put in order.")
    sections.draw("decisions/gains", page, below={"gains": partial(download, "gains")})


def benefit_tab() -> None:
    ui.say("Is acting on a model better than treating everyone, or no one?")
    usual = findings.question.probability_of(findings.evaluation)
    cutoffs.share_box(THRESHOLD_PROBABILITY, f"{100 * usual:.4g}", width=210)
    sections.draw("decisions/benefit", page, below={"benefits": partial(download, "net_benefit")})


def calibration_tab() -> None:
    if not calibrated(page):
        noun = findings.result.noun
        ui.say(f"No {noun} here gives probabilities, so there is nothing to calibrate.", "note")
    own = [page.learner] if page.learner in calibrated(page) else []
    sections.draw("decisions/calibration", page.choosing(curves=own))


tabs = {
    "threshold": ("Cut-off", threshold_tab),
    "costs": ("Costs", costs_tab),
    "gains": ("Gains", gains_tab),
    "benefit": ("Net benefit", benefit_tab),
    "calibration": ("Calibration", calibration_tab),
}
titles = {key: title for key, (title, _) in tabs.items()}
tabs[widgets.switch("Topic", titles, choices, "decision")][1]()
