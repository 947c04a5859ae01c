"""The leaderboard of a run that is under way, for every way of splitting."""

import numpy as np
import pytest

import assess_core as ac
from assess_core.experiment.running.provisional import Provisional, outputs_of
from assess_core.output.sections.provisional import provisional_leaderboard

SCHEMES = [ac.KFold(3, 2), ac.LeaveOneOut(), ac.FiveByTwo(), ac.RepeatedHoldOut(repeats=4)]


def board(run, splits):
    """`splits` says how many each learner has finished."""
    finished = zip(run.learners, splits, strict=True)
    outputs = {each.key: outputs_of(each, run.plan)[:count] for each, count in finished}
    note, chart = provisional_leaderboard(Provisional.of(run.plan, outputs))
    return note.text, chart.draw().rows


@pytest.mark.parametrize("scheme", [*SCHEMES, ac.IndependentSamples(4)], ids=lambda each: each.key)
def test_it_scores_the_splits_that_both_have_and_gives_an_interval(scheme):
    run = ac.evaluate("iris", learners=["stump", "lda"], scheme=scheme)
    for count in (1, 2, 3):
        _, rows = board(run, [count, count + 1])
        first = run.split_of < count
        for row, each in zip(rows, run.learners, strict=True):
            assert row.value == pytest.approx(
                np.mean((each.predicted == run.truth[run.rows])[first])
            )
            assert row.low < row.high


def test_with_one_split_it_names_the_learners_that_are_still_to_come():
    run = ac.evaluate("iris", learners=["stump", "lda"], scheme="holdout")
    text, rows = board(run, [0, 1])
    assert [row.name for row in rows] == ["LDA"] and "Decision stump has no score yet" in text
