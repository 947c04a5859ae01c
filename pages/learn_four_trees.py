from itertools import combinations

import streamlit as st

from assess_core.lessons import binomial, four_trees
from assess_core.lessons.charts import estimates
from assess_core.lessons.four_trees import TEST_ROWS, TREES
from assess_core.output.tables.verdicts import pair_table
from assess_core.working.writing import score_working, verdict_working
from pages._shared import ui
from pages._shared.lessons import controls as ask
from pages._shared.lessons import lesson
from pages._shared.shell import frame

frame.enter()
view, controls, stage = lesson.begin(
    "Which of the four trees is best?",
    {
        "slide": "The lecture's figures",
        "totals": "Why totals can't tell",
        "live": "Run it yourself",
    },
)

if view == "slide":
    with controls:
        stage.setting(
            "Four decision trees learnt to sort texts from 2,000 examples, and were tested on the "
            f"same {TEST_ROWS} others. The figures are from Thorsten Joachims's Cornell lecture."
        )
        method = ask.switch("method", "Interval", binomial.METHODS)
        confidence = ask.share("confidence", "Confidence", binomial.LEVELS, 95)

    def reported(confidence: float) -> lesson.Scene:
        findings = four_trees.reported(method, confidence)
        pictures = {"The four trees' errors, with intervals": estimates.reported_trees(findings)}
        return four_trees.reported_answer(findings), pictures

    stage.show(reported, confidence=confidence)
    lesson.explain(
        "The unpruned tree grows until it makes no training error. Early stopping halts it sooner. "
        "Post-pruning grows it fully and cuts it back. Rule post-pruning turns each path into a "
        "rule and shortens the rules. The formula is for the unpruned tree.",
        score_working(four_trees.reported(method, confidence), TREES["unpruned"].name).steps,
        [
            "Order the trees by training error, then by test error. Do the orders agree?",
            "Lower the confidence to 50%. Do the intervals still overlap?",
            f"Switch to Wilson's interval. Why does it matter so little at {TEST_ROWS} rows?",
        ],
        "Intervals that overlap are not a test. The trees share their test rows, so a gap between "
        "them can be real although each error is uncertain. The next part shows what is missing.",
    )
elif view == "totals":
    with controls:
        stage.setting(
            "Two trees may fail on the same rows or on different ones. The totals do not say, so "
            "try every possibility."
        )
        pairs = {f"{a}-{b}": f"{TREES[a].name}, {TREES[b].name}" for a, b in combinations(TREES, 2)}
        totals = four_trees.Totals(
            *(TREES[key] for key in ask.choice("pair", "Trees", pairs).split("-"))
        )
        shared = ask.slider("shared", "Rows that both get wrong", range(totals.most_shared + 1), 45)

    def overlap(shared: int) -> lesson.Scene:
        picture = estimates.p_by_overlap(totals, shared)
        return totals.answer(shared), {"The p-value for every possible overlap": picture}

    stage.show(overlap, shared=shared)
    lesson.explain(
        "The p-value is how often two equally good trees would differ this much by chance. It "
        "depends on the rows where they disagree. For the first two trees that could be 7 "
        "against 0, which is striking, or 66 against 59, which is not.",
        totals.steps(shared),
        [
            "How many errors must the first two trees share before the gap counts as real?",
            "Compare the unpruned tree with the post-pruned one. Can any overlap decide it?",
            "What would you ask the authors of a paper that gives only totals?",
        ],
        "The slide's figures cannot rank the four trees. To compare rules on one test set, keep "
        "each rule's prediction for every row.",
    )
else:
    with controls:
        stage.setting(
            "The same four learners sort made-up news stories into sport and money, and are tested "
            f"on {TEST_ROWS} more."
        )
        rows = ask.slider("rows", "Training stories", (100, 200, 500, 1000, 2000, 3000), 2000)
        noise = ask.share("noise", "Mislabelled stories", (0, 1, 2, 5, 10, 20, 30), 2)
        seed = ask.redraw()
    findings = lesson.remembered(four_trees.rerun)(rows, noise, seed)
    pictures = {"Size, training error and test error of each": estimates.rerun_trees(findings)}
    stage.show(lambda: (four_trees.rerun_answer(findings), pictures))
    lesson.explain(
        "This time we have every prediction, so each pair can be tested. All four learners are on "
        "the Experiment page too, for your own data. The formulas compare the first two.",
        verdict_working(findings, findings.verdicts[0]).steps,
        [
            "Mislabel 20% of the stories. What happens to the unpruned tree's size?",
            "Mislabel none. Is pruning still worth it?",
            "Draw again a few times. Does the same tree always win?",
        ],
    )
    st.subheader("Every pair")
    ui.text_table(pair_table(findings, findings.verdicts).words())
    with st.expander("The rules that rule post-pruning found", icon=":material/rule:"):
        st.text(findings.evaluation.learner(TREES["rules"].name).model_text)
lesson.end()
