"""Odds ratios are shown whenever a logistic regression ran."""

import re
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf

import assess_core as ac
from assess_core.experiment import explaining
from assess_core.experiment.explanation import Term
from assess_core.findings.drivers.importance import OddsRatio
from assess_core.output.sections import exports_of, parts_of
from assess_core.output.sections.blocks import Text
from assess_core.output.sections.section import COMMAND
from assess_core.output.tables.models import ratio_words
from tests.findings.test_importance import patients, said, study_of
from tests.output.hospitals import hospital
from tests.output.test_report import Page
from tests.output.test_sections import with_result


def run_of(table, learners="logistic", **options):
    return ac.evaluate(table, "ill", learners, scheme=ac.KFold(3), workers=1, **options)


@pytest.fixture(scope="module")
def run():
    learners = {"lda": "lda", "weak": "logistic:C=0.001", "weaker": "logistic:C=0.0001"}
    return run_of(patients(), learners | {"narrow": "logistic:only=noise"})


@pytest.fixture(scope="module")
def ratio():
    formula = "ill ~ site + age + income + noise"
    return np.exp(smf.logit(formula, patients()).fit(disp=0).params.age)


def test_every_medium_has_them_once_although_another_learner_won(run, ratio):
    study = study_of(run)
    assert study.findings.ranking[0] == "lda" and study.findings.positive == "1"
    printed = (b for part in parts_of(study, COMMAND) for b in part.blocks if isinstance(b, Text))
    for text in (
        with_result(run).open("drivers").text,
        Page(run).text,
        " ".join(each.text for each in printed),
    ):
        assert text.count(f"{ratio**10:.2f} times as high when “age” is 10 higher") == 1
        assert text.count("times as high") == 1 and "Run again to see them" not in text


def test_categories_are_exported_only_on_request(run, ratio):
    def exported(*keys, **options):
        exports = exports_of(study_of(run), keys, **options)
        return next(each for each in exports if each.key == "odds_ratios").frame()

    usual = exported()
    assert usual.query("column == 'age'").odds_ratio.tolist() == pytest.approx([ratio] * 2)
    in_steps = usual.query("column == 'age'").iloc[0]
    assert (in_steps.step, in_steps.odds_ratio_of_step) == ("per 10", pytest.approx(ratio**10))
    assert "Oslo" not in usual.to_csv() and "left out with the data" in usual.to_csv()
    assert "Oslo" in exported("odds_ratios").to_csv()
    assert "Oslo" in exported(with_data=True).to_csv()
    report = Page(run)
    assert b"Oslo" not in report.content and "“category 1” against “category 2”" in report.text


def test_with_only_categories_nothing_goes_out_unasked():
    run = run_of(patients()[["site", "ill"]])
    assert "odds_ratios" not in [each.key for each in exports_of(study_of(run))]
    assert "when “site” is “Oslo” rather than “Quito”" in Page(run, with_data=True).text


def test_noise_is_not_said_to_move_the_odds():
    assert "no odds ratio below is shown" in said(study_of(run_of(patients()[["noise", "ill"]])))


def test_a_result_that_was_saved_without_them_says_so(run):
    older = replace(run, learners=tuple(replace(e, explanation=None) for e in run.learners))
    assert said(study_of(older)).count("saved without its odds ratios") == 1


def test_the_learner_survives_odds_ratios_that_cannot_be_fitted(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(explaining, "log_odds_ratios", fail)
    study = study_of(run_of(patients(90)))
    assert study.findings.ranking and "could not be fitted" in said(study)


def test_what_holds_for_every_learner_is_said_once():
    table = patients(150).assign(months=lambda t: 12 * t.age + t.noise)
    learners = ["tree:max_depth=1,2", "tree:max_depth=2,3", "logistic"]
    text = Page(run_of(table, learners, importance=True), with_data=True).text
    for caveat in (
        *("share the credit", "So few splits", "not what causes the outcome"),
        *("counts are optimistic", "the inner one is optimistic", "without a penalty"),
        "The line is the mean inner score",
    ):
        assert text.count(caveat) == 1, caveat


def test_each_change_is_one_that_a_reader_can_picture():
    run = ac.evaluate(hospital(900, 1), "died", "logistic", scheme=ac.HoldOut())
    (table,) = exports_of(study_of(run), ["odds_ratios"])
    words = table.table().words()
    assert words["Change"].tolist() == [
        *("per 10", "per 100,000", "per 10", "1 against 0", "“female” against “male”"),
        "“yes” against “no”",  # although most of them smoke
        *("“cardiology” against “medicine”", "“surgery” against “medicine”"),
        "“(missing)” against “(present)”",
    ]
    assert words["Odds ratio"][1] == "0.56"


def test_an_end_of_an_interval_never_reads_as_one():
    assert ratio_words(OddsRatio(Term("x"), 1.5, 1.0004, 2.25)) == ("1.5000", "1.0004 to 2.2500")


def test_a_clear_odds_ratio_is_not_said_not_to_matter():
    table = hospital(900, 1)
    run = ac.evaluate(table, "died", "logistic", scheme=ac.HoldOut(), importance=True)
    peer = smf.logit("ill ~ smoker + age + platelets", table.assign(ill=1 * (table.died == "yes")))
    assert peer.fit(disp=0).pvalues["smoker[T.yes]"] < 0.01
    (smoking,) = (e for e in ac.summarize(run).importance(run.learners[0]) if e.column == "smoker")
    text = Page(run, with_data=True).text
    assert not smoking.important and "shown to matter" not in text
    assert "“smoker”" in re.search("The odds ratios below do link (.*?) to the class", text)[1]
