"""Scoring new rows: the API, the command, the script and the report."""

import csv
import json
import runpy
from threading import get_ident

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import assess_core as ac
from assess_core.cli import assess
from assess_core.experiment import training


def customers(rows, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.normal(45, 12, rows).round(1),
            "spend": random.normal(0, 30, rows).round(2),
            "region": random.choice(["north", "south", "east"], rows),
        }
    )
    odds = (table["age"] - 50) / 8 + table["spend"] / 30 + (table["region"] == "south")
    table["bought"] = np.where(odds + random.logistic(size=rows) > 0, "yes", "no")
    gaps = random.random((rows, 4)) < [0.1, 0, 0.1, 0]
    return table.mask(gaps)


TRAIN, NEW = customers(200, 1), customers(60, 2).drop(columns="bought")


def pipeline(classifier, numbers=("age", "spend")):
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), list(numbers)),
        (MissingIndicator(error_on_new=False), list(numbers)),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["region"]),
    )
    return make_pipeline(prepare, classifier)


def evaluated(learner="lda", table=TRAIN, **settings):
    return ac.evaluate(table, "bought", learner, scheme=ac.KFold(folds=3), **settings)


@pytest.fixture(scope="module")
def run():
    return evaluated()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRAIN.to_csv("train.csv", index=False)
    NEW.to_csv("new.csv", index=False)

    def call(*flags, learner="lda", out="out.csv"):
        start = ["predict", "train.csv", "new.csv", "--learner", learner, "--out", out]
        return CliRunner().invoke(assess, [*start, "--folds", "3", *flags], catch_exceptions=False)

    return call


def saved(tmp_path, text, name="new.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def cells_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


TUNED = GridSearchCV(
    pipeline(KNeighborsClassifier()),
    {"kneighborsclassifier__n_neighbors": [1, 7, 31]},
    cv=StratifiedKFold(5, shuffle=True, random_state=0),
)
PEERS = {
    "lda": pipeline(LinearDiscriminantAnalysis()),
    "logistic": pipeline(LogisticRegression(max_iter=1000)),
    "logistic:without=age": pipeline(LogisticRegression(max_iter=1000), ["spend"]),
    "forest:n_estimators=10": pipeline(RandomForestClassifier(10, random_state=0)),
    "knn:n_neighbors=1,7,31": TUNED,
}


@pytest.mark.parametrize("spec", PEERS)
def test_predictions_equal_a_scikit_learn_pipelines(spec, monkeypatch):
    monkeypatch.setattr("assess_core.model.model._CELLS_AT_ONCE", 100)  # several chunks
    new = NEW.assign(region=NEW["region"].replace("east", "west"))
    peer = PEERS[spec].fit(TRAIN[list(NEW)], TRAIN["bought"])
    given = new.drop(columns="age") if "without" in spec else new
    frame = ac.predict(evaluated(spec), given.iloc[:, ::-1]).frame
    assert frame["predicted"].tolist() == peer.predict(new).tolist()
    scores = frame[["probability_no", "probability_yes"]]
    np.testing.assert_allclose(scores, peer.predict_proba(new), atol=1e-6)


def test_the_users_own_classifier_is_asked_from_the_callers_thread_alone(monkeypatch):
    monkeypatch.setattr("assess_core.model.model._CELLS_AT_ONCE", 100)
    ask, threads = LogisticRegression.predict_proba, []
    run = ac.evaluate(TRAIN, "bought", learners=LogisticRegression(), scheme="holdout")
    monkeypatch.setattr(
        LogisticRegression, "predict_proba", lambda m, x: threads.append(get_ident()) or ask(m, x)
    )
    ac.predict(run, NEW)
    assert len(threads) > 1 and set(threads) == {get_ident()}


def test_a_dataframe_keeps_its_index_and_types(run):
    new = NEW.set_axis([7] * len(NEW)).assign(visits=range(len(NEW)))
    pd.testing.assert_frame_equal(ac.predict(run, new).frame[list(new)], new)


def test_every_row_and_cell_comes_back_as_it_was_written(run, tmp_path):
    lines = [
        "id,card,joined,note,note,spend,Region,age",
        "00123,12345678901234567890,03/04/2024,NA,é,-1.50,NORTH,41.0",
        "00124,12345678901234567891,1 May 2024,,,2e1,n/a,?",
        ",,,,,,,",
        "00125,7,2024-05-06,x,y,-3e-2,south,50",
        "00126,,,,,,,",
    ]
    prediction = ac.predict(run, saved(tmp_path, "\n".join(lines)))
    ac.write_predictions(prediction, tmp_path / "out.csv")
    rows = cells_of(tmp_path / "out.csv")
    assert [",".join(row[:8]) for row in rows] == lines
    assert rows[0][8:] == ["predicted", "probability_no", "probability_yes"]
    clean = pd.DataFrame(
        [(41, -1.5, "north"), (None, 20, np.nan), (None, None, np.nan), (50, -0.03, "south")],
        columns=list(NEW),
    )
    expected = PEERS["lda"].fit(TRAIN[list(NEW)], TRAIN["bought"]).predict_proba(clean)[:, 1]
    np.testing.assert_allclose([float(row[-1]) for row in rows[1:5]], expected)


def test_one_row_is_read_by_the_conventions_of_the_training_file(tmp_path):
    days = pd.date_range("2024-01-01", periods=len(TRAIN)).to_numpy()[
        TRAIN["spend"].argsort().argsort()
    ]
    zones = np.where(TRAIN["region"] == "south", "01", np.where(TRAIN["age"] > 45, "02", "x"))
    table = TRAIN.drop(columns="region").assign(day=days, zone=zones)
    table.to_csv(tmp_path / "train.csv", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    run = evaluated(table=tmp_path / "train.csv", dates="day")
    typed = ac.predict(run, saved(tmp_path, "zone;day;spend;age\n01;03/04/2024;1,234;unknown\n"))
    clean = {"zone": "01", "day": pd.Timestamp(2024, 4, 3), "spend": 1.234, "age": np.nan}
    assert typed.scored.new.inputs.fillna(0).iloc[0].to_dict() == clean | {"age": 0}
    assert not typed.notices
    # What a file shows beyond doubt comes before those conventions.
    own = ac.predict(run, saved(tmp_path, "zone,day,spend,age\n1,04/13/2024,1.234,40.5\n"))
    expected = clean | {"day": pd.Timestamp(2024, 4, 13), "age": 40.5}
    assert own.scored.new.inputs.iloc[0].to_dict() == expected


def test_files_without_names_are_matched_by_position(run, tmp_path):
    TRAIN.iloc[:, [3, 0, 1, 2]].to_csv(tmp_path / "train.csv", index=False, header=False)
    NEW.to_csv(tmp_path / "new.csv", index=False, header=False)
    unnamed = ac.evaluate(tmp_path / "train.csv", 1, "lda", scheme=ac.HoldOut())
    got, expected = ac.predict(unnamed, tmp_path / "new.csv"), ac.predict(run, NEW)
    np.testing.assert_allclose(got.frame["probability_yes"], expected.frame["probability_yes"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [('age\n40\n""\n50\n', 3), ("age\r\n40\r\n\r\n50\r\n\r\n", 2), ("age\nadult\n40\n50\n", 3)],
)
def test_a_gap_or_a_typo_is_a_row_and_a_blank_line_is_not(tmp_path, text, rows):
    assert len(ac.predict(evaluated("lda:only=age"), saved(tmp_path, text)).frame) == rows


def test_a_row_of_units_is_not_scored(run, tmp_path):
    new = saved(tmp_path, "age,spend,region\nyears,EUR,\n40,2,north\n50,3,east\n")
    assert ac.predict(run, new).frame["age"].tolist() == ["40", "50"]


def test_formulas_stay_text_and_numbers_stay_numbers(run, tmp_path):
    text = 'id,=cmd,age,spend,region,sum\n007,=1+1,40,-2.5,@x,"-1,5"\n010,-A1,50,3,north,+B2\n'
    prediction = ac.predict(run, saved(tmp_path, text))
    for name in ("out.csv", "out.xlsx"):
        ac.write_predictions(prediction, tmp_path / name)
    assert [row[:6] for row in cells_of(tmp_path / "out.csv")] == [
        ["id", "'=cmd", "age", "spend", "region", "sum"],
        ["007", "'=1+1", "40", "-2.5", "'@x", "-1,5"],
        ["010", "'-A1", "50", "3", "north", "'+B2"],
    ]
    sheet = [*map(list, openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].data_type == "s"
    assert sheet[0][1] == "=cmd" and sheet[1][:6] == ["007", "=1+1", 40, -2.5, "@x", "-1,5"]


def test_an_old_prediction_gives_way_and_the_class_column_is_not_used(run):
    prediction = ac.predict(run, NEW.assign(bought="yes", predicted="old"))
    assert list(prediction.frame)[3:6] == ["bought", "predicted_original", "predicted"]
    assert prediction.frame["predicted"].equals(ac.predict(run, NEW).frame["predicted"])
    assert {each.kind for each in prediction.notices} == {"has_class", "renamed"}


def test_scores_that_are_no_probabilities_are_not_called_so():
    prediction = ac.predict(evaluated("svm"), NEW)
    assert list(prediction.frame)[3:] == ["predicted", "score_no", "score_yes"]
    assert "gives no probabilities" in prediction.notices[0].text


def test_unseen_and_far_values_get_a_notice_that_a_report_does_not_quote(run, tmp_path):
    assert not ac.predict(run, NEW).notices
    new = NEW.copy()
    new.loc[0], new.loc[1, "spend"] = (4100, 5, "Atlantis"), np.nan
    prediction = ac.predict(run, new)
    found = {each.kind: each.columns for each in prediction.notices}
    assert found == {
        "out_of_range": ("age",),
        "unseen_category": ("region",),
        "new_gaps": ("spend",),
    }
    ac.write_report(prediction, tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "not seen in training" in report and "trained on all 200 rows" in report
    assert "Atlantis" not in report and "“4100”" not in report


def test_what_cannot_train_says_why(run, tmp_path):
    ac.save_study(run, tmp_path / "run.assess")
    with pytest.raises(ac.AssessError, match="Run again"):
        ac.predict(ac.open_study(tmp_path / "run.assess").findings, NEW)
    with pytest.raises(ac.AssessError, match="not trained here"):
        ac.predict(ac.from_counts({"old": (6, 60)}), NEW)
    with pytest.raises(ac.AssessError, match="nobody"):
        ac.predict(run, NEW, "nobody")


def test_the_command_applies_a_threshold_and_its_script_repeats_it(command, tmp_path, capsys):
    record = json.loads(command("--threshold", "0.2", "--script", "again.py", "--json").stdout)
    out = pd.read_csv("out.csv")
    assert (out["predicted"] == "yes").equals(out["probability_yes"] >= 0.2)
    validated = ac.summarize(evaluated(), threshold=0.2)
    assert record["prediction"]["score"]["low"] == validated.score(validated.ranking[0]).low
    runpy.run_path("again.py")
    assert json.loads(capsys.readouterr().out) == record
    assert cells_of(tmp_path / "new-scored-again.csv") == cells_of(tmp_path / "out.csv")


@pytest.mark.parametrize("learner", ["lda", "stump", "svm"])
def test_a_budget_marks_exactly_the_highest_new_rows(command, learner):
    record = json.loads(command("--best-threshold", "top=15", "--json", learner=learner).stdout)
    out = pd.read_csv("out.csv")
    highest = out.iloc[:, -1].nlargest(15, keep="first").index
    assert out.index[out["predicted"] == "yes"].tolist() == sorted(highest)
    tied = any("same score" in text for text in record["prediction"]["notices"])
    assert tied == (learner == "stump")


def test_a_budget_is_validated_at_the_same_share_of_rows(run):
    findings = ac.summarize(run, metric="precision", best_threshold="top=15")
    held_out = cross_val_predict(
        PEERS["lda"], TRAIN[list(NEW)], TRAIN["bought"], cv=run.splits, method="predict_proba"
    )
    quarter = TRAIN["bought"].iloc[np.argsort(-held_out[:, 1])[:50]]
    assert ac.predict(findings, NEW).score.value == pytest.approx((quarter == "yes").mean())


@pytest.mark.parametrize("rule", ["youden", "recall>=0.9"])
def test_a_rule_chooses_the_threshold_on_held_out_rows(command, run, rule):
    command("--best-threshold", rule)
    best = ac.best_threshold(ac.summarize(run), run.learners[0].name, rule)
    out = pd.read_csv("out.csv")
    assert (out["predicted"] == "yes").equals(out["probability_yes"] >= best.threshold)
    assert not (out["predicted"] == "yes").equals(out["probability_yes"] >= 0.5)


def test_the_command_states_the_validated_score(command, run):
    score = ac.summarize(run).score(run.learners[0].name)
    printed = command().stdout
    assert all(f"{value:.1%}" in printed for value in (score.value, score.low, score.high))


@pytest.mark.parametrize(
    ("new", "out", "said"),
    [
        ("age\n40\n", "out.csv", "no columns “spend” and “region”"),
        ("age,spend,region,age\n1,2,north,3\n", "out.csv", "More than one column is called “age”"),
        ("age,spend,region\n", "out.csv", "no rows to score"),
        ("age,spend,region\nold,2,north\n", "out.csv", "“age” can't be read as numbers"),
        (None, "new.csv", "would be lost"),
        (None, "./train.csv", "would be lost"),
        (None, "out.pkl", "End it in .csv or .xlsx"),
    ],
)
def test_the_command_refuses_before_it_trains(command, tmp_path, monkeypatch, new, out, said):
    monkeypatch.setattr(training, "tuned", lambda *_: pytest.fail("It trained."))
    if new:
        saved(tmp_path, new)
    result = command(out=out)
    assert result.exit_code == 2 and said in result.stderr
    assert not (tmp_path / "out.csv").exists()


def test_the_final_model_learns_nothing_from_a_test_file():
    table = ac.read("credit").frame
    train, test, new = table[:600], table[600:900], table[900:]
    relabelled = test.assign(**{"class": test["class"].to_numpy()[::-1]})
    runs = [ac.evaluate(train, learners="lda", test_data=each) for each in (test, relabelled)]
    one, other = (ac.predict(run, new) for run in runs)
    assert one.frame.equals(other.frame) and one.to_dict()["training_rows"] == 600
