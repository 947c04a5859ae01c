"""The answer in words, then the leaderboard."""

import streamlit as st

from assess_core.findings import training
from assess_core.findings.findings import Findings
from assess_core.findings.rankings import Rankings
from assess_core.output import captions, tables
from assess_core.output.charts import scores, verdicts
from pages._shared import results, shell, ui

shell.enter()


def one_data_set(findings: Findings) -> None:
    for verdict in findings.leading_verdicts[:3] or findings.verdicts[:1]:
        with st.container(gap="xxsmall"):
            if verdict.statement != findings.headline:
                ui.say(verdict.statement)
            ui.say(f"{verdict.evidence} {verdict.advice}", "small")
    st.subheader("Leaderboard")
    if findings.ranking:
        ui.chart(scores.score_forest(findings), "Each learner's score with its interval")
    ui.text_table(tables.leaderboard(findings))
    st.caption(captions.scores(findings.about, baseline=bool(findings.baseline)))
    if training.trained(findings.evaluation):
        st.subheader("Training and validation error")
        st.caption(captions.OVERFITTING)
        ui.text_table(tables.training_table(findings))
    if (by_split := tables.split_table(findings)) is not None:
        with st.expander("Scores fold by fold"):
            ui.table(by_split)


def many_data_sets(rankings: Rankings) -> None:
    st.subheader("Mean ranks")
    ui.chart(verdicts.critical_difference_chart(rankings), "Critical-difference diagram")
    st.caption(captions.RANKS)
    ui.text_table(tables.rank_table(rankings))
    st.subheader("On each data set")
    ui.text_table(tables.dataset_table(rankings))


found = results.begin("Summary")
ui.say(found.headline, "answer")
pressing = [n for n in found.notices if n.serious or n.kind in ("failure", "threshold", "pooling")]
ui.notices([*pressing, *found.caveats])
if isinstance(found, Findings):
    one_data_set(found)
else:
    many_data_sets(found)
if rest := [notice for notice in found.notices if notice not in pressing]:
    st.subheader("Notes on the data")
    ui.notices(rest)
if isinstance(found, Findings):
    ui.onward("contingency", "to see which mistakes are made")
else:
    ui.onward("verdicts", "to compare every pair")
