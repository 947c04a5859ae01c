"""Without the data a marker goes out as ranks, and no answer changes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.study.privacy import without_data
from assess_core.storage.studies.file import read_study, study_bytes
from tests.cli.test_commands import call
from tests.output.test_report import Page
from tests.output.test_sections import with_result


def patients(seed=0, rows=90):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    return pd.DataFrame(
        {
            "crp": np.exp(2 + 2 * ill + 1.5 * rng.normal(size=rows)).round(2),  # far from even
            "iron": (3 - 4 * ill + 3 * rng.normal(size=rows)).round(),  # tied, and of either sign
            "truth": np.where(ill, "yes", "no"),
        }
    )


class FirstColumn(ClassifierMixin, BaseEstimator):
    def fit(self, x, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, x):
        return np.asarray(x)[:, 0]

    def predict(self, x):
        return self.classes_[(self.decision_function(x) > 0).astype(int)]


def markers(table=None, models=("crp", "iron"), **roles):
    table = patients() if table is None else table
    return ac.from_predictions(table, "truth", models, scores=models, **roles)


def trained(**options):
    learners = {"own": FirstColumn(), "svm": "svm:only=crp"}
    return ac.evaluate(patients(), target="truth", learners=learners, **options)


def three_classes():
    rng, truth = np.random.default_rng(1), np.arange(90) % 3
    logits = np.exp(rng.normal(size=(90, 3)) + np.eye(3)[truth])
    table = pd.DataFrame(logits, columns=list("abc")).assign(truth=np.array(list("abc"))[truth])
    return ac.from_predictions(table, "truth", [ac.ModelColumns("m", scores={c: c for c in "abc"})])


RESULTS = {
    "markers": lambda: markers(lower="iron"),
    "folds": lambda: markers(patients().assign(fold=np.arange(90) % 3), fold="fold", lower="iron"),
    "unnamed classes": lambda: markers(patients().replace({"yes": "p", "no": "q"}), lower="iron"),
    "two samples": lambda: ac.compare_samples(
        markers(models=["crp"]), markers(patients(1), ["iron"], lower="iron")
    ),
    "three classes": three_classes,
    "trained": lambda: trained(scheme=ac.KFold(3), importance=True),
    "a test file": lambda: trained(test_data=patients(1)),
}
RULES = ("youden", "recall>=0.9", "specificity>=0.8", "recall>=1", "top=20", "cost")


def reopened(results, **changes):
    study = results if isinstance(results, ac.Study) else ac.Study(results, Question(**changes))
    return read_study(study_bytes(without_data(study)))


def numbers(found):
    record = found.to_dict()
    return [record.get(key) for key in ("headline", "recommendation", "learners", "verdicts")]


@pytest.mark.parametrize("kind", RESULTS)
@pytest.mark.slow
def test_ranks_give_the_same_answer_to_any_question(kind):
    result = RESULTS[kind]()
    ranked = reopened(reopened(result)).result
    assert all(each.ranked for each in ranked.learners)
    for positive in result.classes[:2]:
        for question in ({"metric": "auc"}, *({"best_threshold": rule} for rule in RULES)):
            asked = (ac.summarize(each, positive=positive, **question) for each in (ranked, result))
            assert numbers(next(asked)) == numbers(next(asked)), question


@pytest.mark.parametrize("kind", RESULTS)
@pytest.mark.parametrize("threshold", [1, 0.123456, -1e6, 1e6])
def test_a_threshold_that_was_typed_still_holds_and_no_other_does(kind, threshold):
    result = RESULTS[kind]()
    ranked = reopened(reopened(result, threshold=threshold, positive=result.classes[0])).findings
    for positive in result.classes:
        whole = ac.summarize(result, threshold=threshold, positive=positive)
        found = ranked.asking(positive=positive)
        assert (numbers(found), found.cutoff_text) == (numbers(whole), whole.cutoff_text)
    with pytest.raises(ac.AssessError, match=r"only their ranks.*threshold of 30 cannot"):
        ranked.asking(threshold=30)


def test_the_ranks_are_those_of_the_column_and_the_study_says_so():
    table, study = patients(), reopened(markers(lower="iron"))
    crp, iron = (each.scores[:, 1] for each in study.result.learners)
    assert (crp == rankdata(table.crp)).all() and (-iron == rankdata(table.iron)).all()
    auc = roc_auc_score(table.truth == "yes", -table.iron)
    assert study.findings.score("iron", "auc").value == pytest.approx(auc)
    assert any("“crp” and “iron” are data" in each.text for each in study.findings.notices)
    assert "at or above rank " in study.findings.asking(best_threshold="youden").cutoff_text


def test_probabilities_and_the_scores_of_several_inputs_stay():
    result = ac.evaluate(patients(), learners=["svm", "logistic:only=crp"], scheme=ac.KFold(2))
    for before, after in zip(result.learners, reopened(result).result.learners, strict=True):
        assert np.array_equal(before.scores, after.scores)


@pytest.mark.parametrize("rule", RULES)
def test_the_chosen_cutoff_keeps_its_units_and_is_no_rows_value(rule):
    table, found = patients(), ac.summarize(markers(lower="iron"), best_threshold=rule)
    study = reopened(found.result, best_threshold=rule)
    assert study.findings.cutoff_text == found.cutoff_text in Page(found).text
    for best in study.thresholds:
        values, exact = table[best.learner], ac.best_threshold(found, best.learner, rule).threshold
        assert not best.is_rank and not values.isin([best.threshold, best.low, best.high]).any()
        assert ((values > best.threshold) == (values > exact)).all()


def test_many_data_sets_and_shuffles_are_ranked_too():
    runs = [trained(scheme=ac.KFold(2), seed=seed) for seed in (1, 2)]
    study = ac.Study(runs[0], Question(threshold=0.2), shuffles=(runs[1],))
    again = reopened(study)
    assert again.shuffles[0].learners[0].ranked
    assert list(map(numbers, again.reshuffled)) == list(map(numbers, study.reshuffled))
    tables = {"one": patients(), "two": patients(1)}
    many = ac.evaluate_many(tables, ["svm:only=crp", "svm:only=iron"], scheme=ac.KFold(2))
    for question in ({"threshold": 0.2}, {"best_threshold": "youden"}):
        again = reopened(many, **question)
        assert all(each.ranked for run in again.evaluations for each in run.learners)
        assert numbers(again.findings) == numbers(ac.summarize(many, **question))


def test_a_report_counts_new_rows_at_the_cutoff_that_they_were_given():
    found = ac.summarize(trained(scheme=ac.KFold(2)), best_threshold="youden")
    prediction = ac.predict(found, patients(2), "svm")
    study = ac.Study(found.result, found.question, scored=prediction.scored)
    assert without_data(without_data(study)).prediction.counts == prediction.counts


def test_neither_the_command_nor_the_page_applies_a_threshold_to_ranks(tmp_path):
    ac.save_study(markers(), path := tmp_path / "a.assess", with_data=False)
    done = call("open", path, "--threshold", "30")
    assert done.exit_code == 2 and "only their ranks" in done.stderr
    visitor = with_result(ac.open_study(path).result).open("decisions")
    assert not visitor.app.slider and "Setting one by hand needs the data" in visitor.text
    assert "at or above rank" in visitor.click("Use this threshold").open("summary").text
