import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier

import assess_core as ac
from assess_core.experiment.learners import stump_boosting
from assess_core.experiment.learners.stump_boosting import StumpBoosting


def table(kind, rng):
    if kind in ("iris", "ionosphere"):
        frame = ac.read(kind).frame
        return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].factorize()[0]
    x, noise = rng.normal(size=(90, 5)), rng.normal(size=90)
    y = np.digitize(x[:, 0] + x[:, 1] + noise, [-1, 0, 1] if kind == "four classes" else [0])
    changed = {
        "ties": x.round(),
        "copies": np.hstack([x, x, -x]),
        "close values": 1 + x * 3e-7,
        "separable": np.c_[x, y],
        "constant": np.ones_like(x),
    }
    return changed.get(kind, x), 2 * y + 1


KINDS = [
    "iris",
    "ionosphere",
    "four classes",
    "ties",
    "copies",
    "close values",
    "separable",
    "constant",
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("rate", [1.0, 0.3, 5.0])
@pytest.mark.parametrize("kind", KINDS)
def test_it_is_scikit_learns_adaboost(kind, rate):
    x, y = table(kind, np.random.default_rng(0))
    settings = {"n_estimators": 30, "learning_rate": rate, "random_state": 7}
    ours, theirs = (
        make(**settings).fit(x[::2], y[::2]) for make in (StumpBoosting, AdaBoostClassifier)
    )
    assert len(ours.stumps) == len(theirs.estimators_)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), rtol=1e-12)
    np.testing.assert_array_equal([*ours.staged_predict(x)], [*theirs.staged_predict(x)])


def test_most_rounds_need_no_sorting_and_a_huge_table_gets_the_same_model(monkeypatch):
    x, y = table("ionosphere", None)
    plain, calls = stump_boosting._plain_stump, []
    monkeypatch.setattr(stump_boosting, "_plain_stump", lambda *a: calls.append(a) or plain(*a))
    quick = StumpBoosting(50, 1.0, 0).fit(x, y)
    assert len(calls) < 5
    monkeypatch.setattr(stump_boosting, "_MOST_SORTED_CELLS", 0)
    assert StumpBoosting(50, 1.0, 0).fit(x, y).stumps == quick.stumps and len(calls) >= 50
