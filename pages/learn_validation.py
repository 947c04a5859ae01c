from typing import Any

import streamlit as st

from assess_core.experiment.schemes import SCHEMES
from assess_core.lessons import validation
from assess_core.lessons.charts import comparisons
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame


def ask_rows() -> int:
    return ask.slider("rows", "Rows", (20, 30, 40, 60, 100, 150, 200), 40)


def ask_folds() -> int:
    return ask.slider("folds", "Folds (k)", range(2, 11), 5)


def ask_share() -> float:
    return ask.share("held", "Share held out", range(10, 51, 10), 30)


frame.enter()
view, controls, stage = lesson.begin(
    "Which rows should train, and which should test?",
    {
        "splits": "Who trains, who tests",
        "spread": "Bias and variance",
        "tuning": "Bias from tuning",
    },
)

if view == "splits":
    with controls:
        stage.setting(
            "Each upright strip is one row of the data. Each line across is one round of "
            "training and testing."
        )
        key = ask.choice("scheme", "Scheme", validation.SCHEME_NAMES, "kfold", st.radio)
        rows = ask_rows()
        sliders: dict[str, Any] = {"rows": rows}
        if "folds" in SCHEMES[key].sizes():
            sliders["folds"] = ask_folds()
        if "test_share" in SCHEMES[key].sizes():
            sliders["held"] = ask_share()
        seed = ask.redraw()

    def walked(rows: int, folds: int = 2, held: float = 0.3) -> validation.Walkthrough:
        return validation.walk_through(validation.scheme_of(key, folds, held), rows, seed)

    def splits(**sliders: Any) -> lesson.Scene:
        walk = walked(**sliders)
        title = f"The {walk.design.size} rows, in random order"
        picture = comparisons.who_trains(walk.design.roles, title, "Split", walk.errors)
        return walk.answer, {"Which rows train and test in each split": picture}

    stage.show(splits, **sliders)
    lesson.explain(
        "A row that trained a rule cannot test it fairly. A hold-out keeps some rows for testing "
        "alone. K-fold cross-validation cuts the rows into k parts and lets each part test in "
        "turn, so every row is used for both. Leave-one-out is k-fold with a part for each row.",
        walked(**sliders).steps(),
        [
            "Follow one strip down. How often is that row tested, and how often does it train?",
            "With 10 folds, how much of their training rows do two splits share?",
            "Choose leave-one-out with 200 rows. How many rules must be trained?",
        ],
    )
elif view == "spread":
    with controls:
        stage.setting(
            f"{validation.SETS} data sets come from one known world. On each, all three schemes "
            "estimate the error of a simple learner."
        )
        spread = lesson.remembered(validation.spread)(
            ask_rows(), ask_folds(), ask_share(), ask.redraw()
        )
    pictures = {"Each scheme's estimates over many data sets": comparisons.estimate_spread(spread)}
    stage.show(lambda: (spread.answer, pictures))
    lesson.explain(
        "The learner picks the class whose mean is nearer. The top row is its true error when it "
        "is trained on all the rows. A hold-out tests on few rows, so it varies most. A scheme "
        "that trains on far fewer rows is also a little pessimistic.",
        spread.steps(),
        [
            "Hold out 10%, then 50%. One cuts the bias and the other the variance. Which is which?",
            "Go from 2 folds to 10. Is leave-one-out worth its extra work after that?",
            "How many rows does a hold-out need to vary as little as 5-fold on 40?",
        ],
    )
else:
    with controls:
        stage.setting(
            "Several settings of a learner compete on one validation set, and the winner's score "
            f"is reported. The lines are means over {validation.TUNING_SETS} data sets."
        )
        settings = ask.slider("settings", "Settings tried", (1, 2, 3, 5, 10, 20, 50, 100), 20)
        found = lesson.remembered(validation.optimism)(ask_rows(), ask_share(), ask.redraw())

    def winner(settings: int) -> lesson.Scene:
        picture = comparisons.optimism_curves(found, settings)
        return found.answer(settings), {"The winner's reported and true error": picture}

    stage.show(winner, settings=settings)
    lesson.explain(
        "Here a setting (a hyperparameter value) is a choice of columns, and all choices are about "
        "as good. Picking the best one is a kind of training, so the validation set is no longer "
        "unseen. An unbiased score needs rows that were not used in the choice, which is why "
        "Assess tunes inside each training set.",
        found.steps(settings),
        [
            "Try one setting only. Is the validation error still too low?",
            "Try 100 settings on 20 rows. Would you publish that error?",
            "Hold out 50%. Why does retraining now gain more?",
        ],
        "The Padova slide calls the hold-out estimate unbiased. That is so for a setting fixed "
        "beforehand, and not for the one that won on that hold-out. Nor does it describe the rule "
        "that is retrained on all rows.",
    )
lesson.end()
