import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

import assess_core as ac
from assess_core.lessons import calculator, textbook
from assess_core.lessons.accuracy import Cells
from assess_core.working.writing import verdict_working

A, B = "91 94 89 92 95 90 93 92 88 94", "88 90 89 87 93 91 88 90 86 89"
GAPS = np.array([3, 4, 0, 5, 2, -1, 5, 2, 2, 5])


def rows_of(found):
    return {first: second for first, second, *_ in found.table.to_numpy()}


def worked(found):
    return [*found.working.steps, *found.methods[0].steps]


def test_the_slides_error_has_its_normal_interval_beside_the_better_ones(arithmetic):
    found = calculator.error_interval(66, 600)
    assert rows_of(found)["Normal"] == "8.5% to 13.5%"
    assert "{:.1%} to {:.1%}".format(*proportion_confint(66, 600, method="wilson")) in found.answer
    assert arithmetic(found.working.steps) == 4


def test_four_counts_give_every_metric_and_say_why_one_is_undefined(arithmetic):
    found = calculator.four_counts(Cells(30, 20, 10, 940))
    assert [rows_of(found)[key] for key in ("Precision", "Recall")] == ["60.0%", "75.0%"]
    assert arithmetic(found.working.steps) >= len(found.table)
    assert "no row was predicted" in calculator.four_counts(Cells(0, 0, 5, 5)).table.to_string()


def test_mcnemar_and_the_z_test_agree_with_statsmodels(arithmetic):
    paired = calculator.same_sample(6, 18, 600)
    apart = calculator.two_error_rates((66, 600), (42, 600))
    assert f"p = {mcnemar([[0, 6], [18, 0]]).pvalue:.3f}" in paired.answer
    assert apart.table.iloc[0, 1] == f"{proportions_ztest([66, 42], [600, 600])[1]:.3f}"
    assert arithmetic(worked(paired)) and arithmetic(worked(apart))


def test_typed_counts_get_the_same_steps_as_the_rows_that_they_count():
    row = np.arange(600)
    said = {"h1": row % 2 ^ (row < 6), "h2": row % 2 ^ (row >= 582)}
    rows = ac.from_predictions(pd.DataFrame({"truth": row % 2, **said}), "truth")
    findings = ac.summarize(rows, metric="error")
    typed = tuple(calculator.same_sample(6, 18, 600).methods[0].steps)
    assert len(typed) == 3 and verdict_working(findings, findings.verdicts[0]).steps[2:] == typed


def test_the_lectures_z_test_stands_beside_fishers_on_small_counts(arithmetic):
    found = calculator.two_error_rates((1, 50), (7, 50))
    fisher, z = found.methods
    assert fisher.p == pytest.approx(stats.fisher_exact([[1, 49], [7, 43]]).pvalue)
    assert z.p == pytest.approx(proportions_ztest([1, 7], [50, 50])[1])
    assert "z = −2.21, p = 0.027" in found.answer and "decides" in fisher.title
    assert arithmetic(z.steps) == 3


def test_the_textbooks_paired_t_is_worked_beside_the_corrected_one(arithmetic):
    plain = calculator.fold_scores(A, B).methods[1]
    expected = stats.ttest_1samp(GAPS, 0)
    assert plain.title.startswith("Paired t-test (as in textbooks")
    assert plain.statistic == f"t = {expected.statistic:.2f}"
    assert plain.p == pytest.approx(expected.pvalue)
    assert arithmetic(plain.steps) == 3


def test_p_values_come_in_full_on_request():
    methods = [textbook.Method("", p) for p in (0.0270097123, 3.25e-12, 0, np.nan)]
    assert textbook.table(methods, in_full=True)["p-value"].tolist() == [
        "0.0270097", "3.25 × 10⁻¹²", "< 1 × 10⁻³⁰⁰", "undefined"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("options", "factor", "df"),
    [
        ({"design": "samples"}, 1 / 10, 9),
        ({"design": "kfold"}, 1 / 10 + 1 / 9, 9),
        ({"design": "kfold", "repeats": 2}, 1 / 5 + 1 / 4, 4),
        ({"design": "resampled", "test_share": 0.2}, 1 / 10 + 1 / 4, 9),
    ],
)
def test_fold_scores_get_the_variance_that_their_design_calls_for(options, factor, df, arithmetic):
    found = calculator.fold_scores(A, B, **options)
    p = 2 * stats.t.sf(GAPS.mean() / np.sqrt(factor * GAPS.var(ddof=1)), df)
    assert float(found.table.iloc[0, 1]) == pytest.approx(p, abs=0.005, rel=0.05)
    assert found.answer.startswith("A1 scores higher" if p < 0.05 else "Undecided")
    assert arithmetic(worked(found)) == 4


def test_the_same_gap_in_every_fold_falls_back_on_the_sign_test():
    found = calculator.fold_scores("0.3 0.4 0.5 0.8", "0.2 0.3 0.4 0.7")
    assert "never varies; p = 0.12" in found.answer


@pytest.mark.parametrize(
    "typed",
    [
        "0.9 0.85 0.8",
        "0.9,0.85,0.8",
        "0.9, 0.85, 0.8,",
        "[0.9, .85, 8e-1]",
        "0,9\r\n0,85\r\n0,8\r\n",
        "0,9; 0,85; 0,8",
        "0,9, 0,85, 0,8",
        "0.9%\t0.85 %\u00a00.8%",
    ],
)
def test_scores_are_read_as_people_paste_them(typed):
    assert calculator.read_scores(typed, "A1").tolist() == [0.9, 0.85, 0.8]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: calculator.error_interval(7, 5), "7 errors in 5 rows"),
        (lambda: calculator.same_sample(7, 5, 10), "only 10"),
        (lambda: calculator.fold_scores("", B), "not 0"),
        (lambda: calculator.fold_scores("1 2 nan", B), "“nan” among the scores of A1"),
        (lambda: calculator.fold_scores("1 2 3", B), "A1 has 3 scores and A2 has 10"),
        (lambda: calculator.fold_scores("0.9 0.8", "90 80"), "percentages"),
        (lambda: calculator.fold_scores(A, B, repeats=3), "cannot be 3 repeats"),
    ],
)
def test_numbers_that_cannot_be_are_refused_with_the_cause(call, message):
    with pytest.raises(ac.AssessError, match=message):
        call()


@pytest.mark.parametrize("error", [0.0, 0.1, 0.49, 0.8])
def test_the_test_size_is_the_least_that_keeps_wilsons_interval_within_the_margin(
    error, arithmetic
):
    found = calculator.rows_needed(error, 0.02)
    n = int(found.table.iloc[1, 1].replace(",", ""))

    def reach(rows):
        return np.abs(
            np.subtract(proportion_confint(error * rows, rows, method="wilson"), error)
        ).max()

    assert reach(n) <= 0.02 < reach(n - 1)
    assert found.table.iloc[2, 1] == "2,401"
    assert arithmetic(found.working.steps) == 3
