"""How sure each score is."""

import streamlit as st

from assess_core.output.sections.section import View
from pages._shared import results, sections, shell, ui, widgets


def pick_method(view: View) -> None:
    evaluation = view.found.evaluation
    if evaluation.design_info.trained_once and evaluation.groups[0] == 1:
        methods = {None: "Wilson", "exact": "Exact", "normal": "Normal"}
        widgets.select("Use on every page", methods, results.question(), "interval", width=220)
    else:
        st.caption(
            "These three take every validation row for an independent trial. Here the rows lean "
            "on each other, which is why the interval at the top is wider."
        )


shell.enter()
page = results.begin("Intervals", one_data_set=True)
if not page.found.ranking:
    ui.say(page.found.headline, "note")
sections.draw(
    "intervals",
    page,
    above={"interval": lambda _: results.confidence_slider()},
    below={"textbook": pick_method},
)
