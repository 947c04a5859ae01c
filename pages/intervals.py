"""How precise each score is."""

import streamlit as st

from assess_core.output.sections.section import View
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.shell import frame


def pick_method(view: View) -> None:
    evaluation = view.found.evaluation
    if evaluation.design_info.trained_once and evaluation.groups[0] == 1:
        methods = {None: "Wilson", "exact": "Exact", "normal": "Normal"}
        widgets.select("Use on every page", methods, header.question(), "interval", width=220)
    else:
        st.caption(
            "These three treat every validation row as an independent trial. Here the rows are "
            "not independent, which is why the interval at the top is wider."
        )


frame.enter()
page = header.begin("Intervals", one_data_set=True)
if not page.found.ranking:
    ui.say(page.found.headline, "note")
sections.draw(
    "intervals",
    page,
    above={"interval": lambda _: header.confidence_slider()},
    below={"textbook": pick_method},
)
