"""What only a browser shows of the lessons: a slider in mid-drag, and a phone's screen."""

from playwright.sync_api import expect

from tests.browser.conftest import box, settled

LESSON = "learn_roc"
THRESHOLD = "document.querySelector('.js-plotly-plot').layout.shapes[0].x0"


def opened(server, page):
    page.goto(f"{server.url}/{LESSON}")
    expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
    settled(page)
    return page.locator(".assess-answer"), page.get_by_test_id("stSlider").first


def test_the_sentence_and_the_picture_follow_a_slider_before_its_release(server, page):
    answer, slider = opened(server, page)
    before, thumb = answer.text_content(), box(slider.locator("input"))
    start = thumb["x"] + 0.5, thumb["y"]  # the hidden input starts at the thumb's centre

    def drag_to_the_end():
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(0, start[1], steps=4)
        expect(answer).to_contain_text("finds 100.0% of the positives and flags 100.0%")
        page.wait_for_function(f"() => {THRESHOLD} == -5")  # the sentence is the same from -4 on
        assert "threshold" not in page.url

    drag_to_the_end()
    page.mouse.move(*start, steps=4)
    page.mouse.up()
    expect(answer).to_have_text(before)
    page.wait_for_function(f"() => {THRESHOLD} == 0.5")
    drag_to_the_end()
    page.mouse.up()
    expect(page.get_by_text("1,000 score at least the threshold")).to_be_visible()
    expect(answer).to_contain_text("flags 100.0%")
    page.wait_for_url(lambda url: "threshold=-5" in url)


def test_on_a_phone_a_slider_is_on_screen_with_each_picture_and_no_toolbar_is(server, page):
    page.set_viewport_size({"width": 390, "height": 844})
    _, slider = opened(server, page)
    for chart in page.locator(".js-plotly-plot").all():
        chart.evaluate("chart => chart.scrollIntoView({block: 'start'})")
        expect(slider).to_be_in_viewport(ratio=1)
        picture = box(chart)
        assert picture["y"] + picture["height"] <= box(slider)["y"]
        expect(chart.locator(".modebar")).to_be_hidden()
    assert box(slider)["width"] > 300


def test_the_toolbar_stands_clear_of_the_legend(server, page):
    opened(server, page)
    toolbar, legend = (box(page.locator(part).first) for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"] + 1


def test_quick_clicks_on_one_button_all_count(server, page):
    page.goto(f"{server.url}/learn_true_error")
    for clicks in (1, 2, 3):
        settled(page)
        page.get_by_role("button", name="Draw again").hover()
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        page.wait_for_url(f"**seed={clicks}")


def test_many_contests_follow_the_true_gap_before_its_release(server, page):
    page.goto(f"{server.url}/learn_winners_curse?view=many")
    answer = page.locator(".assess-answer")
    expect(page.locator(".legend")).to_contain_text("Truly best")
    settled(page)
    thumb = box(page.get_by_test_id("stSlider").last.locator("input"))
    page.mouse.move(thumb["x"] + 0.5, thumb["y"])
    page.mouse.down()
    page.mouse.move(0, thumb["y"], steps=4)
    expect(answer).to_contain_text("luck alone picks the winner")
    expect(page.locator(".legend")).to_have_text("All equally good")
    assert "spread" not in page.url
    page.mouse.up()
    page.wait_for_url(lambda url: "spread=0" in url)
