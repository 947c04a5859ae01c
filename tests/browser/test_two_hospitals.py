"""From plan to paper: a model is developed in one hospital, and validated in another."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from playwright.sync_api import expect
from scipy.special import expit

from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, choose, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.browser.test_thesis import fill, without_blend
from tests.output.hospitals import write_both
from tests.output.test_word import Word

NUMBERS, CATEGORIES = ["age", "platelets", "creatinine", "diabetes"], ["sex", "smoker", "ward"]


def by_statsmodels(north, south):
    """The penalised model's log odds in the south, and the unpenalised fit in the north."""
    both, died = pd.concat([north, south], ignore_index=True), 1.0 * (north.died == "yes")
    numbers, own = both[NUMBERS].fillna(north[NUMBERS].median()), slice(len(north))
    levels = pd.get_dummies(both[CATEGORIES], dtype=float).assign(gap=1.0 * both.creatinine.isna())
    scaled = (numbers - numbers[own].mean()) / numbers[own].std(ddof=0)
    x = sm.add_constant(scaled.join(levels)).to_numpy()
    penalty = np.r_[0, np.ones(x.shape[1] - 1)] / len(north)
    ridge = sm.GLM(died.to_numpy(), x[own], sm.families.Binomial()).fit_regularized(
        alpha=penalty, L1_wt=0
    )
    plain = numbers.join(levels.drop(columns=["sex_male", "smoker_no", "ward_medicine"]))
    return x[len(north) :] @ ridge.params, sm.Logit(
        died.to_numpy(), sm.add_constant(plain)[own]
    ).fit(disp=0)


def numbers_in(cell):
    words = cell.replace("−", "-").replace("(", " ").replace(")", " ").replace(" to ", " ")
    return [float(each) for each in words.split()]


def test_a_model_goes_from_its_plan_to_a_paper(server, page, tmp_path):
    def button(name):
        return page.get_by_role("button", name=name)

    def row(first):
        return page.get_by_role("row").filter(has=page.get_by_role("cell", name=first, exact=True))

    files = write_both(tmp_path)
    north, south = (pd.read_csv(each).dropna(subset="died") for each in files)
    odds, plain = by_statsmodels(north, south)
    died = (south.died == "yes").to_numpy()
    recalibrated = sm.Logit(died, sm.add_constant(odds)).fit(disp=0)
    ratio = died.sum() / expit(odds).sum()

    page.goto(server.url)
    page.get_by_text("Plan how many rows").click()
    fill(page, "Cases with the outcome (%)", "17.4")
    fill(page, "Inputs that you will try", "24")
    page.get_by_text("I know its R²").click()
    fill(page, "Cox-Snell R²", "0.288")
    expect(answer(page)).to_contain_text("at least 662 cases")

    go(page, "Data")
    page.get_by_text("My own file").click()
    upload(page, files[0])
    go(page, "Experiment")
    without_blend(page)
    choose(page, "Scheme", "A separate test file")
    page.locator("input[type=file]").set_input_files(files[1])
    expect(page.get_by_text("south.csv").first).to_be_visible()
    settled(page)
    press(page, "Run")
    expect(page.get_by_role("heading", name="Internal and external validation")).to_be_visible()
    choose(page, "Metric", "AUC")
    expect(answer(page)).to_contain_text("Use Logistic regression.")
    expect(row("Observed over expected")).to_contain_text(f"{ratio:.2f}")
    page.get_by_text("Rows used, and Table 1").click()
    expect(page.get_by_text("Of the 900 rows read from north.csv, 7 were left out")).to_be_visible()
    ages = [f"{each.age.mean():.1f} ({each.age.std():.1f})" for each in (north, south)]
    expect(row("age, mean (SD)").get_by_role("cell")).to_contain_text(ages)

    go(page, "Decisions")
    page.get_by_text("Calibration", exact=True).click()
    expect(page.get_by_text(f"Observed over expected is {ratio:.2f}")).to_be_visible()

    go(page, "What drives it")
    expect(row("platelets")).to_contain_text(f"{np.exp(100_000 * plain.params.platelets):.2f}")
    page.get_by_text("The whole equation").click()
    book = openpyxl.load_workbook(downloaded(page, button("Download as a workbook")).open("rb"))
    assert book["Risk"]["A4"].value == "Probability of “yes”"

    go(page, "Share")
    page.get_by_text("Word brief").click()
    expect(page.get_by_text("on one page, for a manager")).to_be_visible()
    settled(page)
    brief = Word(downloaded(page, button("Download the report")).open("rb"))
    assert (
        brief.styled("Answer")[0].startswith("Use Logistic regression.") and len(brief.tables) == 1
    )
    page.get_by_text("Word paper").click()
    page.get_by_text("Name the categories (no rows are listed)").click()
    settled(page)
    paper = Word(downloaded(page, button("Download the report")).open("rb"))

    assert paper.lines("age, mean (SD)") == [ages]
    assert paper.lines("creatinine, missing")[0][1].startswith(f"{south.creatinine.isna().sum()} (")
    assert numbers_in(paper.lines("Observed over")[0][1])[0] == pytest.approx(ratio, abs=0.002)
    for place, name in enumerate(("Recalibrated intercept", "Calibration slope")):
        expected = [recalibrated.params[place], *recalibrated.conf_int()[place]]
        assert numbers_in(paper.lines(name)[0][1]) == pytest.approx(expected, abs=0.003)
    (smoking,) = (each for each in paper.lines("smoker") if each[0] == "“yes” against “no”")
    expected = np.exp([plain.params.smoker_yes, *plain.conf_int().loc["smoker_yes"]])
    assert numbers_in(" ".join(smoking[1:])) == pytest.approx(expected, abs=0.006)
    (equation,) = (table for table in paper.tables if table[0][0] == "Term")
    weights = {term: numbers_in(cell)[0] for term, cell in equation[1:]}
    patient = south.iloc[place := south.creatinine.notna().argmax()]
    total = weights["Intercept"] + sum(weights[each] * patient[each] for each in NUMBERS)
    total += sum(weights[f"{each} is “{patient[each]}”"] for each in CATEGORIES)
    assert total == pytest.approx(odds[place], abs=0.005)
    assert "TRIPOD+AI checklist" in paper.styled("Heading 2") and "P1-0" not in paper.text
