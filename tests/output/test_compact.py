"""A link to a result with many classes is small, and gives the same verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.study.privacy import without_data
from assess_core.storage.studies import compact
from assess_core.storage.studies.file import read_study, study_bytes


@pytest.fixture(scope="module")
def study():
    rng, truth = np.random.default_rng(0), np.arange(1000) % 100
    table = pd.DataFrame(rng.normal(size=(100, 4))[truth] + rng.normal(0, 0.4, (1000, 4)))
    table["kind"] = [f"c{each}" for each in truth]
    result = ac.evaluate(table, learners=["lda", "naive_bayes"], scheme=ac.KFold(2, 7))
    return without_data(ac.Study(result, Question()))


def test_a_hundred_classes_take_a_small_link_with_the_same_verdicts(study):
    content = study_bytes(compact.without_scores(study))
    assert len(content) < 0.5e6  # the scores alone are 2 × 7 × 1,000 × 100 × 8 bytes, or 11 MB
    opened = read_study(content).findings
    assert opened.to_dict()["verdicts"] == study.findings.to_dict()["verdicts"]
    assert "scores_left_out" in [each.kind for each in opened.notices]


def test_scores_stay_if_the_question_needs_them_or_they_are_few(study):
    assert compact.without_scores(replace(study, question=Question(metric="log_loss"))) is None
    assert compact.without_scores(replace(study, result=study.result.first_repeats(1))) is None
