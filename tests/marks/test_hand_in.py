"""A class hands in a file each, and the teacher has the answer key."""

import json
import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import assess_core as ac
from tests.marks.test_reading_marks import run

RNG = np.random.default_rng(2)
SIZE = 80
KEY = pd.DataFrame({"id": range(101, 101 + SIZE), "species": RNG.choice(["cat", "dog"], SIZE)})
OTHER = KEY.species.map({"cat": "dog", "dog": "cat"})


def entry(error, column="species"):
    said = KEY.species.where(RNG.random(SIZE) >= error, OTHER)
    return pd.DataFrame({"id": KEY.id, column: said})


ENTRIES = {"team_a": entry(0.1), "team_b": entry(0.3, "prediction"), "team_c": entry(0.45)}
TRUE = {name: accuracy_score(KEY.species, own.iloc[:, 1]) for name, own in ENTRIES.items()}
SHUFFLED = {name: own.sample(frac=1, random_state=1) for name, own in ENTRIES.items()}


def accuracies(files, truth=KEY, **roles):
    found = ac.summarize(ac.from_predictions(files, truth=truth, **roles), metric="accuracy")
    return pytest.approx({name: found.score(name).value for name in found.ranking})


@pytest.fixture
def folder(tmp_path):
    for name, own in {**SHUFFLED, "key": KEY}.items():
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    return tmp_path


A = SHUFFLED["team_a"]
IS_CAT = (A.species == "cat").astype(float)
VARIANTS = {
    "other key name": A.rename(columns={"id": "Row"}),
    "keys as text": A.assign(id=A.id.map("{:05}".format)),
    "saved index": A.reset_index(names="Unnamed: 0"),
    "key last": A[["species", "id"]],
    "capitals": A.assign(species=A.species.str.upper()).rename(columns=str.title),
    "inputs beside": A.assign(age=RNG.integers(1, 15, SIZE), weight_kg=RNG.random(SIZE) * 30),
    "probabilities": pd.DataFrame(
        {"id": A.id, "p_cat": 0.1 + 0.8 * IS_CAT, "p_dog": 0.9 - 0.8 * IS_CAT}
    ),
    "one probability": pd.DataFrame({"id": A.id, "prob_cat": 0.1 + 0.8 * IS_CAT}),
    "sentences": A.assign(species="I think it is a " + A.species + "."),
    "listed twice": pd.concat([A, A[:5]]),
    "rows of its own": pd.concat([A, pd.DataFrame({"id": [1, 2], "species": "cat"})]),
    "with the truth": A.rename(columns={"species": "predicted"}).merge(KEY),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_join_on_the_key_however_each_is_written(variant):
    assert accuracies(SHUFFLED | {"team_a": VARIANTS[variant]}) == TRUE


def test_a_missing_or_contradicted_row_counts_against_its_file_alone():
    own, right = ENTRIES["team_a"], ENTRIES["team_a"].species == KEY.species
    assert accuracies(SHUFFLED | {"team_a": own[10:]}) == TRUE | {"team_a": right[10:].sum() / SIZE}
    hedged = pd.concat([own, KEY[:10], KEY[:10].assign(species=OTHER)])
    assert accuracies(SHUFFLED | {"team_a": hedged}) == TRUE | {"team_a": right[10:].sum() / SIZE}


@pytest.mark.parametrize("form", ["1000000000000000{}", "{}.5"])
def test_long_and_decimal_numbers_name_rows_too(form, tmp_path):
    for name, own in {**SHUFFLED, "key": pd.concat([KEY, KEY])}.items():
        own.assign(id=own.id.map(form.format)).to_csv(tmp_path / f"{name}.csv", index=False)
    assert accuracies(sorted(tmp_path.iterdir()), None) == TRUE


def test_files_in_different_orders_are_never_joined_line_by_line():
    def in_two(own):
        return own.assign(page=own.id // 10, line=own.id % 10).drop(columns="id")

    in_order = {name: in_two(own) for name, own in ENTRIES.items()}
    assert accuracies(in_order, in_two(KEY), target="species") == TRUE
    for files, key in (
        (in_order | {"team_a": in_two(A)}, in_two(KEY)),
        (ENTRIES | {"team_a": A}, KEY[["species"]]),
    ):
        with pytest.raises(ac.AssessError, match="different orders"):
            accuracies(files, key, target="species")


def test_the_answers_of_a_student_are_no_key():
    with pytest.raises(ac.AssessError, match="Add the answer key"):
        accuracies({"team_a_answers": ENTRIES["team_a"], "team_c": ENTRIES["team_c"]}, None)


def test_a_file_may_be_right_in_every_row_or_give_one_class():
    files = SHUFFLED | {"perfect": KEY.copy(), "lazy": KEY.assign(species="cat")}
    assert accuracies(files) == TRUE | {"perfect": 1, "lazy": np.mean(KEY.species == "cat")}


def test_rows_of_the_key_that_nobody_was_asked_are_left_out():
    longer = pd.concat([KEY, pd.DataFrame({"id": range(20), "species": "dog"})])
    assert accuracies(SHUFFLED, longer) == TRUE


BROKEN = {
    "empty.csv": b"",
    "essay.csv": b"%PDF-1.7",
    "names.csv": b"id,species\n",
    "only_keys.csv": KEY[["id"]].to_csv(index=False).encode(),
    "no_keys.csv": KEY[["species"]].to_csv(index=False).encode(),
    "other_rows.csv": KEY.assign(id=KEY.id + 1000).to_csv(index=False).encode(),
    "other_task.csv": KEY.assign(species="fish").to_csv(index=False).encode(),
    "latin.csv": "id,species\n101,chèvre\n".encode("latin-1"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_and_the_rest_go_on(name, folder):
    (folder / name).write_bytes(BROKEN[name])
    result = run("predictions", *sorted(folder.iterdir()), "--truth", folder / "key.csv", "--json")
    found = json.loads(result.stdout)
    assert {e["name"]: e["metrics"]["accuracy"]["value"] for e in found["learners"]} == TRUE
    assert any(each["text"].startswith(f"“{name}” was left out.") for each in found["notices"])


def test_the_key_is_found_among_the_files(folder):
    assert accuracies(sorted(folder.iterdir()), None) == TRUE


def test_namesakes_go_by_their_folders(tmp_path):
    for name, own in SHUFFLED.items():
        (tmp_path / name).mkdir()
        own.to_csv(tmp_path / name / "submission.csv", index=False)
    assert accuracies(sorted(tmp_path.glob("*/*.csv"))) == TRUE


def test_each_file_may_hold_the_truth_itself():
    truth = KEY.set_axis(["id", "actual"], axis=1).assign(site=["north", "south"] * 40)
    files = {name: own.merge(truth) for name, own in SHUFFLED.items()}
    assert accuracies(files, None) == TRUE
    assert len(ac.summarize(ac.from_predictions(files), by="site").subgroups) == 2
    files["team_c"] = files["team_c"].assign(actual=OTHER)
    with pytest.raises(ac.AssessError, match="differ in “actual”"):
        ac.from_predictions(files)


def test_one_file_of_several_models_takes_a_key_too():
    table = pd.DataFrame({"id": KEY.id, **{n: own.iloc[:, 1] for n, own in ENTRIES.items()}})
    assert accuracies(table[::-1]) == TRUE


@pytest.mark.parametrize(
    ("files", "truth", "words"),
    [
        (SHUFFLED, pd.concat([KEY, KEY[:1].assign(species=OTHER)]), "two different classes"),
        (SHUFFLED, KEY.assign(id=KEY.id + 1000), "None of the files"),
        (SHUFFLED, None, "Add the answer key"),
        (["missing.csv", A], KEY, "There is no file"),
    ],
)
def test_what_cannot_be_joined_says_why(files, truth, words):
    with pytest.raises(ac.AssessError, match=words):
        ac.from_predictions(files, truth=truth)


def scored_class():
    truth = KEY.assign(species=(KEY.species == "cat").astype(int))
    noise = {"sharp": 0.3, "blunt": 0.9}
    scores = {n: (0.3 * truth.species + s * RNG.random(SIZE)) / 1.3 for n, s in noise.items()}
    return truth, scores, {n: pd.DataFrame({"id": KEY.id, "species": s}) for n, s in scores.items()}


def test_probabilities_under_the_name_of_the_truth():
    truth, scores, files = scored_class()
    found = ac.summarize(ac.from_predictions(files, truth=truth), metric="auc")
    for name, own in scores.items():
        assert found.score(name).value == pytest.approx(roc_auc_score(truth.species, own))


def test_a_shared_study_has_the_same_verdicts_and_nothing_of_the_keys_order(tmp_path):
    truth, _, files = scored_class()
    saved = []
    for number, key in enumerate((truth, truth.sample(frac=1, random_state=0))):
        found = ac.summarize(ac.from_predictions(files, truth=key))
        ac.save_study(found, path := tmp_path / f"{number}.assess", with_data=False)
        assert ac.open_study(path).findings.verdicts == found.verdicts
        with zipfile.ZipFile(path) as archive:
            saved.append({n: archive.read(n) for n in archive.namelist() if n != "study.json"})
            learners = json.loads(archive.read("study.json"))["evaluation"]["learners"]
        assert [each["scores"] for each in learners] == [None, None]
    assert saved[0] == saved[1]
    with pytest.raises(ac.AssessError, match="give away the answer key"):
        ac.save_study(found.asking(metric="auc"), path, with_data=False)


def test_the_report_and_the_tables_hold_the_key_only_if_asked(tmp_path):
    truth, _, files = scored_class()
    found = ac.summarize(ac.from_predictions(files, truth=truth), metric="auc")
    for with_data in (False, True):
        ac.write_report(found, report := tmp_path / "report.html", with_data=with_data)
        ac.write_tables(found, tables := tmp_path / "tables.zip", with_data=with_data)
        names = zipfile.ZipFile(tables).namelist()
        assert "scores.csv" in names and "Leaderboard" in report.read_text("utf-8")
        assert {"predictions.csv" in names, "cutoffs.csv" in names} == {with_data}
        assert ("ROC curves" in report.read_text("utf-8")) == with_data


def test_the_script_joins_the_files_again(folder, capsys):
    files = sorted(folder.glob("team*"))
    flags = "--truth", folder / "key.csv", "--json", "--script", folder / "again.py"
    printed = json.loads(run("predictions", *files, *flags).stdout)
    runpy.run_path(folder / "again.py")
    assert json.loads(capsys.readouterr().out)["verdicts"] == printed["verdicts"]


def test_no_output_replaces_a_file_that_was_handed_in(folder):
    for name in ("key.csv", "team_a.csv"):
        flags = "--truth", folder / "key.csv", "--tables", folder / name
        assert "would be lost" in run("predictions", *folder.glob("team*"), *flags).stderr
