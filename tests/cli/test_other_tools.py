"""The files of tests/exports, each with the outcome that cases.json lists."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from assess_core.cli import assess

EXPORTS = Path(__file__).parents[1] / "exports"
CASES = json.loads((EXPORTS / "cases.json").read_bytes())


def answer(case, file):
    training = ["--learner", "logistic", "--folds", "5", "--seed", "1"]
    flags = [*case["flags"], *training * (case["command"] == "compare"), "--json"]
    done = CliRunner().invoke(assess, [case["command"], str(EXPORTS / file), *flags])
    assert done.exit_code == 0, done.stderr or done.exception
    return json.loads(done.stdout)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join([case["file"], *case["flags"]]))
def test_each_export_has_its_listed_outcome(case):
    found = answer(case, case["file"])
    facts = found | found["design"] | {"classes": len(found["classes"])}
    for key in case.keys() & {"target", "rows", "classes", "splits", "repeats"}:
        assert facts[key] == case[key]
    for key in case.keys() & {"accuracy", "auc", "f1", "specificity"}:
        values = sorted(each["metrics"][key]["value"] for each in found["learners"])
        assert values == pytest.approx(case[key], abs=1e-6)
    for key in case.keys() & {"mention", "serious"}:
        texts = [n["text"].lower() for n in found["notices"] if n["serious"] or key == "mention"]
        assert any(all(word.lower() in text for word in case[key]) for text in texts)
    if "same_as" in case:
        twin = answer(case, case["same_as"])
        assert found["learners"][0]["metrics"] == twin["learners"][0]["metrics"]
