from typing import Any

import streamlit as st

from assess_core.lessons import winners_curse
from assess_core.lessons.charts import contests as charts
from pages._shared import ui
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

SIZES = (20, 30, 50, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000)

frame.enter()
view, controls, stage = lesson.begin(
    "Is the winner as good as its score?",
    {"one": "One contest", "many": "Many contests"},
    shared=True,
)
with controls:
    stage.setting(
        "Students enter models whose true accuracy we know. The top score wins. Then all take a "
        "fresh test."
    )
    sliders: dict[str, Any] = {
        "entries": ask.slider("entries", "Entries", range(2, 101), 30),
        "rows": ask.slider("rows", "Test rows", SIZES, 200),
        "spread": ask.share(
            "spread",
            "True gap, best to worst",
            range(21),
            4,
            "True accuracies are evenly spaced around 80%. With a gap of 4% they run from 78% to "
            "82%, and with 0% all entries are equally good.",
        ),
    }
    seed = ask.redraw()

if view == "one":

    def one(**sliders: Any) -> lesson.Scene:
        contest = winners_curse.hold(1, **sliders, seed=seed)
        alt = "Each entry's true accuracy, test score and fresh score"
        return contest.one_answer, {alt: charts.paths(contest)}

    stage.show(one, **sliders)
    lesson.explain(
        "Each line is one entry. A score is true accuracy plus luck, and the top score usually "
        "has both on its side. On a fresh test set the accuracy stays and the luck does not, so "
        "the winner tends to fall back, though its model has not changed. This is the winner's "
        "curse.",
        winners_curse.hold(1, **sliders, seed=seed).one_steps(),
        [
            "Draw again ten times. How often does the winner fall back?",
            "Set the true gap to 0%. Does the test set still show a clear winner?",
            "Go from 50 test rows to 10,000. What happens to the winner's peak?",
        ],
    )
else:

    def held(**sliders: Any) -> winners_curse.Contests:
        return winners_curse.hold(winners_curse.CONTESTS, **sliders, seed=seed)

    def many(**sliders: Any) -> lesson.Scene:
        contests = held(**sliders)
        return contests.many_answer, {
            "The winners' true accuracies and scores": charts.winners_scores(contests),
            "How often each entry wins": charts.who_wins(contests),
        }

    stage.show(many, [4, 3], **sliders)
    lesson.explain(
        f"The same entries meet in {winners_curse.CONTESTS:,} contests, each with new test rows. "
        "Any one entry's score is right on average. The winner's is too high, because it was "
        "picked for being high. Its score on a fresh test set is right on average again.",
        held(**sliders).many_steps(),
        [
            "Go from 2 entries to 100. Does each new entry add as much bias as the last?",
            "How many test rows does the truly best of 30 need to win a third of the time?",
            "Widen the true gap to 20%. Why does the bias shrink?",
        ],
    )

st.subheader("Reading a leaderboard")
st.markdown(
    "- **Ask who could be first.** An entry whose gap to the top could be chance may be the truly "
    "best. The winner is still the best guess, but expect less than its score.\n"
    "- **Keep a fresh test set.** Pick the winner on one set. Report its score on another, which "
    "is used only once.\n"
    "- **Tuning is a contest too.** The best of many hyperparameter settings or prompts is also "
    "a winner, and its score is too high in the same way."
)
ui.say(
    "The simulation assumes that entries make their errors independently: no row is harder than "
    "another. Real models tend to fail on the same rows. They then share some of their luck, so "
    "the curse is usually smaller than here, and the truly best wins more often.",
    "note",
)
lesson.end()
