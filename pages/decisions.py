"""From scores to decisions: thresholds, costs, and whether probabilities can be believed."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from assess_core.findings import curves
from assess_core.findings.question import BETA, COST
from assess_core.findings.rules import RULES
from assess_core.findings.thresholds import best_threshold
from assess_core.output.sections.decisions import calibrated
from assess_core.output.sections.section import View
from pages._shared import results, sections, shell, ui, widgets

shell.enter()
page = results.begin("Decisions", metric=False, one_data_set=True, one_class=True)
findings, question, choices = (
    curves.for_one_class(page.found),
    results.question(),
    sections.choices(),
)
evaluation = findings.evaluation


def set_threshold(name: str, value: float | None) -> None:
    now = {each.name: findings.question.asked_threshold(each.name) for each in evaluation.working}
    question["threshold"] = {key: at for key, at in (now | {name: value}).items() if at is not None}


def cost_boxes() -> None:
    """Two boxes where there are two kinds of error, and otherwise the whole table."""
    table = findings.question.costs_of(evaluation)
    store = choices.setdefault(f"costs {evaluation.name}", {})
    if len(evaluation.classes) > 2:
        start = pd.DataFrame(table, evaluation.classes, evaluation.classes)
        key = f"cost table {id(question)}"

        def keep() -> None:
            for row, cells in st.session_state[key]["edited_rows"].items():
                for column, cost in cells.items():
                    start.loc[evaluation.classes[row], column] = cost or 0.0
            question["costs"] = start.to_numpy().tolist()

        st.caption("What each outcome costs: true classes down, predicted classes across.")
        box = st.column_config.NumberColumn(min_value=COST.lowest, max_value=COST.highest)
        st.data_editor(
            start,
            key=key,
            disabled=["_index"],
            on_change=keep,
            column_config=dict.fromkeys(evaluation.classes, box),
        )
        return
    positive = findings.question.positive_of(evaluation)
    store.update(fn=table[positive, 1 - positive].item(), fp=table[1 - positive, positive].item())
    with st.container(horizontal=True):
        for kind, label in (("fn", "Cost of a miss"), ("fp", "Cost of a false alarm")):
            widgets.number(
                COST,
                store,
                name=kind,
                label=label,
                step=1.0,
                width=200,
                then=lambda _: question.update(costs=dict(store)),
            )


def threshold_slider(view: View) -> None:
    name = view.learner
    low, high, usual = curves.threshold_range(findings, name)
    at = findings.question.asked_threshold(name)
    shown = usual if at is None else at
    widgets.kept(
        st.slider, "Call a row positive from a score of", choices, f"threshold {name}", shown,
        min_value=min(low, shown), max_value=max(high, shown),
        step=curves.slider_step(low, high), format="%.5g",
        then=lambda value: set_threshold(name, value),
    )  # fmt: skip
    st.button("Reset", disabled=at is None, on_click=set_threshold, args=(name, None))


def rule_controls(_: View) -> None:
    with st.container(horizontal=True):
        help_text = "F-β balances precision and recall, Youden's index recall and specificity."
        titles = {key: each.title for key, each in RULES.items()}
        widgets.select("Best by", titles, choices, "rule", width=200, help=help_text)
        if RULES[rule].metric.setting == "beta":
            widgets.number(BETA, question, step=0.5, width=200)
    if RULES[rule].metric.setting == "costs":
        cost_boxes()


def use_button(view: View) -> None:
    best = best_threshold(findings, view.learner, rule)
    st.button("Use this threshold", on_click=set_threshold, args=(view.learner, best.threshold))


def threshold_tab() -> None:
    if not curves.with_curves(findings):
        reason = findings.score(evaluation.working[0], "auc").note
        ui.say(f"There is no threshold to move. {reason}", "note")
    sections.draw(
        "decisions",
        replace(page, study=replace(page.study, threshold_rule=rule)),
        above={"at_threshold": threshold_slider, "threshold": rule_controls},
        below={"threshold": use_button},
    )


def costs_tab() -> None:
    ui.say(
        "Errors seldom cost the same. Say what each costs, in any unit, and the learners "
        "are judged by the mean cost of a row."
    )
    cost_boxes()
    sections.draw("decisions/costs", page)


def calibration_tab() -> None:
    def pick_curve(view: View) -> View:
        name = sections.pick("learner", calibrated(view))
        return view.choosing(learner=name, curves=[name])

    if not calibrated(page):
        ui.say("No learner here gives probabilities, so there is nothing to calibrate.", "note")
    sections.draw("decisions/calibration", page, above={"calibration": pick_curve})


rule = widgets.chosen(choices, "rule", list(RULES))
tabs = {"threshold": "Threshold", "costs": "Costs", "calibration": "Calibration"}
{"threshold": threshold_tab, "costs": costs_tab, "calibration": calibration_tab}[
    widgets.switch("Topic", tabs, choices, "decision")
]()
