"""A class that occurs once is corrected if it looks like a typing slip, and only then."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.data.roles import Roles
from assess_core.data.training.dataset import make_dataset


def frame(common, *single):
    labels = [*common * 20, *single]
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(labels)), "class": labels})


def sizes(table, **roles):
    data = make_dataset(ac.read(table).table, Roles(**roles))
    return dict(zip(data.classes, np.bincount(data.truth), strict=True))


@pytest.mark.parametrize(
    ("meant", "other", "slip"),
    [
        ("malignant", "benign", "malignent"),
        ("benign", "malignant", "bengin"),
        ("Iris-setosa", "Iris-virginica", "Iris-setossa"),
        ("HEALTHY", "SICK", "HEALTY"),
        ("stayed 2", "left", "stayd 2"),
        ("gesund", "krank", "gesünd"),
        ("yes", "no", "yse"),
        ("No", "Yes", "Noo"),
    ],
)
def test_a_slip_is_corrected_with_a_notice_that_undoes_it(meant, other, slip):
    table = frame([meant, other], slip)
    assert sizes(table) == {meant: 21, other: 20}
    (notice,) = make_dataset(ac.read(table).table).notices
    assert f"“{slip}” occurs once and is one letter from “{meant}”" in notice.text
    assert sizes(table, **notice.choices[0].settings) == {meant: 20, other: 20, slip: 1}


@pytest.mark.parametrize(
    "classes",
    [
        "class1,other,class2",
        "A,B,C",
        "A,B,A+",
        "AA,BBB,AAA",
        "Grade A,Grade F,Grade C",
        "typeA,other,typeD",
        "typea,other,typeb",
        "groupa,groupb,groupc",
        "stage viii,stage i,stage vii",
        "typical,other,atypical",
        "KIRC,LUAD,KIRP",
        "cat,dog,car",
        "yes,no,nd",
        "第一等级,其他,第二等级",
        "horse,bird,house,fish,frog,deer",
    ],
)
def test_a_real_class_that_occurs_once_is_left_alone(classes):
    first, second, *single = classes.split(",")
    assert sizes(frame([first, second], *single)) == {first: 20, second: 20} | dict.fromkeys(
        single, 1
    )


def test_a_class_that_occurs_twice_is_left_alone():
    assert sizes(frame(["horse", "bird"], "house", "house"))["house"] == 2


def test_the_truth_of_predictions_is_corrected_unless_a_model_knows_the_class():
    table = frame(["horse", "bird"], "house").drop(columns="x").rename(columns={"class": "truth"})
    table["model"] = ["horse", "bird", "bird", "bird"] * 10 + ["horse"]
    corrected = ac.from_predictions(table)
    assert [each.kind for each in corrected.notices] == ["slip"]
    assert ac.summarize(corrected).score("model", "accuracy").value == pytest.approx(31 / 41)
    table.loc[0, "model"] = "house"
    assert "house" in ac.from_predictions(table).classes


def test_the_command_says_so_and_names_the_flag_that_undoes_it(tmp_path):
    frame(["malignant", "benign"], "malignent").to_csv(path := tmp_path / "a.csv", index=False)
    command = ["compare", str(path), "--learner", "stump", "--scheme", "holdout", "--workers", "1"]
    said = CliRunner().invoke(assess, command).stdout
    assert "typing slip" in said and "--class-label malignent" in said and "3 classes" not in said
    assert (
        "3 classes" in CliRunner().invoke(assess, [*command, "--class-label", "malignent"]).stdout
    )
