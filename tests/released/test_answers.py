"""What release 1.0.0 answered, against what the same commands answer now.

The answers were recorded by running this file with that release installed. A later release may add
keys and word its sentences better, so only the recorded numbers and names are compared. A result
that has been corrected since is named after its command, and tested for its right value elsewhere.
"""

import json
import lzma
import re
import shlex
import tempfile
import zipfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from sklearn.naive_bayes import GaussianNB

from assess_core.cli import assess
from assess_core.experiment.learners.catalogue import LEARNERS

HERE = Path(__file__).parent
STORED = HERE / "answers-1.0.0.json.xz"
LINES = (HERE / "commands.txt").read_text("utf-8").splitlines()
COMMANDS = {
    command: corrected.split()
    for command, _, corrected in (line.partition("  # corrected: ") for line in LINES)
    if command and not command.startswith("#")
}
# The flags that bring back a default of that release.
AS_THEN = {
    "--best-threshold f_beta": "--report-threshold",
    "--best-threshold youden": "--report-threshold",
    "--test-data": "--keep-overlap",
    "leaking_column.csv": "--include action_taken",
}
# Sentences, and the log loss, which now clips a certain mistake where scikit-learn does.
FREE = {"text", "headline", "log_loss"}
# Sentences that no longer hold. The text that has one must still begin as it did.
REWORDED = ("A higher score is taken to mean the positive class",)  # it keeps its own class


def call(*arguments):
    with chdir(HERE):
        result = CliRunner().invoke(assess, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def answer(command, folder):
    """The JSON, the same from the saved study, its members, and the script's calls."""
    study, script = folder / "study.assess", folder / "script.py"
    restoring = [f for words, flags in AS_THEN.items() if words in command for f in flags.split()]
    printed = call(*shlex.split(command), *restoring, "--json", "--save", study, "--script", script)
    with zipfile.ZipFile(study) as archive:
        members = dict.fromkeys(archive.namelist(), True)
    calls = script.read_text("utf-8").partition("import assess_core as ac")[2].split("record =")[0]
    return {
        "json": json.loads(printed),
        "reopened": json.loads(call("open", study, "--json")),
        "study": members,
        "script": re.sub(r"HERE = .*|(HERE / )?'[^']*/|\s|,(?=\s*[])}])", "", calls),
    }


def differences(released, now, path=()):
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            yield from differences(value, now.get(key, "missing"), (*path, key))
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for place, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, (*path, place))
    elif isinstance(released, str) and any(words in released for words in REWORDED):
        if not str(now).startswith(released.partition(". ")[0]):
            yield path, released, now
    elif now != (pytest.approx(released, 1e-6, 1e-9) if type(released) is float else released):
        yield path, released, now


@pytest.fixture(scope="module")
def released():
    return json.loads(lzma.decompress(STORED.read_bytes()))


@pytest.fixture(autouse=True)
def released_naive_bayes(monkeypatch):
    """That release had scikit-learn's. Today's is tested against WEKA's."""
    kind = replace(LEARNERS["naive_bayes"], build=lambda s, _: GaussianNB(**s), encoding="scaled")
    monkeypatch.setitem(LEARNERS, "naive_bayes", kind)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_answers_as_released(command, released, tmp_path):
    found = differences(released[command], answer(command, tmp_path))
    assert [each for each in found if not {*FREE, *COMMANDS[command]} & set(each[0])] == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        answers = {command: answer(command, Path(scratch)) for command in COMMANDS}
    STORED.write_bytes(lzma.compress(json.dumps(answers).encode()))
