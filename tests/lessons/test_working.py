from functools import cache

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.findings import wording
from assess_core.stats.metrics import METRICS
from assess_core.working.steps import Step, pct, tex
from assess_core.working.writing import score_working, verdict_working

NAMES = {"$a_1$ *b*": "lda", r"\evil{x}": "stump", "third": "naive_bayes"}
SCHEMES = {
    "holdout": ac.HoldOut(),
    "kfold": ac.KFold(5),
    "repeated": ac.KFold(4, 3),
    "resampled": ac.RepeatedHoldOut(repeats=5),
    "5x2": ac.FiveByTwo(),
    "loo": ac.LeaveOneOut(),
    "samples": ac.IndependentSamples(4),
}
DESIGNS = [*SCHEMES, "three classes", "three classes, folds", "grouped", "unpaired", "counts"]


def table(rows, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    frame = pd.DataFrame(rng.normal(size=(rows, 3)) + 0.8 * y[:, None], columns=list("xyz"))
    return frame.assign(kind=[f"class {c}" for c in y])


@cache
def evaluation(design):
    if design == "counts":
        return ac.from_counts({"old": (66, 600), "new": (40, 500), "tiny": (1, 9)})
    if design == "unpaired":
        halves = [
            ac.evaluate(table(200, seed=seed), learners=spec, scheme=ac.HoldOut())
            for seed, spec in enumerate(["lda", "stump"])
        ]
        return ac.compare_samples(*halves)
    if design == "grouped":
        frame = table(200).assign(who=[f"p{row // 5}" for row in range(200)])
        return ac.evaluate(frame, "kind", NAMES, scheme=ac.HoldOut(), group="who")
    if design.startswith("three"):
        scheme = ac.KFold(3) if "folds" in design else ac.HoldOut()
        return ac.evaluate(table(150, 3), learners=NAMES, scheme=scheme)
    return ac.evaluate(table(40 if design == "loo" else 200), None, NAMES, scheme=SCHEMES[design])


@cache
def questions(design):
    plain = ac.summarize(evaluation(design), beta=2, costs={"fn": 5}, metric="accuracy")
    return [plain.asking(metric=metric.key) for metric in plain.metrics]


def formulas(working):
    return " ".join(step.formula for step in working.steps)


def test_the_reader_of_formulas_catches_wrong_arithmetic(arithmetic):
    assert (
        arithmetic([Step("Right.", r"x = \frac{1}{4} \pm 0.05 = 20.0\% \text{ to } 30.0\%")]) == 1
    )
    with pytest.raises(AssertionError):
        arithmetic([Step("Wrong.", r"x = \frac{1}{4} = 25.2\%")])


@pytest.mark.parametrize("design", DESIGNS)
def test_every_score_is_worked_out_to_the_numbers_on_the_page(design, arithmetic):
    for findings in questions(design):
        name, metric = findings.evaluation.learners[0].name, findings.metric
        working, score = score_working(findings, name), findings.score(name)
        assert arithmetic(working.steps) >= 1
        assert tex(wording.score(metric, score.value)) in formulas(working)
        low, high = working.steps[-1].formula.split("= ")[-1].split(r" \text{ to } ")
        if metric.percent:
            assert (low, high) == (pct(score.low), pct(score.high))
        else:
            assert [float(low), float(high)] == pytest.approx([score.low, score.high], rel=1e-3)
        assert "evil" not in formulas(working) and "class 1" not in formulas(working)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_test_is_worked_out_to_its_own_p_value(design, arithmetic):
    for asked in questions(design):
        for test in asked.offered_tests:
            findings = asked.asking(test=test.key)
            for verdict in (findings.verdicts[-1], *list(findings.baseline_verdicts.values())[:1]):
                working = verdict_working(findings, verdict)
                checked = arithmetic(working.steps)
                assert "evil" not in formulas(working) and "a_1" not in formulas(working)
                if verdict.p_adjusted is not None:
                    p = verdict.p_value
                    assert checked >= 1
                    assert ("< 0.001" if p < 0.001 else f"= {p:.3g}") in formulas(working)
    first = verdict_working(questions(design)[0], questions(design)[0].verdicts[0])
    assert all("This is about" not in step.text for step in first.steps)


@pytest.mark.parametrize(
    "options",
    [
        {"average": "micro"},
        {"positive": "class 2", "interval": "normal", "confidence": 0.8},
        {"interval": "exact", "adjust": "bonferroni", "margin": 0.5},
        {"positive": "class 0", "threshold": 0.3, "adjust": "bh"},
    ],
)
def test_other_questions_keep_the_arithmetic_true(options, arithmetic):
    findings = ac.summarize(evaluation("three classes"), **options)
    workings = [score_working(findings, "third", each.key) for each in findings.metrics]
    verdicts = (*findings.verdicts, *findings.baseline_verdicts.values())
    workings += [verdict_working(findings, verdict) for verdict in verdicts]
    assert all(arithmetic(working.steps) for working in workings)


def test_the_slides_error_rate_is_worked_out_to_its_normal_interval():
    findings = ac.summarize(evaluation("counts"), metric="error", interval="normal")
    working = score_working(findings, "old")
    assert r"\frac{66}{600} = 11.0\%" in working.steps[0].formula
    assert working.steps[-1].formula.endswith(r"8.5\% \text{ to } 13.5\%")
    assert working.lesson == "learn_binomial"


@pytest.mark.parametrize("scheme", [ac.HoldOut(), ac.KFold(5), ac.FiveByTwo(), ac.LeaveOneOut()])
def test_perfect_useless_and_identical_learners_still_have_a_working(scheme, arithmetic):
    frame = table(30)
    frame["x"] += 50 * (frame["kind"] == "class 1")
    learners = {"a": "lda", "b": "lda", "c": "baseline"}
    result = ac.evaluate(frame, learners=learners, scheme=scheme, include="x")
    for key in METRICS:
        findings = ac.summarize(result, metric=key)
        workings = [score_working(findings, name) for name in learners]
        workings += [verdict_working(findings, verdict) for verdict in findings.verdicts]
        assert all(working.steps for working in workings)
        assert sum(arithmetic(working.steps) for working in workings) > 0 or not findings.ranking


def test_the_same_gap_in_every_fold_is_worked_out_as_coin_tosses(arithmetic):
    result = ac.evaluate("iris", learners=["stump", "baseline"], scheme=ac.KFold(5))
    findings = ac.summarize(result)
    working = verdict_working(findings, findings.verdicts[0])
    assert r"\binom{5}{i} 0.5^{5} = 0.0625" in formulas(working)
    assert arithmetic(working.steps) == 2


def test_a_verdict_over_many_data_sets_shows_its_ranks(arithmetic):
    scores = pd.DataFrame(
        {"set": list("pqrstu"), "a": [9.0, 8, 7, 6, 9, 4], "b": [8, 6, 4, 2, 4, 10]}
    )
    rankings = ac.summarize(ac.from_scores(scores))
    working = verdict_working(rankings, rankings.verdicts[0])
    assert arithmetic(working.steps) >= 3
    assert r"W_+ = 15,\qquad W_- = 6" in formulas(working)


def test_a_macro_average_lists_the_class_that_counts_as_zero():
    said = pd.DataFrame({"y": list("aabbcc") * 5, "m": list("aabbbb") * 5})
    found = ac.summarize(ac.from_predictions(said, "y", "m"), metric="precision")
    assert "(1 + 0.5 + 0) / 3 = 50.0" in score_working(found, "m").steps[0].formula
