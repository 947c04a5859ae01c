"""A study holds only the columns that it uses, and without the data no cell that was quoted."""

import zipfile
from dataclasses import replace

import pytest
from sklearn.dummy import DummyClassifier

import assess_core as ac
from assess_core import Notice
from assess_core.findings.question import Question
from assess_core.storage.studies.file import read_study, study_bytes
from tests.cli.test_commands import call
from tests.output.test_study import people

ROWS = [f"{50 + row * 7 % 23},{'ab'[row % 3 == 0]},{'yn'[row % 2]}" for row in range(30)]
QUOTING = {
    "stray_text": ("Quentin", ["age,town,ill", *ROWS, "Quentin,a,y"]),
    "spelling": ("Zennor", ["age,town,ill", *ROWS, "1,Zennor,y", "2,ZENNOR,n", "3,Zennor,n"]),
    "thousands": ("7,654", ["age,town,ill", *ROWS, '"7,654",a,y']),
    "units_row": ("(furlongs)", ["age,town,ill", "(furlongs),,", *ROWS]),
    "totals_row": ("Source: Quentin", ["age,town,ill", *ROWS, "Source: Quentin,,"]),
}


def saved_without_data(result, folder):
    ac.save_study(result, folder / "a.assess", with_data=False)
    with zipfile.ZipFile(folder / "a.assess") as archive:
        return archive.read("study.json").decode()


def table(folder, lines):
    (folder / "a.csv").write_text("\n".join(lines))
    return folder / "a.csv"


@pytest.mark.parametrize("kind", QUOTING)
def test_a_cell_that_a_reader_quotes_is_hidden(kind, tmp_path):
    secret, lines = QUOTING[kind]
    result = ac.evaluate(table(tmp_path, lines), learners="stump", scheme=ac.HoldOut())
    assert any(secret in each.text for each in result.notices if each.kind == kind)
    assert secret.lower() not in saved_without_data(result, tmp_path).lower()


def test_the_cells_of_a_column_that_is_no_model_are_hidden(tmp_path):
    lines = ["truth,said,town", *(f"{row % 2},{row // 2 % 2},Zennor" for row in range(20))]
    result = ac.from_predictions(table(tmp_path, lines))
    assert "Zennor" in result.notices[0].text
    assert "Zennor" not in saved_without_data(result, tmp_path)


@pytest.mark.parametrize("message", ["no 'Zennor'", "Zennor is unknown", "Zennor " * 30])
def test_the_message_of_the_users_classifier_is_hidden_whatever_its_form(message, tmp_path):
    class Fussy(DummyClassifier):
        def fit(self, x, y):
            raise KeyError(message)

    data = table(tmp_path, ["age,town,ill", *ROWS])
    result = ac.evaluate(data, learners=["stump", Fussy()], scheme=ac.HoldOut())
    assert "Zennor" in result.learners[1].failure
    assert "Zennor" not in saved_without_data(result, tmp_path)


def test_exactly_the_declared_values_are_hidden_in_a_notice_of_any_kind(tmp_path):
    notice = Notice("In “town”, “a” stands beside “positive”.", "new", values=("a", "positive"))
    result = replace(ac.from_counts({"rule": (1, 10)}), notices=(notice,))
    assert "In “town”, “…” stands beside “positive”." in saved_without_data(result, tmp_path)


@pytest.mark.parametrize("suffix", [".zip", ".tex"])
def test_exported_tables_quote_a_cell_only_with_the_data(suffix, tmp_path):
    result = ac.evaluate(
        table(tmp_path, QUOTING["spelling"][1]), learners="logistic", scheme=ac.KFold(2)
    )

    def written(**options):
        ac.write_tables(result, path := tmp_path / f"tables{suffix}", **options)
        if suffix == ".tex":
            return path.read_bytes().lower()
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).lower()

    assert b"zennor" not in written() + written(only="notices")
    assert b"zennor" in written(only="notices", with_data=True)


def clinic():
    return people().assign(name=[f"Quentin {row}" for row in range(48)], height=range(96, 0, -2))


def columns_saved(results, folder, **options):
    ac.save_study(results, folder / "a.assess", **options)
    return list(ac.open_study(folder / "a.assess").result.data)


def test_a_study_holds_the_columns_that_some_learner_reads_and_those_asked_for(tmp_path):
    learners = ["stump:only=age", "lda:only=town"]
    run = ac.evaluate(clinic(), "ill", learners, group="ward", scheme=ac.HoldOut())
    assert columns_saved(run, tmp_path) == ["age", "town"]
    assert columns_saved(ac.summarize(run, by="Ward"), tmp_path) == ["age", "ward", "town"]
    assert columns_saved(run, tmp_path, keep_columns="NAME") == ["age", "town", "name"]
    assert len(columns_saved(run, tmp_path, keep_columns=True)) == 5
    # The dashboard keeps a choice of subgroups that it had to refuse.
    assert columns_saved(ac.Study(run, Question(by="name")), tmp_path) == ["age", "town"]
    assert "name" in ac.rows_all_get_wrong(ac.summarize(run))
    assert read_study(study_bytes(ac.Study(run, Question()))).result.data.equals(run.data)


def test_a_column_that_one_sample_excluded_is_empty_in_its_rows(tmp_path):
    options = {"target": "ill", "learners": "stump", "scheme": ac.HoldOut(), "group": ""}
    a, b = ac.evaluate(people(), exclude="town", **options), ac.evaluate(people(1), **options)
    ac.save_study(ac.compare_samples(a, b), tmp_path / "a.assess")
    town = ac.open_study(tmp_path / "a.assess").result.data.town
    assert town[:48].isna().all() and town[48:].tolist() == people(1).town.tolist()


def test_the_command_says_what_a_study_holds_and_how_to_keep_more(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("a.csv", index=False)
    line = ["compare", "a.csv", "--target", "ill", "--learner", "lda:only=age", "--folds", "2"]
    said = call(*line, "--save", "a.assess").stderr
    assert "values of “age”. Left out, as unused: “ward”, “town”, “name” and “height”" in said
    refused = call("open", "a.assess", "--by", "town")
    assert refused.exit_code == 2 and "--keep-column" in refused.stderr
    call(*line, "--save", "a.assess", "--keep-column", "town")
    assert "Zennor" in call("open", "a.assess", "--by", "town").stdout
    monkeypatch.setattr("assess_core.cli.training.run_plans", pytest.fail)
    for flags, message in (
        ("--save b.assess --keep-column twon", "no column “twon” to keep"),
        ("--save b.assess --keep-column town --without-data", "None of these files holds data"),
        ("--report b.html --keep-all-columns", "None of these files holds data"),
    ):
        assert message in call(*line, *flags.split()).stderr
