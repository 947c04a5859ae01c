"""Means, intervals and verdicts on marks, against statsmodels and scipy; and what goes out."""

import io
import json
import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from benchmarks import marks as study
from tests.marks.test_reading_marks import FOLDER, run

PASSES = pd.read_csv(FOLDER / "right_wrong.csv").drop(columns="document")
GRADES = pd.read_csv(FOLDER / "graded.csv")
TRIES = pd.read_csv(FOLDER / "stacked.csv")
EXAMPLE = ac.read("prompts").frame


def ask(table, question=None, **roles):
    return ac.summarize(ac.from_marks(table, **roles), **question or {})


def test_right_or_wrong_gets_wilson_and_mcnemar():
    found = ask(PASSES)
    for name in found.ranking:
        expected = proportion_confint(PASSES[name].sum(), len(PASSES), method="wilson")
        assert (found.score(name).low, found.score(name).high) == pytest.approx(expected)
    p_values = [mcnemar(pd.crosstab(PASSES[v.a], PASSES[v.b])).pvalue for v in found.verdicts]
    adjusted = multipletests(p_values, method="holm")[1]
    assert [each.p_adjusted for each in found.verdicts] == pytest.approx(adjusted)


@pytest.mark.parametrize("table", [GRADES, TRIES], ids=["grades", "tries"])
def test_grades_and_averaged_tries_get_the_paired_t_test(table):
    wide = table if table is GRADES else table.pivot_table("correct", "question_id", "prompt")
    for verdict in ask(table).verdicts:
        test = stats.ttest_rel(wide[verdict.a], wide[verdict.b])
        expected = test.pvalue, *test.confidence_interval()
        assert (verdict.p_value, verdict.low, verdict.high) == pytest.approx(expected)


def test_a_grades_interval_is_students():
    score = ask(GRADES, {"confidence": 0.9}).score("short")
    expected = stats.ttest_1samp(GRADES.short, 0).confidence_interval(0.9)
    assert (score.low, score.high) == pytest.approx(expected)


def clustered(gaps, groups, kind):
    return sm.OLS(gaps, np.ones(len(gaps))).fit(cov_type=kind, cov_kwds={"groups": groups})


def test_groups_of_one_size_get_statsmodels_error_without_its_bias():
    table, groups = pd.read_csv(FOLDER / "right_wrong.csv"), 30
    table["document"] = np.arange(len(table)) % groups
    (verdict,) = ask(table, models=["short", "stepwise"], group="document").verdicts
    error = clustered((table.short - table.stepwise).to_numpy(), table.document, "cluster").bse[0]
    half = stats.t.ppf(0.975, groups - 1) * error * np.sqrt(groups / (groups - 1))
    assert verdict.high - verdict.difference == pytest.approx(half)


def test_unequal_groups_get_the_jackknife():
    wide = EXAMPLE.assign(mark=EXAMPLE.mark == "pass").pivot_table(
        "mark", ["passage", "question"], "prompt"
    )
    verdict = ask("prompts").verdicts[0]
    gaps = wide[verdict.a] - wide[verdict.b]
    moves = [gaps.drop(each).mean() - gaps.mean() for each in gaps.index.unique("passage")]
    assert verdict.result.standard_error == pytest.approx(np.sqrt(np.sum(np.square(moves))))
    usual = clustered(gaps.to_numpy(), gaps.index.codes[0], "cluster").bse[0]
    assert 1 < verdict.result.standard_error / usual < 1.1


@pytest.mark.parametrize("mark", [1, 5, 0.25])
@pytest.mark.parametrize("group", ["", "passage"])
def test_marks_that_never_vary_still_have_an_interval_and_no_winner(mark, group):
    table = pd.DataFrame({"a": [mark] * 40, "b": mark, "passage": np.arange(40) // 4})
    found = ask(table, group=group, exclude=[] if group else "passage", higher_is_better=True)
    (verdict,) = found.verdicts
    assert found.score("a").low < mark and verdict.low < 0 < verdict.high and verdict.p_value == 1


def test_gaps_that_cancel_in_every_group_keep_an_interval():
    table = pd.DataFrame({"a": [1, 0] * 30, "b": [0, 1] * 30, "passage": np.arange(60) // 4})
    (verdict,) = ask(table).verdicts
    assert verdict.low < 0 < verdict.high


def test_a_few_items_that_differ_decide_nothing():
    table = pd.DataFrame({"a": [5] * 100, "b": [4] * 4 + [5] * 96})
    assert stats.ttest_rel(table.a, table.b).pvalue < 0.05 < stats.binomtest(0, 4).pvalue
    assert ask(table).verdicts[0].outcome == "undecided"


def test_a_small_sample_allows_for_a_rare_bad_grade():
    rng, held, alarms = np.random.default_rng(0), [], []
    for _ in range(300):  # both have a mean of 4.38
        marks = [rng.choice([1, 4, 5], 20, p=p) for p in ([0.08, 0.3, 0.62], [0, 0.62, 0.38])]
        sheet = ac.MarkSheet(
            name="", models=("a", "b"), marks=np.transpose(marks) * 1.0, pass_or_fail=False,
            row_numbers=np.arange(20) + 1,
        )  # fmt: skip
        found = ac.summarize(sheet)
        held.append(found.score("a").holds(4.38))
        alarms.append(bool(found.verdicts[0].winner))
    assert np.mean(held) > 0.92 and np.mean(alarms) < 0.06


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "rate"), [(10, 0.5), (10, 0.98), (30, 0.1), (100, 0.98)])
def test_false_alarms_and_coverage_in_groups(groups, rate):
    rng = np.random.default_rng(0)
    runs = [study.trial(rng, groups, rate, "strongly related", 1) for _ in range(1000)]
    alarms, *held = np.mean(runs, axis=0)
    assert alarms < 0.065 and min(held) > 0.92  # the targets, with the error of 1,000 trials


def noisy_tries(steady):
    rng = np.random.default_rng(4)
    chances = rng.integers(0, 2, (600, 2)) if steady else np.tile([0.5, 0.51], (600, 1))
    parts = [pd.DataFrame(rng.random((600, 2)) < chances, columns=["a", "b"]) for _ in range(3)]
    return pd.concat(each.assign(item=range(600), epoch=n) for n, each in enumerate(parts))


def test_the_advice_says_whether_tries_would_help():
    assert "More items would help more than more tries" in ask(noisy_tries(True)).verdicts[0].advice
    assert "More tries would help nearly as much" in ask(noisy_tries(False)).verdicts[0].advice


def test_the_items_needed_allow_for_the_groups():
    rng = np.random.default_rng(3)
    gaps = 0.3 + np.repeat(rng.normal(size=20), 10) + rng.normal(0, 0.5, 200)
    table = pd.DataFrame({"a": 50 + 10 * gaps, "b": 50, "passage": np.arange(200) // 10})
    (verdict,) = ask(table).verdicts
    means = table.groupby("passage").a.mean() - 50
    groups = sm.stats.TTestPower().solve_power(means.mean() / means.std(), alpha=0.05, power=0.8)
    assert verdict.rows_needed == pytest.approx(10 * groups, rel=0.2)
    assert "new groups" in verdict.advice


COSTS = {"short": 1.0, "detailed": 2.0, "stepwise": 9.0}


def priced(table):
    return table.assign(**{f"{name}_cost": cost for name, cost in COSTS.items()})


def test_the_cheapest_that_is_not_shown_to_be_worse():
    found = ask("prompts")
    verdict = next(v for v in found.verdicts if {v.a, v.b} == {"Few-shot", "Stepwise"})
    assert (found.recommendation.learner, found.cheapest.learner) == ("Stepwise", "Few-shot")
    assert found.cheapest.regret == -verdict.low_adjusted
    means = EXAMPLE.groupby("prompt").cost_usd.mean().to_dict()
    assert {name: each.value for name, each in found.costs.items()} == pytest.approx(means)


@pytest.mark.parametrize("cost", [None, "cost", "short_cost"])
def test_a_cheap_model_that_is_ruled_out_is_not_named(cost):
    found = ask(priced(PASSES), cost=cost)
    assert {name: each.value for name, each in found.costs.items()} == COSTS
    assert found.cheapest.learner == "stepwise" and "shown to be worse" in found.cheapest.text
    assert ask(priced(PASSES), cost="").cheapest is None


def test_costs_are_compared_on_the_same_items_and_gaps_are_named():
    table = PASSES.assign(short_cost=np.arange(120) + 1.0)
    table["stepwise_cost"] = (2 * table.short_cost).where(table.index < 5)
    found = ask(table)
    assert {name: each.value for name, each in found.costs.items()} == {"short": 3, "stepwise": 6}
    (notice,) = found.notices
    assert "No cost is given for “detailed”" in notice.text and "the 5 items" in notice.text


def test_subgroups_are_the_same_question_of_fewer_items():
    table = PASSES.assign(topic=["law", "art"] * 60)
    found = ask(table, {"by": "topic"})
    for subgroup in found.subgroups:
        own = table[table.topic == subgroup.value]
        assert subgroup.score("short").value == pytest.approx(own.short.mean())
        expected = mcnemar(pd.crosstab(own.short, own.detailed)).pvalue
        assert subgroup.verdicts[0].p_value == pytest.approx(expected)
    assert len(found.subgroup_differences) == 6


def test_the_items_on_which_two_differ():
    listed = ac.rows_that_differ(ask(GRADES), "short", "stepwise")
    own = GRADES[GRADES.short != GRADES.stepwise]
    assert set(listed.question_id) == set(own.question_id)
    assert (listed.short - listed.stepwise).abs().is_monotonic_decreasing
    assert (listed.Better == "short").sum() == (own.short > own.stepwise).sum()
    failed = PASSES.query("short + detailed + stepwise == 0").question_id
    assert ac.rows_all_get_wrong(ask(PASSES)).question_id.tolist() == failed.tolist()


@pytest.mark.parametrize("question", [{"metric": "auc"}, {"positive": "1"}, {"test": "sign"}])
def test_a_question_about_classes_is_refused(question):
    with pytest.raises(ac.AssessError, match=r"[Mm]arks"):
        ask(PASSES, question)


def test_a_margin_can_be_met():
    found = ask(PASSES, {"margin": 30}, models=["short", "detailed"])
    assert found.verdicts[0].outcome == "equivalent" and found.question.margin == 0.3


def test_every_export_says_the_same(tmp_path, capsys):
    EXAMPLE.to_csv(file := tmp_path / "marks.csv", index=False)
    flags = {"--save": "s.assess", "--report": "r.html", "--tables": "t.xlsx", "--script": "s.py"}
    files = [word for flag, name in flags.items() for word in (flag, tmp_path / name)]
    printed = json.loads(run("marks", file, "--by", "topic", "--json", *files).stdout)
    assert (
        json.loads(run("open", tmp_path / "s.assess", "--json").stdout)["subgroups"]
        == printed["subgroups"]
    )
    assert (
        ac.open_study(tmp_path / "s.assess").findings.to_dict()["cheapest"] == printed["cheapest"]
    )
    runpy.run_path(tmp_path / "s.py")
    assert json.loads(capsys.readouterr().out)["verdicts"] == printed["verdicts"]
    sheets = pd.read_excel(tmp_path / "t.xlsx", None, engine="openpyxl")
    values = [each["metrics"]["mean"]["value"] for each in printed["learners"]]
    assert sheets["Scores"].Score.tolist() == pytest.approx(values)
    assert sheets["Marks by item"].iloc[:, 1:].mean().tolist() == pytest.approx(values)
    report = (tmp_path / "r.html").read_text("utf-8")
    assert all(words in report for words in ("cluster-robust (CR3)", "Quality against cost"))
    assert "79.2" in run("marks", file, "--tables", tmp_path / "t.tex").stdout
    assert "79.2" in (tmp_path / "t.tex").read_text("utf-8")


def test_no_cell_goes_out_unasked(tmp_path):
    table = PASSES.assign(question=[f"secret {n}" for n in range(120)]).astype({"short": object})
    table.loc[0, "short"] = "secret refusal"
    found = ask(table)

    def holds_a_cell(write, name, **options):
        write(found, path := tmp_path / name, **options)
        parts = [content := path.read_bytes()]
        if zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(io.BytesIO(content))
            parts = list(map(archive.read, archive.namelist()))
        return any(b"secret " in part for part in parts)

    for write, name in (
        (ac.save_study, "s.assess"),
        (ac.write_report, "r.html"),
        (ac.write_tables, "t.zip"),
    ):
        assert not holds_a_cell(write, name)
        assert holds_a_cell(write, name, with_data=True, keep_columns="question")
