"""A saved model gives the trained one's answers, holds no rows, and refuses to be tampered with."""

import io
import json
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression

import assess_core as ac
from assess_core.cli import assess
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.storage.models.file import read_model
from tests.model.churn import customers, unlabelled

KEPT = Path(__file__).parent / "version_1"
SPECS = {key: key for key in LEARNERS} | {
    "forest": "forest:n_estimators=15:class_weight=balanced",
    "boosting": "boosting:n_estimators=10,20",
    "mlp": "mlp:max_iter=20",
    "linear svm": "svm:kernel=linear",
    "poly svm": "svm:kernel=poly:gamma=0.1",
    "near knn": "knn:weights=distance:without=price",
    "shrunk lda": "lda:shrinkage=0.2",
}


def messy(rows, seed, classes):
    """Every kind of column, with gaps, and one that trees get as ranks."""
    table, random = customers(rows, seed), np.random.default_rng(seed)
    mood = np.where(table.churn == "yes", "not happy", "very happy")
    table["note"] = [
        f"{a} {b}" for a, b in zip(mood, random.choice([*"abcdef"], rows), strict=True)
    ]
    table["note"] = table["note"].mask(random.random(rows) < 0.5, "no remark")
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        random.integers(900, size=rows), "D"
    )
    table.loc[0, "shoe size"] = 4e12
    for name in ("price", "contract", "joined"):
        table[name] = table[name].mask(random.random(rows) < 0.1)
    if classes == 3:
        table["churn"] = table["churn"].mask(table.tenure > 55, "paused")
    return table


def messy_run(learners, classes, **roles):
    table = messy(200, 1, classes)
    options = {"text": "note", "dates": "joined", "order": ""}
    return ac.evaluate(table, "churn", learners, scheme=ac.HoldOut(), **options | roles)


@pytest.mark.parametrize(
    ("classes", "roles"), [(2, {}), (3, {}), (3, {"text": (), "exclude": "note"})]
)
def test_every_learner_gives_the_same_answers_from_its_file(tmp_path, classes, roles):
    run, new = messy_run(SPECS, classes, **roles), messy(60, 2, classes)
    for name in SPECS:
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", UserWarning)
            ac.save_model(run, tmp_path / "m", name)
        assert any("training rows" in str(e.message) for e in said) == (name[-3:] in ("knn", "svm"))
        live = ac.predict(run, new, name, reasons=1)
        saved = ac.predict(tmp_path / "m", new, reasons=1)
        pd.testing.assert_frame_equal(saved.frame, live.frame, atol=1e-9, obj=name)
        assert (saved.score, saved.headline) == (live.score, live.headline)


def test_a_class_that_only_the_test_file_had_gets_no_chance(tmp_path):
    test = customers(100, 1).assign(churn=["away", "no", "yes", "no"] * 25)
    run = ac.evaluate(customers(200, 0), "churn", "logistic", test_data=test)
    ac.save_model(run, tmp_path / "m")
    saved = ac.predict(tmp_path / "m", unlabelled(5, 2)).frame
    pd.testing.assert_frame_equal(saved, ac.predict(run, unlabelled(5, 2)).frame)
    assert not saved["probability_away"].any()


@pytest.mark.parametrize("rule", ["recall>=0.9", "top=10%", "top=30 of 300"])
def test_the_cut_off_travels_with_it(churn_run, tmp_path, rule):
    found, new = ac.summarize(churn_run, best_threshold=rule), unlabelled(300, 1)
    ac.save_model(found, tmp_path / "m")
    saved, live = ac.predict(tmp_path / "m", new), ac.predict(found, new)
    assert saved.counts == live.counts != ac.predict(churn_run, new).counts
    assert saved.score == found.score(saved.learner) and not saved.notices


def test_a_budget_that_is_another_share_of_the_file_says_what_was_validated(churn_run, tmp_path):
    ac.save_model(ac.summarize(churn_run, best_threshold="top=150"), tmp_path / "m")
    prediction = ac.predict(tmp_path / "m", customers(300, 1))
    assert prediction.counts["yes"] == 150 and "the top 30 rows" in prediction.notices[1].text
    top = prediction.frame.nlargest(30, "probability_yes")
    assert prediction.observed.score.value == pytest.approx((top.churn == "yes").mean())


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_it_holds_no_row_no_path_and_no_value_in_full(tmp_path):
    table = customers(120, 0).assign(price=lambda t: t.price + 0.001234)
    table.loc[5, "price"] = 987.654321
    table.to_csv(tmp_path / "train.csv", index=False)
    run = ac.evaluate(tmp_path / "train.csv", learners="blend", scheme=ac.HoldOut())
    ac.save_model(run, tmp_path / "m")
    held = members(tmp_path / "m")
    assert all(name == "model.json" or name.endswith(".npy") for name in held)
    record = json.loads(held["model.json"])
    assert "C0-" not in str(record) and tmp_path.name not in str(record)
    assert not set(record["table"]["columns"]["price"]["quantiles"]) & set(table.price)
    assert len(record["table"]["columns"]["tenure"]["quantiles"]) == 120 / 4
    assert b"987.65" not in held["model.json"]
    assert not any(np.float64(987.654321).tobytes() in each for each in held.values())


def packed(held):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in held.items():
            archive.writestr(name, content)
    return stream.getvalue()


def array_bytes(values, **options):
    np.save(stream := io.BytesIO(), values, **options)
    return stream.getvalue()


@pytest.fixture(scope="module")
def boosted(churn_run, tmp_path_factory):
    ac.save_model(churn_run, path := tmp_path_factory.mktemp("trees") / "m", "Gradient boosting")
    return members(path)


@pytest.mark.parametrize(
    ("key", "change"),
    [
        ("left", np.zeros_like),  # a path without end
        ("right", lambda each: each + 10**6),
        ("column", lambda each: each + 99),
        ("threshold", lambda each: each * np.nan),
        ("threshold", lambda each: each[1:]),
        ("roots", lambda each: each.astype(object)),
    ],
)
def test_broken_trees_are_refused(boosted, key, change):
    name = json.loads(boosted["model.json"])["classifier"]["scorer"][key]
    changed = array_bytes(change(np.load(io.BytesIO(boosted[name]))), allow_pickle=True)
    with pytest.raises(ac.AssessError, match="is damaged or was edited"):
        read_model(packed(boosted | {name: changed}))


def leaves(record, path=()):
    if isinstance(record, dict | list) and record:
        for key in record if isinstance(record, dict) else [0]:
            yield from leaves(record[key], (*path, key))
    yield path


@pytest.mark.parametrize("wrong", [None, -1, 10**30, "x", [], {}])
def test_any_edit_of_the_manifest_is_refused_or_harmless(model_path, wrong):
    held, new, refused = members(model_path), customers(30, 1).assign(price=100.0), 0
    for *parents, last in filter(None, leaves(json.loads(held["model.json"]))):
        record = place = json.loads(held["model.json"])
        for key in parents:
            place = place[key]
        place[last] = wrong
        try:
            saved = read_model(packed(held | {"model.json": json.dumps(record)}))
            prediction = ac.predict(saved, new, unlike_training="accept")
            assert prediction.headline and json.dumps(prediction.to_dict(), allow_nan=False)
        except ac.AssessError:
            refused += 1
    assert refused > 100


def test_a_foreign_cut_newer_or_oversized_file_is_refused_by_its_cause(model_path, monkeypatch):
    held = members(model_path)
    newer = json.dumps(json.loads(held["model.json"]) | {"version": 2})
    monkeypatch.setattr("assess_core.storage.models.file.MOST_MB", 1)
    for content, cause in {
        b"\x80\x04pickle": "is not a model",
        packed({"study.json": "{}"}): "is not a model",
        model_path.read_bytes()[:-200]: "is damaged",
        packed({"model.json": held["model.json"]}): "a part of the file is missing",
        packed(held | {"model.json": newer}): "newer version",
        packed(held | {"spare": bytes(2_000_000)}): "larger than the limit of 1 MB",
    }.items():
        with pytest.raises(ac.AssessError, match=cause):
            read_model(content)


def test_a_classifier_of_ones_own_is_refused_and_an_input_is_never_overwritten(
    tmp_path, model_path
):
    customers(100, 0).to_csv(table := tmp_path / "train.csv", index=False)
    run = ac.evaluate(
        table, learners={"mine": LogisticRegression(), "lda": "lda"}, scheme="holdout"
    )
    with pytest.raises(ac.AssessError, match="could be saved only as code"):
        ac.save_model(run, tmp_path / "m", "mine")
    with pytest.raises(ac.AssessError, match="would be lost"):
        ac.save_model(run, table, "lda")
    with pytest.raises(ac.AssessError, match="would be lost"):
        ac.write_predictions(ac.predict(model_path, table), model_path)


@pytest.mark.parametrize("learner", ["blend", "naive_bayes", "rule_tree", "knn", "svm"])
def test_files_of_version_1_give_what_the_trained_models_gave(learner):
    expected = pd.read_csv(KEPT / "expected.csv")
    found = ac.predict(KEPT / f"{learner}.assess-model", KEPT / "new.csv", reasons=1)
    np.testing.assert_allclose(found.frame.iloc[:, -2], expected[learner], atol=1e-9)
    assert found.observed.score.value is not None and not found.drift.shifted


def command(*words):
    return CliRunner().invoke(assess, list(map(str, words)))


def test_the_command_saves_a_model_and_scores_with_it_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(400, 0).to_csv("train.csv", index=False)
    unlabelled(50, 1).to_csv("new.csv", index=False, sep=";", decimal=",")
    flags = "--learner", "logistic", "--folds", 3, "--best-threshold", "youden"
    said = command("compare", "train.csv", *flags, "--save-model", "m.assess-model").stderr
    assert "It holds no training rows" in said and "calls a row “yes”" in said
    wanted = "--only-flagged", "--reasons", 2, "--json"
    live = command("predict", "train.csv", "new.csv", "--out", "a.csv", *flags, *wanted)
    Path("train.csv").unlink()
    saved = command("predict", "m.assess-model", "new.csv", "--out", "b.csv", *wanted)
    pd.testing.assert_frame_equal(pd.read_csv("a.csv"), pd.read_csv("b.csv"))
    record = json.loads(saved.stdout)["prediction"]
    assert record == json.loads(live.stdout)["prediction"]
    assert (record["drift"], record["observed"]) == ({"shifted": False, "columns": []}, None)
    refusal = command("predict", "m.assess-model", "new.csv", "--out", "c.csv", "--threshold", 0.2)
    assert refusal.exit_code == 2 and "--threshold does not go with a saved model" in refusal.stderr


def test_the_command_speaks_of_training_rows_before_it_writes_them(tmp_path):
    words = "compare", "iris", "--learner", "knn", "--folds", 2, "--save-model", tmp_path / "m"
    assert command(*words, "--without-data").exit_code == 2 and not (tmp_path / "m").exists()
    said = command(*words).stderr
    assert said.index("is made of training rows") < said.index("Wrote") and "holds no" not in said
    assert "one table" in command("compare", "soil", *words[1:]).stderr
