"""The answer to "should I use it?": whole cases, savings, and what speaks against the best."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit
from sklearn.metrics import confusion_matrix
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.cli import assess
from assess_core.working.writing import score_working
from tests.output.test_report import Page


def of_cells(tp, fn, fp, tn):
    sizes = [tp, fn, fp, tn]
    truth, said = np.repeat(["yes", "yes", "no", "no"], sizes), np.repeat(["yes", "no"] * 2, sizes)
    table = pd.DataFrame({"relapse": truth, "Model": said}).sample(frac=1, random_state=0)
    return ac.from_predictions(table.reset_index(drop=True), "relapse")


def first_screen(findings):
    return Page(findings).text.partition("The evidence")[0]


def dots(findings):
    traces = Page(findings).charts[0]["figure"]["data"]
    return [each["text"][0] for each in traces if "●" in "".join(each.get("text", ()))]


def test_it_is_said_and_drawn_in_whole_cases():
    findings = ac.summarize(of_cells(tp=112, fn=238, fp=48, tn=602))
    found, real = (
        "{:.0f} to {:.0f}".format(*100 * np.array(proportion_confint(112, n, method="wilson")))
        for n in (350, 160)
    )
    assert (
        f"Of 100 that are “yes”, Model finds 32 (95% interval {found}). "
        f"Of 100 that it flags, 70 are real ({real}). "
        "It beats always saying “no” (accuracy 71.4% against 65.0%)."
    ) in first_screen(findings)
    assert dots(findings) == ["● 32 found<br>○ 68 missed", "● 70 real<br>○ 30 false alarms"]


def test_a_stated_prevalence_changes_how_many_flagged_are_real():
    findings = ac.summarize(of_cells(tp=90, fn=10, fp=10, tn=90), prevalence=0.1)
    assert "Of 100 that it flags, 50 are real" in first_screen(findings)


def test_nearly_all_is_not_all_and_a_model_that_flags_nothing_says_so():
    assert "finds over 99 (" in first_screen(ac.summarize(of_cells(999, 1, 5, 995)))
    said = first_screen(ac.summarize(of_cells(0, 100, 0, 400)))
    assert "finds 0 (" in said and "It flags no case at all." in said


def test_without_a_positive_class_it_counts_the_right_answers():
    findings = ac.summarize(ac.from_counts({"old": (66, 600), "new": (40, 500)}))
    assert "Of 100 cases, new gets 92 right" in first_screen(findings)


def test_bare_scores_are_told_as_pairs():
    table = pd.DataFrame({"ill": [0, 1] * 20, "crp": np.repeat([5, 20, 40, 90], 10) + [0, 22] * 20})
    ill, well = (table.crp[table.ill == each].to_numpy() for each in (1, 0))
    ordered = round(100 * (ill[:, None] > well).mean())
    findings = ac.summarize(ac.from_predictions(table, "ill", ["crp"]))
    assert f"crp puts {ordered} in the right order" in first_screen(findings)


@pytest.mark.parametrize(
    ("miss", "expected"),
    [
        # Saying “no” to all costs 200 × 2, and the model 50 × 2 + 100.
        (2, r"saves 200 \(95% interval \d+ to \d+\) against always saying “no”"),
        # Saying “yes” to all costs 800, and the model 50 × 10 + 100.
        (10, r"saves 200 \(95% interval \d+ to \d+\) against always saying “yes”"),
        (30, r"costs 800 more \(95% interval \d+ to [\d,]+\) against always saying “yes”"),
    ],
)
def test_with_costs_it_says_what_a_thousand_rows_save_against_the_cheapest_rule(miss, expected):
    result = of_cells(tp=150, fn=50, fp=100, tn=700)
    for metric in ("cost", "recall"):
        findings = ac.summarize(result, costs={"fp": 1, "fn": miss}, metric=metric)
        assert re.search(f"For each 1,000 rows, Model {expected}", first_screen(findings))
        loses = findings.headline.startswith("Model does worse than always saying “yes”")
        assert loses == (miss == 30)


@pytest.mark.parametrize(
    ("metric", "said"),
    [
        ("accuracy", "is not clearly better than always saying “no”"),
        # Saying “yes” to all has an F1 of 2 × 0.4 / 1.4, and saying “no” of 0.
        ("f1", "does worse than always saying “yes”, which needs no model: its F1 for “yes” is"),
    ],
)
def test_a_model_that_beats_no_rule_has_that_for_its_headline(metric, said):
    findings = ac.summarize(of_cells(tp=40, fn=160, fp=35, tn=265), metric=metric)
    assert findings.headline.startswith(f"Model {said}")
    assert findings.recommendation.text.startswith(f"Model {said}")
    assert first_screen(findings).count(said) == 1


def test_costs_are_restated_at_a_prevalence():
    """At 2%, saying “no” to all costs 100 a thousand, and the model 25 + 122.5."""
    result = of_cells(tp=150, fn=50, fp=100, tn=700)
    findings = ac.summarize(result, costs={"fp": 1, "fn": 5}, prevalence=0.02)
    assert findings.score("Model").value == pytest.approx(0.02 * 5 * 0.25 + 0.98 * 0.125)
    assert (
        "“no”, which needs no model: its expected cost at a prevalence of 2%" in findings.headline
    )
    assert re.search("Model costs 4[78] more", first_screen(findings))
    assert "weighted as if 2% were positive" in score_working(findings, "Model").steps[0].text


@pytest.mark.parametrize("metric", ["recall", "specificity"])
def test_tossing_a_coin_beats_no_rule_on_a_one_sided_metric(metric):
    findings = ac.summarize(of_cells(tp=120, fn=80, fp=180, tn=120), metric=metric)
    assert findings.headline.endswith("its balanced accuracy is 50.0% against 50.0%.")


def test_a_lone_model_that_misses_the_target_has_that_for_its_headline():
    findings = ac.summarize(of_cells(tp=30, fn=70, fp=2, tn=98), best_threshold="recall>=0.9")
    assert findings.headline.startswith("Model does not reach ")


def noise(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(120, 2)), columns=["a", "b"]).assign(
        ill=rng.choice(["yes", "no"], 120, p=[0.25, 0.75])
    )


def test_useless_learners_are_not_recommended_over_many_data_sets():
    tables = {f"set {n}": noise(n) for n in range(3)}
    found = ac.summarize(ac.evaluate_many(tables, ["knn", "tree"], scheme=ac.KFold(5)))
    assert found.recommendation.text.startswith("On none of the 3 data sets is")


@pytest.mark.parametrize("more", [[], ["--learner", "knn"], ["--full"]])
def test_scoring_new_rows_says_once_that_the_model_beats_no_rule(tmp_path, monkeypatch, more):
    monkeypatch.chdir(tmp_path)
    noise(0).to_csv("a.csv", index=False)
    command = ["predict", "a.csv", "a.csv", "--learner", "tree", "--folds", "5", "--out", "b.csv"]
    assert CliRunner().invoke(assess, [*command, *more]).stdout.count("which needs no model") == 1


def test_typed_counts_are_held_against_the_rule_too():
    counts = {"a": (10, 90, 40, 860), "b": (12, 120, 38, 830)}
    headline = ac.summarize(ac.from_counts(counts), metric="accuracy").headline
    assert headline.startswith("Even the best, a, does worse than always saying")
    assert "87.0% against 95.0%" in headline


def cohort(rows, shift, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 2))
    ill = rng.random(rows) < expit(1.5 * x.sum(1) + shift)
    return pd.DataFrame(x, columns=["a", "b"]).assign(ill=np.where(ill, "yes", "no"))


@pytest.mark.parametrize("shift", [0, -2])
def test_bad_calibration_on_a_test_file_is_the_headline(shift):
    test = cohort(800, shift, 1)
    result = ac.evaluate(cohort(600, 0, 0), "ill", ["logistic", "stump"], test_data=test)
    findings = ac.summarize(result, metric="auc")
    fault = "Logistic regression is badly calibrated on the test file: it expects"
    assert findings.headline.startswith(fault) == findings.recommendation.text.startswith(fault)
    assert findings.headline.startswith(fault) == bool(shift)
    assert Page(findings).text.count(fault) == bool(shift)
    assert not shift or f"and {(test.ill == 'yes').mean():.1%} are" in findings.headline


def test_bad_calibration_of_uploaded_risks_stands_beside_the_answer():
    table = cohort(2000, 0, 2)
    table = pd.DataFrame({"ill": table.ill, "risk": expit(6 * (table.a + table.b))})
    assert "its probabilities are too extreme" in first_screen(
        ac.summarize(ac.from_predictions(table, "ill"))
    )


def test_probabilities_of_only_0_and_1_are_not_called_badly_calibrated():
    result = ac.evaluate(cohort(600, 0, 0), "ill", ["tree"], test_data=cohort(800, 0, 1))
    assert "calibrated" not in first_screen(ac.summarize(result))


def test_the_report_claims_no_check_that_was_not_made():
    typed = first_screen(ac.summarize(ac.from_counts({"old": (66, 600), "new": (40, 500)})))
    assert "Assess saw no rows" in typed
    uploaded = first_screen(ac.summarize(of_cells(90, 10, 10, 90)))
    assert "could not check that these rows were kept out of training" in uploaded
    assert "nothing serious" not in typed + uploaded


def many_models(path, share):
    rng = np.random.default_rng(3)
    ill, shared = rng.random(600) < share, rng.normal(size=600)
    table = pd.DataFrame({"id": range(600), "relapse": np.where(ill, "yes", "no")})
    for n in range(25):
        score = (1.7 - 0.05 * n) * ill + 0.7 * shared + 0.7 * rng.normal(size=600)
        table[f"team {n + 1}"] = expit(1.5 * score - 2.1).round(4)
    table.to_csv(path, index=False)
    return table


@pytest.mark.parametrize("share", [0.3, 0.06])
def test_the_command_tells_of_25_models_in_under_400_words(tmp_path, share):
    table = many_models(path := tmp_path / "teams.csv", share)
    brief = CliRunner().invoke(assess, ["predictions", str(path)]).stdout
    assert len(brief.split()) < 400
    assert len(re.findall(r"^team \d+ .* \d+(–\d+)?$", brief, re.MULTILINE)) == 25
    assert "25 models: probability of “yes”" in brief and "“id” looks like an ID" in brief
    name, found = re.search(r"(team \d+) finds (\d+)", brief).groups()
    cells = confusion_matrix(table.relapse == "yes", table[name] >= 0.5, normalize="true")
    assert int(found) == round(100 * cells[1, 1])


@pytest.mark.parametrize(
    ("scale", "flags", "caveat"),
    [
        (40, [], "are not probabilities"),
        (1, ["--best-threshold", "recall>=0.9", "--threshold", "0.5"], "does not reach"),
        (1, ["--best-threshold", "top=100"], "which was chosen"),
    ],
)
def test_what_holds_for_25_models_is_said_once(tmp_path, scale, flags, caveat):
    table = many_models(path := tmp_path / "teams.csv", 0.3)
    table.iloc[:, 2:] *= scale
    table.rename(columns=lambda name: name.replace(" ", "_")).to_csv(path, index=False)
    printed = CliRunner().invoke(assess, ["predictions", str(path), *flags]).stdout
    assert printed.count(caveat) == 1 and len(printed.split()) < 400


def test_full_adds_every_pair_and_no_sign_test(tmp_path):
    ac.save_study(
        ac.evaluate("iris", learners=["lda", "stump", "tree"]), path := tmp_path / "a.assess"
    )
    brief, full = (
        CliRunner().invoke(assess, ["open", str(path), *f]).stdout for f in ([], ["--full"])
    )
    assert "LDA is more accurate than Decision stump" in brief
    assert " minus " not in brief and full.count(" minus ") == 3
    assert "sign test" not in full.lower()


def test_a_wide_lead_that_two_folds_cannot_decide_is_no_objection():
    result = ac.evaluate("iris", learners=["lda", "knn", "tree"], scheme=ac.KFold(2))
    findings = ac.summarize(result)
    assert findings.recommendation.text.startswith("Use ")
    assert " against 33.3%), but so few splits cannot decide that." in first_screen(findings)


def test_the_luckiest_of_many_guessers_does_not_beat_the_rule():
    guesses = np.random.default_rng(5).integers(2, size=(400, 25))
    table = pd.DataFrame(guesses).add_prefix("m").assign(truth=np.arange(400) % 2)
    findings = ac.summarize(ac.from_predictions(table, "truth", list(table)[:25]))
    assert findings.score(findings.ranking[0]).low > 0.5
    assert findings.headline.startswith("Even the best, ")
