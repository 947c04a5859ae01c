"""The exported script gives the numbers of the run that wrote it."""

import ast
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.naive_bayes import GaussianNB

import assess_core as ac
from assess_core.cli import assess

TARGET, GROUP = 'it\'s "the"\nclass\\', "'''); raise SystemExit('\n{x}"
PAIR = ["--learner", "lda", "--learner", "stump"]


def table(seed=0):
    rng, truth = np.random.default_rng(seed), np.arange(48) % 2
    columns = {
        "größe\n(cm)": (rng.normal(size=48) + truth).round(3),
        "risk": (0.3 * truth + 0.7 * rng.random(48)).round(3),
        GROUP: np.arange(48) // 6,
        TARGET: np.where(truth, 'say "yes"', "it's no"),
    }
    return pd.DataFrame(columns)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("it's.csv", index=False)
    table(1).to_csv("other.csv", index=False)
    table().to_csv("west.csv", index=False, encoding="cp1252", sep=";", decimal=",")
    scores = np.random.default_rng(0).random((6, 3))
    pd.DataFrame(scores, list("uvwxyz"), list("abc")).to_csv("scores.csv")


def printed(*arguments):
    done = CliRunner().invoke(assess, [*arguments, "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_fresh_process_in_another_folder_prints_the_same(tmp_path):
    for name in ("scripts", "elsewhere"):
        Path(name).mkdir()
    *_, group, target = ac.read("it's.csv").frame.columns
    flags = ["--target", target, "--group", group, "--positive", 'say "yes"', "--metric", "f1"]
    expected = printed("compare", "it's.csv", *PAIR, *flags, "--folds=3", "--script=scripts/a.py")
    command = [sys.executable, tmp_path / "scripts" / "a.py"]
    done = subprocess.run(command, cwd="elsewhere", capture_output=True, text=True, check=True)
    assert done.stdout == expected
    assert json.loads(expected)["headline"] in done.stderr
    assert tmp_path.name not in Path("scripts/a.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "compare west.csv --encoding cp1252 --decimal comma --scheme holdout --test-share 0.4",
        "compare other.csv --learner knn:n_neighbors=1,3 --inner holdout --no-retrain --folds 2 "
        "--tune-metric auc --size-curves --seed 7 --exclude risk",
        "compare other.csv --scheme loo --costs [[0,1],[5,0]]",
        "compare iris --scheme 5x2 --average micro --metric f_beta --beta 2",
        "compare iris --scheme resampled --repeats 2 --margin 0.1 --adjust none",
        "compare iris --scheme samples --samples 3",
        "compare other.csv --order risk",
        "compare other.csv --test-data it's.csv --threshold 0.4",
        "compare other.csv --other-data it's.csv",
        "compare other.csv --folds 2 --shuffles 2 --best-threshold youden",
        "compare iris other.csv other.csv --folds 2 --metric auc",
        "predictions other.csv --model risk --best-threshold f_beta",
        "predictions other.csv --model risk --other-data it's.csv",
        "counts it's=66/600 41/500 --interval exact",
        "scores scores.csv --lower-is-better",
    ],
)
def test_every_kind_of_result_has_a_script_that_repeats_it(line, capsys):
    words = line.split() + PAIR * (line.startswith("compare") and "--learner" not in line)
    expected = printed(*words, "--script", "a.py", "--save", "a.assess")
    printed("open", "a.assess", "--script", "b.py")
    runpy.run_path("a.py")
    assert capsys.readouterr().out == expected
    source = Path("a.py").read_text(encoding="utf-8")
    assert Path("b.py").read_text(encoding="utf-8") == source
    used = {
        node.attr
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "ac"
    }
    assert used and used <= set(ac.__all__)


def test_the_script_asks_for_a_dataframe_and_a_classifier_of_ones_own(capsys):
    learners = {"mine\n'x": GaussianNB(), "lda": "lda"}
    result = ac.evaluate(table(), learners=learners, test_data=table(1))
    ac.write_script(result, "a.py")
    with pytest.raises(SystemExit, match="marked SUPPLY"):
        runpy.run_path("a.py")
    source = Path("a.py").read_text(encoding="utf-8")
    for blank, filled in {
        "None  # SUPPLY the pandas DataFrame to learn from": "first #",
        "None  # SUPPLY the pandas DataFrame to test on": "second #",
        "None  # SUPPLY your own classifier": "own #",
    }.items():
        assert source.count(blank) == 1
        source = source.replace(blank, filled)
    Path("a.py").write_text(source, encoding="utf-8")
    runpy.run_path("a.py", {"first": table(), "second": table(1), "own": GaussianNB()})
    assert json.loads(capsys.readouterr().out) == ac.summarize(result).to_dict()


def test_at_a_terminal_the_script_prints_the_verdict_alone(capsys, monkeypatch):
    found = ac.summarize(ac.from_counts({"old": (66, 600), "new": (31, 500)}))
    ac.write_script(found, "a.py")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "python FILE.py" in runpy.run_path("a.py")["__doc__"]
    assert capsys.readouterr() == (f"{found.recommendation.text}\n{found.headline}\n", "")
