"""For any result, design and question, no sentence, label or number contradicts another."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assess_core as ac
from assess_core.findings.details import in_practice, other_views
from assess_core.output.charts.verdicts import gap_forest
from assess_core.output.sections import exports_of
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


SCHEMES = [
    ac.LeaveOneOut(),
    ac.KFold(25),
    ac.KFold(6),
    ac.KFold(2, 5),
    ac.FiveByTwo(),
    ac.HoldOut(0.5),
    ac.RepeatedHoldOut(repeats=5),
    ac.IndependentSamples(3),
]


@cache
def trained(scheme):
    """Two good learners, a weak one and a useless one."""
    rng = np.random.default_rng(scheme)
    ill = np.arange(60) % 2
    table = pd.DataFrame(rng.normal(size=(60, 4)) + 1.3 * ill[:, None], columns=list("wxyz"))
    learners = ["lda", "naive_bayes", "stump", "baseline"]
    return ac.evaluate(table.assign(ill=ill), "ill", learners, scheme=SCHEMES[scheme])


counts = st.lists(st.integers(0, 40), min_size=2, max_size=4).map(
    lambda errors: ac.from_counts({f"M{n}": (each, 90 + n) for n, each in enumerate(errors)})
)


def read(number):
    return float(number.replace("−", "-").replace(",", ""))


def printed_interval(text):
    found = re.search(f"({NUMBER}) to ({NUMBER})", text)
    return found and found.groups()


def is_rounded(printed, exact):
    decimals = len(printed.partition(".")[2])
    return abs(read(printed) - exact) <= 0.5 * 10**-decimals + 1e-9


def check_choice(answer):
    """A learner is ruled out exactly when a verdict shows another to be better."""
    made, record = answer.recommendation, answer.to_dict()
    better, worse = (dict.fromkeys(answer.ranking, 0) for _ in range(2))
    for verdict in record["verdicts"]:
        if sides := {"a_better": "ab", "b_better": "ba"}.get(verdict["outcome"]):
            winner, loser = (verdict[side] for side in sides)
            better[loser] += 1
            worse[winner] += 1
    assert set(made.ruled_out) == {name for name, count in better.items() if count}
    assert ("ruled out" in made.text) == bool(made.ruled_out)
    assert made.learner == made.contenders[0]
    assert sorted(made.contenders + made.ruled_out) == sorted(answer.ranking)
    assert made.text.count("may be as good") == (len(made.contenders) > 1)
    rivals = [v for v in answer.leading_verdicts if {v.a, v.b} <= set(made.contenders)]
    if "at worst you lose" in made.text:
        ends = [abs(end) for v in rivals for end in (v.interval.low, v.interval.high)]
        assert made.regret in ends
    open_lead = re.search(r"Its lead over (.*?) is undecided", answer.comparison)
    assert not (open_lead and any(name in open_lead[1] for name in made.ruled_out))
    assert made.regret >= 0 and (rivals or made.regret == 0)
    for each in record["learners"] if "datasets" not in record else ():
        name, places = each["name"], (each["rank_low"], each["rank_high"])
        ranked = name in answer.ranking
        expected = (1 + better[name], len(better) - worse[name]) if ranked else (None, None)
        assert places == expected


def check_pair(answer, verdict, row, sheet):
    """The sentence, the table and the sheet have the figures that decided, and no others."""
    decided, alpha = verdict.winner is not None, 1 - answer.question.confidence
    scale, by_test = 100 if answer.metric.percent else 1, verdict.outcome != "equivalent"
    assert row["Verdict"].endswith("is better") == decided
    assert not decided or verdict.statement.startswith(f"{verdict.winner} ")
    assert ("a tie" in verdict.statement) == (verdict.difference == 0)
    assert is_rounded(row["Gap"].split()[0], scale * verdict.difference)
    assert row["Gap"].lstrip("+−") in verdict.statement or not verdict.difference

    p = row.get("Adjusted p", "–")
    if verdict.p_adjusted is None or not by_test:
        assert p == "–" and pd.isna(sheet["Adjusted p"]) and pd.isna(sheet["p"])
        assert not re.search("p [=<]", verdict.text) and not decided
    else:
        assert (verdict.p_adjusted < alpha) == decided
        assert (p == "< 0.001" or float(p) < round(alpha, 9)) == decided
        assert re.findall(r"p (?:= )?((?:< )?\d\.\d+)", verdict.text) == [p]

    ends = printed_interval(row.get(f"{100 * answer.question.confidence:g}% interval", ""))
    if verdict.interval is None:
        assert not ends and not printed_interval(verdict.text) and pd.isna(sheet["Low"])
        assert verdict.low_adjusted is None
        assert any(verdict.reason in each for each in answer.reasons(answer.verdicts))
        return
    exact = (
        (verdict.low_adjusted, verdict.high_adjusted) if by_test else (verdict.low, verdict.high)
    )
    assert (sheet["Low"], sheet["High"]) == exact
    assert all(is_rounded(shown, scale * end) for shown, end in zip(ends, exact, strict=True))
    told = sorted(map(read, printed_interval(verdict.statement)))
    assert told == sorted(read(end) * (-1 if verdict.difference < 0 else 1) for end in ends)
    assert exact[0] - 1e-9 <= verdict.difference <= exact[1] + 1e-9
    assert (verdict.low_adjusted > 0 or verdict.high_adjusted < 0) == decided
    if by_test:
        assert (read(ends[0]) > 0 or read(ends[1]) < 0) == decided
        assert 0.0 not in exact or 0.0 in (verdict.low, verdict.high)  # no end was moved there


def check(answer):
    if not answer.ranking:
        return
    check_choice(answer)
    if not answer.verdicts:
        return
    rows = pair_table(answer, answer.verdicts).words().to_dict("records")
    (export,) = exports_of(ac.Study(answer.result, answer.question), ["verdicts"])
    for each in zip(answer.verdicts, rows, export.frame().to_dict("records"), strict=True):
        if each[0].difference is not None:
            check_pair(answer, *each)
    for whisker in gap_forest(answer).rows:
        if not whisker.label.endswith("equivalent"):
            decided = whisker.label.endswith(" decided")
            assert (whisker.low > 1e-12) == decided == (not whisker.look.hollow)


@settings(quick, max_examples=150)
@given(
    predictions() | st.sampled_from(range(len(SCHEMES))),
    st.sampled_from(list(METRICS)),
    options,
    st.sampled_from([0, 0, 0, 1, 2, 3, 4, 5]),
)
def test_on_one_data_set(source, metric, question, test):
    evaluation = trained(source) if isinstance(source, int) else source
    findings = ac.summarize(evaluation, metric=metric, **question)
    if offered := findings.offered_tests:
        findings = findings.asking(test=offered[test % len(offered)].key)
    check(findings)
    for name, verdict in findings.baseline_verdicts.items():
        score = findings.score(name)
        assert verdict.winner is None or not score.low <= findings.baseline_score <= score.high
        within = verdict.interval
        if within and verdict.outcome != "equivalent":
            assert (within.low > 0 or within.high < 0) == (verdict.winner is not None)
            if (
                name == findings.recommendation.learner
                and findings.baseline_score != findings.metric.ideal
            ):
                said = in_practice.against_no_model(findings, name)
                assert said.startswith("It beats") == (verdict.winner == name)
                assert ("needs no model" in findings.headline) == (not said)
    for verdict in findings.verdicts:
        said = " ".join(other_views.pair_remarks(findings, verdict))
        if chances := re.search(r"chance of \D*(\d+)%.*?, \D*(\d+)%.*, and \D*(\d+)%", said):
            a, _, b = map(int, chances.groups())
            expected = {"a_better": a > b, "b_better": b > a}
            assert expected.get(verdict.outcome, max(a, b) <= 90)
    if "by chance" in other_views.overall_text(findings):
        assert not findings.recommendation.ruled_out


@settings(quick, max_examples=20)
@given(counts, st.sampled_from(["accuracy", "error"]), options)
def test_on_typed_counts(evaluation, metric, question):
    check(ac.summarize(evaluation, metric=metric, **question))


@quick
@given(st.integers(0, 10_000), st.integers(2, 14), st.integers(2, 4), st.booleans(), options)
def test_over_many_data_sets(seed, datasets, learners, higher, question):
    rng = np.random.default_rng(seed)
    scores = rng.normal(rng.choice([0.7, 0.8], learners), 0.05, (datasets, learners)).round(
        seed % 3 + 1
    )
    scores[0, seed % learners] += rng.choice([0, -0.7, 2])  # which sets means against ranks
    table = pd.DataFrame(scores, columns=list("ABCD"[:learners]))
    table.insert(0, "set", [f"set {number}" for number in range(datasets)])
    rankings = ac.summarize(
        ac.from_scores(table, higher_is_better=higher, rescale=False), **question
    )
    check(rankings)
    if "by chance" in rankings.headline:
        assert not rankings.recommendation.ruled_out
    if rankings.caveats and question["adjust"] != "bh":
        assert all(verdict.winner is None for verdict in rankings.verdicts)


def test_leave_one_out_shows_no_p_value_and_no_interval_for_a_gap():
    findings = ac.summarize(trained(0))
    verdict = next(v for v in findings.verdicts if "aseline" in v.b)
    assert verdict.p_value < 0.001 and verdict.outcome == "undecided"
    assert verdict.p_adjusted is verdict.low_adjusted is verdict.high_adjusted is None
    assert list(pair_table(findings, findings.verdicts).words()) == ["Pair", "Verdict", "Gap"]
    assert len(findings.reasons(findings.verdicts)) == 1


@pytest.mark.parametrize(
    ("outlier", "winner", "why"),
    [(-0.5, None, "The ranks favour one"), (0.9, "A", "vary too much in size")],
)
def test_ranks_that_the_means_do_not_bear_out_get_no_interval(outlier, winner, why):
    gaps = np.append(np.linspace(0.001, 0.02, 19), outlier)
    table = pd.DataFrame({"set": [f"s{n}" for n in range(20)], "A": 0.52 + gaps, "B": 0.52})
    rankings = ac.summarize(ac.from_scores(table, higher_is_better=True, rescale=False))
    (verdict,) = rankings.verdicts
    assert verdict.p_value < 0.01 and verdict.winner == winner and verdict.low_adjusted is None
    assert why in verdict.text
    check(rankings)


def test_a_gap_that_is_the_same_on_every_data_set_has_no_interval():
    table = pd.DataFrame({"set": list("stuvwxyz"), "A": np.arange(8) / 16 + 0.5})
    rankings = ac.summarize(ac.from_scores(table.assign(B=table.A - 0.125, C=table.A)))
    assert all(v.p_adjusted and v.low_adjusted is None for v in rankings.verdicts)
    check(rankings)


def test_a_sign_test_names_no_winner_against_the_mean():
    """A wins nine folds by a row each, and loses the tenth by all its rows."""
    fold, row = np.divmod(np.arange(200), 20)
    truth = row % 2
    wrong_a, wrong_b = fold == 9, (fold < 9) & (row == 0)
    table = pd.DataFrame({"truth": truth, "A": truth ^ wrong_a, "B": truth ^ wrong_b, "fold": fold})
    result = ac.from_predictions(table, "truth", ["A", "B"], fold="fold")
    (verdict,) = ac.summarize(result, test="sign").verdicts
    assert verdict.p_value == pytest.approx(2 * 11 / 1024) and verdict.outcome == "undecided"


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ((27, 240), (79, 240), "88.8% against 67.1%, a gap of 21.7 points"),
        ((766, 10_000), (1762, 10_000), "92.3% against 82.4%, a gap of 10.0 points"),
    ],
)
def test_a_gap_is_rounded_once(a, b, said):
    assert said in ac.summarize(ac.from_counts({"a": a, "b": b}), metric="accuracy").headline
