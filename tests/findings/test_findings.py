"""Scores and verdicts, against scikit-learn, scipy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

import assess_core as ac
from assess_core.findings.details import curves, other_views

RNG = np.random.default_rng(4)
TRUTH = (RNG.random(400) < 0.35).astype(int)
SCORES = {
    name: (1 / (1 + np.exp(1 - skill * TRUTH - RNG.normal(size=400)))).round(3)
    for name, skill in (("good", 2.4), ("fair", 1.6), ("poor", 0.8))
}
RIGHT = {name: (scores >= 0.5) == TRUTH for name, scores in SCORES.items()}
CLASSES = ["ash", "elm", "oak"]


@pytest.fixture(scope="module")
def binary():
    return ac.from_predictions(pd.DataFrame({"truth": TRUTH, **SCORES}), "truth")


@pytest.fixture(scope="module")
def three():
    rng = np.random.default_rng(2)
    truth = rng.choice(3, 200, p=[0.5, 0.3, 0.2])
    chances = rng.dirichlet([1, 1, 1], 200) * 0.8 + 0.2 * np.eye(3)[truth]
    table = pd.DataFrame(chances, columns=[f"m_{name}" for name in CLASSES])
    return (
        ac.from_predictions(table.assign(truth=np.array(CLASSES)[truth]), "truth"),
        truth,
        chances,
    )


def test_two_class_metrics_equal_scikit_learns(binary):
    findings, scores = ac.summarize(binary, beta=2), SCORES["fair"]
    said = (scores >= 0.5).astype(int)
    expected = {
        "accuracy": sk.accuracy_score(TRUTH, said),
        "error": sk.zero_one_loss(TRUTH, said),
        "precision": sk.precision_score(TRUTH, said),
        "recall": sk.recall_score(TRUTH, said),
        "specificity": sk.recall_score(TRUTH, said, pos_label=0),
        "npv": sk.precision_score(TRUTH, said, pos_label=0),
        "lr_positive": sk.class_likelihood_ratios(TRUTH, said)[0],
        "lr_negative": sk.class_likelihood_ratios(TRUTH, said)[1],
        "f1": sk.f1_score(TRUTH, said),
        "f_beta": sk.fbeta_score(TRUTH, said, beta=2),
        "balanced_accuracy": sk.balanced_accuracy_score(TRUTH, said),
        "mcc": sk.matthews_corrcoef(TRUTH, said),
        "kappa": sk.cohen_kappa_score(TRUTH, said),
        "auc": sk.roc_auc_score(TRUTH, scores),
        "average_precision": sk.average_precision_score(TRUTH, scores),
        "brier": sk.brier_score_loss(TRUTH, scores),
        "log_loss": sk.log_loss(TRUTH, scores),
    }
    listed = {m.key: findings.score("fair", m.key).value for m in findings.metrics}
    del listed["calibration_slope"], listed["calibration_intercept"]  # see test_calibration.py
    assert listed == pytest.approx(expected)
    assert findings.contingency("fair") == sk.confusion_matrix(TRUTH, said).tolist()


def test_several_classes_equal_scikit_learns(three):
    evaluation, truth, chances = three
    said = chances.argmax(1)
    for question, peer in (
        ({}, {"average": "macro"}),
        ({"average": "micro"}, {"average": "micro"}),
        ({"positive": "oak"}, {"average": "macro", "labels": [2]}),
    ):
        found = [
            ac.summarize(evaluation, **question).score("m", key).value
            for key in ("precision", "recall", "f1")
        ]
        assert found == pytest.approx(sk.precision_recall_fscore_support(truth, said, **peer)[:3])
    score = ac.summarize(evaluation).score
    assert score("m", "auc").value == pytest.approx(
        sk.roc_auc_score(truth, chances, multi_class="ovr")
    )
    assert score("m", "mcc").value == pytest.approx(sk.matthews_corrcoef(truth, said))
    assert score("m", "brier").value == pytest.approx(sk.brier_score_loss(truth, chances))


@pytest.mark.parametrize(
    ("ours", "theirs"), [(None, "wilson"), ("exact", "beta"), ("normal", "normal")]
)
def test_one_sample_gets_the_textbook_interval(binary, ours, theirs):
    score = ac.summarize(binary, interval=ours, confidence=0.9).score("good")
    assert (score.low, score.high) == pytest.approx(
        proportion_confint(RIGHT["good"].sum(), 400, 0.1, theirs)
    )


def test_the_interval_of_f1_is_close_to_a_bootstrap_of_rows(binary):
    def f1(truth, said, axis):
        return 2 * (truth * said).sum(axis) / (truth + said).sum(axis)

    rows = TRUTH, (SCORES["fair"] >= 0.5).astype(int)
    peer = stats.bootstrap(rows, f1, paired=True, method="percentile", rng=0, n_resamples=3000)
    score = ac.summarize(binary).score("fair", "f1")
    assert (score.low, score.high) == pytest.approx(tuple(peer.confidence_interval), abs=0.01)


def test_three_models_get_mcnemar_holm_and_cochran(binary):
    findings = ac.summarize(binary)
    alone = [mcnemar(pd.crosstab(RIGHT[v.a], RIGHT[v.b])).pvalue for v in findings.verdicts]
    assert [v.p_value for v in findings.verdicts] == pytest.approx(alone)
    assert [v.p_adjusted for v in findings.verdicts] == pytest.approx(
        multipletests(alone, method="holm")[1]
    )
    assert findings.overall.statistic == pytest.approx(cochrans_q(pd.DataFrame(RIGHT)).statistic)
    assert all(
        "McNemar" in v.text and "accura" in v.text and "trained models" in v.text
        for v in findings.verdicts
    )


def test_a_lower_error_wins_and_the_difference_is_still_a_minus_b(binary):
    verdict = ac.summarize(binary, metric="error").verdicts[1]
    assert (verdict.winner, verdict.difference) == (
        "good",
        pytest.approx(RIGHT["poor"].mean() - RIGHT["good"].mean()),
    )
    assert verdict.text.startswith("good makes fewer errors than poor")


def test_a_margin_can_make_a_pair_equivalent_but_only_a_wide_enough_one():
    said = np.where(np.arange(400) < 6, 1 - TRUTH, TRUTH)
    evaluation = ac.from_predictions(
        pd.DataFrame(
            {"truth": TRUTH, "a": said, "b": np.where(np.arange(400) > 394, 1 - TRUTH, TRUTH)}
        )
    )
    outcomes = [
        ac.summarize(evaluation, margin=margin).verdicts[0].outcome
        for margin in (None, 0.005, 0.05)
    ]
    assert outcomes == ["undecided", "undecided", "equivalent"]


def test_expected_cost_weighs_each_kind_of_error(binary):
    _, fp, fn, _ = sk.confusion_matrix(TRUTH, SCORES["fair"] >= 0.2).ravel()
    for costs in ({"fp": 1, "fn": 7}, [[0, 1], [7, 0]]):
        findings = ac.summarize(binary, costs=costs, threshold=0.2)
        assert findings.metric.key == "cost"
        assert findings.score("fair").value == pytest.approx((fp + 7 * fn) / 400)


def test_the_best_threshold_is_the_best_of_all_that_could_be_tried(binary):
    scores = SCORES["fair"]
    best = ac.best_threshold(ac.summarize(binary), "fair")
    precision, recall, _ = sk.precision_recall_curve(TRUTH, scores)
    highest = (2 * precision * recall / (precision + recall)).max()
    assert sk.f1_score(TRUTH, scores >= best.threshold) == pytest.approx(highest)
    assert best.apparent["f1"].value == pytest.approx(highest)


def test_raw_scores_rank_at_once_and_count_once_a_threshold_is_chosen():
    raw = ac.from_predictions(pd.DataFrame({"truth": TRUTH, "m": SCORES["fair"] * 30 - 9}))
    assert ac.summarize(raw).metric.key == "auc"
    assert ac.summarize(raw).contingency("m") is None
    with pytest.raises(ac.AssessError, match="choose a threshold"):
        ac.summarize(raw, metric="accuracy")
    assert ac.summarize(raw, threshold=5.999).score("m", "accuracy").value == RIGHT["fair"].mean()


def test_predictions_with_folds_get_the_corrected_t_test():
    fold = np.arange(400) % 10
    table = pd.DataFrame(
        {"truth": TRUTH, "good": SCORES["good"], "fair": SCORES["fair"], "fold": fold}
    )
    findings = ac.summarize(ac.from_predictions(table), test="corrected_t")
    gaps = pd.Series(RIGHT["good"] * 1 - RIGHT["fair"]).groupby(fold).mean()
    t = gaps.mean() / np.sqrt((1 / 10 + 1 / 9) * gaps.var())
    assert findings.verdicts[0].p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))
    listed = findings.to_dict()["verdicts"][0]
    assert (listed["tally"]["wins"], listed["tally"]["losses"]) == (
        (gaps > 0).sum(),
        (gaps < 0).sum(),
    )
    assert listed["bayes"]["a_better"] == pytest.approx(
        stats.t.sf(0.01, 9, gaps.mean(), gaps.mean() / t)
    )
    areas = [
        sk.roc_auc_score(TRUTH[fold == each], SCORES["good"][fold == each]) for each in range(10)
    ]
    assert findings.score("good", "auc").value == pytest.approx(np.mean(areas))
    assert "algorithms" in findings.about


def test_independent_samples_get_the_paired_t_and_wilcoxon():
    run = ac.evaluate("vehicle", learners={"a": "lda", "b": "knn"}, scheme=ac.IndependentSamples(6))
    findings = ac.summarize(run)
    a, b = (findings.estimate(name).by_split for name in "ab")
    found = {test.key: p for test, p in other_views.second_opinions(findings, findings.verdicts[0])}
    assert found["paired_t"] == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert found["wilcoxon"] == pytest.approx(
        stats.wilcoxon((a - b).round(12), method=stats.PermutationMethod()).pvalue
    )


def test_typed_counts_get_the_z_test_or_fishers():
    (large,) = ac.summarize(
        ac.from_counts({"a": (66, 600), "b": "30/500"}), metric="error"
    ).verdicts
    assert large.p_value == pytest.approx(proportions_ztest([66, 30], [600, 500])[1])
    assert large.winner == "b"
    (small,) = ac.summarize(ac.from_counts({"a": (1, 12), "b": (6, 11)})).verdicts
    assert small.p_value == pytest.approx(stats.fisher_exact([[1, 11], [6, 5]]).pvalue)


def test_two_files_keep_their_own_rows_and_agree_on_the_classes():
    a = pd.DataFrame(
        {"truth": np.where(TRUTH, "Yes", "No"), "m": np.where(SCORES["good"] >= 0.5, "Yes", "No")}
    )[:250]
    b = pd.DataFrame(
        {"truth": np.where(TRUTH, "yes", "no"), "n": np.where(SCORES["poor"] >= 0.5, "yes", "no")}
    )[250:]
    findings = ac.summarize(ac.compare_samples(*map(ac.from_predictions, (a, b))))
    right = RIGHT["good"][:250].sum(), RIGHT["poor"][250:].sum()
    assert findings.evaluation.classes == ("No", "Yes")
    assert findings.verdicts[0].p_value == pytest.approx(proportions_ztest(right, [250, 150])[1])


def test_many_data_sets_get_friedman_and_wilcoxon():
    scores = pd.DataFrame(
        np.random.default_rng(0).normal([0.7, 0.8, 0.81], 0.03, (12, 3)), columns=list("abc")
    )
    rankings = ac.summarize(ac.from_scores(scores))
    assert rankings.mean_ranks == pytest.approx(
        scores.rank(axis=1, ascending=False).mean().to_dict()
    )
    assert rankings.to_dict()["friedman"]["chi2"] == pytest.approx(
        stats.friedmanchisquare(*scores.T.to_numpy()).statistic
    )
    for verdict in rankings.verdicts:
        assert verdict.p_value == pytest.approx(
            stats.wilcoxon(scores[verdict.a], scores[verdict.b]).pvalue
        )
    assert [verdict.winner for verdict in rankings.verdicts] == ["b", "c", None]
    assert ac.summarize(ac.from_scores(scores, higher_is_better=False)).leader == "a"


def test_too_few_data_sets_are_said_to_be_too_few():
    rankings = ac.summarize(
        ac.from_scores(pd.DataFrame({"a": [0.9, 0.8, 0.7], "b": [0.5, 0.45, 0.3]}))
    )
    assert "at least 6" in rankings.caveats[0].text  # 2 / 2**6 is the first below 0.05


def test_the_curves_equal_scikit_learns(binary):
    findings, scores = ac.summarize(binary), SCORES["good"]
    line = curves.roc_line(findings, "good")
    false, true, _ = sk.roc_curve(TRUTH, scores, drop_intermediate=False)
    assert (line.x, line.y) == (pytest.approx(false), pytest.approx(true))
    observed, predicted = calibration_curve(TRUTH, scores, n_bins=10, strategy="uniform")
    line = curves.calibration_line(findings, "good")
    assert (line.x, line.y) == (pytest.approx(predicted), pytest.approx(observed))


def test_a_cell_lists_exactly_its_rows(binary):
    rows, _ = other_views.rows_in_cell(ac.summarize(binary), "poor", 1, 0)
    assert (
        binary.row_numbers[rows].tolist()
        == (np.flatnonzero((TRUTH == 1) & ~RIGHT["poor"]) + 1).tolist()
    )


def test_the_best_of_many_comes_with_a_caveat(binary):
    table = pd.DataFrame({"truth": TRUTH, **SCORES, "more": SCORES["poor"] ** 2})
    assert "winner" in [each.kind for each in ac.summarize(ac.from_predictions(table)).caveats]
    assert "winner" not in [each.kind for each in ac.summarize(binary).caveats]


def test_a_notebook_shows_names_as_text_and_frames_hold_the_numbers():
    findings = ac.summarize(
        ac.from_predictions(
            pd.DataFrame({"truth": TRUTH, "<b>x</b>": SCORES["good"], "y": SCORES["poor"]})
        )
    )
    assert "<b>" not in findings._repr_html_() and "&lt;b&gt;x" in findings._repr_html_()
    assert (
        findings.scores_frame().set_index(["learner", "metric"]).value["y", "accuracy"]
        == RIGHT["poor"].mean()
    )
    assert findings.verdicts_frame().outcome.tolist() == ["a_better"]


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        ({"metric": "speed"}, "Choose from: accuracy"),
        ({"positive": "maybe"}, "“0” and “1”"),
        ({"confidence": 95}, "from 0.5 to 0.999"),
        ({"test": "corrected_t"}, "Choose from: mcnemar"),
        ({"costs": {"miss": 2}}, "“fp”"),
        ({"costs": [[0, 1, 2]]}, "2 rows of 2 numbers"),
        ({"costs": {"fn": -1}}, "from 0 to"),
        ({"threshold": {"nobody": 0.3}}, "Choose from: “good”"),
    ],
)
def test_a_wrong_question_says_what_to_do(binary, question, advice):
    with pytest.raises(ac.AssessError, match=advice):
        ac.summarize(binary, **question)


def test_a_stray_label_of_one_model_leaves_the_others_a_two_class_problem():
    truth = np.where(TRUTH, "sick", "well")
    table = pd.DataFrame({"truth": truth, "shy": ["abstain", *truth[1:]], "m": SCORES["fair"]})
    findings = ac.summarize(ac.from_predictions(table))
    assert findings.positive == "sick"
    assert findings.score("shy").value == 399 / 400
    assert findings.score("m").value == RIGHT["fair"].mean()
    assert findings.score("m", "auc").value == pytest.approx(sk.roc_auc_score(TRUTH, table.m))
    assert findings.score("m", "brier").value == pytest.approx(sk.brier_score_loss(TRUTH, table.m))


def test_delongs_test_is_cautioned_on_small_samples_alone(binary):
    small = ac.from_predictions(pd.DataFrame({"truth": TRUTH, **SCORES})[:90])
    assert "Take care" in ac.summarize(small, metric="auc").verdicts[0].text
    assert "Take care" not in ac.summarize(binary, metric="auc").verdicts[0].text
