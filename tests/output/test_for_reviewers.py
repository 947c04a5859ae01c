"""The flow of rows, Table 1, both validations, calibration, references and the checklist."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, logit

import assess_core as ac
from assess_core.findings.details import curves
from assess_core.output.sections import exports_of
from assess_core.output.sections.cohorts import flow_text
from assess_core.output.sections.methods import methods_text
from tests.findings.test_importance import study_of
from tests.output.hospitals import hospital
from tests.output.test_report import Page
from tests.output.test_sections import with_result

NORTH, SOUTH = hospital(900, 1), hospital(600, 2, second=True)
KNOWN = NORTH.dropna(subset="died"), SOUTH.dropna(subset="died")


@pytest.fixture(scope="module")
def run():
    return ac.evaluate(NORTH, "died", ["logistic", "stump"], test_data=SOUTH)


def exported(results, key):
    study = study_of(results) if isinstance(results, ac.Evaluation) else results
    return exports_of(study, [key])[0].frame()


def risks(run):
    return run.learners[0].scores[:, run.classes.index("yes")]


def test_the_rows_of_both_files_are_accounted_for():
    overlapping = pd.concat([SOUTH, KNOWN[0][:9]])
    assert flow_text(ac.evaluate(NORTH, "died", "stump", test_data=overlapping)) == (
        "Of the 900 rows read from data, 7 were left out (no class). Of the 609 rows read from a "
        "separate table, 13 were left out (no class: 4; also in the training file: 9). The "
        "learners were trained on 893 rows and validated on 596."
    )


def test_a_row_that_stands_for_several_cases_is_read_once():
    table = pd.DataFrame({"x": [*"ppqqq"], "y": [*"abab", None], "n": [30, 0, 20, 50, 7]})
    assert flow_text(ac.evaluate(table, "y", "stump", count="n", scheme=ac.HoldOut())).startswith(
        "Of the 5 rows read from data, 2 were left out (a count of zero: 1; no class: 1). That "
        "makes 100 cases."
    )


def test_probabilities_of_zero_and_one_alone_have_no_calibration_line():
    run = ac.evaluate(NORTH, "died", "tree", test_data=SOUTH)
    external = exported(run, "validation").set_index("Metric").External
    assert external[["Calibration intercept", "Calibration slope"]].isna().all()
    observed = (KNOWN[1].died == "yes").sum()
    assert external["Observed over expected"] == pytest.approx(observed / risks(run).sum())


def test_folds_give_their_training_sizes():
    text = flow_text(ac.evaluate(NORTH, "died", "stump", scheme=ac.KFold(5)))
    assert (
        "each of 5 splits the learners were trained on 714 to 715 rows, and 893 different" in text
    )


def test_the_rows_of_predictions_and_of_marks_are_accounted_for():
    truth = np.array(["a", "b"] * 50, dtype=object)
    table = pd.DataFrame({"truth": truth, "one": truth, "other": truth[np.arange(100) // 2]})
    table["set"] = ["train"] * 30 + ["test"] * 70
    table.loc[[40, 41], "truth"] = None
    assert flow_text(ac.from_predictions(table, "truth")) == (
        "Of the 100 rows read from data, 32 were left out (marked as training rows: 30; a gap: 2). "
        "The models were made elsewhere, and validated on 68 rows."
    )
    counted = pd.DataFrame({"truth": [*"aabb"], "said": [*"abab"], "cases": [40, 0, 5, 55]})
    text = flow_text(ac.from_predictions(counted, "truth", count="cases"))
    assert "4 rows read from data, 1 was left out (a count of zero). That makes 100" in text
    marks = pd.DataFrame(np.random.default_rng(0).random((40, 2)), columns=["x", "y"])
    marks.loc[:2, "x"] = None
    text = Page(ac.from_marks(marks, no_answer="leave-out")).text
    assert "Of the 40 items read from data, 3 were left out (a missing mark)." in text


def test_an_older_study_claims_no_count_that_it_lacks():
    study = ac.open_study(next(Path(__file__).parent.glob("version-2*.assess")))
    assert "left out" not in flow_text(study.evaluations[0])


def test_table_one_by_cohort_equals_pandas(run):
    table = exported(run, "characteristics").set_index(["Group", "Column", "Statistic", "Category"])
    for group, rows in zip(("Training rows", "Test rows"), KNOWN, strict=True):
        own = table.loc[group]
        age, median = own.loc["age", "mean", ""], own.loc["creatinine", "median", ""]
        assert [age.Value, age.SD] == pytest.approx([rows.age.mean(), rows.age.std()])
        quartiles = np.nanpercentile(rows.creatinine, [25, 50, 75])
        assert [median.Low, median.Value, median.High] == pytest.approx(quartiles)
        for line, marked in {
            ("ward", "count", "surgery"): rows.ward == "surgery",
            ("died", "count", "yes"): rows.died == "yes",
            ("diabetes", "count", "1"): rows.diabetes == 1,
            ("creatinine", "missing", ""): rows.creatinine.isna(),
        }.items():
            assert own.loc[line, ["Value", "Share"]].tolist() == [marked.sum(), marked.mean()]
    assert "patient" not in table.index.get_level_values("Column")


def test_table_one_is_by_class_without_a_test_file_and_names_nothing_unasked():
    run = ac.evaluate(NORTH, "died", "stump", scheme=ac.HoldOut())
    dead = KNOWN[0].query("died == 'yes'")
    age, surgery = f"{dead.age.mean():.1f} ({dead.age.std():.1f})", (dead.ward == "surgery").sum()
    bare, named = Page(run).text, Page(run, with_data=True).text
    assert all("died: yes" in each and age in each for each in (bare, named))
    assert "surgery" not in bare and "median (quartiles)" not in bare
    for text, label in ((bare, "category 3"), (named, "surgery")):
        assert f" {surgery} (" in text.split(f"ward: {label}")[1].split("platelets")[0]


def test_without_the_data_a_tiny_class_has_no_mean():
    table = pd.DataFrame({"x": [*np.linspace(0, 9, 59), 77.7], "y": [*"ab" * 29, "a", "c"]})
    run = ac.evaluate(table, "y", "stump", scheme=ac.HoldOut(), class_labels=["c"])
    assert "77.7" not in Page(run).text and "77.7" in str(exported(run, "characteristics").Value)


def test_the_internal_validation_is_that_of_the_training_table_alone(run):
    alone = ac.summarize(ac.evaluate(NORTH, "died", "logistic", scheme=ac.KFold(5)))
    table = (
        exported(run, "validation").query("Learner == 'Logistic regression'").set_index("Metric")
    )
    for label, key in {
        "Accuracy": "accuracy",
        "AUC for “yes”": "auc",
        "Brier score": "brier",
    }.items():
        score = alone.score("Logistic regression", key)
        found = table.loc[label, ["Internal", "Internal low", "Internal high"]].tolist()
        assert found == pytest.approx([score.value, score.low, score.high])


def test_the_external_calibration_equals_statsmodels(run):
    table = (
        exported(run, "validation").query("Learner == 'Logistic regression'").set_index("Metric")
    )
    found = table[["External", "External low", "External high"]].T
    died, odds = (KNOWN[1].died == "yes").to_numpy(), logit(risks(run))
    free = sm.Logit(died, sm.add_constant(odds)).fit(disp=0)
    for place, label in enumerate(("Recalibrated intercept", "Calibration slope")):
        expected = [free.params[place], *free.conf_int()[place]]
        assert found[label].tolist() == pytest.approx(expected, rel=1e-5)
    # The logarithm of a share, with the expected share as an offset.
    family, offset = sm.families.Binomial(sm.families.links.Log()), np.log(expit(odds).mean())
    with pytest.warns(UserWarning, match="link"):
        peer = sm.GLM(died, np.ones(len(died)), family, np.full(len(died), offset)).fit()
    expected = np.exp([*peer.params, *peer.conf_int()[0]])
    assert found["Observed over expected"].tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "asked",
    [
        {"threshold": 0.2},
        {"threshold": {"Decision stump": 0.3}},
        {"best_threshold": "recall>=0.9"},
        {"best_threshold": "top=100"},
        {"test": "mcnemar_mid_p", "by": "sex", "positive": "no"},
        {"costs": {"fp": 1, "fn": 4}, "prevalence": 0.05},
    ],
    ids=str,
)
def test_both_validations_answer_any_question(run, asked):
    found = ac.summarize(run, **asked)
    table = exported(ac.Study(run, found.question), "validation")
    assert set(table.Learner) == set(found.ranking) and table.Internal.notna().all()
    if asked.get("threshold") == 0.2:
        died, inner = (KNOWN[0].died == "yes").to_numpy(), run.learners[0].training_scores[:, 1]
        recall = table[table.Metric.str.startswith("Recall") & (table.Learner != "Decision stump")]
        assert recall.Internal.item() == pytest.approx((inner[died] >= 0.2).mean())


@pytest.mark.parametrize("asked", [{"metric": "auc"}, {"metric": "accuracy"}, {"threshold": 0.3}])
def test_ranks_give_the_same_internal_figures_or_none(asked):
    run = ac.evaluate(NORTH, "died", "svm:only=age", test_data=SOUTH)
    study = ac.Study(run, ac.summarize(run, **asked).question)
    whole, ranked = (
        exports_of(study, ["validation"], with_data=each)[0].frame().set_index("Metric").Internal
        for each in (True, False)
    )
    known = ranked.dropna()
    assert len(known) and known.tolist() == pytest.approx(whole[known.index].tolist())


def test_a_saved_study_keeps_all_of_it(run, tmp_path):
    ac.save_study(run, path := tmp_path / "a.assess")
    opened = ac.open_study(path)
    assert flow_text(opened.result) == flow_text(run)
    for key in ("validation", "characteristics", "equation"):
        pd.testing.assert_frame_equal(exported(opened, key), exported(run, key))


def test_the_smooth_curve_and_its_band_equal_a_natural_spline_of_statsmodels(run):
    line = curves.smooth_calibration_line(ac.summarize(run), "Logistic regression")
    rows = pd.DataFrame({"died": 1 * (KNOWN[1].died == "yes").to_numpy(), "x": logit(risks(run))})
    low, *inner, high = np.quantile(rows.x, [0.05, 0.35, 0.65, 0.95]).tolist()
    peer = smf.logit(
        f"died ~ cr(x, knots={inner}, lower_bound={low}, upper_bound={high}) - 1", rows
    )
    expected = peer.fit(disp=0).get_prediction(pd.DataFrame({"x": logit(line.x)})).summary_frame()
    np.testing.assert_allclose(
        np.c_[line.y, line.low, line.high],
        expected[["predicted", "ci_lower", "ci_upper"]],
        atol=1e-5,
    )
    assert curves.smooth_calibration_line(ac.summarize(run), "Decision stump") is None


def test_repeating_the_same_rows_does_not_narrow_the_band():
    def width(repeats):
        found = ac.summarize(ac.evaluate(NORTH, "died", "logistic", scheme=ac.KFold(5, repeats)))
        line = curves.smooth_calibration_line(found, "Logistic regression")
        return np.interp(0.25, line.x, line.high - line.low)

    assert width(8) == pytest.approx(width(1), rel=0.25)


def test_every_citation_has_its_reference_and_every_reference_is_cited(run):
    many = pd.DataFrame(np.random.default_rng(0).uniform(0.7, 0.9, (9, 3)), columns=[*"abc"])
    learners = ["adaboost:n_estimators=3", "forest:n_estimators=3", "svm", "tree"]
    folded = ac.evaluate("iris", learners=learners, scheme=ac.KFold(3))
    for result in (run, folded, ac.from_marks("prompts"), ac.from_scores(many)):
        paragraphs = methods_text(study_of(result)).split("\n\n")
        listed = [each for each in paragraphs if re.match(r"[\w ]+? [A-Z]{1,3}[,.] ", each)]
        text = " ".join(each for each in paragraphs if each not in listed)
        cited = set(re.findall(r"[(;] ?([A-Z]\w+)[\w .]*, (\d{4})(?=[;)])", text))
        assert len(cited) == len(listed) > 1
        for name, year in cited:
            assert any(each.startswith(name) and year in each for each in listed)


def test_the_checklist_has_every_item_and_points_only_at_chapters_that_exist(run):
    def checklist(result):
        content = Page(result).content.decode()
        lines = content.split("<h2>TRIPOD+AI checklist")[1].split("</section>")[0].split("<tr>")[2:]
        rows = [re.findall(r"<t[hd][^>]*>(.*?)</t", line) for line in lines]
        places = {place for row in rows for place in row[2].split("; ")} - {"–", "Summary"}
        assert all(f"<h2>{each}</h2>" in content for each in places)
        return {row[0]: row[2:] for row in rows}

    items = checklist(run)
    assert {int(re.match(r"\d+", each)[0]) for each in items} == set(range(1, 28))
    assert items["22"] == ["What drives the models", "–"] and items["17"] == ["–", "All of it"]
    assert items["20c"][0] == "The rows" and items["14"][1] == "All of it"
    alone = checklist(replace(ac.evaluate(NORTH, "died", "stump", scheme=ac.KFold(3)), data=None))
    assert [alone[each][1] for each in ("20b", "20c", "22", "24")] == ["All of it"] * 4


def test_summary_has_both_validations_and_table_one_is_a_click_away(run):
    visitor = with_result(run).open("summary")
    assert "Observed over expected" in visitor.text and "age, mean (SD)" not in visitor.text
    visitor.app.session_state["fold participants"] = True
    assert "Training rows" in visitor.open("summary").text
    visitor.app.session_state["fold participants"] = True
    assert "died: yes" in visitor.set("button_group", "Table 1", "class").text
