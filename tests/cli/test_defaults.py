"""The files of tests/cases: right with no setting, and each choice on offer does what it says."""

import json
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from assess_core.cli import assess

FOLDER = Path(__file__).parents[1] / "cases"
CASES = [
    case | {"args": [case["args"][0], str(FOLDER / kind / case["args"][1]), *case["args"][2:]]}
    for kind in ("defaults", "reports")
    for case in json.loads((FOLDER / kind / "cases.json").read_bytes())
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
ASKED = {"stacked_without_key", "codes_from_zero", "keys_out_of_step", "list_in_text_order"}


def run(*arguments):
    return CliRunner().invoke(assess, list(map(str, arguments)))


def offered(printed):
    """The flags of each choice, as a shell would part them."""
    lines = (line for line in printed.splitlines() if line.startswith("  ") and ": --" in line)
    return [shlex.split(line[line.index(": --") + 1 :]) for line in lines]


def settled(case):
    """The arguments, with the first answer to the question if there is one."""
    if case["name"] not in ASKED:
        return case["args"]
    asked = run(*case["args"])
    assert (asked.exit_code, asked.stdout) == (2, "")
    assert asked.stderr.startswith("Question: ") and case["or_names"] in asked.stderr
    return [*case["args"], *offered(asked.stderr)[0]]


def answer(*arguments):
    done = run(*arguments, "--json")
    assert done.exit_code == 0, done.stderr or done.exception
    return json.loads(done.stdout)


@each_case
def test_each_file_has_its_listed_outcome(case):
    found = answer(*settled(case))
    accuracies = [
        each["metrics"]["accuracy"]["value"] for each in found["learners"] if "metrics" in each
    ]
    if "values" in case:
        assert sorted(accuracies) == pytest.approx(case["values"], abs=0.002)
    if "between" in case:
        assert case["between"][0] <= accuracies[0] <= case["between"][1]
    if "best" in case:
        assert found["recommendation"]["learner"] == case["best"]
    if "outcome" in case:
        assert found["verdicts"][0]["outcome"] == case["outcome"]
    facts = found | {"inputs": found.get("features")}
    for key in case.keys() & {"target", "rows", "validated_rows", "inputs"}:
        assert facts[key] == case[key]
    assert not any(notice["serious"] for notice in found["notices"])


@each_case
def test_each_choice_on_offer_settles_or_undoes_its_matter(case):
    first = run(*case["args"])
    printed = first.stdout + first.stderr
    lines = printed.splitlines()
    for flags in offered(printed):
        again = run(*case["args"], *flags)
        assert again.exit_code == 0, again.stderr or again.exception
        place = next(p for p, line in enumerate(lines) if offered(line) == [flags])
        matter = next(line for line in lines[place::-1] if not line.startswith("  "))
        assert matter not in again.stdout


@each_case
def test_the_study_and_the_script_hold_what_was_decided(case, tmp_path, capsys):
    study, script = tmp_path / "a.assess", tmp_path / "a.py"
    found = answer(*settled(case), "--save", study, "--script", script)
    assert answer("open", study) == found
    runpy.run_path(str(script))
    again = json.loads(capsys.readouterr().out)
    assert again | {"notices": []} == found | {"notices": []}
    for setting in {name for notice in found["notices"] for name in notice["applied"]} - {"metric"}:
        assert f"{setting}=" in script.read_text(encoding="utf-8")
