"""Every pair of learners: is the gap real?"""

from functools import partial

import streamlit as st

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings.question import MARGIN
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


def margin_box(in_points: bool) -> None:
    """Typed in percentage points where the metric is a percentage."""
    asked, margin, unit = header.question(), found.question.margin, 100 if in_points else 1
    widgets.kept(
        partial(st.number_input, min_value=0.0, max_value=1e6, value=None, format="%g"),
        "Gap too small to matter (points)" if in_points else "Gap too small to matter",
        widgets.scratch(asked),
        "margin",
        margin and round(margin * unit, 9),
        then=lambda typed: asked.change(margin=max(typed / unit, MARGIN.lowest) if typed else None),
        step=0.5 if in_points else 0.005,
        placeholder="None",
        help=MARGIN.help,
        width=240,
    )


def rules() -> None:
    question, percent = header.question(), found.metric.percent
    with st.container(horizontal=True, gap="medium"):
        header.confidence_slider()
        margin_box(percent)
        names = {key: name for key, (name, _) in ADJUSTMENTS.items()}
        help_text = (
            "With many pairs, one may look real by chance. The adjustment makes each test stricter."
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
    plan = runs.plan_of(entry)
    if entry.shuffles or plan is None or not plan.scheme.shuffled:
        return

    def keep(_: Visit, evaluations: list[Evaluation]) -> None:
        entry.shuffles = evaluations

    st.subheader("Would another shuffle change this?")
    st.caption(f"Runs the experiment {SHUFFLES} more times, each with a new random split.")
    if st.button("Try other shuffles", disabled=visit.current().job is not None):
        with ui.showing_errors():
            runs.start(plan.reshuffled(SHUFFLES), keep, replaces=False)
            st.rerun()


page = header.begin("Verdicts")
found = page.found
if not found.verdicts:
    ui.say(f"A verdict takes two {found.result.noun}s, and there is only one here.")
    if runs.plan_of(header.entry()) and not visit.current().read_only:
        ui.link("experiment", "Add another on the Experiment page")
else:
    ui.say(found.comparison, "answer")
    ui.notices(notice for notice in found.notices if notice.serious)
    with st.expander("Change the confidence, the margin or the test"):
        rules()

    if sections.draw("verdicts", page, above={"gaps": pick_learner}).pair.difference is not None:
        offer_shuffles()
