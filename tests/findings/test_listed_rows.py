"""The rows on which models differ, and those that all get wrong."""

import numpy as np
import pandas as pd
import pytest

import assess_core as ac


def test_the_rows_keep_their_own_columns_and_codes(tmp_path):
    lines = ["id,Row,seen,truth,a,b"] + [
        f"{n:03},{n * n},2024-01-{n + 1:02},{said}"
        for n, said in enumerate(["x,x,x", "x,x,y", "y,z,x", "z,x,z", "y,x,x", "z,z,z", "y,y,y"])
    ]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    found = ac.summarize(ac.from_predictions(tmp_path / "a.csv", "truth", ["a", "b"]))
    differ, wrong = ac.rows_that_differ(found), ac.rows_all_get_wrong(found)
    assert differ.id.tolist() == ["001", "002", "003"] and wrong.id.tolist() == ["002", "004"]
    assert differ.Right.tolist() == ["a", "neither", "b"]
    assert differ["b: predicted"].tolist() == [*"yxz"]
    assert differ.iloc[:, 0].tolist() == [2, 3, 4] and differ.Row.tolist() == [1, 4, 9]
    assert wrong.seen.tolist() == ["2024-01-03", "2024-01-05"]
    with pytest.raises(ac.AssessError, match="two models"):
        ac.rows_that_differ(found, "a")


def test_with_repeats_a_row_is_listed_once_for_what_usually_happens():
    run = ac.evaluate("ionosphere", learners=["stump", "lda"], scheme=ac.KFold(2, 3))
    a, b = (each.predicted for each in run.learners)
    truth = run.truth[run.rows]
    each = pd.DataFrame({"differ": a != b, "a": a == truth, "b": b == truth, "said": a})
    rows = each.groupby(run.row_numbers[run.rows])
    shares, found = rows.mean(), ac.summarize(run)
    differ = ac.rows_that_differ(found).set_index("Row").sort_index()
    assert differ.index.tolist() == shares.index[shares.differ > 0.5].tolist()
    assert differ["LDA: share right"].tolist() == pytest.approx(shares.b[differ.index].tolist())
    usual = rows.said.agg(lambda said: run.classes[said.mode()[0]])
    assert differ["Decision stump: predicted"].tolist() == usual[differ.index].tolist()
    all_wrong = shares.index[(shares.a < 0.5) & (shares.b < 0.5)]
    assert sorted(ac.rows_all_get_wrong(found).Row) == all_wrong.tolist()


def test_the_threshold_decides_the_rows_and_bare_scores_ask_for_one():
    table = pd.DataFrame({"truth": [0, 0, 1, 1], "risk": np.array([1.5, 6.5, 4.5, 9.5])})
    run = ac.from_predictions(table, "truth")
    assert ac.rows_all_get_wrong(ac.summarize(run, threshold=4)).Row.tolist() == [2]
    with pytest.raises(ac.AssessError, match="Choose a threshold"):
        ac.rows_all_get_wrong(ac.summarize(run))
