"""From scores to decisions: thresholds, costs, and whether probabilities can be believed."""

import pandas as pd
import streamlit as st

from assess_core.findings import curves
from assess_core.findings.question import BETA, COST
from assess_core.findings.thresholds import RULES, best_threshold
from assess_core.output import captions, sentences, tables
from assess_core.output.charts import scores
from assess_core.output.charts.curves import calibration_chart, operating_chart
from assess_core.stats.metrics import METRICS
from pages._shared import results, shell, ui, widgets

shell.enter()
asked = results.begin_one("Decisions", metric=False, one_class=True)
findings, question, view = curves.for_one_class(asked), results.question(), results.view()
evaluation = findings.evaluation


def set_threshold(name: str, value: float | None) -> None:
    now = {each.name: findings.question.asked_threshold(each.name) for each in evaluation.working}
    question["threshold"] = {key: at for key, at in (now | {name: value}).items() if at is not None}


def cost_boxes() -> None:
    """Two boxes where there are two kinds of error, and otherwise the whole table."""
    table, store = (
        findings.question.costs_of(evaluation),
        view.setdefault(f"costs {evaluation.name}", {}),
    )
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


def threshold_tab() -> None:
    names = curves.with_curves(findings)
    if not names:
        ui.say(
            f"There is no threshold to move. {findings.score(evaluation.working[0], 'auc').note}",
            "note",
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = results.learner(names)
        low, high, usual = curves.threshold_range(findings, name)
        at = findings.question.asked_threshold(name)
        shown = usual if at is None else at
        widgets.kept(
            st.slider, "Call a row positive from a score of", view, f"threshold {name}", shown,
            min_value=min(low, shown), max_value=max(high, shown),
            step=curves.slider_step(low, high), format="%.5g",
            then=lambda value: set_threshold(name, value),
        )  # fmt: skip
        st.button("Reset", disabled=at is None, on_click=set_threshold, args=(name, None))
    left, right = st.columns(2, gap="large")
    with right:
        ui.chart(operating_chart(findings, name), "The threshold's point on the ROC curve")
    if (table := findings.contingency(name)) is None:
        with left:
            ui.say(
                "These scores are not probabilities, so no threshold is assumed. Move the "
                "slider, or take the best one below.",
                "note",
            )
    else:
        with left:
            ui.chart(
                scores.contingency_map(table, evaluation.classes, repeats=evaluation.repeat_count),
                "Contingency table at this threshold",
            )
        ui.say(sentences.threshold_text(findings, name))
        st.caption("A threshold set here holds on every result page, until you reset it.")

    st.subheader("The best threshold")
    with st.container(horizontal=True):
        help_text = "F-β balances precision and recall, Youden's index recall and specificity."
        rule = widgets.select("Best by", RULES, view, "rule", width=200, help=help_text)
        if rule == "f_beta":
            widgets.number(BETA, question, step=0.5, width=200)
    if rule == "cost":
        cost_boxes()
    with ui.mendable():
        best = best_threshold(findings, name, rule)
        ui.say(best.text, "answer")
        ui.text_table(tables.threshold_table(best, findings))
        st.button("Use this threshold", on_click=set_threshold, args=(name, best.threshold))


def costs_tab() -> None:
    ui.say(
        "Errors seldom cost the same. Say what each costs, in any unit, and the learners "
        "are judged by the mean cost of a row."
    )
    cost_boxes()
    with ui.mendable():
        by_cost = findings.asking(metric="cost")
        ui.say(by_cost.headline, "answer")
        ui.chart(scores.score_forest(by_cost), "Each learner's expected cost with its interval")
        for verdict in by_cost.leading_verdicts[:3] * (len(by_cost.ranking) > 2):
            ui.say(verdict.statement)
        st.caption(
            "Once a cost is changed, expected cost is on offer as a metric on the other pages."
        )


def calibration_tab() -> None:
    names = curves.with_curves(findings, probabilities=True)
    if not names:
        ui.say("No learner here gives probabilities, so there is nothing to calibrate.", "note")
        return
    ui.say(findings.asking(metric="brier").headline, "answer")
    left, right = st.columns(2, gap="large")
    with left:
        ui.chart(calibration_chart(findings, [results.learner(names)]), "Calibration plot")
    with right:
        ui.say(captions.CALIBRATION)
        ui.text_table(tables.loss_table(findings, names))
        st.caption(f"Brier score: {METRICS['brier'].help}  \nLog loss: {METRICS['log_loss'].help}")


tabs = {"threshold": "Threshold", "costs": "Costs", "calibration": "Calibration"}
{"threshold": threshold_tab, "costs": costs_tab, "calibration": calibration_tab}[
    widgets.switch("Topic", tabs, view, "decision")
]()
ui.onward("training", "to look inside the training")
