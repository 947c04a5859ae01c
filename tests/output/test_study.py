"""The study file: what is saved comes back, and what is damaged is refused."""

import io
import json
import random
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess, training
from assess_core.experiment.recipes import Recipe
from assess_core.findings.question import Question
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.output.writers.script import script_text
from assess_core.storage.studies.file import read_study, study_bytes
from assess_core.storage.studies.manifest import Record

PAIR = "--learner lda --learner stump"
DESIGNS = {
    "hold-out": f"compare people.csv {PAIR} --scheme holdout --metric auc --positive no",
    "k-fold": "compare people.csv --learner adaboost:n_estimators=9 --learner knn:n_neighbors=1,3 "
    "--folds 3 --repeats 3 --size-curves --margin 0.05 --confidence 0.9",
    "leave-one-out": "compare people.csv --learner baseline --learner stump --scheme loo",
    "5x2": f"compare iris {PAIR} --scheme 5x2 --metric f1 --average micro",
    "resampled": f"compare people.csv {PAIR} --scheme resampled --repeats 3 --costs fp=1,fn=4",
    "samples": f"compare iris {PAIR} --scheme samples --samples 3 --test sign",
    "groups": f"compare people.csv {PAIR} --folds 3 --group ward --threshold 0.3",
    "time": f"compare people.csv {PAIR} --order age",
    "test file": f"compare people.csv {PAIR} --test-data others.csv",
    "two samples": "compare people.csv --learner lda --other-data others.csv",
    "a failure": "compare people.csv --learner lda --learner knn:n_neighbors=500 --folds 2",
    "shuffles": f"compare people.csv {PAIR} --folds 2 --shuffles 3 --best-threshold youden",
    "many sets": f"compare iris people.csv {PAIR} --scheme holdout --metric mcc",
    "predictions": "predictions said.csv --target truth --model label --model risk",
    "folds of predictions": "predictions said.csv --target truth --model risk --fold part",
    "two files": "predictions said.csv --target truth --model risk --other-data said.csv",
    "errors": "counts old=66/600 new=41/500",
    "cells": "counts 40,5,10,45 30,9,20,41 --metric recall",
    "scores": "scores scores.csv --lower-is-better",
}


def people(seed=0, rows=48):
    rng = np.random.default_rng(seed)
    ill = np.arange(rows) % 3 == 0
    return pd.DataFrame(
        {
            "age": (rng.normal(50, 9, rows) + 9 * ill).round(2),
            "ward": [f"ward {number % 8}" for number in range(rows)],
            "town": np.where(ill ^ (rng.random(rows) < 0.2), "Zennor", "Yarm"),
            "ill": np.where(ill, "yes", "no"),
        }
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people().to_csv("people.csv", index=False)
    people(1).to_csv("others.csv", index=False)
    rng, truth = np.random.default_rng(2), np.arange(40) % 2
    risk = (0.3 * truth + 0.7 * rng.random(40)).round(3)
    said = {
        "truth": truth,
        "label": truth ^ (risk > 0.8),
        "risk": risk,
        "part": np.arange(40) // 10,
    }
    pd.DataFrame(said).to_csv("said.csv", index=False)
    pd.DataFrame(rng.random((6, 3)), list("uvwxyz"), list("abc")).to_csv("scores.csv")
    return tmp_path


def run(line, *more, code=0):
    done = CliRunner().invoke(assess, [*line.split(), *more], catch_exceptions=False)
    assert done.exit_code == code, done.stderr
    return done.stderr if code else done.stdout


@pytest.fixture(scope="module")
def saved():
    learners = ["adaboost:n_estimators=3", "knn:n_neighbors=1,3"]
    result = ac.evaluate(people(), learners=learners, scheme=ac.KFold(3), tuning=ac.Tuning(folds=2))
    return study_bytes(ac.Study(result, Question(metric="f1")))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(content, path, change):
    """With one value of the manifest changed; or, if it names an array, that array."""
    parts = members(content)
    holder = manifest = json.loads(parts["study.json"])
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in steps:
        holder = holder[step]
    if callable(change):
        np.save(stream := io.BytesIO(), change(np.load(io.BytesIO(parts[holder[last]]))))
        parts[holder[last]] = stream.getvalue()
    else:
        holder[last] = change
    return packed(parts | {"study.json": json.dumps(manifest)})


@pytest.mark.parametrize("line", DESIGNS.values(), ids=DESIGNS)
def test_open_prints_the_json_of_the_run_that_saved_it(folder, line):
    printed = run(line, "--json", "--save", "all.assess")
    assert run("open all.assess --json") == printed
    assert run("open all.assess --json --without-data --save bare.assess") == printed
    assert run("open bare.assess --json") == printed


def test_flags_ask_a_saved_study_what_they_would_ask_a_new_run(folder):
    line = f"compare people.csv {PAIR} --scheme holdout --confidence 0.9 --json"
    run(line, *"--metric auc --test delong --margin 0.2 --save a.assess".split())  # noqa: SIM905
    assert run("open a.assess --json --metric recall") == run(line, "--metric", "recall")


def test_title_notes_and_columns_come_back(tmp_path):
    table = people().assign(seen=pd.date_range("2024-01-01", periods=48).to_series().to_numpy())
    table.loc[3, ["age", "town"]] = None
    result = replace(ac.evaluate(people(), learners="rule_tree", scheme=ac.HoldOut()), data=table)
    ac.save_study(
        result, tmp_path / "a.assess", title="Étude <1>", notes="One\nTwo", keep_columns=True
    )
    study = ac.open_study(tmp_path / "a.assess")
    assert (study.title, study.notes) == ("Étude <1>", "One\nTwo")
    pd.testing.assert_frame_equal(study.result.data, result.data)
    assert study.result.learners[0].model_text == result.learners[0].model_text != ""


def test_samples_that_disagree_on_a_columns_type_are_saved():
    tables = people(), people(1).assign(town=np.arange(48) % 5)
    sides = (ac.evaluate(each, learners="stump", scheme=ac.HoldOut()) for each in tables)
    study = ac.Study(ac.compare_samples(*sides), Question())
    assert len(read_study(study_bytes(study)).result.data) == 96


def test_every_field_of_a_result_has_a_place_in_the_format():
    for record in Record.__subclasses__():
        assert set(record.model_fields) == {each.name for each in fields(record.builds)} - {"plan"}


def test_without_the_data_no_cell_and_no_folder_is_in_the_files(folder):
    (private := folder / "Private-folder").mkdir()
    table = people().astype({"age": object})
    table.loc[0, "town"], table.loc[1, "age"] = "ZENNOR", "Ask-Quentin"
    table.to_csv(private / "people.csv", index=False)
    line = "compare --learner rule_tree --folds 2 --json --report a.html --save a.assess"
    secrets = ["zennor", "yarm", "ask-quentin", "ward 3"]

    def found(*flags):
        printed = run(line, str(private / "people.csv"), *flags)
        assert run("open a.assess --json") == printed
        study = b"".join(members(Path("a.assess").read_bytes()).values())
        texts = (each.lower() for each in (study, Path("a.html").read_bytes()))
        return [[s for s in [*secrets, "private-folder"] if s.encode() in t] for t in texts]

    assert found("--with-data") == [secrets, secrets]
    assert found() == [secrets, []]
    assert found("--without-data") == [[], []]


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("evaluation.truth", lambda a: a + 1),
        ("evaluation.truth", lambda a: a - 1),
        ("evaluation.truth", lambda a: a + 0.5),
        ("evaluation.truth", lambda a: a.astype(object)),
        ("evaluation.rows", lambda a: a * 0),
        ("evaluation.rows", lambda a: a[1:]),
        ("evaluation.split_of", lambda a: a[::-1]),
        ("evaluation.repeat_of", lambda a: a + np.arange(3)),
        ("evaluation.training_sizes", lambda a: a * 0),
        ("evaluation.learners.0.predicted", lambda a: a - 1),
        ("evaluation.learners.0.predicted", lambda a: a[:1]),
        ("evaluation.learners.0.scores", lambda a: a * np.nan),
        ("evaluation.learners.0.scores", lambda a: a * 100),
        ("evaluation.learners.0.scores", lambda a: a.T),
        ("evaluation.learners.1.search.chosen", lambda a: a + 2),
        ("evaluation.learners.0.rounds_curve.steps", lambda a: a[1:]),
        ("evaluation.learners.0.name", "k-NN (tuned)"),
        ("evaluation.learners.0.only_split", 1),
        ("evaluation.learners.0.failure", "it broke"),
        ("evaluation.learners", []),
        ("evaluation.design", "single"),
        ("evaluation.design", "5x2"),
        ("evaluation.positive", "maybe"),
        ("evaluation.classes", ["yes", "yes"]),
        ("evaluation.data", "study.json"),
        ("evaluation.recipe.roles", {"target=1); print(": "x"}),
        ("evaluation.recipe.scheme", {"key": "kfold", "folds": "many"}),
        ("question.confidence", 95),
        ("question.metrik", "auc"),
        ("question.positive", "maybe"),
        ("question.best_threshold", "luck"),
        ("version", "one"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(saved, path, change):
    with pytest.raises(ac.AssessError, match="damaged or was edited"):
        read_study(edited(saved, path, change))


def test_any_value_put_anywhere_in_the_manifest_works_or_is_refused(saved):
    def paths(value, path=""):
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield f"{path}{key}"
                yield from paths(value[key], f"{path}{key}.")

    opened, rng = 0, random.Random(0)
    for path in paths(json.loads(members(saved)["study.json"])):
        for value in rng.sample([None, -1, "", "x", [], {}, True, 1e308, "arrays/0.npy"], 1):
            try:
                study = read_study(edited(saved, path, value))
            except ac.AssessError:
                continue
            opened += 1
            json.dumps(study.findings.to_dict(), allow_nan=False)
            if study.result.recipe != Recipe():
                compile(script_text(study), "script", "exec")
    assert opened > 10


def test_damaged_bytes_never_give_another_result(saved):
    expected, rng, refused = read_study(saved).findings.to_dict(), random.Random(0), 0
    for _ in range(60):
        place = rng.randrange(len(saved))
        for content in (saved[:place], saved[:place] + b"\xa5" + saved[place + 1 :]):
            try:
                assert read_study(content).findings.to_dict() == expected
            except ac.AssessError:
                refused += 1
    assert refused > 90


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    with pytest.raises(ac.AssessError):
        read_study(edited(saved, "evaluation.truth", lambda _: np.array([Trap()])))
    assert not (tmp_path / "sprung").exists()


def test_each_kind_of_wrong_file_has_its_own_message(saved, folder):
    Path("newer.assess").write_bytes(edited(edited(saved, "version", 4), "evaluation", "unknown"))
    Path("cut.assess").write_bytes(saved[:-30])
    Path("book.assess").write_bytes(packed({"sheet.xml": "<a/>"}))
    assert "newer version of Assess" in run("open newer.assess", code=2)
    assert "is damaged" in run("open cut.assess", code=2)
    assert "is not a study" in run("open book.assess", code=2)
    assert "is not a study" in run("open people.csv", code=2)
    assert "cannot be opened" in run("open absent.assess", code=2)


def test_a_study_past_the_limit_is_neither_opened_nor_saved(saved, monkeypatch, tmp_path):
    monkeypatch.setattr("assess_core.storage.studies.members.MOST_MB", 1)
    with pytest.raises(ac.AssessError, match="limit of 1 MB"):
        read_study(packed(members(saved) | {"arrays/0.npy": bytes(2**21)}))
    with pytest.raises(ac.AssessError, match="limit of 1 MB"):
        ac.save_study(ac.from_counts({"a": (1, 100_000)}), tmp_path / "a.assess")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_killing_the_process_while_it_saves_leaves_the_earlier_file_whole(saved, tmp_path):
    (path := tmp_path / "a.assess").write_bytes(saved)
    stalled = (
        "import sys, assess_core as ac, numpy.lib.format as npy\n"
        "def stall(stream, *rest, **options):\n"
        "    stream.write(__import__('os').urandom(100_000))\n"
        "    print('half way', flush=True); input()\n"
        "npy.write_array = stall\n"
        "ac.save_study(ac.from_counts({'a': (1, 10)}), sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", stalled, path], **pipes) as process:
        assert process.stdout.readline().strip() == b"half way"
        process.kill()
    assert path.read_bytes() == saved
    assert [each.stat().st_size > 0 for each in tmp_path.glob("*.part")] == [True]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--save absent/a.assess", "its folder does not exist"),
        ("--report .", "names a folder"),
        ("--script people.csv/a.py", "cannot be written"),
        (f"--save {'long' * 100}.assess", "cannot be written"),
        ("--tables ./people.csv", "is the file being read"),
        ("--test-data others.csv --save others.csv", "is the file being read"),
        ("--save a --report ./a", "name the same file"),
        ("--tables a.pdf", "which format"),
        ("--tables a.csv --only-table scores --only-table verdicts", "holds one table"),
        ("--only-table scores", "Name the file"),
        (f"--title {'x' * 201}", "at most 200"),
    ],
    ids=range(11),
)
def test_a_slip_in_the_flags_is_refused_before_the_run(folder, monkeypatch, flags, message):
    monkeypatch.setattr(training, "run_plans", lambda *_: pytest.fail("the run was started"))
    before = {each: each.read_bytes() for each in folder.iterdir()}
    assert message in run(f"compare people.csv {flags}", code=2)
    assert {each: each.read_bytes() for each in folder.iterdir()} == before


def test_a_file_that_fails_late_does_not_cost_the_result(folder):
    flags = "--json --save a.assess --tables a.csv --only-table tuning"
    done = CliRunner().invoke(assess, f"counts 1/10 2/10 {flags}".split())
    assert done.exit_code == 2 and "has no table “tuning”" in done.stderr
    assert done.stdout == run("open a.assess --json")


def test_a_result_put_together_by_hand_is_saved_and_reported_but_has_no_script():
    study = ac.Study(replace(ac.from_counts({"a": (1, 10)}), recipe=Recipe()), Question())
    reopened = read_study(study_bytes(study))
    assert b"90.0%" in html_bytes(Report.of(reopened))
    with pytest.raises(ac.AssessError, match="has no script"):
        script_text(reopened)
