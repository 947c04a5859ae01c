import streamlit as st

from assess_core.lessons import ranking
from assess_core.lessons.charts import measures
from pages._shared import ui
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame


def ask_separation() -> float:
    return ask.slider(
        "apart",
        "How far apart the classes score",
        [quarters / 4 for quarters in range(-4, 17)],
        1.25,
        help="In standard deviations. Below zero, the negatives score higher.",
    )


frame.enter()
view, controls, stage = lesson.begin(
    "How good is a rule at every threshold?",
    {"threshold": "Move the threshold", "pairs": "AUC, pair by pair"},
)

if view == "threshold":
    with controls:
        stage.setting(
            "A rule gives each row a score. Rows that reach the threshold are called positive."
        )
        threshold = ask.slider("threshold", "Threshold", [x / 10 for x in range(-50, 51)], 0.5)
        separation = ask_separation()
        sides = {"found": "True positive rate", "missed": "False negative rate"}
        misses = ask.choice("axis", "On the y axis", sides, widget=st.radio) == "missed"

    def cut(threshold: float, apart: float) -> lesson.Scene:
        scores = ranking.two_bells(apart)
        bells = measures.score_bells(apart, threshold)
        curve = measures.roc_with_point(scores, threshold, misses=misses)
        return scores.threshold_answer(threshold), {
            "The scores of both classes, and the threshold": bells,
            "The curve of all thresholds": curve,
        }

    stage.show(cut, threshold=threshold, apart=separation)
    lesson.explain(
        "Each threshold gives a different trade-off between positives found and false alarms, and "
        "is one point on the right. All of them together make the ROC curve (receiver operating "
        "characteristic). The area under it, the AUC, judges the scores before any threshold is "
        "chosen: 1 is perfect and 0.5 is guessing.",
        ranking.two_bells(separation).threshold_steps(threshold),
        [
            "Sweep the threshold from right to left, and watch the dot draw the curve.",
            "Put the classes 0 apart. Can any threshold beat guessing?",
            "Put them −1 apart. How would you fix a rule whose AUC is below 0.5?",
        ],
        "The Padova slide puts the false negative rate on the y axis. That is the usual ROC curve "
        "upside down, and just as informative. But the area under that curve is not the AUC: it is "
        "1 minus the AUC.",
    )
else:
    with controls:
        positives = ask.slider("positives", "Positive rows", range(2, 11), 5)
        negatives = ask.slider("negatives", "Negative rows", range(2, 13), 8)
        separation = ask_separation()
        counted = ask.slider(
            "step",
            "Positive rows counted so far",
            range(1, positives + 1),
            positives,
            help="Go through the positive rows one by one, from the highest score.",
        )
        seed = ask.redraw()
    scores = ranking.handful(positives, negatives, separation, seed)

    def pairs(negatives: int, apart: float, step: int) -> lesson.Scene:
        scores = ranking.handful(positives, negatives, apart, seed)
        pictures = {"Every pair of a positive and a negative row": measures.pair_grid(scores, step)}
        return scores.pair_answer(step), pictures

    stage.show(pairs, negatives=negatives, apart=separation, step=counted)
    lesson.explain(
        "Each square is a pair of one positive row and one negative row. It counts 1 if the "
        "positive row has the higher score. The ROC curve runs just along the edge of those "
        "squares, so the area under it is the share of pairs in the right order.",
        scores.rank_steps(),
        [
            "Count from the first positive row upwards. Predict each line of squares first.",
            "Find a tie, or draw again until there is one. What does the curve do in that square?",
            "If every score were doubled, which squares would change?",
        ],
        "The slide on ranks is silent about equal scores. Where some are equal, give each the mean "
        "of their ranks, which counts a tied pair as one half.",
    )
    with st.expander("The rows, sorted and ranked", icon=":material/sort:"):
        ui.table(scores.rank_table())
lesson.end()
