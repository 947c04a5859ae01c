"""Study files of every version of the format still open.

The version 1 files were saved by 1.0.0 and the version 2 files by 1.1.0. A released version's file
is never made again; running this file shows how the last one was made.
"""

import json
import zipfile
from pathlib import Path

import pandas as pd

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.writers.html import html_bytes
from assess_core.output.writers.report import Report
from assess_core.output.writers.script import script_text

VERSION_2 = Path(__file__).with_name("version-2.assess")
VERSION_3 = VERSION_2.with_name("version-3.assess")


def test_a_version_1_study_still_opens():
    study = ac.open_study(Path(__file__).with_name("version-1.assess"))
    result, found = study.result, study.findings
    assert (study.title, study.notes) == ("Invented seedlings", "Made up.\nÉtude")
    assert study.question == Question(metric="recall", confidence=0.9, costs={"fp": 1, "fn": 3})
    assert (result.classes, result.design, result.split_count) == (("no", "yes"), "kfold", 6)
    assert [each.seed for each in (result, *study.shuffles)] == [5, 6]
    assert result.versions["Assess"] == "0.1.0"
    # It reported Youden's cut-offs without using them, which it now says.
    assert "the rule “youden”" in result.notices[-1].text and not found.cutoff_text
    assert result.data.iloc[0].to_dict() == {"height": 13.3, "soil": "loam"}
    # Counted by scikit-learn from the arrays in the file.
    assert {each.name: found.contingency(each) for each in result.learners} == {
        "AdaBoost (4 rounds)": [[42, 6], [10, 14]],
        "k-NN (tuned)": [[41, 7], [10, 14]],
        "Rule post-pruning": [[42, 6], [10, 14]],
        "k-NN (k = 500)": None,
    }
    assert found.to_dict() == ac.summarize(result, **vars(study.question)).to_dict()
    assert result.learners[0].rounds_curve.steps.tolist() == [1, 2, 3, 4]
    assert result.learners[1].search.chosen.tolist() == [1, 1, 0, 1, 1, 1]
    assert "group='tray'" in script_text(study) and b"Invented seedlings" in html_bytes(
        Report.of(study)
    )


def test_a_version_1_study_of_many_data_sets_still_opens():
    study = ac.open_study(Path(__file__).with_name("version-1-many.assess"))
    assert study.findings.datasets == ("seedlings.csv", "cuttings.csv") and not study.has_data
    tables = [part.contingency("LDA") for part in study.findings.parts]
    assert tables == [[[7, 0], [2, 2]], [[5, 2], [2, 2]]]


def test_a_version_1_notice_gets_the_cells_that_it_quotes(tmp_path):
    study = ac.open_study(Path(__file__).with_name("version-1-notices.assess"))
    assert {notice.kind: set(notice.values) for notice in study.result.notices} == {
        "stray_text": {"Ask-Quentin"},
        "spelling": {"ZENNOR", "Zennor"},
        "failure": {"could not read 'Zennor'"},
    }
    ac.save_study(study, tmp_path / "a.assess", with_data=False)
    with zipfile.ZipFile(tmp_path / "a.assess") as archive:
        manifest = archive.read("study.json").decode()
    assert json.loads(manifest)["version"] == 3
    assert "zennor" not in manifest.lower() and "Quentin" not in manifest
    assert "In the column “town”" in manifest


def test_a_version_2_study_still_opens():
    study = ac.open_study(VERSION_2)
    assert (study.title, study.result.classes) == ("Invented answers", ("no", "yes"))
    assert study.findings.contingency("said") == [[3, 1], [2, 2]]
    assert [set(notice.values) for notice in study.result.notices] == [{"Zennor", "Yarm"}]
    assert "ac.from_predictions" in script_text(study)


def version_2(name):
    return ac.open_study(VERSION_2.with_name(f"version-2-{name}.assess"))


def test_a_version_2_study_of_two_samples_keeps_its_roles_and_withholds_its_answers():
    study = version_2("samples")
    tables = [study.findings.contingency(each) for each in study.result.learners]
    assert tables == [[[5, 1], [1, 5]], [[3, 3], [1, 5]]]
    script = script_text(study)
    assert "target='truth'" in script and "SUPPLY a dict of answer to class, second" in script


def test_a_version_2_table_of_scores_keeps_its_direction():
    study = version_2("scores")
    assert study.findings.leader == "a" and "higher_is_better=False" in script_text(study)


def test_a_version_2_study_keeps_its_permutation_importance():
    height, soil = version_2("importance").findings.importance("Decision stump")
    assert (height.column, soil.column, soil.value) == ("height", "soil", 0) and height.value > 0.3


def test_a_version_3_study_keeps_its_decisions():
    study = ac.open_study(VERSION_3)
    assert study.findings.contingency("said") == [[15, 5], [10, 10]]
    (decision,) = (notice for notice in study.result.notices if notice.applied)
    assert decision.applied == {"group": "patient"} and decision.choices[0].settings == {
        "group": ""
    }
    assert "group='patient'" in script_text(study)


if __name__ == "__main__":  # until version 3 is released
    table = {
        "patient": [f"P{row % 10}" for row in range(40)],
        "truth": ["no"] * 20 + ["yes"] * 20,
        "said": ["no"] * 15 + ["yes"] * 5 + ["no"] * 10 + ["yes"] * 10,
    }
    ac.save_study(ac.from_predictions(pd.DataFrame(table)), VERSION_3, title="Invented answers")


def test_a_version_3_study_of_marks_still_opens():
    found = ac.open_study(VERSION_3.with_name("version-3-marks.assess")).findings
    # Worked out by pandas from the bundled prompts.
    means = {name: round(found.score(name).value, 4) for name in found.ranking}
    assert means == {"Stepwise": 0.7917, "Few-shot": 0.7611, "Short": 0.4556}
    assert (found.groups, found.cheapest.learner, found.question.by) == (30, "Few-shot", ("topic",))
    assert found.sheet.tries.max() == 2 and len(found.subgroups) > 1
