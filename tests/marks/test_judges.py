"""A judge's grades against people's, from the file to the answer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from tests.marks.test_reading_marks import run

RNG = np.random.default_rng(5)


def graded(lowest):
    people = RNG.integers(lowest, 6, 200)
    close = np.clip(people + RNG.choice([-1, 0, 0, 1], 200), 1, 5)
    wild = np.where(RNG.random(200) < 0.25, np.where(people > 3, 1, 5), people)
    return pd.DataFrame({"id": range(200), "human": people, "close": close, "wild": wild})


@pytest.mark.parametrize("lowest", [1, 2, 3])
def test_the_close_judge_wins_whichever_grades_the_people_gave(lowest):
    table = graded(lowest)
    found = ac.summarize(ac.from_predictions(table))
    assert found.metric.key == "weighted_kappa" and found.recommendation.learner == "close"
    for name in found.ranking:
        expected = cohen_kappa_score(
            table.human, table[name], labels=range(1, 6), weights="quadratic"
        )
        assert found.score(name).value == pytest.approx(expected)


def test_the_answer_counts_the_near_misses(tmp_path):
    (table := graded(1).drop(columns="close")).to_csv(path := tmp_path / "grades.csv", index=False)
    near = ((table.human - table.wild).abs() <= 1).sum()
    low, high = (100 * end for end in proportion_confint(near, 200, method="wilson"))
    assert (
        f"within one step on {near / 2:.0f} ({low:.0f} to {high:.0f})"
        in run("predictions", path).stdout
    )
