import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from assess_core.stats import bootstrap, intervals
from assess_core.stats.contingency import Share
from assess_core.stats.results import Interval

ACCURACY = Share("right", "wrong").value


def ends(interval):
    return [interval.low, interval.high]


@pytest.mark.parametrize(("key", "theirs"), [("wilson",) * 2, ("exact", "beta"), ("normal",) * 2])
@pytest.mark.parametrize(("count", "n"), [(0, 20), (1, 7), (13, 40), (20, 20)])
def test_the_intervals_of_a_proportion_are_statsmodels(key, theirs, count, n):
    found = intervals.PROPORTION_INTERVALS[key](count, n, 0.9)
    assert ends(found) == pytest.approx(proportion_confint(count, n, 0.1, theirs), abs=1e-12)


def test_a_studentized_estimate_is_scipys_t_test():
    values = np.random.default_rng(0).normal(0.4, size=9)
    theirs = stats.ttest_1samp(values, 0)
    found = intervals.studentized(values.mean(), stats.sem(values), 8, 0.9)
    assert (found.statistic, found.p_value) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ends(found) == pytest.approx(theirs.confidence_interval(0.9))


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 3, 20), (9, 9, 9, 9)])
def test_newcombes_interval_is_statsmodels(counts):
    theirs = confint_proportions_2indep(*counts, method="newcomb")
    assert ends(intervals.newcombe_interval(*counts)) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("counts", "method"), [((40, 60, 10, 140), "log"), ((0, 12, 9, 50), "log-adjusted")]
)
def test_the_log_of_a_ratio_has_statsmodels_interval(counts, method):
    centre, error = intervals.log_ratio(*counts)
    found = np.exp(ends(intervals.studentized(centre, error, np.inf, 0.95)))
    assert found == pytest.approx(confint_proportions_2indep(*counts, method, "ratio"))


def test_the_ratio_of_two_whole_shares_still_has_an_error():
    assert intervals.log_ratio(4.5, 4.5, 4.5, 4.5) == pytest.approx((0, 1 / 5))


def test_correlated_intervals_combine_as_their_variances_do():
    # Half-widths of 3 and 4 with a correlation of one half: 9 + 16 - 12 = 13.
    found = intervals.gap_interval(10, Interval(7, 13), 4, Interval(0, 8), 0.5)
    assert ends(found) == pytest.approx([6 - 13**0.5, 6 + 13**0.5])


def test_drawing_cells_is_drawing_rows():
    cells, sizes = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([500.0, 100, 150, 250])
    (draws,) = bootstrap.resampled_counts(cells, sizes, 2, 1000)
    found = bootstrap.percentile_interval(ACCURACY(draws), 0.9)
    assert ends(found) == pytest.approx(stats.binom.ppf([0.05, 0.95], 1000, 0.75) / 1000, abs=0.003)
    assert bootstrap.standard_error(ACCURACY(draws)) == pytest.approx(0.01369, rel=0.05)


def test_an_empty_cell_can_be_drawn():
    (draws,) = bootstrap.resampled_counts(np.array([[0, 0], [1, 1]]), np.array([9.0, 9]), 2, 18)
    # Half of the two imaginary rows are errors.
    assert ACCURACY(draws).mean() == pytest.approx(19 / 20, abs=0.005)


def test_the_delta_method_gives_the_standard_error_of_paired_rows():
    cells = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1]])
    sizes = np.array([4000.0, 900, 300, 4800])
    gaps = np.repeat([0, 1, -1, 0], sizes.astype(int))
    found = bootstrap.delta_gap_error(cells, sizes, 2, 10_000, ACCURACY)
    assert found == pytest.approx(stats.sem(gaps), rel=0.002)
