"""What the charts hold, and that the renderer draws it and keeps users' text as text."""

import json
from dataclasses import asdict
from html import unescape

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import assess_core as ac
from assess_core.output.charts import curves, kinds, scores, verdicts
from assess_core.output.charts.kinds import Axis, Band, Bars, Look, Plot, ReferenceLine, Series
from assess_core.output.charts.plotly_renderer import figure, paper_figure
from assess_core.output.sections import charts_of

HOSTILE = '<img/src="x"><b>$a$&amp;'
TRUTH = np.arange(200) % 2
SCORES = {
    name: lead * TRUTH + (1 - lead) * np.random.default_rng(seed).random(200)
    for seed, (name, lead) in enumerate({"weak": 0.1, "strong": 0.4}.items())
}


@pytest.fixture(scope="module")
def found():
    table = pd.DataFrame({"truth": TRUTH, "site": np.arange(200) // 100, **SCORES})
    return ac.summarize(ac.from_predictions(table, "truth", list(SCORES)), by="site")


def marks(chart, kind):
    return [mark for mark in chart.marks if isinstance(mark, kind)]


def leaves(value):
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def test_a_forest_has_each_score_with_its_interval_and_the_best_first(found):
    chart = scores.score_forest(found)
    assert [row.name for row in chart.rows] == ["strong", "weak"]
    for row in chart.rows:
        right = int(np.sum((SCORES[row.name] >= 0.5) == TRUTH))
        wilson = stats.binomtest(right, 200).proportion_ci(method="wilson")
        assert [row.value, row.low, row.high] == pytest.approx([right / 200, *wilson])
    assert [line.at for line in chart.marks] == [0.5]


@pytest.mark.parametrize("misses", [False, True])
def test_the_area_under_a_drawn_roc_curve_is_the_auc(found, misses):
    _, line = marks(curves.roc_chart(found, ["weak"], misses=misses), Series)
    auc = metrics.roc_auc_score(TRUTH, SCORES["weak"])
    assert np.trapezoid(line.y, line.x) == pytest.approx(1 - auc if misses else auc)
    assert line.look == scores.score_forest(found).rows[1].look


def test_a_contingency_table_is_shaded_by_the_share_of_the_true_class():
    [grid] = scores.contingency_map(np.array([[90, 10], [1, 3]]), ["no", "yes"]).marks
    assert grid.values.tolist() == [[0.9, 0.1], [0.25, 0.75]]
    assert grid.labels == {(0, 0): "90", (0, 1): "10", (1, 0): "1", (1, 1): "3"}
    assert grid.hover[1, 0] == "True “yes”, predicted “no”: 1"


def test_the_matrix_of_pairs_reads_along_a_row(found):
    chart = verdicts.verdict_matrix(found)
    assert chart.x.names == chart.y.names == ["strong", "weak"]
    assert chart.marks[0].labels == {(0, 1): "▲\nbetter", (1, 0): "▼\nworse"}


def test_charts_hold_no_markup_of_their_own(found):
    charts = charts_of(ac.Study(found.result, found.question))
    assert len(charts) > 10
    for chart in charts.values():
        texts = [each for each in leaves(asdict(chart.draw())) if isinstance(each, str)]
        assert not [text for text in texts if any(s in text for s in ("<br", "%{", "rgba"))]


def test_a_name_is_wrapped_between_words_and_cut_only_if_very_long():
    axis = kinds.named_axis(["Iris-versicolor", "very damp grey soil", "x" * 30], 14)
    assert axis.names == ["Iris-versicolor", "very damp grey\nsoil", "x" * 24 + "\n" + "x" * 6]


def test_a_long_word_is_cut_after_a_sign_and_wide_letters_get_shorter_lines():
    assert kinds.wrapped("logistic_regression_standardised", 14).split() == [
        "logistic_regression_",
        "standardised",
    ]
    assert kinds.wrapped("random forest", 14) == "random forest"
    assert kinds.wrapped("RANDOM FOREST", 14) == "RANDOM\nFOREST"


def test_columns_are_numbered_where_their_names_would_not_fit():
    names = [f"{size} support vector machine" for size in ("small", "middling", "large", "huge")]
    table = pd.DataFrame({"truth": TRUTH, **dict.fromkeys(names, SCORES["weak"])})
    found = ac.summarize(ac.from_predictions(table, "truth", names))
    chart = verdicts.verdict_matrix(found)
    assert chart.x.names == ["1", "2", "3", "4"]
    assert [name.split()[:2] for name in chart.y.names] == [
        [f"{place}.", name.split()[0]] for place, name in enumerate(found.ranking, 1)
    ]


@pytest.mark.parametrize("values", [[1.0], [0.995, 1.0], [0.0, 0.004], [0.0, 1.0]])
def test_an_axis_of_percentages_has_no_room_for_a_tick_past_its_ends(values):
    axis = figure(Plot(Axis(percent=True), Axis(), [Series(values, values)])).layout.xaxis
    closest_ticks = np.ptp(values) / 20
    assert -closest_ticks <= axis.minallowed <= 0 and 1 <= axis.maxallowed <= 1 + closest_ticks


def hostile_plot():
    """Each text field holds markup, followed by a number of its own."""
    text = (f"{HOSTILE} {number}" for number in range(100)).__next__
    cells = {"labels": {(0, 0): text()}, "hover": {(0, 0): text()}}
    every_mark = [
        kinds.HeatMap(np.ones((1, 1)), [Look(), Look()], **cells),
        Series([0], [0], name=text(), labels=[text()], hover=[text()]),
        Band([0], [0], [1], kinds.ACCENT, text()),
        Bars([0], [1], Look(), text(), labels=[text()]),
        ReferenceLine("x", 0, text()),
        ReferenceLine("y", 0, text()),
    ]
    return Plot(Axis(text(), names=[text()]), Axis(text(), names=[text()]), every_mark)


def hostile_forest():
    name, label, hover, title = (f"{HOSTILE} {number}" for number in range(4))
    return kinds.Forest([kinds.Whisker(name, 1, 0, 2, Look(), label, hover)], Axis(title))


@pytest.mark.parametrize("render", [figure, paper_figure])
@pytest.mark.parametrize("chart", [hostile_plot(), hostile_forest()], ids=["plot", "forest"])
def test_markup_in_every_text_field_is_drawn_as_text(chart, render):
    given = {each for each in leaves(asdict(chart)) if HOSTILE in str(each)}
    drawn = [each for each in leaves(json.loads(render(chart).to_json())) if "src" in str(each)]
    drawn = [each.replace("<br>", " ") for each in drawn]
    assert not [each for each in drawn if set(each) & set("<>$")]
    assert {unescape(each) for each in drawn} == given


def test_an_interval_is_drawn_from_its_low_end_to_its_high_end():
    row = kinds.Whisker("a", 5, 4, 8, Look(), "", "")
    [trace] = figure(kinds.Forest([row], Axis())).data
    assert (trace.x[0], trace.error_x.arrayminus[0], trace.error_x.array[0]) == (5, 1, 3)


def test_marks_of_one_name_share_the_legend_entry_of_their_line():
    band, line = Band([0, 1], [0, 0], [1, 1], kinds.ACCENT, "a"), Series([0, 1], [0, 1], name="a")
    point, unnamed = Series([0], [0], name="a", style="points"), Series([0, 1], [1, 0])
    traces = figure(Plot(Axis(), Axis(), [band, line, point, unnamed])).data
    assert [trace.showlegend for trace in traces] == [False, True, False, False]
    assert [trace.legendgroup for trace in traces[:3]] == ["a"] * 3


def test_a_click_on_a_cell_gives_its_row_and_column():
    cells = figure(scores.contingency_map(np.array([[1, 2, 3], [4, 5, 6]]), list("abc"))).data[-1]
    place = cells.hovertext.index("True “b”, predicted “c”: 6")
    assert (list(cells.customdata[place]), cells.x[place], cells.base[place]) == ([1, 2], 2, 0.5)
