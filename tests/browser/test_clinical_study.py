"""A clinical study: does a new marker add to the usual ones, at a cut-off with 90% sensitivity, in
a clinic where 5% are ill, in women and men alike?"""

import html

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.preprocessing import StandardScaler
from statsmodels.api import Logit, add_constant

import assess_core as ac
from assess_core.findings.cutoffs.in_force import cross_fitting_folds
from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, choose, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.browser.test_thesis import fill

FOLDS = 5


def patients(size=900):
    rng = np.random.default_rng(4)
    ill = rng.random(size) < 0.35
    columns = {
        "sex": rng.choice(["woman", "man"], size),
        "age": (55 + 5 * ill + rng.normal(0, 10, size)).round(),
        "pressure": (125 + 8 * ill + rng.normal(0, 15, size)).round(),
        "marker": (4 + 1.9 * ill + rng.normal(size=size)).round(2),
    }
    return pd.DataFrame(columns).assign(ill=np.where(ill, "yes", "no"))


def cutoff_for(risk, ill):
    """Half-way below the score that finds 90% of the ill."""
    needed = np.sort(risk[ill])[::-1][int(np.ceil(0.9 * ill.sum() - 1e-9)) - 1]
    return (needed + risk[risk < needed].max()) / 2


def by_scikit_learn(table, spec, numbers):
    """Held-out risks and calls. Only the dealing of rows into folds and parts is Assess's."""
    run = ac.evaluate(table, learners={"m": spec}, scheme=ac.KFold(FOLDS))
    scaled = StandardScaler()
    ill, risk = (table.ill == "yes").to_numpy(), np.empty(len(table))
    for train, test in run.splits:
        scaled.fit(table[numbers].iloc[train])
        inputs = np.column_stack([scaled.transform(table[numbers]), pd.get_dummies(table.sex)])
        model = LogisticRegression().fit(inputs[train], ill[train])
        risk[test] = model.predict_proba(inputs[test])[:, 1]
    parts = np.empty(len(table), int)
    parts[run.rows] = cross_fitting_folds(ac.summarize(run).sample("m"), run.classes.index("yes"))
    cutoffs = np.array([cutoff_for(risk[parts != p], ill[parts != p]) for p in range(10)])
    return risk, risk >= cutoffs[parts]


def at_prevalence(ill, called):
    """PPV and NPV in a clinic where 5% are ill."""
    clinic = np.where(ill, 0.05 / ill.mean(), 0.95 / (~ill).mean())
    return [
        f"{each:.1%}"
        for each in precision_score(ill, called, average=None, sample_weight=clinic)[::-1]
    ]


def pick(page, label, option):
    page.get_by_test_id("stMultiSelect").filter(has_text=label).locator("input").click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_a_marker_is_judged_at_a_sensitivity_a_prevalence_and_by_sex(server, page, tmp_path):
    table = patients()
    table.to_csv(tmp_path / "patients.csv", index=False)
    ill, women = (table.ill == "yes").to_numpy(), (table.sex == "woman").to_numpy()
    risk, called = by_scikit_learn(table, "logistic", ["age", "pressure", "marker"])
    _, called_without = by_scikit_learn(table, "logistic:without=marker", ["age", "pressure"])
    specificity, without = (recall_score(~ill, ~each) for each in (called, called_without))
    ppv, _ = at_prevalence(ill, called)
    slope = Logit(ill, add_constant(np.log(risk / (1 - risk)))).fit(disp=0).params[1]

    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "patients.csv")
    go(page, "Experiment")
    pick(page, "Does this column help?", "marker")
    expect(page.get_by_text("This learner runs three times")).to_be_visible()
    fill(page, "Folds", str(FOLDS))
    fill(page, "Repeats", "1")
    settled(page)
    press(page, "Run")
    expect(answer(page)).to_contain_text("“marker”")

    go(page, "Decisions")
    choose(page, "Best by", "Recall (sensitivity) at least")
    expect(
        page.get_by_text("Each cut-off is chosen for sensitivity of at least 90%")
    ).to_be_visible()
    fill(page, "Prevalence (%)", "5")
    expect(page.get_by_text("in which 5% are “yes”")).to_be_visible()
    expect(answer(page)).to_contain_text(f"specificity for “yes” is {specificity:.1%}")
    shown = float(answer(page).inner_text().split("at or above ")[1].split(",")[0])
    assert np.array_equal(risk >= shown, risk >= cutoff_for(risk, ill))
    page.get_by_text("Table of cut-offs").click()
    listed = pd.read_csv(downloaded(page, page.get_by_role("button", name="Download this table")))
    assert "NPV at a prevalence of 5%" in listed

    go(page, "Subgroups and rows")
    pick(page, "Subgroups by", "sex")
    expect(answer(page)).to_contain_text("“sex”")
    sexes = {"woman": women, "man": ~women}
    cleared = {name: recall_score(~ill[rows], ~called[rows]) for name, rows in sexes.items()}
    worse, better = (f"“{e}”, at {cleared[e]:.1%}" for e in sorted(cleared, key=cleared.get))
    expect(answer(page)).to_contain_text(f"worse for {worse}, than for {better}")
    expect(page.get_by_text("Undecided")).to_have_count(0)
    rates = {
        name: [
            f"{recall_score(ill[rows], called[rows]):.1%}",
            f"{cleared[name]:.1%}",
            *at_prevalence(ill[rows], called[rows]),
        ]
        for name, rows in sexes.items()
    }
    for name, expected in rates.items():
        row = page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))
        expect(row.get_by_role("cell")).to_contain_text(expected)
    page.get_by_text("Which is better within each subgroup?").click()
    expect(page.get_by_text("with its intervals")).to_have_count(2)

    go(page, "What drives it")
    inputs = add_constant(table[["age", "pressure", "marker"]].assign(woman=1.0 * women))
    ratio = f"{np.exp(Logit(ill, inputs).fit(disp=0).params.marker):.2f}"
    expect(answer(page)).to_contain_text(f"{ratio} times as high when “marker” is 1 higher")
    expect(page.get_by_role("row").filter(has_text="marker")).to_contain_text(ratio)

    go(page, "Summary")
    expect(answer(page)).to_contain_text(f"{specificity:.1%} with it and {without:.1%} without")

    go(page, "Share")
    page.get_by_text("Name the subgroups").click()
    settled(page)
    path = downloaded(page, page.get_by_role("button", name="Download the report"))
    report = html.unescape(path.read_text("utf-8"))

    def line(start):
        return report.split(start, 1)[1].split("</tr>")[0]

    assert f"{specificity:.1%} against {without:.1%}" in report
    assert ppv in line("Precision (PPV) for “yes” at a prevalence of 5%")
    assert f"{slope:.3f}" in line("Calibration slope for “yes”")
    for name, expected in rates.items():
        assert all(each in line(f">{name}<") for each in expected)
    assert ratio in line(">marker<")
    assert "every row is scored at one chosen without it" in report
