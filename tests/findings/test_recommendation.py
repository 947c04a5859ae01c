import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

import assess_core as ac
from assess_core.cli import assess
from tests.output.test_report import Page

COUNTS = {"Tree": (150, 1000), "Forest": (80, 1000), "Boosting": (88, 1000), "k-NN": (140, 1000)}


def newcombe(a, b, alpha):
    return confint_proportions_2indep(*COUNTS[a], *COUNTS[b], "newcomb", alpha=alpha)


@pytest.mark.parametrize("metric", ["accuracy", "error"])
def test_the_best_is_recommended_with_its_contenders_and_the_most_that_it_loses(metric):
    made = ac.summarize(ac.from_counts(COUNTS), metric=metric).recommendation
    # It is the far end of the interval that their verdict shows, which allows for six pairs.
    assert made.regret == pytest.approx(newcombe("Forest", "Boosting", 0.05 / 6)[1])
    assert made.contenders == ("Forest", "Boosting")
    assert made.text == (
        "Use Forest. Boosting may be as good; at worst you lose 2.5 points. "
        "k-NN and Tree are ruled out."
    )


def test_the_adjusted_interval_is_bonferronis():
    verdict = ac.summarize(ac.from_counts(COUNTS), metric="error").verdicts[0]
    expected = newcombe("Tree", "Forest", 0.05 / 6)
    assert (verdict.low_adjusted, verdict.high_adjusted) == pytest.approx(expected)
    assert "allowing for 6 pairs" in verdict.statement


def test_what_every_pair_leaves_open_is_not_ruled_out():
    findings = ac.summarize(ac.from_counts({"a": (80, 1000), "b": (108, 1000), "c": (90, 1000)}))
    assert findings.verdicts[0].p_value < 0.05 and findings.verdicts[0].outcome == "undecided"
    assert findings.recommendation.ruled_out == ()
    assert "Its lead over b and c is undecided" in findings.headline


def test_each_learner_has_the_places_that_the_verdicts_leave_it():
    record = ac.summarize(ac.from_counts(COUNTS)).to_dict()
    places = [(each["rank_low"], each["rank_high"]) for each in record["learners"]]
    assert places == [(3, 4), (1, 2), (1, 2), (3, 4)]


def test_with_two_learners_it_follows_their_verdict():
    findings = ac.summarize(ac.from_counts({"a": (80, 1000), "b": (103, 1000)}))
    assert 0.05 < findings.verdicts[0].p_value < 0.1
    assert findings.recommendation.contenders == ("a", "b")
    assert "rows could tell a from b" in findings.recommendation.advice
    assert "within your margin" in findings.asking(margin=0.02).recommendation.advice


def test_an_exact_tie_is_no_lead():
    findings = ac.summarize(ac.from_counts({"a": (8, 100), "b": (8, 100), "c": (40, 100)}))
    assert "ties with b" in findings.headline and "lead" not in findings.headline
    assert "92.0% against 92.0%, a tie" in findings.verdicts[0].statement


def test_the_best_of_useless_models_is_not_first_recommended():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((300, 3)) < [0.2, 0.5, 0.5], columns=["truth", "a", "b"])
    made = ac.summarize(ac.from_predictions(table.astype(int), "truth")).recommendation
    assert made.text.startswith(f"Even the best, {made.learner}, does worse than always saying “0”")


def test_it_leads_the_command_and_the_report_and_is_in_the_json():
    typed = ["counts", *(f"{name}={errors}/{rows}" for name, (errors, rows) in COUNTS.items())]
    findings = ac.summarize(ac.from_counts(COUNTS))
    assert CliRunner().invoke(assess, typed).stdout.startswith(findings.recommendation.text)
    record = json.loads(CliRunner().invoke(assess, [*typed, "--json"]).stdout)["recommendation"]
    assert (record["learner"], record["contenders"]) == ("Forest", ["Forest", "Boosting"])
    report = Page(findings).text
    assert report.index("Use Forest.") < report.index(findings.headline)


def test_a_hold_out_is_advised_to_cross_validate():
    learners = {"small": "tree:max_depth=2", "large": "tree"}
    findings = ac.summarize(ac.evaluate("iris", learners=learners, scheme=ac.HoldOut()))
    assert "5-fold cross-validation, repeated 20 times" in findings.recommendation.advice


def test_over_many_data_sets_the_regret_is_the_end_of_a_t_interval():
    scores = np.random.default_rng(1).normal([0.8, 0.795, 0.6], 0.02, (10, 3))
    rankings = ac.summarize(ac.from_scores(pd.DataFrame(scores, columns=list("abc"))))
    chosen, rival = ("abc".index(name) for name in rankings.recommendation.contenders)
    test = stats.ttest_rel(scores[:, rival], scores[:, chosen])
    expected = test.confidence_interval(1 - 0.05 / 3).high
    assert rankings.recommendation.regret == pytest.approx(expected)
