import streamlit as st

from assess_core.lessons import accuracy
from assess_core.lessons.charts import measures
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

BETAS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 10)
BETA_HELP = "How many times as much recall counts as precision."

frame.enter()
view, controls, stage = lesson.begin(
    "Why not just use accuracy?",
    {"rate": "A rare class", "table": "The contingency table", "beta": "F and its β"},
)

if view == "rate":
    with controls:
        stage.setting(
            f"A rule screens {accuracy.CROWD:,} people, a dot each, for an illness. The rule stays "
            "the same while the illness becomes rarer."
        )
        rate = ask.share("rate", "People who are ill (positive)", accuracy.RATES, 3)
        finds = ask.share("finds", "Ill people that it finds", range(0, 101, 5), 80)
        alarms = ask.share("alarms", "Healthy people that it flags", range(51), 5)

    def crowd(rate: float, finds: float, alarms: float) -> lesson.Scene:
        detector = accuracy.Detector(finds, alarms)
        return detector.answer(rate), {
            "A dot for each person, by outcome": measures.outcomes(detector.among(rate)),
            "Each score as the class grows rare": measures.scores_by_rate(detector, rate),
        }

    stage.show(crowd, [2, 3], rate=rate, finds=finds, alarms=alarms)
    lesson.explain(
        "When one class is rare, accuracy is mostly about the other one, and doing nothing scores "
        "well. Precision and recall leave out the rows that are correctly called negative, so they "
        "focus on the class that matters.",
        accuracy.Detector(finds, alarms).steps(rate),
        [
            "Slide from 50% down to 0.5%. Which scores change?",
            "Below what rate does “always no” beat the rule on accuracy?",
            "At 1%, how few healthy people may be flagged for half of the alarms to be true?",
        ],
    )
elif view == "table":
    with controls:
        names = {"classes": "Classes", "retrieval": "Retrieval"}
        words = accuracy.WORDS[ask.switch("words", "Wording", names)]
        counts = {}
        for called, row in (
            (words.called, {"tp": 30, "fp": 20}),
            (words.passed, {"fn": 10, "tn": 940}),
        ):
            st.markdown(f"**{called}**")
            places, truths = st.columns(2, gap="xsmall"), (words.positive, words.negative)
            for place, truth, (key, start) in zip(places, truths, row.items(), strict=True):
                with place:
                    counts[key] = ask.number(key, f"{truth} ({key})", 0, 100_000, start)
        beta = ask.slider("beta", "β", BETAS, 1, help=BETA_HELP)
    cells = accuracy.Cells(**counts)

    def scores(beta: float) -> lesson.Scene:
        picture = measures.table_scores(cells.findings(beta))
        return cells.answer(words), {"The table's scores, with intervals": picture}

    with stage.pictures, ui.showing_errors():
        widgets.require_whole_numbers()
        stage.show(scores, beta=beta)
    lesson.explain(
        "Every prediction falls in one of the four cells of the contingency table, also called the "
        "confusion matrix. A search engine has the same table under other names: a document is "
        "relevant or not, and retrieved or not. Precision is then the share of retrieved documents "
        "that are relevant, and recall the share of relevant documents that are retrieved.",
        cells.steps(beta),
        [
            "Raise tn to 100,000. Which score moves?",
            "Call nothing positive: set tp and fp to 0. What happens to precision?",
            "Call everything positive: set fn and tn to 0. Why is recall alone no use?",
        ],
        "The Padova table has the predictions as rows, as here. The Contingency page, like most "
        "software, has the true classes as rows. Read the labels before the numbers.",
    )
else:
    with controls:
        stage.setting("F merges precision and recall into one number. β sets which counts more.")
        precision = ask.share("precision", "Precision", range(1, 101), 90)
        recall = ask.share("recall", "Recall", range(1, 101), 30)
        beta = ask.slider("beta", "β", BETAS, 1, help=BETA_HELP)

    def merged(precision: float, recall: float, beta: float) -> lesson.Scene:
        trade = accuracy.Trade(precision, recall)
        return trade.answer(beta), {"F for every β": measures.f_by_beta(trade, beta)}

    stage.show(merged, precision=precision, recall=recall, beta=beta)
    lesson.explain(
        "Either score is easy to raise alone: flag everything, or only the one surest row. F is a "
        "harmonic mean, so it stays low unless both are high.",
        accuracy.Trade(precision, recall).steps(beta),
        [
            "Set recall to 100% and precision to 1%. Compare F with the plain mean.",
            "Make the two equal. What does β do now?",
            "Which β suits cancer screening, and which a spam filter?",
        ],
    )
lesson.end()
