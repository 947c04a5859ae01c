"""The tables of cut-offs, gains and net benefit, against counts made by hand."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.findings.cutoffs.tables import decision_line
from assess_core.output.tables.scores import by_class

RNG = np.random.default_rng(2)
ILL = RNG.random(400) < 0.25
RISK = 1 / (1 + np.exp(2 - 2 * ILL - RNG.normal(size=400)))
GRADE = (6 - 2 * ILL + RNG.normal(size=400)).round() + 0.5
TABLE = pd.DataFrame({"truth": ILL, "risk": RISK, "grade": GRADE})


def exported(tmp_path, key, **question):
    found = ac.summarize(ac.from_predictions(TABLE, "truth", lower="grade"), **question)
    ac.write_tables(found, tmp_path / "t.csv", only=[key], with_data=True)
    return pd.read_csv(tmp_path / "t.csv")


def called(line):
    if line["Called"] == "at or below":
        return line["Cut-off"] >= GRADE
    return line["Cut-off"] - 1e-12 <= RISK


def test_each_cutoff_has_its_shares_with_wilsons_intervals(tmp_path):
    table = exported(tmp_path, "cutoffs")
    assert table[table.Learner == "grade"]["Cut-off"].tolist() == sorted(set(GRADE))
    for _, line in table.iterrows():
        said = called(line)
        shares = {
            "Recall (sensitivity)": said[ILL],
            "Specificity": ~said[~ILL],
            "Precision (PPV)": ILL[said],
            "NPV": ~ILL[~said],
            "Rows called": said,
        }
        for title, hits in shares.items():
            if len(hits):
                wanted = hits.mean(), *proportion_confint(hits.sum(), len(hits), method="wilson")
                found = line[[title, f"{title}: low", f"{title}: high"]].tolist()
                assert found == pytest.approx(wanted, abs=1e-9)


def test_the_table_restates_predictive_values_and_says_so(tmp_path):
    line = exported(tmp_path, "cutoffs", prevalence=0.05).iloc[20]
    right, wrong = 0.05 * called(line)[ILL].mean(), 0.95 * called(line)[~ILL].mean()
    assert line["Precision (PPV) at a prevalence of 5%"] == pytest.approx(right / (right + wrong))


def test_gains_and_lift_are_those_of_the_top_rows(tmp_path):
    table = exported(tmp_path, "gains").query("Learner == 'risk'").set_index("Rows called")
    top = ILL[np.argsort(-RISK)[:40]]
    assert table.loc[0.1, "Recall (sensitivity)"] == pytest.approx(top.sum() / ILL.sum())
    assert table.loc[0.1, "Lift"] == pytest.approx(top.mean() / ILL.mean())


def test_the_decision_curve_and_its_table_agree_with_the_formula(tmp_path):
    curve = decision_line(ac.summarize(ac.from_predictions(TABLE[["truth", "risk"]])), "risk")
    for _, line in exported(tmp_path, "net_benefit").iterrows():
        p = line["Probability"]
        wanted = np.mean(ILL & (p <= RISK)) - np.mean(~ILL & (p <= RISK)) * p / (1 - p)
        assert [line["Net benefit"], np.interp(p, curve.x, curve.y)] == pytest.approx([wanted] * 2)
        assert line["Treating all"] == pytest.approx(ILL.mean() - (~ILL).mean() * p / (1 - p))


@pytest.mark.parametrize("asked", [{}, {"threshold": 0.3}])
def test_the_table_by_class_has_the_intervals_that_choosing_each_class_gives(asked):
    run = ac.evaluate("credit", learners=["logistic"], scheme=ac.KFold(3, 5))
    found, name = ac.summarize(run, **asked), "Logistic regression"
    recalls = next(each for each in by_class(found, name).columns if "ecall" in each.title)
    for label, cell in zip(run.classes, recalls.cells, strict=False):
        score = found.asking(**found.question.about_class(run, label)).score(name, "recall")
        assert (cell.value, cell.low, cell.high) == (score.value, score.low, score.high)
