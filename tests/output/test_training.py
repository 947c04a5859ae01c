"""What the sections say about training and tuning."""

import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.sections import parts_of
from assess_core.output.sections.section import PAGE
from tests.output.test_report import Page


def test_the_curve_over_tuned_rounds_reaches_the_largest_choice(tmp_path):
    run = ac.evaluate("ionosphere", learners="adaboost:n_estimators=3,4,6,9", scheme=ac.KFold(4))
    ac.save_study(run, tmp_path / "a.assess")
    (learner,) = ac.open_study(tmp_path / "a.assess").findings.to_dict()["learners"]
    chosen = [each["n_estimators"] for each in learner["tuning"]["chosen"]]
    assert min(chosen) < max(chosen) == learner["rounds_curve"]["steps"][-1]
    text = Page(run).text
    assert "The rounds were tuned" in text and "tune it" not in text
    assert "Mean size of a model" in text


@pytest.fixture(scope="module")
def held_out():
    return ac.evaluate("iris", learners=["knn:n_neighbors=1,5", "stump"], scheme=ac.HoldOut())


def test_one_split_is_not_counted_and_its_two_sides_are(held_out):
    text = Page(held_out).text
    assert "of 1 split" not in text and "105 training rows, 45 validation rows" in text


def test_the_summary_has_no_error_rate_but_the_questions(held_out):
    parts = parts_of(ac.Study(held_out, Question()), PAGE)
    assert [p.section.page for p in parts if "error" in p.section.heading] == ["training"]
