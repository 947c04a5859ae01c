"""The command, on the contract's flags and on files as people bring them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = {
    case["file"]: case for case in json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))
}
QUICK = ("--learner", "logistic", "--learner", "tree", "--scheme", "kfold", "--folds", "5")


def call(*arguments):
    return CliRunner().invoke(assess, list(map(str, arguments)), catch_exceptions=False)


def record_of(*arguments):
    result = call(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=pytest.fail)


def arguments_for(file, *more):
    case = CASES[file]
    target = () if case["target"] == -1 else ("--target", case["target"])
    if "predictions" in case:
        return "predictions", INPUTS / file, *target, *more
    return "compare", INPUTS / file, *target, *QUICK, *more


def scores(record):
    return [(learner["contingency"], learner["metrics"]) for learner in record["learners"]]


@pytest.mark.parametrize(
    "file", [name for name, case in CASES.items() if case["outcome"] != "refused"]
)
def test_a_file_that_can_be_read(file):
    case, record = CASES[file], record_of(*arguments_for(file))
    assert (record["rows"], len(record["classes"])) == (case["rows"], case["classes"])
    said = " ".join(notice["text"] for notice in record["notices"]).lower()
    assert all(word.lower() in said for word in case["mention"])
    assert all(learner["metrics"]["f1"]["value"] is not None for learner in record["learners"])
    if case["outcome"] == "same_as":
        assert scores(record) == scores(record_of(*arguments_for(case["same_as"])))
    if case["kind"] in ("clean", "predictions_clean"):
        assert record["notices"] == []


@pytest.mark.parametrize(
    "file", [name for name, case in CASES.items() if case["outcome"] == "refused"]
)
def test_a_file_that_is_refused(file):
    case, result = CASES[file], call(*arguments_for(file))
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(word in result.stderr for word in case["mention"])
    for flag, value in case.get("options", {}).items():
        assert f"--{flag}" in result.stderr
        mended = record_of(*arguments_for(file, f"--{flag}", value))
        assert scores(mended) == scores(record_of(*arguments_for(case["same_as_with_options"])))


def test_grouping_takes_away_the_score_for_recognising_patients():
    def accuracy(*flags):
        arguments = (
            "compare",
            INPUTS / "repeated_measures.csv",
            "--learner",
            "knn:n_neighbors=1",
            "--folds",
            5,
        )
        return record_of(*arguments, *flags)["learners"][0]["metrics"]["accuracy"]["value"]

    assert accuracy("--group", "") > 0.95 > 0.8 > accuracy() == accuracy("--group", "patient")


def test_the_command_prints_what_the_api_gives():
    evaluation = ac.evaluate(
        "ionosphere", learners=["logistic", "tree"], scheme=ac.KFold(5), seed=4
    )
    expected = ac.summarize(evaluation, metric="auc", positive="g").to_dict()
    assert (
        record_of(
            "compare", "ionosphere", *QUICK, "--seed", 4, "--metric", "auc", "--positive", "g"
        )
        == expected
    )


@pytest.mark.parametrize(
    ("flags", "splits"),
    [
        (["--scheme", "holdout"], 1),
        (["--scheme", "kfold", "--folds", "10"], 10),
        (["--scheme", "kfold", "--folds", "3", "--repeats", "2"], 6),
        (["--folds", "4"], 4),
        (["--scheme", "loo"], 150),
        (["--scheme", "5x2"], 10),
        (["--scheme", "resampled", "--repeats", "7"], 7),
        (["--scheme", "samples", "--folds", "4"], 4),
        (["--scheme", "samples", "--samples", "3"], 3),
        (["--scheme", "time"], 1),
        (["--scheme", "holdout", "--repeats", "4"], 4),
        (["--scheme", "holdout", "--test-data", "iris", "--keep-overlap"], 1),
        (["--test-data", "iris", "--keep-overlap"], 1),
        (["--other-data", "iris"], 2),
    ],
)
def test_every_design_prints_a_verdict(flags, splits):
    arguments = "compare", "iris", "--learner", "naive_bayes", "--learner", "stump", *flags
    record = record_of(*arguments)
    assert record["design"]["splits"] == splits
    printed = call(*arguments).stdout
    assert record["headline"] in printed and record["verdicts"][0]["about"] in printed


def test_several_data_sets_and_their_table_of_scores_rank_alike(tmp_path):
    ranked = record_of("compare", "iris", "vote", "ionosphere", *QUICK)
    table = pd.DataFrame(
        {each["name"]: each["scores"] for each in ranked["learners"]}, ranked["datasets"]
    )
    table.to_csv(tmp_path / "scores.csv", index_label="data set")
    assert record_of("scores", tmp_path / "scores.csv")["friedman"] == pytest.approx(
        ranked["friedman"]
    )


def test_counts_take_names_costs_and_four_cells():
    record = record_of("counts", "old=40,10,20,130", "new=55,20,5,120", "--costs", "fp=1,fn=5")
    assert [each["metrics"]["cost"]["value"] for each in record["learners"]] == [
        110 / 200,
        45 / 200,
    ]


def test_a_flag_without_effect_is_pointed_out():
    result = call("compare", "iris", "--learner", "lda", "--scheme", "holdout", "--folds", 3)
    assert result.exit_code == 0 and "--folds has no effect" in result.stderr


def test_other_shuffles_are_reported_by_seed():
    record = record_of("compare", "iris", *QUICK, "--seed", 8, "--shuffles", 3)
    assert [each["seed"] for each in record["shuffles"]] == [8, 9, 10]
    assert (
        record["shuffles"][2]["verdicts"]
        == record_of("compare", "iris", *QUICK, "--seed", 10)["verdicts"]
    )


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--scheme", "loo", "--learner", "tree"], "instead"),
        (["--learner", "svm"], "a quicker learner"),  # even one fit is too long
    ],
)
def test_a_very_long_run_says_so_before_it_starts(tmp_path, flags, advice, formula_pace):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100_000, 4)), columns=list("wxyz"))
    table.assign(label=rng.choice(["p", "q"], 100_000)).to_parquet(tmp_path / "big.parquet")
    result = call("compare", tmp_path / "big.parquet", *flags)
    assert result.exit_code == 2
    assert all(words in result.stderr for words in ("very long", advice, "--allow-long"))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["compare", "nowhere.csv"], "ionosphere, iris"),
        (["compare", INPUTS], "is a file"),
        (["compare", "iris", "--target", "colour"], "“petallength”"),
        (["compare", "iris", "--folds", "1"], "from 2 to"),
        (
            ["compare", "iris", "--scheme", "kfold", "--test-data", "iris", "--keep-overlap"],
            "Leave out one",
        ),
        (["compare", "iris", "--positive", "rose"], "Iris-setosa"),
        (["compare", "iris", "--metric", "speed"], "accuracy"),
        (["compare", "iris", "--type", "sepallength"], "COL=TYPE"),
        (["compare", "iris", "--costs", "much"], "fp=1,fn=5"),
        (["predictions", INPUTS / "predictions_clean.csv", "--metric", "auc"], "needs its scores"),
        (["predictions", INPUTS / "predictions_clean.csv", "--model", "c"], "“model_a”"),
        (["counts", "700/600"], "errors first"),
    ],
)
def test_a_slip_exits_with_2_and_says_what_to_do(arguments, advice):
    result = call(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert advice in result.stderr


def test_any_text_prints_under_an_ascii_locale(tmp_path):
    (tmp_path / "p.csv").write_text(
        "truth,日本語\n" + "猫,猫\n犬,猫\n犬,犬\n" * 5, encoding="utf-8"
    )
    command = [sys.executable, "-m", "assess_core", "predictions", "p.csv"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert "日本語 is not clearly better than always saying “犬”" in done.stdout.decode()


def test_repeats_alone_says_how_many_folds_it_uses():
    result = call("compare", "iris", "--learner", "knn:n_neighbors=1,500", "--repeats", 1)
    assert "--repeats without --folds uses 10 folds" in result.stderr
    assert "Neighbours: 1, 500" in result.stderr and "not try k = 500" in result.stdout
    assert "without --folds" not in call("compare", "iris", *QUICK, "--repeats", 1).stderr


def test_use_threshold_is_refused_where_no_rule_is_in_force():
    old = Path(__file__).parents[1] / "output" / "version-1.assess"
    result = CliRunner().invoke(assess, ["open", str(old), "--use-threshold"])
    assert result.exit_code == 2 and "--best-threshold" in result.stderr


def test_a_type_can_be_given_to_a_column_whose_name_ends_in_a_bracket(tmp_path):
    ac.read("iris").frame.rename(columns={"sepalwidth": "<W>"}).to_csv(tmp_path / "t.csv")
    flags = ["--learner", "stump", "--folds", "2", "--type", "<W>=category"]
    assert CliRunner().invoke(assess, ["compare", str(tmp_path / "t.csv"), *flags]).exit_code == 0
