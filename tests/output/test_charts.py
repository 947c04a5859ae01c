"""Names on a chart stay readable, and stay text."""

from assess_core.output.charts.base import literal


def test_a_name_is_wrapped_between_words_and_cut_only_if_very_long():
    assert literal("Iris-versicolor", 14) == "Iris-versicolor"
    assert literal("very damp grey soil", 14) == "very damp grey<br>soil"
    assert literal("x" * 30, 14) == "x" * 24 + "<br>" + "x" * 6


def test_markup_is_escaped():
    assert literal("<b>$5</b>") == "&lt;b&gt;&#36;5&lt;/b&gt;"
