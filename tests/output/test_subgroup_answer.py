"""Who fares worse, and the four rates of each subgroup, in every medium."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, precision_score, recall_score
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from assess_core.output.sections import exports_of, parts_of
from assess_core.output.sections.blocks import Text
from assess_core.output.sections.section import COMMAND, REPORT
from assess_core.output.tables.subgroups import score_tests
from assess_core.output.tables.table import ResultTable
from tests.output.test_report import Page
from tests.output.test_sections import with_result


def risks(models=1, sexes=("female", "male"), rows=800):
    """Every model is poor on the first of the sexes."""
    rng = np.random.default_rng(0)
    ill, sex = rng.random(rows) < 0.4, rng.choice(sexes, rows)
    signal = (ill - 0.5) * np.where(sex == sexes[0], 0.8, 4)
    said = {f"m{n}": 1 / (1 + np.exp(-signal - rng.normal(size=rows))) for n in range(models)}
    return pd.DataFrame({"ill": np.where(ill, "yes", "no"), "sex": sex, **said})


def study_of(table, **question):
    result = ac.from_predictions(table, "ill", list(table.columns[2:]), by="sex")
    return ac.Study(result, ac.summarize(result, by="sex", **question).question)


def blocks(study, key=None, medium=COMMAND):
    parts = (each for each in parts_of(study, medium) if each.section.page == "subgroups")
    return [b for each in parts if key in (None, each.section.key) for b in each.blocks]


def answer(study):
    return blocks(study, "do_they_differ")[0].text


def rates(study):
    return exports_of(study, ["subgroup_rates"])[0].frame().set_index("Subgroup")


@pytest.mark.parametrize("medium", [COMMAND, REPORT])
@pytest.mark.parametrize("models", [1, 2, 25])
def test_the_answer_says_who_fares_worse_with_both_figures_and_nothing_twice(models, medium):
    table = risks(models)
    study = study_of(table)
    best = study.findings.recommendation.learner
    right = ((table[best] >= 0.5) == (table.ill == "yes")).groupby(table.sex).mean()
    first = [each.text for each in blocks(study, "do_they_differ", medium)]
    assert first[0] == (
        f"The accuracy of {best} really differs by “sex”. It is worse for “female”, at "
        f"{right.female:.1%}, than for “male”, at {right.male:.1%}."
    )
    assert len(" ".join(first).split()) < 70
    texts = [each.text for each in blocks(study, medium=medium) if isinstance(each, Text)]
    assert len(set(texts)) == len(texts) < 14 and "undecided:" not in " ".join(texts).lower()
    assert any("Within “female”" in each for each in texts) == (models > 1)


def test_other_models_whose_score_differs_are_named_with_who_fares_worse():
    table = risks(2)
    assert blocks(study_of(table), "do_they_differ")[1].text.endswith("does worse for “female”.")
    ill = table.ill == "yes"
    table["even"] = np.where(ill ^ (table.index % 20 == 0), 0.9, 0.1)
    table["mirror"] = np.where(ill ^ ((table.sex == "male") & (table.index % 3 > 0)), 0.9, 0.1)
    said, more = (each.text for each in blocks(study_of(table), "do_they_differ")[:2])
    assert said.startswith("The accuracy of even is not shown to differ")
    assert "really differs by “sex”. It is worse for “female”, at" in more
    assert more.endswith("also does worse for “female”. mirror does worst for “male”.")


def test_where_lower_is_better_the_highest_fares_worst():
    table = risks(sexes=("x", "y", "z"))
    losses = {name: log_loss(rows.ill, rows.m0) for name, rows in table.groupby("sex")}
    best = min(losses, key=losses.get)
    assert answer(study_of(table, metric="log_loss")).endswith(
        f"It is worst for “x”, at {losses['x']:.3f}, and best for “{best}”, at "
        f"{losses[best]:.3f} (lower is better)."
    )


def test_a_slope_is_worst_where_it_is_furthest_from_one():
    # The risks' log-odds have a true slope of 4 for males, and 0.8 for females.
    assert "furthest from 1 for “male”" in answer(study_of(risks(), metric="calibration_slope"))


def counted(**right_of):
    """For each subgroup, how many rows the model gets right and how many there are."""
    lines = [
        ("ny"[row % 2], name, "ny"[(row + (row >= right)) % 2])
        for name, (right, rows) in right_of.items()
        for row in range(rows)
    ]
    return study_of(pd.DataFrame(lines, columns=["ill", "sex", "m"]))


def test_ties_other_poor_subgroups_and_tiny_ones_are_named():
    study = counted(a=(6, 12), b=(120, 200), c=(180, 200), d=(90, 100), e=(0, 4), f=(88, 100))
    said, more = (each.text for each in blocks(study, "do_they_differ")[:2])
    assert said.endswith(
        "worst for “a”, at 50.0%, and best for “c” and “d”, at 90.0%. It also falls behind for "
        "“b” (60.0%)."
    )
    assert more.startswith("This leaves out “e”")
    assert "is the same for each “sex”" in answer(counted(a=(40, 50), b=(80, 100)))
    assert "cannot be compared" in answer(counted(a=(40, 50), b=(2, 4)))
    by_chance = answer(counted(a=(40, 50), b=(50, 60)))
    assert "not shown to differ" in by_chance and "chance could explain" in by_chance


@pytest.mark.parametrize(("metric", "moves"), [("accuracy", 1), ("recall", 0), ("auc", 0)])
def test_a_different_mix_of_classes_is_noted_only_for_a_score_that_it_moves(metric, moves):
    table = risks().query("sex == 'male' or ill == 'no' or index < 200")
    notices = study_of(table, metric=metric).breakdown.notices
    assert [each.text.endswith(f"move the {metric}.") for each in notices] == [True] * moves


def test_the_four_rates_are_those_of_each_subgroup_at_the_cutoff_in_force():
    table = risks(2)
    found = rates(study_of(table, threshold=0.3, metric="auc", confidence=0.9))
    assert len(found) == 6
    for name, rows in [("All rows", table), *table.groupby("sex")]:
        ill, called, line = (
            rows.ill == "yes",
            rows.m1 >= 0.3,
            found[found.Learner == "m1"].loc[name],
        )
        shares = called[ill], ~called[~ill], ill[called], ~ill[~called]
        for title, hits in zip(("Sensitivity", "Specificity", "PPV", "NPV"), shares, strict=True):
            ends = proportion_confint(hits.sum(), len(hits), 0.1, "wilson")
            got = line[[title, f"{title} low", f"{title} high"]].tolist()
            assert got == pytest.approx([hits.mean(), *ends])


def test_a_stated_prevalence_restates_the_predictive_values_of_each_subgroup():
    table = risks()
    found = rates(study_of(table, prevalence=0.05))
    for name, rows in table.groupby("sex"):
        ill = rows.ill == "yes"
        weights = np.where(ill, 0.05 / ill.mean(), 0.95 / (~ill).mean())
        expected = precision_score(ill, rows.m0 >= 0.5, average=None, sample_weight=weights)
        titles = [f"{each} at a prevalence of 5%" for each in ("NPV", "PPV")]
        assert found.loc[name, titles].tolist() == pytest.approx(expected)


def test_several_classes_are_averaged_unless_one_is_chosen():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"ill": rng.choice([*"abc"], 300), "sex": rng.choice([*"fm"], 300)})
    table["m"] = table.ill.where(rng.random(300) < 0.6, rng.choice([*"abc"], 300))
    rows, averaged = table[table.sex == "f"], study_of(table)
    each = recall_score(rows.ill, rows.m, average=None)
    assert rates(averaged).Sensitivity["f"] == pytest.approx(each.mean())
    assert "averaged over the classes" in blocks(averaged, "subgroup_rates")[0].text
    assert rates(study_of(table, positive="c")).Sensitivity["f"] == pytest.approx(each[2])


def test_an_undefined_rate_is_called_so_and_a_marker_needs_a_cutoff():
    study = study_of(risks().query("sex == 'male' or ill == 'no'"))
    _, table, guide = blocks(study, "subgroup_rates")
    assert table.words().Sensitivity[1] == "undefined" and "is undefined where" in guide.text
    assert np.isnan(rates(study).Sensitivity["female"])
    marker = study_of(risks().assign(m0=lambda t: 40 * t.m0))
    assert not any(isinstance(each, ResultTable) for each in blocks(marker, "subgroup_rates"))
    assert "subgroup_rates" not in [each.key for each in exports_of(marker)]


def test_a_report_without_the_data_has_the_answer_and_the_rates_under_numbers():
    study = study_of(risks(sexes=("Quillon", "Zennor")))
    report, line = Page(study.findings), rates(study).loc["Quillon"]
    assert "worse for “subgroup 1”" in report.text and b"Quillon" not in report.content
    assert f"subgroup 1 {line.Rows} {line.Sensitivity:.1%}" in report.text


def test_the_page_speaks_of_the_chosen_model():
    study = study_of(risks(2))
    visitor = (
        with_result(study.result).open("subgroups").set("multiselect", "Subgroups by", ["sex"])
    )
    for name in ("m0", "m1"):
        text = visitor.choose("Model", name).text
        assert f"{name}, for the class “yes”" in text
        assert text.index(f"The accuracy of {name}") == text.index("The accuracy of")
        assert f"{rates(study).query('Learner == @name').NPV['male']:.1%}" in text


def test_a_p_value_just_under_the_level_is_printed_under_it():
    row = np.arange(200)
    wrong = np.where(row < 100, row < 30, row < 110)
    table = pd.DataFrame(
        {"truth": row % 2, "m": (row % 2) ^ wrong, "site": np.where(row < 100, "a", "b")}
    ).sample(frac=1, random_state=0)
    found = ac.summarize(ac.from_predictions(table, "truth", ["m"]), by="site", confidence=0.99)
    (difference,) = found.subgroup_differences
    vars(found.breakdown)["differences"] = (replace(difference, p_adjusted=0.0096),)
    assert score_tests(found.breakdown).words()["Adjusted p"].tolist() == ["0.0096"]
