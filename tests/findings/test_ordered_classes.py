"""Grades are judged by weighted kappa, and codes of unordered classes are not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets
from sklearn import metrics as sk
from statsmodels.stats.inter_rater import cohens_kappa

import assess_core as ac
from assess_core.data.scales import scale_of
from assess_core.experiment.evaluation import LearnerResult
from assess_core.working.writing import score_working
from benchmarks import ordered_classes as study
from tests.pages.visitor import Visitor

KEY = "weighted_kappa"
QUALITY = ["Poor", "Fair", "Good", "Very good", "Excellent"]
METALS = ["tin", "bronze", "silver", "gold", "platinum"]


def grades(rows=300, low=1, high=5):
    """One judge is often off by a point. The other is seldom wrong, but then by a long way."""
    rng = np.random.default_rng(0)
    truth = rng.integers(low, high + 1, rows)
    close = np.clip(truth + rng.choice([-1, 0, 1], rows), low, high)
    wild = np.where(rng.random(rows) < 0.15, np.where(2 * truth < low + high, high, low), truth)
    return pd.DataFrame({"truth": truth, "a": close, "b": wild})


def codes(classes, start=0):
    rng = np.random.default_rng(1)
    truth = rng.integers(classes, size=300)
    said = np.where(rng.random((2, 300)) < 0.25, rng.integers(classes, size=(2, 300)), truth)
    return pd.DataFrame({"truth": truth, "a": said[0], "b": said[1]}) + start


def worded(labels):
    return grades(high=len(labels)).map(lambda grade: labels[grade - 1])


def read(frame, **roles):
    return ac.from_predictions(frame, frame.columns[0], list(frame.columns[1:3]), **roles)


def peer(truth, said, scale=range(1, 6)):
    return sk.cohen_kappa_score(truth, said, weights="quadratic", labels=list(scale))


@pytest.mark.parametrize(
    ("labels", "places"),
    [
        (["10", "2", "-1", "2.5"], (10, 2, -1, 2.5)),
        (["3 stars", "1 star", "5 Stars"], (3, 1, 5)),
        (["grade 2", "Grade-0", "grade_3"], (2, 0, 3)),
        (["4 - good", "1 - poor", "2", "Great (5)"], (4, 1, 2, 5)),
        (["stage II", "Stage IV", "stage I"], (2, 4, 1)),
        (["4/5", "1/5", "★★☆☆☆"], (4, 1, 2)),
        (["EXCELLENT", "fair", "good", "poor", "very_good"], (4, 1, 2, 0, 3)),
        (["excellent", "fair", "good", "poor"], (3, 1, 2, 0)),
        (["high", "low", "medium"], (2, 0, 1)),
        (["mild", "none", "severe"], (1, 0, 3)),
        (["agree", "disagree", "neutral", "strongly agree", "strongly disagree"], (3, 1, 2, 4, 0)),
        (["always", "never", "often", "rarely", "sometimes"], (4, 0, 3, 1, 2)),
        (["correct", "incorrect", "partially correct"], (2, 0, 1)),
        (["cat", "dog", "fox"], None),
        (["topic 1", "topic 2", "topic 3"], None),
        (["low", "high", "unknown"], None),
        (["1 apple", "1 pear", "2 pears"], None),
        (["good", "good 2", "poor"], None),
        ([], None),
    ],
)
def test_a_label_gives_its_place(labels, places):
    assert scale_of(labels) == places


def test_the_judge_within_a_point_wins_until_that_is_undone():
    frame = grades()
    found = ac.summarize(read(frame))
    for record in found.to_dict()["learners"]:
        expected = peer(frame.truth, frame[record["name"]])
        assert record["metrics"][KEY]["value"] == pytest.approx(expected)
    assert (found.verdicts[0].winner, found.baseline_score) == ("a", 0)
    (decision,) = (each for each in found.notices if each.applied == {"metric": KEY})
    assert "“1” < “2” < “3” < “4” < “5”" in decision.text
    assert found.asking(**decision.choices[0].settings).ranking[0] == "b"


def test_numbers_stand_at_their_values():
    frame = grades().replace({4: 7, 5: 10})
    score = ac.summarize(read(frame), metric=KEY).score("a")
    assert score.value == pytest.approx(peer(frame.truth, frame.a, range(11)))


@pytest.mark.parametrize(
    ("labels", "question"),
    [
        (QUALITY, {}),
        (METALS, {"class_order": METALS}),
        (METALS, {"class_order": ", ".join(METALS)}),
    ],
)
def test_words_stand_in_their_known_or_stated_order(labels, question):
    frame = worded(labels)
    found = ac.summarize(read(frame), **question)
    assert found.score("b").value == pytest.approx(peer(frame.truth, frame.b, labels))


def test_a_stated_grade_that_nobody_gave_keeps_its_step():
    frame, order = worded(METALS), [*METALS[:2], "brass", *METALS[2:]]
    found = ac.summarize(read(frame), class_order=order)
    assert found.score("b").value == pytest.approx(peer(frame.truth, frame.b, order))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"metric": KEY}, "State the class order"),
        ({"class_order": METALS[1:]}, "leaves out “tin”"),
        ({"class_order": [*METALS, "tin"]}, "“tin” twice"),
    ],
)
def test_an_order_that_is_missing_or_faulty_is_asked_for(question, words):
    with pytest.raises(ac.AssessError, match=words) as refusal:
        ac.summarize(read(worded(METALS)), **question)
    assert refusal.value.setting == "class_order"


def test_it_is_listed_only_for_three_or_more_classes_in_a_known_order():
    def listed(labels):
        return KEY in [each.key for each in ac.summarize(read(worded(labels))).metrics]

    assert listed(["negative", "neutral", "positive"])
    assert not listed(METALS) and not listed(["low", "high"])
    frame = worded(["cat", "dog"])
    asked = ac.summarize(read(frame), metric=KEY).score("b")
    assert asked.value == pytest.approx(sk.cohen_kappa_score(frame.truth, frame.b))


def test_grades_and_strays_that_only_a_judge_gave():
    truth = np.tile([2, 3, 4, 5], 10)
    said = np.concatenate([[4, 5, 5, 6, 6, 4], truth[6:] - 2])  # "1", "unsure" or no class
    result = replace(
        read(pd.DataFrame({"rating": truth, "a": truth[::-1]})),
        classes=("2", "3", "4", "5", "1", "unsure"),
        learners=(LearnerResult("a", said),),
    )
    meant = [1, 1, 1, 1, 5, 1, *truth[6:]]
    assert ac.summarize(result).score("a").value == pytest.approx(peer(truth, meant))


def test_a_refusal_counts_as_the_farthest_grade():
    frame, refused = grades(), np.arange(300) % 20 == 0
    found = ac.summarize(read(frame.assign(a=frame.a.astype(str).mask(refused, "I cannot say"))))
    meant = frame.a.mask(refused, np.where(frame.truth < 3, 5, 1))
    assert found.score("a", KEY).value == pytest.approx(peer(frame.truth, meant))


def test_with_many_rows_the_interval_and_the_test_are_the_textbook_ones():
    frame = grades(5000)
    found = ac.summarize(read(frame))
    for name in "ab":
        theirs = cohens_kappa(sk.confusion_matrix(frame.truth, frame[name]), wt="quadratic")
        score, ends = found.score(name), (theirs.kappa_low, theirs.kappa_upp)
        assert (score.low, score.high) == pytest.approx(ends, abs=0.003)

    def gap(truth, a, b):
        return peer(truth, a) - peer(truth, b)

    drawn = stats.bootstrap(
        frame.to_numpy().T, gap, paired=True, n_resamples=300, method="percentile", rng=0
    )
    assert found.verdicts[0].result.standard_error == pytest.approx(drawn.standard_error, rel=0.15)


def _in_design(design):
    frame = grades().assign(
        part=np.arange(300) % 5, item=np.arange(300) // 3, site=["x", "y"] * 150
    )
    if design == "separate":
        halves = (frame.iloc[:150], "a"), (frame.iloc[150:], "b")
        return ac.compare_samples(*(ac.from_predictions(f, "truth", [m]) for f, m in halves))
    if design in ("group", "fold"):
        return read(frame, **{design: "item" if design == "group" else "part"})
    inputs = frame[["truth", "site"]].assign(x=frame.a + np.random.default_rng(0).normal(size=300))
    return ac.evaluate(inputs, "truth", ["lda", "stump"], scheme=design)


@pytest.mark.parametrize(
    "design", ["group", "fold", "separate", ac.HoldOut(), ac.KFold(5, 5), ac.FiveByTwo()]
)
def test_every_design_has_intervals_verdicts_subgroups_and_working(design):
    result = _in_design(design)
    found = ac.summarize(result, metric=KEY, by="site")
    for learner in result.learners:
        truth, score = result.truth[result.rows][result.span(learner)], found.score(learner.name)
        assert score.value == pytest.approx(peer(truth, learner.predicted, range(5)))
        assert score.low < score.value < score.high
        steps = score_working(found, learner.name, KEY).steps
        assert any(step.formula.endswith(f"{score.value:.3f}") for step in steps)
    assert 0 <= found.verdicts[0].p_value <= 1
    assert all(each.verdicts[0].difference is not None for each in found.subgroups)


def test_a_subgroup_keeps_the_scale_of_the_whole():
    frame = worded(QUALITY)
    frame["site"] = np.where(frame.truth.isin(QUALITY[::2]), "odd", "even")
    for each in ac.summarize(read(frame), by="site").subgroups:
        part = frame[frame.site == each.value]
        assert each.score("b").value == pytest.approx(peer(part.truth, part.b, QUALITY))


def _named(frame, *names):
    return frame.set_axis(names, axis=1)


@pytest.mark.parametrize(
    ("frame", "question", "metric"),
    [
        (grades(60), {}, KEY),
        (grades(low=0, high=10), {}, KEY),
        (_named(grades()[["truth", "b"]], "human", "judge"), {}, KEY),
        (_named(grades(high=3), "severity", "a", "b"), {}, KEY),
        (worded(["1 star", "2 stars", "3 stars"]), {}, KEY),
        (worded(["1 - poor", "2 - fair", "3 - good"]), {}, KEY),
        (worded(["low", "medium", "high"]), {}, KEY),
        (worded(["healthy", "mild", "severe"]), {}, "accuracy"),
        (codes(10), {}, "accuracy"),
        (codes(5, start=1), {}, "accuracy"),
        (_named(codes(8), "human", "judge_a", "judge_b"), {}, "accuracy"),
        (_named(grades(), "topic", "a", "b"), {}, "accuracy"),
        (grades(low=0, high=2), {}, "accuracy"),
        (worded(["1 - billing", "2 - returns", "3 - other"]), {}, "accuracy"),
        (_named(worded(["negative", "neutral", "positive"]), "human", "a", "b"), {}, "accuracy"),
        (grades(), {"positive": "5"}, "accuracy"),
        (grades(), {"test": "mcnemar"}, "accuracy"),
        (grades(), {"costs": {"fn": 3}}, "cost"),
    ],
)
def test_the_default_follows_the_evidence_and_what_was_asked(frame, question, metric):
    found = ac.summarize(read(frame), **question)
    assert found.metric.key == metric
    assert any(each.kind == "ordered_classes" for each in found.notices) == (metric == KEY)


def test_two_similar_classes_with_neighbouring_codes_are_no_scale():
    frame = codes(6)
    swapped = frame.truth.where(frame.index % 2 == 0, frame.truth.replace({2: 3, 3: 2}))
    assert ac.summarize(read(frame.assign(a=swapped))).metric.key == "accuracy"


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_digits])
def test_well_known_codes_keep_accuracy(load):
    result = ac.evaluate(load(as_frame=True).frame, "target", ["lda", "stump"], scheme=ac.KFold(2))
    assert ac.summarize(result).metric.key == "accuracy"


def test_a_study_keeps_the_stated_order(tmp_path):
    result = read(worded(METALS))
    ac.save_study(ac.summarize(result, class_order=METALS), tmp_path / "a.assess")
    assert ac.open_study(tmp_path / "a.assess").findings.metric.key == KEY


def test_the_order_is_stated_and_forgotten_on_the_contingency_page():
    visitor = Visitor.showing(read(worded(METALS)), "contingency")
    assert visitor.set("multiselect", "Pick every", METALS[:4]).control("button", "Use").disabled
    visitor.set("multiselect", "Pick every", METALS).click("Use this order")
    assert "From lowest to highest: “tin” < “bronze”" in visitor.text
    assert "weighted kappa" in visitor.tour()["summary"]
    assert "No order is known" in visitor.open("contingency").click("Forget my order").text


@pytest.mark.slow
@pytest.mark.parametrize("rows", [30, 100, 500])
def test_intervals_cover_and_equal_judges_are_seldom_parted(rows):
    shares, close = study.SHARES["1-5"], study.near(5, 0.5)
    *held, winners = study.rates(shares, close, study.matched(study.far, shares, close), rows, 400)
    assert min(held) >= 93 and winners <= 7  # 5%, and two standard errors of the simulation
