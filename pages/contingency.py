"""The contingency table (confusion matrix), and the metrics that follow from it."""

import streamlit as st

from assess_core.findings.metric_choice import order_in_words
from assess_core.output.charts.scores import SHARES
from assess_core.output.sections import mistakes
from assess_core.output.sections.section import View
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.shell import frame

frame.enter()
page = header.begin("Contingency table (confusion matrix)", metric=False, one_data_set=True)
findings, choices = page.found, sections.choices()
evaluation = findings.evaluation
classes, answers = evaluation.classes, evaluation.answers
has_rows = evaluation.recipe.has_rows  # typed counts have none to list

if not mistakes.with_contingency(findings):
    ui.say(findings.score(evaluation.working[0], "recall").note, "note")
    if evaluation.design_info.has_classes:
        ui.link("decisions", "Choose a threshold")
    st.stop()


def cell_clicked() -> None:
    for true, said in ui.clicked_cells(mistakes.CHART):
        choices.update(true=classes[true], predicted=answers[said])


def chosen_cell(view: View) -> tuple[str, str]:
    worst = mistakes.commonest_mistake(findings, view.learner) or (classes[0], classes[0])
    true = widgets.chosen(choices, "true", classes, worst[0])
    return true, widgets.chosen(choices, "predicted", answers, worst[1])


def pick_shares(view: View) -> View:
    shares = widgets.switch("Show", SHARES, choices, "shares")
    return view.choosing(shares=shares, cell=chosen_cell(view) if has_rows else ())


def pick_cell(view: View) -> None:
    true, predicted = view.chosen["cell"]
    with st.container(horizontal=True):
        widgets.select("Rows that are", classes, choices, "true", true)
        widgets.select("and were called", answers, choices, "predicted", predicted)


def beta_slider(_: View) -> None:
    widgets.steps(
        "β of the F measure",
        (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0),
        header.question(),
        "beta",
        1.0,
        format_func="{:g}".format,
        width=300,
        help="Above 1 recall counts more in F, below 1 precision does.",
    )


def order_control() -> None:
    asked, order = header.question(), findings.question.order_of(evaluation)
    draft = widgets.scratch(asked)

    def use(labels: list[str]) -> None:
        asked.change(class_order=labels)
        draft["order"] = []

    if order:
        ui.say(f"From lowest to highest: {order_in_words(order)}. Only weighted kappa uses this.")
    else:
        ui.say("No order is known. If these are grades, give theirs to judge by weighted kappa.")
    picked = widgets.several("Pick every class, lowest first", classes, draft, "order")
    held = {label for label, size in zip(classes, evaluation.class_sizes, strict=True) if size}
    with st.container(horizontal=True):
        st.button("Use this order", on_click=use, args=(picked,), disabled=not held <= set(picked))
        if findings.question.class_order:
            st.button("Forget my order", on_click=use, args=([],))


sections.draw(
    "contingency",
    page.choosing(**{f"click on {mistakes.CHART}": cell_clicked if has_rows else None}),
    above={"share_right": pick_shares, "cell": pick_cell, "metrics": beta_slider},
)
if len(classes) > 2:
    with st.expander("Order of the classes"):
        order_control()
