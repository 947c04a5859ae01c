import streamlit as st

from assess_core.data.reading.bundled import BUNDLED
from assess_core.lessons import boosting
from assess_core.lessons.charts import estimates
from pages._shared.controls import runs
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

frame.enter()
key, controls, stage = lesson.begin(
    "How do weak rules add up to a strong one?",
    {key: BUNDLED[key].title for key in boosting.PLANES},
    "data",
)
with controls:
    stage.setting(
        f"{BUNDLED[key].description} Shading is AdaBoost's answer; larger marks are training rows "
        "with more weight."
    )
    rounds = ask.slider("rounds", "Rounds", range(1, boosting.MOST_ROUNDS + 1), 20)
    names, (first, second) = boosting.columns(key), boosting.PLANES[key]
    across = ask.choice("across", "Column on the x axis", {name: name for name in names}, first)
    others = {name: name for name in names if name != across}
    up = ask.choice("up", "Column on the y axis", others, second if second in others else first)
    seed = ask.redraw("Split again")
    if st.button("Run as a real experiment", type="primary", icon=":material/science:"):
        runs.start_example(key, boosting.specs(rounds))

with stage.pictures:
    lab = lesson.remembered(boosting.boost, "Boosting")(key, across, up, seed)
    all_columns = lesson.remembered(boosting.all_column_errors, "Boosting")(key, seed)


def after(rounds: int) -> lesson.Scene:
    return lab.answer(rounds, all_columns), {
        "The decision boundary and the rows' weights": estimates.boundary(lab, rounds),
        "Error by round": estimates.errors_by_round(lab, all_columns, rounds),
    }


stage.show(after, rounds=rounds)
lesson.explain(
    "A stump is a tree with one question. AdaBoost trains one stump a round, gives more weight to "
    "the rows that it got wrong, and lets all the stumps vote. The map uses two columns, so that "
    "it can be drawn; 70% of the rows train and 30% validate. The purple line is the validation "
    "error with all columns. The real experiment uses them all too, and compares AdaBoost with a "
    "single stump and a full tree by cross-validation.",
    lab.steps(rounds),
    [
        "Start at round 1 and add one at a time. Which rows gain weight, and where is the next "
        "cut?",
        "On Iris, why must a single stump get at least a third of the flowers wrong?",
        "Split again a few times. Could you pick the best number of rounds from one split?",
    ],
    "The Padova lab runs this in WEKA, whose AdaBoost also uses stumps and stops at 10 rounds "
    "unless told otherwise. Other folds and other software move the results by two or three "
    "points.",
)
lesson.end()
