import re
from html import unescape
from importlib import import_module

import pytest
from streamlit.testing.v1 import AppTest

from assess_core.experiment.learners.learner import parse_learner
from assess_core.lessons import four_trees, true_error, two_algorithms, validation
from pages._shared.controls import runs
from pages._shared.lessons import lesson
from pages._shared.menu import LEARN, PAGES
from tests.pages.visitor import ROOT

STEMS = [stem for stem, page in PAGES.items() if page.section == LEARN]


@pytest.fixture(autouse=True, scope="module")
def fewer_repetitions():
    """The simulations have tests of their own, at full size."""
    rerun = four_trees.rerun
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(four_trees, "rerun", lambda rows, *rest: rerun(min(rows, 200), *rest))
        patch.setattr(true_error, "SAMPLES", 5)
        patch.setattr(two_algorithms, "EXPERIMENTS", 10)
        patch.setattr(validation, "SETS", 100)
        patch.setattr(validation, "TUNING_SETS", 20)
        yield
    for simulation in (true_error.over_samples, validation.spread, validation.optimism):
        lesson.remembered(simulation).clear()
    lesson.remembered(two_algorithms.count_alarms).clear()


def visit(stem, **address):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page(f"pages/{stem}.py")
    app.query_params = address
    return app.run()


def text_of(app):
    shown = [each.proto.body for each in app.get("html") if "<style" not in each.proto.body]
    return unescape(" ".join([*shown, *(each.value for each in app.markdown)])).replace("\xa0", " ")


def impossible(app):
    """What the page must say of counts that cannot be."""
    asked = {box.key.split()[1]: box.value for box in app.number_input}
    if [asked.get(cell) for cell in ("tp", "fp", "fn", "tn")] == [0] * 4:
        return "rows, not 0."
    if asked.get("only_h1", 0) + asked.get("only_h2", 0) > asked.get("rows", 0):
        return "Raise the number of rows."
    return None


def check(app, stem):
    assert not app.exception, (app.exception[0].message, app.query_params)
    text = text_of(app)
    assert not re.search(r"\b(nan|inf|None(?! of))\b", text), app.query_params
    if refusal := impossible(app):
        assert refusal in text
        return
    assert "assess-answer" in text and "assess-error" not in text, app.query_params
    if stem != "calculator":
        assert app.get("plotly_chart") and "Try this" in [each.value for each in app.subheader]


def keys_of(app):
    """The controls' names in the address, apart from the choice of view."""
    kinds = (app.select_slider, app.number_input)
    return [widget.key.split()[1] for widgets in kinds for widget in widgets]


def choose(app, end):
    """Take the first or the last of every choice."""
    for widget in (*app.radio, *app.selectbox, *app.segmented_control[1:]):
        widget.set_value(value_of(widget, end))


def value_of(widget, place):
    return list(widget.format_func.__self__)[place]


@pytest.mark.parametrize("stem", STEMS)
@pytest.mark.slow
def test_every_part_works_at_the_extremes_of_every_control(stem):
    app = visit(stem)
    parts = app.segmented_control[0]
    name = parts.key.split()[1]
    for place in range(len(parts.options)):
        part = {name: value_of(parts, place)}
        app.query_params = dict(part)
        check(app.run(), stem)
        keys = keys_of(app)
        # Far out of range, so that each control is pushed to its end: all low, all high, mixed.
        for ends in ((0, 0), (-1, -1), (0, -1))[: 3 if len(keys) > 1 else 2]:
            far = {key: "1e12" if ends[i % 2] else "-1e12" for i, key in enumerate(keys)}
            app.query_params = part | far
            choose(app, ends[1])
            check(app.run(), stem)


def test_a_control_writes_a_plain_value_into_the_address_and_the_default_leaves_it():
    app = visit("learn_binomial", view="intervals")
    app.select_slider[1].set_value(20).run()
    app.segmented_control[1].set_value("wilson").run()
    app.button[0].click().run()
    written = {key: "".join(value) for key, value in app.query_params.items()}
    assert written == {"view": "intervals", "error": "20", "method": "wilson", "seed": "1"}
    again = visit("learn_binomial", **written)
    assert again.get("plotly_chart")[0].proto.spec == app.get("plotly_chart")[0].proto.spec
    assert "error" not in app.select_slider[1].set_value(15).run().query_params


def test_an_address_sets_the_controls():
    app = visit("learn_binomial", view="coverage", rows="32", error="20")
    assert [each.value for each in app.select_slider] == [32, 20, 95]
    assert "the normal interval covers 89.0%" in text_of(app)


@pytest.mark.parametrize("junk", ["", "nan", "-inf", "<b>x</b>"])
def test_an_address_that_makes_no_sense_gives_the_defaults(junk):
    app = visit("learn_binomial", view=junk, rows=junk, error=junk)
    assert [each.value for each in app.select_slider] == [50, 15, 95]
    assert '"90%">1.64</td><td data-name="95%">1.96</td>' in text_of(app)


def test_the_calculator_names_what_cannot_be_and_keeps_its_controls():
    app = visit("calculator", errors="700")
    assert "There cannot be 700 errors in 600 rows" in text_of(app)
    assert "8.5% to 13.5%" in text_of(app.number_input[0].set_value(66).run())


def test_a_part_keeps_its_settings_to_itself_unless_the_lesson_shares_them():
    app = visit("learn_accuracy", view="table", beta="4")
    assert app.segmented_control[0].set_value("beta").run().select_slider[-1].value == 1
    assert app.segmented_control[0].set_value("table").run().select_slider[-1].value == 4
    app = visit("learn_binomial", rows="32")
    assert app.segmented_control[0].set_value("coverage").run().select_slider[0].value == 32


def test_a_fraction_is_never_cut_to_a_count():
    app = visit("calculator", errors="0.12")
    assert app.number_input[0].value == 66
    text = text_of(app.number_input[1].set_value(99.5).run())
    assert "Test rows cannot be 99.5" in text and "assess-answer" not in text
    assert "assess-error" not in text_of(app.segmented_control[0].set_value("mcnemar").run())


def test_a_lesson_shows_the_lectures_z_test_and_gives_exact_p_values_on_request():
    small = {"error_h1": "2", "rows_h1": "50", "error_h2": "14", "rows_h2": "50"}
    app = visit("learn_two_rules", view="different", **small)
    assert "z = −2.21, p = 0.027" in text_of(app) and "0.02699" not in text_of(app)
    assert "<td>0.0269923" in text_of(app.toggle[0].set_value(True).run())
    assert "".join(app.query_params["exact"]) == "1"


def test_a_lesson_warns_that_its_address_opens_on_this_computer_alone():
    assert "opens on this computer alone" in text_of(visit("calculator"))


def test_the_lab_opens_its_data_and_rounds_as_a_real_experiment(monkeypatch):
    started = []
    monkeypatch.setattr(runs, "start_example", lambda *asked: started.append(asked))
    visit("learn_adaboost", data="iris", rounds="7").button[-1].click().run()
    [(dataset, specs)] = started
    names = [parse_learner(spec).name for spec in specs]
    assert (dataset, names) == ("iris", ["AdaBoost (7 rounds)", "Decision stump", "Decision tree"])


def test_the_contest_takes_its_size_from_the_address_and_keeps_it_in_both_parts():
    app = visit("learn_winners_curse", entries="27", rows="180", spread="0")
    assert "It won by luck alone." in (first := text_of(app))
    assert text_of(app.run()) == first != text_of(app.button[0].click().run())
    check(app.segmented_control[0].set_value("many").run(), "learn_winners_curse")
    assert [each.value for each in app.select_slider] == [27, 200, 0]
    assert "luck alone picks the winner" in text_of(app)


def test_the_teaching_guide_names_every_lesson_and_only_functions_that_exist():
    guide = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(learn_\w+|calculator)[?`]", guide)) == set(STEMS)
    for module, name in re.findall(r"`((?:lessons|stats|experiment)[\w.]+)\.(\w+)`", guide):
        assert hasattr(import_module(f"assess_core.{module}"), name), name
