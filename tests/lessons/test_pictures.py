"""Over the range of each lesson's controls, the picture shows what the sentence says."""

import re
from itertools import product

import numpy as np
import pytest
from scipy import stats

import assess_core as ac
from assess_core.lessons import (
    accuracy,
    binomial,
    calculator,
    four_trees,
    ranking,
    validation,
    winners_curse,
)
from assess_core.lessons.charts import comparisons, contests, estimates, measures
from assess_core.lessons.two_algorithms import EXPERIMENTS, Alarms
from assess_core.lessons.two_rules import SameSample, SeparateSamples
from assess_core.output.charts.kinds import Band, ReferenceLine, Series
from assess_core.output.charts.plotly_renderer import figure
from assess_core.working.steps import whole_rows

ONE_OF_MANY = re.compile(
    r"(?<![\d.,])(?<!to )(?<!of )1 (false )?(errors|rows|alarms|tosses|counted rows|score\b)"
    r"|(?<![\d.,])1 of \D*[\d,]* ?\w+ (are|miss)\b|So do 1 |\b(\d+) to \4 errors"
)


def numbers(text):
    return [
        float(n.replace(",", "").replace("−", "-")) for n in re.findall(r"−?\d[\d,]*\.?\d*", text)
    ]


def marks(chart, kind):
    return [mark for mark in chart.marks if isinstance(mark, kind)]


def series(chart, style):
    return {each.name: each for each in marks(chart, Series) if each.style == style}


def test_a_half_row_always_counts_as_one():
    assert [whole_rows(percent / 100, 50) for percent in (1, 3, 5, 7, 29)] == [1, 2, 3, 4, 15]


@pytest.mark.parametrize(("finds", "alarms"), [(0.9, 0.05), (0.05, 0.01), (0.55, 0.5), (1, 0)])
def test_the_curves_of_a_rare_class_pass_through_the_crowds_own_scores(finds, alarms):
    detector = accuracy.Detector(finds, alarms)
    chart = measures.scores_by_rate(detector, 0.005)
    curves = series(chart, "line")
    for place, percent in enumerate(accuracy.RATES):
        found, ill, false, right, idle = numbers(detector.answer(percent / 100))
        assert curves["Recall"].y[place] == pytest.approx(found / ill)
        assert curves["Precision"].y[place] == pytest.approx(found / (found + false))
        assert curves["Accuracy"].y[place] == pytest.approx(right / 100)
        assert curves["Always no"].y[place] == pytest.approx(idle / 100)
    found, ill, false, right, _ = numbers(detector.answer(0.005))
    points = [each.y[0] for each in series(chart, "points").values()]
    assert points[:3] == pytest.approx([right / 100, found / (found + false), found / ill])
    crowd = measures.outcomes(detector.among(0.005)).marks
    dots = [len(each.x) for each in crowd if not each.name]
    assert dots == [numbers(each.name)[0] for each in crowd if each.name]
    assert dots[:3] == [found, ill - found, false]


@pytest.mark.parametrize(
    ("first", "second"), list(product([(3, 50), (2, 50), (50, 10_000)], [(5, 50), (14, 300)]))
)
def test_the_gap_and_the_tails_of_two_samples_are_the_sentences(first, second):
    samples = SeparateSamples(*((whole_rows(p / 100, n), n) for p, n in (first, second)))
    _, a, n_a, _, _, b, n_b, *_ = numbers(samples.answer)
    chart = comparisons.gap_against_chance(samples)
    assert marks(chart, ReferenceLine)[0].at == pytest.approx(100 * (a / n_a - b / n_b))
    shaded = sum(abs(np.trapezoid(tail.high - tail.low, tail.x)) for tail in marks(chart, Band))
    assert shaded == pytest.approx(samples.z_test.p_value, abs=0.002)
    assert re.search(r"p [=<] [\d.]+", marks(chart, Band)[0].name)[0] in samples.answer


def test_the_bars_inside_the_range_are_those_that_the_sentence_adds_up():
    for n, p, level in product((5, 32, 99, 1000), (0.01, 0.1, 0.5), (0.5, 0.99)):
        tosses = binomial.Tosses(n, p, level)
        bars, said = estimates.distribution(tosses).marks[0], tosses.answer.partition(";")[2]
        if not len(bars.places):
            assert said == " no bar lies there."
            continue
        *ends, total = numbers(said)
        assert [ends[0], ends[-1]] == [bars.places[0], bars.places[-1]]
        assert total == pytest.approx(100 * stats.binom.pmf(bars.places, n, p).sum(), abs=0.05)


@pytest.mark.parametrize("rows", [20, 40, 150])
def test_a_lone_splits_label_is_the_estimated_error(rows):
    walk = validation.walk_through(ac.HoldOut(0.2), rows, 1)
    [label] = comparisons.who_trains(walk.design.roles, "", "", walk.errors).marks[-1].labels
    assert f"error is {label.split()[0]}." in walk.answer


@pytest.mark.parametrize(("apart", "threshold"), [(-1, -5), (0, 0), (1.25, 0.5), (4, 5)])
def test_the_dot_on_the_roc_curve_has_the_sentences_rates(apart, threshold):
    scores = ranking.two_bells(apart)
    found, flagged, auc = numbers(scores.threshold_answer(threshold))
    chart = measures.roc_with_point(scores, threshold, misses=False)
    [dot], [area] = series(chart, "points").values(), series(chart, "labels").values()
    assert [100 * dot.y[0], 100 * dot.x[0]] == pytest.approx([found, flagged])
    assert numbers(area.labels[0]) == [auc]


def test_no_axis_of_shares_has_room_for_a_tick_past_100_percent():
    charts = [
        comparisons.alarm_bars({"all": Alarms("", "", EXPERIMENTS)}, equal=False),
        comparisons.coin_tosses(SameSample(0, 0, 0, 200)),
        estimates.distribution(binomial.Tosses(5, 0.01)),
        estimates.hundred_intervals(binomial.many_intervals(binomial.Tosses(5, 0.5), "normal", 0)),
    ]
    for chart in charts:
        layout = figure(chart).layout
        axes = [axis for axis in (layout.xaxis, layout.yaxis) if "%" in (axis.tickformat or "")]
        assert axes and all(axis.maxallowed < 1.05 for axis in axes)


def test_one_of_anything_is_singular():
    totals = four_trees.Totals(four_trees.TREES["unpruned"], four_trees.TREES["pruned"])
    tosses = [binomial.Tosses(5, p / 100, 0.5) for p in range(1, 51)]
    drawn = (binomial.many_intervals(binomial.Tosses(50, 0.15), "exact", s) for s in range(20))
    few = [ranking.handful(2, 2, 0, seed) for seed in range(12)]
    steps = [
        *totals.steps(65),
        *(step for each in tosses for step in each.coverage_steps()),
        *ranking.two_bells(0).threshold_steps(3.2),
        *calculator.two_error_rates((1, 50), (0, 50)).methods[0].steps,
    ]
    texts = [
        totals.answer(1),
        calculator.rows_needed(0.5, 0.5).answer,
        *(each.answer for each in (*tosses, *drawn)),
        *(each.pair_answer(counted) for each in few for counted in (1, 2)),
        *(step.text for step in steps),
    ]
    assert [text for text in texts if ONE_OF_MANY.search(text)] == []


CONTEST_SIZES = list(product((2, 30, 100), (20, 200, 10_000), (0, 0.04, 0.2)))


@pytest.mark.parametrize(("entries", "rows", "spread"), CONTEST_SIZES)
def test_the_marked_winner_tops_the_test_set_and_has_the_sentences_scores(entries, rows, spread):
    contest = winners_curse.hold(1, entries, rows, spread, 1)
    lines = series(contests.paths(contest), "line and points")
    title, winner = list(lines.items())[-1]
    test, true, fresh, *place = numbers(contest.one_answer)
    assert 100 * winner.y == pytest.approx([true, test, fresh], abs=0.051)
    drawn = np.concatenate([each.y for each in lines.values()])
    drawn = drawn[~np.isnan(drawn)].reshape(entries, 3)
    assert winner.y[1] == drawn[:, 1].max()
    assert (place or [1])[0] == stats.rankdata(-drawn[:, 2], method="min")[-1]
    assert ("truly best" in title) == ("It is the truly best" in contest.one_answer)
    assert ("Truly best" in lines) == ("It is not the truly best" in contest.one_answer)


@pytest.mark.parametrize(("entries", "rows", "spread"), CONTEST_SIZES)
def test_the_winners_means_and_the_first_bar_are_the_sentences(entries, rows, spread, arithmetic):
    held = winners_curse.hold(winners_curse.CONTESTS, entries, rows, spread, 0)
    means = [each for each in marks(contests.winners_scores(held), Series) if each.labels]
    true, test, _ = (numbers(each.labels[0])[0] for each in means)
    bias, _, wins = held.many_answer.partition(". ")
    assert numbers(bias)[1:] == pytest.approx([test - true] if test > true else [])
    bars = np.concatenate([each.lengths for each in contests.who_wins(held).marks])
    assert len(bars) == entries and bars.sum() == pytest.approx(1)
    assert numbers(wins) == pytest.approx([100 * bars[0]] if spread else [], abs=1)
    assert arithmetic(held.many_steps()) == (4 if spread else 3)
