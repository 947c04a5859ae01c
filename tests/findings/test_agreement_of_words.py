"""For any result, no sentence, label or interval contradicts another."""

import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import assess_core as ac
from assess_core.findings.details import other_views
from assess_core.output.charts.verdicts import gap_forest
from assess_core.output.tables.verdicts import pair_table
from assess_core.stats.metrics import METRICS

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
options = st.fixed_dictionaries(
    {
        "adjust": st.sampled_from(["holm", "holm", "bonferroni", "bh", "none"]),
        "confidence": st.sampled_from([0.95, 0.95, 0.8, 0.99]),
        "margin": st.sampled_from([None, None, 0.15]),
    }
)
NUMBER = r"[−+]?[\d,]*\d\.\d+"


@st.composite
def predictions(draw):
    """Two to five models, near enough for some pairs to be close calls. One may be a copy."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, models = draw(st.sampled_from([24, 80, 200])), draw(st.integers(2, 5))
    truth = rng.permutation(np.arange(rows) < rows * 0.4)
    table = pd.DataFrame({"truth": truth.astype(int)})
    for name in "ABCDE"[:models]:
        lead = rng.choice([0, 0.1, 0.2, 0.3]) * (truth - 0.5) + rng.normal(0, 0.15, rows)
        table[name] = np.clip(0.5 + lead, 0.01, 0.99).round(3)
    if draw(st.integers(0, 4)) == 0:
        table["B"] = table["A"]
    if folds := draw(st.sampled_from([0, 0, 4, 8])):
        table["fold"] = np.arange(rows) % folds
    return ac.from_predictions(
        table, "truth", list("ABCDE"[:models]), fold="fold" if folds else None
    )


def clears_zero(text):
    """Of the first interval that a text prints."""
    low, high = re.search(f"({NUMBER}) to ({NUMBER})", text).groups()
    low, high = (float(end.replace("−", "-").replace(",", "")) for end in (low, high))
    return low > 0 or high < 0


def check(answer):
    made, judged = answer.recommendation, [v for v in answer.verdicts if v.difference is not None]
    rows = pair_table(answer, judged).words().to_numpy()
    for verdict, row in zip(judged, rows, strict=True):
        decided = verdict.winner is not None
        assert (verdict.low_adjusted > 0 or verdict.high_adjusted < 0) == decided
        assert verdict.low_adjusted - 1e-9 <= verdict.difference <= verdict.high_adjusted + 1e-9
        assert row[1].endswith("is better") == decided
        if verdict.outcome != "equivalent":
            assert clears_zero(verdict.statement) == clears_zero(row[3]) == decided
        if decided:
            assert verdict.statement.startswith(f"{verdict.winner} ")
            assert verdict.p_adjusted < 1 - answer.question.confidence
            assert {verdict.a, verdict.b} - {verdict.winner} <= set(made.ruled_out)
        assert ("a tie" in verdict.statement) == (verdict.difference == 0)
    for whisker in gap_forest(answer).rows:
        if not whisker.label.endswith("equivalent"):
            decided = whisker.label.endswith(" decided")
            assert (whisker.low > 1e-12) == decided == (not whisker.look.hollow)
    if made:
        assert made.learner == made.contenders[0] and made.regret >= 0
        assert sorted(made.contenders + made.ruled_out) == sorted(answer.ranking)
        assert len(made.contenders) > 1 or made.regret == 0
        assert made.text.count("may be as good") == (len(made.contenders) > 1)
        open_lead = re.search(r"Its lead over (.*) is undecided", answer.headline)
        for verdict in answer.leading_verdicts if open_lead else ():
            (rival,) = {verdict.a, verdict.b} - {answer.ranking[0]}
            assert rival not in open_lead[1] or (verdict.difference and rival in made.contenders)


@quick
@given(predictions(), st.sampled_from(list(METRICS)), options, st.integers(0, 5))
def test_on_one_data_set(evaluation, metric, question, test):
    findings = ac.summarize(evaluation, metric=metric, **question)
    if offered := findings.offered_tests:
        findings = findings.asking(test=offered[test % len(offered)].key)
    check(findings)
    for name, verdict in findings.baseline_verdicts.items():
        score = findings.score(name)
        assert verdict.winner is None or not score.low <= findings.baseline_score <= score.high
    for verdict in findings.verdicts:
        said = " ".join(other_views.pair_remarks(findings, verdict))
        if chances := re.search(r"chance of \D*(\d+)%.*?, \D*(\d+)%.*, and \D*(\d+)%", said):
            a, _, b = map(int, chances.groups())
            expected = {"a_better": a > b, "b_better": b > a}
            assert expected.get(verdict.outcome, max(a, b) <= 90)
    if "by chance" in other_views.overall_text(findings):
        assert not findings.recommendation.ruled_out


@settings(quick, max_examples=30)
@given(st.integers(0, 10_000), st.integers(2, 14), st.integers(2, 4), st.booleans(), options)
def test_over_many_data_sets(seed, datasets, learners, higher, question):
    rng = np.random.default_rng(seed)
    scores = rng.normal(rng.choice([0.7, 0.8], learners), 0.05, (datasets, learners)).round(
        seed % 3 + 1
    )
    table = pd.DataFrame(scores, columns=list("ABCD"[:learners]))
    table.insert(0, "set", [f"set {number}" for number in range(datasets)])
    rankings = ac.summarize(ac.from_scores(table, higher_is_better=higher), **question)
    check(rankings)
    if "by chance" in rankings.headline:
        assert not rankings.recommendation.ruled_out
    if rankings.caveats and question["adjust"] != "bh":
        assert all(verdict.winner is None for verdict in rankings.verdicts)
