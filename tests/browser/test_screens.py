"""What goes wrong only on a screen: stale controls, typed numbers, fingers and long names."""

import re
from io import BytesIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import assess_core as ac
from assess_core.output.charts.kinds import Axis, Plot, Series
from assess_core.output.charts.plotly_renderer import figure
from pages._shared.menu import LEARN, PAGES
from tests.browser.conftest import PATIENCE, box, settled
from tests.browser.test_dashboard import INPUTS, answer, choose, go, press, upload

PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 900}
NARROW = {"width": 382, "height": 844}  # which leaves 350 pixels for a chart
LONG_NAMES = [
    "Gradient boosting with 500 trees of depth 6 and early stopping on a tenth of the rows",
    "Gradient boosting with 500 trees of depth 3 and early stopping on a tenth of the rows",
    "logistic_regression_elastic_net_standardised",
    "Support vector machine (radial kernel, C = 10)",
    "RANDOM FOREST WITH BALANCED CLASS WEIGHTS",
]
# The box of each text, and of the chart that it should lie in.
TEXTS = """chart => [chart, ...chart.querySelectorAll(".main-svg text")]
    .filter(each => each.textContent.trim())
    .map(each => ({text: each.textContent, ...each.getBoundingClientRect().toJSON()}))"""


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


def drawn(page):
    settled(page)
    expect(page.locator("[data-stale=true], [data-testid=stSkeleton]")).to_have_count(0)


def field(page, label):
    return page.get_by_role("spinbutton", name=label, exact=True).first


def enter(page, label, text):
    field(page, label).fill(text)
    field(page, label).press("Enter")


def judge(server, page, path):
    page.goto(f"{server.url}/data")
    upload(page, path)
    press(page, "Judge the predictions")
    expect(answer(page)).to_be_visible()


def scores_of(names):
    means = np.linspace(0.9, 0.8, len(names))
    scores = np.random.default_rng(0).normal(means, 0.03, (12, len(names))).round(3)
    sets = pd.Index([f"set {letter}" for letter in "abcdefghijkl"], name="data set")
    return pd.DataFrame(scores, sets, names)


def chart(page, title):
    found = page.get_by_role("figure", name=title).first.locator(".js-plotly-plot")
    page.wait_for_function(
        "chart => Math.abs(chart.layout?.width - chart.closest('.stPlotlyChart').clientWidth) < 2",
        arg=found.element_handle(),
    )
    box(found.locator(".xtick text").first)
    return found


def misprints(found):
    """The texts that leave the chart, and the pairs that lie on each other."""
    whole, *texts = found.evaluate(TEXTS)
    assert texts

    def shared(a, b, low, high):
        return min(a[high], b[high]) - max(a[low], b[low])

    return [
        each["text"]
        for each in texts
        if shared(each, whole, "left", "right") < each["width"] - 1
        or shared(each, whole, "top", "bottom") < each["height"] - 3
    ] + [
        (a["text"], b["text"])
        for a, b in combinations(texts, 2)
        # A line's box is higher than its letters.
        if shared(a, b, "left", "right") > 0 and shared(a, b, "top", "bottom") > 3
    ]


def test_cancel_brings_back_the_earlier_result_even_if_the_browser_lags(server, page):
    def relay(socket):
        def up(message):
            upstream.send(message)
            if any(b"assess-answer" in each for each in held):
                late.append(message)

        upstream = socket.connect_to_server()
        socket.on_message(up)
        upstream.on_message(lambda message: (held.append if lagging else socket.send)(message))
        sockets.append(socket)

    sockets, held, late, lagging = [], [], [], False
    page.route_web_socket("**/stream", relay)
    judge(server, page, INPUTS / "predictions_clean.csv")
    go(page, "Data")
    press(page, "Judge the predictions")  # with two results, the box outlasts the run
    expect(page.get_by_role("combobox", name="Result")).to_be_visible()
    go(page, "Data")
    page.get_by_text("A bundled data set").click()
    expect(page.get_by_role("button", name="Compare learners")).to_be_visible()
    go(page, "Experiment")
    enter(page, "Repeats", "200")
    expect(page.get_by_role("button", name="Run")).to_be_visible()
    press(page, "Run")
    expect(page.get_by_role("combobox", name="Result")).to_have_value("The run under way")
    lagging = True
    press(page, "Cancel")
    for _ in range(PATIENCE // 100):  # until the old screen's timer has reported its controls twice
        if len(late) < 2:
            page.wait_for_timeout(100)
    assert late
    lagging = False
    for message in held:
        sockets[-1].send(message)
    expect(answer(page)).to_contain_text("model_a")
    drawn(page)
    assert "Traceback" not in server.log
    assert page.get_by_test_id("stException").count() == 0


def test_the_start_page_opens_under_its_own_name(server, page):
    page.goto(f"{server.url}/start")
    expect(page.get_by_role("button", name="Run the example")).to_be_visible()
    drawn(page)
    assert page.get_by_text("Page not found").count() == 0


def test_a_share_typed_as_a_count_is_refused_and_counts_offer_no_rows(server, page):
    page.goto(f"{server.url}/samples")
    expect(page.get_by_role("button", name="Compare")).to_be_visible()
    drawn(page)
    field(page, "Errors").fill("0.12")
    press(page, "Compare")
    expect(page.get_by_text("Errors cannot be 0.12. Type a whole number.")).to_be_visible()
    press(page, "Compare")
    expect(page.get_by_text("Type a whole number under “Errors” first.")).to_be_visible()
    expect(field(page, "Errors")).to_have_value("0.12")
    enter(page, "Errors", "72")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_text("I have all four cells").click()
    expect(field(page, "True positives")).to_have_value("140")
    press(page, "Compare")
    expect(answer(page)).to_be_visible()
    go(page, "Contingency")
    chart(page, "Contingency")
    expect(page.get_by_role("heading", name="Metrics")).to_be_visible()
    assert page.get_by_text("list its rows").count() == 0
    assert page.get_by_role("combobox", name="Rows that are").count() == 0


def test_a_fraction_of_a_fold_stops_the_run(server, page):
    page.goto(f"{server.url}/data")
    upload(page, INPUTS / "clean.csv")
    go(page, "Experiment")
    enter(page, "Folds", "2.5")
    expect(page.get_by_text("Folds cannot be 2.5. Type a whole number.")).to_be_visible()
    press(page, "Run")
    expect(page.get_by_text("Type a whole number under “Folds” first.")).to_be_visible()


def test_each_tab_of_the_calculator_keeps_its_own_whole_numbers(server, page):
    page.goto(f"{server.url}/calculator")
    enter(page, "Test rows", "100")
    expect(answer(page)).to_contain_text("The sample error is 66.0%")
    page.get_by_text("Same test set").click()
    expect(field(page, "Rows that only h1 gets wrong")).to_be_visible()
    drawn(page)
    expect(field(page, "Test rows")).to_have_value("600")
    page.get_by_role("radio", name="Interval").click()
    expect(answer(page)).to_contain_text("The sample error is 66.0%")
    expect(field(page, "Test rows")).to_have_value("100")
    enter(page, "Errors", "0.12")
    expect(page.get_by_text("Errors cannot be 0.12")).to_be_visible()
    expect(answer(page)).to_have_count(0)


def test_a_lesson_reached_from_the_one_before_shows_its_own_settings(server, page):
    def controls():
        expect(page).to_have_title(f"{lesson.title} · Assess")
        expect(page.get_by_text("The address of this page")).to_be_visible()
        drawn(page)
        return page.locator(".st-key-lesson-stage input").evaluate_all(
            "inputs => inputs.map(each => [each.ariaValueText ?? each.value, each.checked])"
        )

    first, *later = (each for each in PAGES.values() if each.section == LEARN)
    page.goto(f"{server.url}/{first.stem}")
    for lesson in later:
        page.get_by_role("link", name=f"Next: {lesson.title}").click()
        reached = controls()
        page.reload()
        assert reached and reached == controls(), lesson.title


def test_a_class_that_may_be_a_typing_slip_gets_a_notice_before_the_run(server, page, tmp_path):
    classes = ["benign", "malignant"] * 20 + ["malignent"]
    sizes = np.random.default_rng(0).normal(size=len(classes)).round(2)
    pd.DataFrame({"size": sizes, "class": classes}).to_csv(tmp_path / "a.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "a.csv")
    expect(page.get_by_text("“malignent” occurs once and is one letter from")).to_be_visible()
    expect(chart(page, "Rows in each class")).to_contain_text("21 (51%)")
    press(page, "It is a class")
    expect(page.get_by_role("figure", name="Rows in each class")).to_contain_text("1 (2%)")


def test_one_tap_chooses_a_cell(server, phone):
    judge(server, phone, INPUTS / "predictions_clean.csv")
    phone.goto(f"{server.url}/contingency")
    table = pd.read_csv(INPUTS / "predictions_clean.csv")
    counts = pd.crosstab(table.actual, table.model_a).to_numpy().ravel()
    for place in (0, 3, 1):
        drawn(phone)
        chart(phone, "Contingency").scroll_into_view_if_needed()
        cell = box(phone.locator(".barlayer .point").nth(place))
        phone.touchscreen.tap(cell["x"] + 20, cell["y"] + 20)
        expect(phone.get_by_text("in this cell")).to_contain_text(
            re.compile(f"^{counts[place]} different")
        )


def test_a_phone_says_when_more_controls_lie_below(server, phone):
    def cue_shows():
        foot = {"x": 100, "y": PHONE["height"] - 18, "width": 190, "height": 14}
        return len(Image.open(BytesIO(phone.screenshot(clip=foot))).getcolors(10_000)) > 1

    phone.goto(f"{server.url}/learn_two_rules")
    chart(phone, "How a fair coin")
    last = phone.get_by_test_id("stSlider").last
    panel = phone.locator(":has(> .st-key-lesson-controls)")
    expect(last).not_to_be_in_viewport(ratio=1)
    assert "more controls" in panel.evaluate("each => getComputedStyle(each, '::after').content")
    assert cue_shows()
    panel.evaluate("each => each.scrollTo(0, each.scrollHeight)")
    expect(last).to_be_in_viewport(ratio=1)
    assert not cue_shows()


@pytest.mark.parametrize(
    "names", [LONG_NAMES, [f"model {number}" for number in range(16)]], ids=["long", "many"]
)
def test_no_name_overprints_in_the_charts_of_ranks_and_pairs(server, page, tmp_path, names):
    scores_of(names).to_csv(tmp_path / "scores.csv")
    page.goto(f"{server.url}/many?own=scores")
    upload(page, tmp_path / "scores.csv")
    press(page, "Rank the learners")
    expect(answer(page)).to_be_visible()
    for size in (LAPTOP, NARROW):
        page.set_viewport_size(size)
        assert misprints(chart(page, "Mean ranks")) == []
    page.get_by_role("link", name="Next: Verdicts").click()
    for size in (NARROW, LAPTOP):
        page.set_viewport_size(size)
        assert misprints(chart(page, "Gaps")) + misprints(chart(page, "Every pair")) == []


def test_a_narrow_chart_keeps_a_long_title_whole(server, page, tmp_path):
    truth = np.array(["needs a second examination", "well"] * 20)
    models = {LONG_NAMES[3]: truth, LONG_NAMES[4]: np.roll(truth, 1)}
    models[LONG_NAMES[2]] = np.r_[truth[:36], truth[:4][::-1]]
    pd.DataFrame({"truth": truth, **models}).to_csv(tmp_path / "a.csv", index=False)
    page.set_viewport_size(NARROW)
    judge(server, page, tmp_path / "a.csv")
    choose(page, "Metric", "Precision")
    expect(page.get_by_role("figure", name="Scores, with")).to_contain_text("examination")
    drawn(page)
    assert misprints(chart(page, "Scores, with")) == []
    assert misprints(page.get_by_role("figure", name="A hundred").locator(".js-plotly-plot")) == []


def test_no_name_overprints_in_a_report_on_a_phone(phone, tmp_path):
    scores_of(LONG_NAMES).to_csv(tmp_path / "scores.csv")
    ac.write_report(ac.from_scores(tmp_path / "scores.csv"), tmp_path / "report.html")
    phone.goto((tmp_path / "report.html").as_uri())
    charts = phone.locator("figure .chart").all()
    assert len(charts) >= 3
    for each in charts:
        box(each.locator(".xtick text").first)
        assert misprints(each) == []


@pytest.mark.parametrize("shares", [[1, 1], [0, 0]])
def test_an_axis_of_percentages_ends_at_0_and_100(page, shares):
    flat = Plot(Axis(), Axis(percent=True), [Series([1, 2], shares)])
    page.set_content(figure(flat).to_html())
    expect(page.locator(".ytick text").first).to_be_visible()
    ticks = [
        float(text.replace("−", "-").removesuffix("%"))
        for text in page.locator(".ytick text").all_text_contents()
    ]
    assert 100 * shares[0] in ticks and 0 <= min(ticks) < max(ticks) <= 100
