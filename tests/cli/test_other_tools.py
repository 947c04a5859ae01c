"""The files of tests/exports, each with the outcome that cases.json lists."""

import json
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from assess_core.cli import assess

EXPORTS = Path(__file__).parents[1] / "exports"
CASES = json.loads((EXPORTS / "cases.json").read_bytes())


def run(case, file):
    training = ["--learner", "logistic", "--folds", "5", "--seed", "1"]
    flags = [*case["flags"], *training * (case["command"] == "compare"), "--json"]
    return CliRunner().invoke(assess, [case["command"], str(EXPORTS / file), *flags])


def answer(case, file):
    done = run(case, file)
    assert done.exit_code == 0, done.stderr or done.exception
    return json.loads(done.stdout)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join([case["file"], *case["flags"]]))
def test_each_export_has_its_listed_outcome(case):
    if case.get("asks"):
        asked = run(case, case["file"])
        assert asked.exit_code == 2 and "--target" in asked.stderr
        return
    found = answer(case, case["file"])
    facts = found | found["design"] | {"classes": len(found["classes"])}
    for key in case.keys() & {"target", "rows", "classes", "splits", "repeats"}:
        assert facts[key] == case[key]
    for key in case.keys() & {"accuracy", "auc", "f1", "specificity"}:
        values = sorted(each["metrics"][key]["value"] for each in found["learners"])
        assert values == pytest.approx(case[key], abs=1e-6)
    if "mention" in case:
        texts = [notice["text"].lower() for notice in found["notices"]]
        assert any(all(word.lower() in text for word in case["mention"]) for text in texts)
    if "same_as" in case:
        twin = answer(case, case["same_as"])
        assert found["learners"][0]["metrics"] == twin["learners"][0]["metrics"]


def predictions(line, *more):
    file, *flags = shlex.split(line)
    return CliRunner().invoke(assess, ["predictions", str(EXPORTS / file), *flags, *map(str, more)])


def test_the_text_names_the_file_the_classes_and_the_reading():
    printed = predictions("pycaret.csv").stdout
    named = ("pycaret.csv", "class column “Churn”", "positive class “yes”")
    assert all(part in printed for part in (*named, "confidence in it from “prediction_score”"))


@pytest.mark.parametrize(
    ("line", "names"),
    [
        (
            "orange.csv --model-part Mix label Tree --model-part Mix score:no 'Tree (no)' "
            "--model 'Logistic Regression'",
            ["Logistic Regression", "Mix"],
        ),
        ("blank_answers.csv --no-answer wrong --exclude prompt_a", ["prompt_b"]),
        ("stray_answers.csv --map mixed=neutral --model prompt_a", ["prompt_a"]),
        ("low_means_ill.csv --lower max_rate --positive yes", ["max_rate", "cholesterol"]),
        ("tidymodels_stacked.csv --fold '' --row-key .row", ["glm", "forest"]),
    ],
)
def test_the_study_and_the_script_keep_the_stated_roles(line, names, tmp_path, capsys):
    study, script = tmp_path / "a.assess", tmp_path / "a.py"
    files = "--save", study, "--keep-all-columns", "--script", script
    found = json.loads(predictions(line, "--json", *files).stdout)
    assert [each["name"] for each in found["learners"]] == names
    assert json.loads(CliRunner().invoke(assess, ["open", str(study), "--json"]).stdout) == found
    runpy.run_path(str(script))
    assert json.loads(capsys.readouterr().out) == found


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("refusals.csv --map nonsense", "--map"),
        ("refusals.csv --map 'I refuse=maybe'", "--map"),
        ("refusals.csv --scores filter", "--scores"),
        ("refusals.csv --lower filter", "--lower"),
        ("refusals.csv --exclude filter", "--exclude"),
        ("refusals.csv --target truth --fold truth", "--fold"),
        ("refusals.csv --model-part M colour filter", "--model-part"),
        ("mlr3.csv --lower prob.yes", "--lower"),
        ("mlr3.csv --row-key response", "--row-key"),
        ("mlr3.csv --model-part M confidence prob.yes", "--model"),
    ],
)
def test_a_role_that_cannot_be_is_refused_with_its_flag(line, flag):
    done = predictions(line)
    assert done.exit_code == 2 and f"(See {flag}.)" in done.stderr, done.stderr or done.exception
