"""ROC and precision-recall curves, and the areas under them."""

import streamlit as st

from assess_core.findings.details import curves
from assess_core.output.sections.curves import by_auc
from assess_core.output.sections.section import View
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.shell import frame

frame.enter()
page = header.begin("ROC and AUC", metric=False, one_data_set=True, one_class=True)
findings, choices = curves.for_one_class(page.found), sections.choices()
names = curves.with_curves(findings)


def pick_curves(view: View) -> View:
    drawn = names
    if len(names) > 4:
        best = by_auc(findings).ranking[:4]
        drawn = widgets.several("Curves to draw", names, choices, "curves", best) or names
    band_of = widgets.chosen(choices, "band_of", drawn)
    return view.choosing(curves=drawn, band_of=band_of, misses=choices.get("misses", False))


def roc_options(view: View) -> None:
    drawn = view.chosen["curves"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if any(curves.roc_line(findings, name).low is not None for name in drawn):
            widgets.select("Spread over folds of", drawn, choices, "band_of", width=220)
        help_text = "The false negative rate: the same curve upside down."
        widgets.tick("Show misses instead", choices, "misses", help=help_text)


if not names:
    reason = findings.score(findings.evaluation.working[0], "auc").note
    ui.say(f"There is no curve to draw. {reason}", "note")
sections.draw("roc", page, below={"best_auc": pick_curves, "roc": roc_options})
