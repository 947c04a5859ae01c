"""Every pair of learners: is the gap real?"""

import streamlit as st

from assess_core.experiment.evaluation import Evaluation
from assess_core.output.sections.section import View
from assess_core.output.sections.verdicts import MOST_PAIRS_DRAWN
from assess_core.stats.multiple import ADJUSTMENTS
from pages._shared import ui
from pages._shared.controls import runs, widgets
from pages._shared.results import header, sections
from pages._shared.session import visit
from pages._shared.session.visit import Visit
from pages._shared.shell import frame

frame.enter()
SHUFFLES = 4


def rules() -> None:
    question, percent = header.question(), found.metric.percent
    with st.container(horizontal=True, gap="medium"):
        header.confidence_slider()
        header.margin_box(percent)
        names = {key: name for key, (name, _) in ADJUSTMENTS.items()}
        help_text = (
            "With many pairs, one may pass by luck. The adjustment makes each test stricter."
        )
        widgets.select(
            "Adjustment for many pairs", names, question, "adjust", width=220, help=help_text
        )
    if tests := found.offered_tests:
        titles: dict[str | None, str] = {None: f"{tests[0].title} (recommended)"}
        titles |= {test.key: test.title for test in tests[1:]}
        widgets.select(
            "Test",
            titles,
            question,
            "test",
            width=520,
            help="The design picks the test. The others are here to compare with.",
        )


def pick_learner(view: View) -> View | None:
    if len(found.verdicts) <= MOST_PAIRS_DRAWN:
        return None
    return view.choosing(learner=sections.pick(view, "learner", found.ranking))


def offer_shuffles() -> None:
    entry = header.entry()
    if entry.shuffles or entry.plan is None or not entry.plan.scheme.shuffled:
        return

    def keep(_: Visit, evaluations: list[Evaluation]) -> None:
        entry.shuffles = evaluations

    st.subheader("Would another shuffle change this?")
    st.caption(f"Runs the experiment {SHUFFLES} more times, with the rows shuffled differently.")
    if st.button("Try other shuffles", disabled=visit.current().job is not None):
        with ui.showing_errors():
            runs.start(entry.plan.reshuffled(SHUFFLES), keep, replaces=False)
            st.rerun()


page = header.begin("Verdicts")
found = page.found
if not found.verdicts:
    ui.say(f"A verdict takes two {found.result.noun}s, and there is only one here.")
    if header.entry().plan and not visit.current().read_only:
        ui.link("experiment", "Add another on the Experiment page")
else:
    ui.say(found.headline, "answer")
    ui.notices(notice for notice in found.notices if notice.serious)
    with st.expander("Change the confidence, the margin or the test"):
        rules()

    if sections.draw("verdicts", page, above={"gaps": pick_learner}).pair.difference is not None:
        offer_shuffles()
