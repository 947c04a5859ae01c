"""The printed equation and the workbook give the probabilities of the model that was validated."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import expit, softmax

import assess_core as ac
from assess_core.output.sections import exports_of
from tests.cli.test_commands import call
from tests.output.hospitals import hospital
from tests.output.office import converted
from tests.output.test_report import Page

FORMULA = '=HYPERLINK("x")'


def patients(rows, seed):
    """With dates, gaps in every kind of column, and a name that looks like a formula."""
    table, rng = hospital(rows, seed).drop(columns="patient"), np.random.default_rng(seed)
    table["admitted"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(
        rng.integers(0, 999, rows), "D"
    )
    table["ward"] = table["ward"].replace("surgery", FORMULA)
    for column in ("ward", "admitted"):
        table.loc[rng.random(rows) < 0.1, column] = None
    return table.dropna(subset="died").reset_index(drop=True)


def validated(target, learner="logistic"):
    new = patients(40, 6)
    new.loc[0, "age"], new.loc[1, "sex"] = np.nan, "unrecorded"  # training has neither
    new = new.dropna(subset=target)
    run = ac.evaluate(
        patients(500, 5), target, learner, test_data=new, dates=["admitted"], order=""
    )
    return run, new


def by_hand(table, row):
    """As a reader would, from the words and the digits that are printed."""
    sums = np.zeros(table.shape[1] - 1)
    for term, *coefficients in table.to_numpy():
        column, part = re.match(r"(\w+):? ?(.*)", term).groups()
        value = row.get(column)
        angle = 2 * np.pi * getattr(value, "day_of_year", 0) / 365.25
        if term == "Intercept":
            times = 1
        elif pd.isna(value) or part == "is missing":
            times = pd.isna(value) and part == "is missing"
        elif part == "is anything else":
            times = f"{column} is “{value}”" not in table["Term"].tolist()
        elif part.startswith("is "):
            times = part == f"is “{value}”"
        elif "1970" in part:
            times = (value - pd.Timestamp("1970-01-01")).days
        elif "weekday" in part:
            times = value.weekday()
        else:
            times = {"sin": np.sin(angle), "cos": np.cos(angle), "": value}[part[:3]]
        sums += times * np.array([float(each.replace("−", "-")) for each in coefficients])
    return softmax(sums) if len(sums) > 1 else expit(sums)


@pytest.mark.parametrize(
    ("target", "learner", "positive"),
    [
        ("died", "logistic", "yes"),
        ("died", "logistic:C=0.01:class_weight=balanced", "no"),
        ("died", "logistic:C=0.001,1:without=smoker", "yes"),
        ("ward", "logistic", None),
    ],
)
def test_the_printed_equation_gives_every_validated_probability(target, learner, positive):
    run, new = validated(target, learner)
    study = ac.Study(run, ac.summarize(run, positive=positive).question)
    table = exports_of(study, ["equation"])[0].table().words().drop(columns="Learner")
    expected = run.learners[0].scores[:, [run.classes.index(positive)] if positive else slice(None)]
    np.testing.assert_allclose(
        [by_hand(table, row) for _, row in new.iterrows()], expected, atol=1e-4
    )


def test_a_report_without_the_data_numbers_the_categories_and_a_study_drops_the_equation(tmp_path):
    run = ac.evaluate(hospital(400, 1), "died", "logistic", scheme=ac.HoldOut())
    bare, named = (Page(run, with_data=each).text for each in (False, True))
    coefficient = re.search(r"ward is “surgery”\s*(\S+)", named)[1]
    assert re.search(rf"ward is “category 3”\s*{coefficient}", bare) and "surgery" not in bare
    ac.save_study(run, path := tmp_path / "a.assess", with_data=False)
    assert "The whole equation" not in Page(ac.open_study(path).result).text
    with pytest.raises(ac.AssessError, match="a study that has its data"):
        ac.write_risk_workbook(ac.open_study(path), tmp_path / "a.xlsx")


def test_a_long_equation_is_not_cut():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 140))).add_prefix("x").assign(y=[0, 1] * 200)
    text = Page(ac.evaluate(table, "y", "logistic", scheme=ac.HoldOut())).text
    assert "x139" in text.split("The whole equation")[1].split("Training")[0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--learner tree --risk-workbook a.xlsx", "--learner logistic"),
        ("--risk-workbook a.csv", ".xlsx"),
    ],
)
def test_a_workbook_that_cannot_be_is_refused_before_the_run(flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = call("compare", "iris", *flags.split())
    assert result.exit_code == 2 and words in result.stderr and "Running" not in result.stderr


def calculated(workbook, cases):
    """The probabilities and the remarks of the workbook, with each case typed in."""
    paths = [workbook.with_stem(f"case{number}") for number in range(len(cases))]
    for path, case in zip(paths, cases, strict=True):
        book = openpyxl.load_workbook(workbook)
        for name, box in book["Risk"].iter_rows(max_col=2):
            if not pd.isna(value := case.get(name.value)):
                box.value = value
                box.data_type = "s" if isinstance(value, str) else box.data_type
        book.save(path)
    for path in converted(paths, "xlsx"):
        rows = list(openpyxl.load_workbook(path, data_only=True)["Risk"].values)
        chances = [row[1] for row in rows if str(row[0]).startswith("Probability of")]
        yield chances, {row[0]: row[3] for row in rows if row[3]}


@pytest.mark.slow
@pytest.mark.parametrize("target", ["died", "ward"])
def test_typing_a_case_into_the_workbook_gives_its_risk(target, tmp_path):
    run, new = validated(target)
    ac.write_risk_workbook(run, path := tmp_path / "risk.xlsx")
    texts = (cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row)
    assert not any("HYPERLINK" in str(cell.value) for cell in texts if cell.data_type == "f")
    picked = [
        2,
        1,
        *(2 + new[2:][each].isna().argmax() for each in ("ward", "admitted", "creatinine")),
    ]
    cases = [new.iloc[place].to_dict() for place in picked]
    cases[0]["smoker"] = f" {cases[0]['smoker'].upper()}"
    wrong = [
        cases[0] | each
        for each in ({"smoker": None}, {"smoker": "x"}, {"age": "old"}, {"platelets": 180})
    ]
    *right, empty, unknown, worded, odd = calculated(path, cases + wrong)
    expected = run.learners[0].scores[picked, 1 if target == "died" else 0 :]
    np.testing.assert_allclose([each for each, _ in right], expected, rtol=1e-9)
    assert {each[0][0] for each in (empty, unknown, worded)} == {"Fill in the values below"}
    assert (empty[1]["smoker"], unknown[1]["smoker"]) == ("Needed", "Not understood")
    assert odd[1]["platelets"] == "Unusual: check the unit"
