"""The answer in words, then the leaderboard."""

import streamlit as st

from assess_core.findings.answer import RowAnswer
from assess_core.findings.caveats import MANY_LEARNERS
from assess_core.output.sections import cohorts
from assess_core.output.sections.section import View
from assess_core.output.tables.scores import projected
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.session import visit
from pages._shared.shell import frame

frame.enter()
page = header.begin("Summary")
contest = page.is_of(RowAnswer) and not page.study.result.recipe.trained
contest &= len(page.found.ranking) >= MANY_LEARNERS or page.study.result.recipe.has_key


def lesson_link(_: View | None = None) -> None:
    if contest and not visit.current().read_only:
        label = "Will the winner win again? A lesson on the winner's curse"
        ui.link("learn_winners_curse", label, query_params={"entries": len(page.found.ranking)})


def split_control(view: View) -> View:
    if not (view.found.evaluation.recipe.has_test_file and cohorts.columns_of(view)):
        return view
    splits = {"cohort": "By cohort", "class": "By class"}
    return view.choosing(split=widgets.switch("Table 1", splits, store, "split"))


store = sections.choices()
if contest and widgets.kept(
    st.toggle, "For a projector", store, "projector", store.get("projector", False)
):
    ui.board(*projected(page.found))
    lesson_link()
else:
    sections.draw(
        "summary", page, above={"participants": split_control}, below={"leaderboard": lesson_link}
    )
