from dataclasses import replace

import streamlit as st

from assess_core.lessons import two_algorithms
from assess_core.lessons.charts import comparisons
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

frame.enter()
view, controls, stage = lesson.begin(
    "Is algorithm A1 really better than A2?",
    {"once": "One experiment", "alarms": "Count the false alarms"},
    shared=True,
)
with controls:
    stage.setting(
        "A1 and A2 are one learner, each given its own columns. A sample has "
        f"{two_algorithms.ROWS} rows."
    )
    if view == "once":
        designs = {"samples": "k separate samples", "folds": "k folds of one sample"}
        folds = ask.choice("design", "Design", designs, widget=st.radio) == "folds"
        k = ask.slider("k", "Samples or folds (k)", (4, 5, 10, 20), 10)
    else:
        k = int(
            ask.switch("k", "Samples or folds (k)", {n: n for n in ("4", "5", "10", "20")}, "10")
        )
    truths = {"equal": "Equal", "better": "A1 is better"}
    equal = ask.switch("truth", "In truth", truths) == "equal"
    learner = ask.choice("learner", "Learner", two_algorithms.LEARNERS)
    contest = two_algorithms.Contest(k, learner, 0 if equal else 0.6, ask.redraw())

if view == "once":

    def experiment(k: int) -> lesson.Scene:
        once = two_algorithms.compare_once(replace(contest, k=k), folds=folds)
        rows = "The rows of one sample" if folds else f"The rows of {k} samples"
        return once.answer, {
            "Which rows train and test": comparisons.who_trains(
                once.roles, rows, once.unit.title()
            ),
            "The errors of both in each split": comparisons.paired_errors(once),
        }

    stage.show(experiment, k=k)
    once = two_algorithms.compare_once(contest, folds=folds)
    lesson.explain(
        "An algorithm gives another rule for every training set, so one pair of rules cannot show "
        "which algorithm is better. Ideally we draw k separate samples and test whether the gaps "
        "centre on zero. With one sample we use k folds. But folds train on nearly the same rows, "
        "so every gap shares the chance variation of that one sample.",
        [once.gap_step],
        [
            "Draw again ten times. How often do two equal learners give p below 0.05?",
            "Switch to folds. How much of the left picture do any two lines share?",
            "Make A1 better. Which design finds that more often, and how many rows does it use?",
        ],
        "The Cornell slides go from k samples straight to k folds. The t-test and Wilcoxon's test "
        "are sound for the first. Folds are not independent, and need a correction.",
        once.methods,
    )
else:
    with stage.pictures:
        alarms = lesson.remembered(two_algorithms.count_alarms, "Running the experiments")(contest)
    pictures = {
        "How often each test declares a winner": comparisons.alarm_bars(alarms, equal=equal)
    }
    stage.show(lambda: (two_algorithms.alarms_answer(contest, alarms), pictures))
    lesson.explain(
        "A test at the 5% level may declare a winner between equals once in twenty times. Red bars "
        "do so clearly more often. Repeating the folds with new shuffles looks like more evidence, "
        "but it is the same hundred rows again. The whiskers are 95% intervals of the rates.",
        two_algorithms.alarm_steps(contest, alarms),
        [
            "Which tests could you trust here? Change the learner. Are they the same ones?",
            "Make A1 better. How much power do the cautious tests lose?",
            "Why is the plain t-test on repeated folds still a bad choice, though it declares the "
            "most winners?",
        ],
        "Counting the folds that each algorithm wins is a fair summary. As a test it also treats "
        "the folds as independent, and it throws away the sizes of the gaps.",
    )
lesson.end()
