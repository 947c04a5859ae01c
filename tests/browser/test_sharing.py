"""The report, downloads and links in Chromium."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import assess_core as ac
from tests.browser.conftest import CHROMIUM, PATIENCE, QUIET, box, click_at_rest

MARKUP = '</script><img src="x" onerror="document.title=1"><a href="y">z</a>'


def predictions():
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    scores = {name: 0.3 * truth + 0.7 * rng.random(60) for name in (MARKUP, "$a$ <b>b</b>")}
    table = pd.DataFrame({"truth": np.where(truth, ">50K", "<i>low</i>"), **scores})
    return ac.from_predictions(table, "truth")


def downloaded(page, button):
    with page.expect_download() as waiting:
        click_at_rest(button)
    return waiting.value.path()


def test_the_report_draws_offline_keeps_markup_as_text_and_fits_phone_and_paper(page, tmp_path):
    ac.write_report(predictions(), path := tmp_path / "a.html", title=MARKUP, notes=MARKUP)
    asked, complaints = [], []
    page.context.set_offline(True)
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", complaints.append)
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(path.as_uri())

    figures = page.locator("figure")
    expect(page.locator("figure:has(.scatterlayer .trace)")).to_have_count(figures.count())
    assert figures.count() >= 7 and asked == [path.as_uri()]
    assert page.title() == MARKUP and page.locator("main img, main b, main i, svg a").count() == 0
    assert "$a$ <b>b</b>" in page.locator(".ytick").all_text_contents()
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    with page.expect_download() as image:
        figures.first.get_by_role("button", name="PNG").click()
    assert image.value.path().read_bytes().startswith(b"\x89PNG") and complaints == []
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert 600 < box(page.locator(".main-svg").first)["width"] <= 673  # A4 less margins


def test_files_download_and_a_link_survives_a_restart(server, browser, page, tmp_path):
    def button(name, on=page):
        return on.get_by_role("button", name=name)

    found = ac.summarize(predictions(), metric="auc")
    ac.save_study(found, tmp_path / "a.assess")
    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(tmp_path / "a.assess")
    expect(page.locator(".assess-answer")).to_have_text(found.recommendation.text)
    page.get_by_test_id("stSidebarNav").get_by_text("Share", exact=True).click()

    expect(button("LaTeX")).to_be_visible()
    page.get_by_label("Notes").fill("Typed just before the click")
    report = downloaded(page, button("Download the report")).read_text(encoding="utf-8")
    assert "Typed just before the click" in report
    page.get_by_text("Keep the data in the file").click()
    study = ac.open_study(downloaded(page, button("Download the study")))
    assert study.findings.verdicts == found.verdicts and not study.has_data

    page.get_by_text("Charts", exact=True).click()
    for name, start in (("SVG", b"<?xml"), ("PDF", b"%PDF"), ("PNG", b"\x89PNG")):
        page.get_by_text(name, exact=True).click()
        assert downloaded(page, button(f"Download as {name}")).read_bytes().startswith(start)

    click_at_rest(button("Make a link"))
    link = page.locator("code", has_text="study=").inner_text()
    assert re.fullmatch(rf"{server.url}/summary\?study=[0-9a-f]{{32}}", link)
    page.goto("about:blank")
    server.restart()

    with browser.new_context() as second:
        reader = second.new_page()
        reader.goto(link)
        expect(reader.locator(".assess-answer")).to_have_text(found.recommendation.text)
        menu = reader.get_by_test_id("stSidebarNav")
        expect(menu).not_to_contain_text(re.compile("Data|Experiment|Many data sets"))
        menu.get_by_text("Verdicts").click()
        expect(reader).to_have_url(link.replace("summary", "verdicts"))
        reader.reload()
        expect(reader.get_by_text("It is read-only")).to_be_visible()

        page.goto(f"{server.url}/share")
        click_at_rest(button("Delete"))
        click_at_rest(button("Delete the link"))
        expect(page.locator("code", has_text="study=")).to_have_count(0)
        expect(reader.get_by_text("This link leads to no study")).to_be_visible()  # untouched
        expect(reader.locator(".assess-answer, .assess-table")).to_have_count(0)


@pytest.fixture
def classroom(browser, serve):
    """A classroom on loopback, and a browser to which it is also known as teacher.test."""
    running = serve("--classroom")
    flags = [*QUIET, "--no-proxy-server", "--host-resolver-rules=MAP teacher.test 127.0.0.1"]
    students = browser.browser_type.launch(executable_path=CHROMIUM, args=flags)
    yield running, students
    students.close()


def test_in_a_classroom_a_link_opens_under_another_name_and_fits_a_phone(classroom, tmp_path):
    server, students = classroom
    named, found = server.url.replace("127.0.0.1", "teacher.test"), ac.summarize(predictions())
    ac.save_study(found, tmp_path / "a.assess", title="Two models")
    maker, phone = students.new_page(), students.new_page(viewport={"width": 390, "height": 844})
    for each in (maker, phone):
        each.set_default_timeout(PATIENCE)
    maker.goto(f"{server.url}/calculator?code={server.class_code}")
    expect(maker.get_by_text("so it opens on this computer alone")).to_be_visible()
    maker.goto(f"{named}/?code={server.class_code}")
    maker.locator("input[type=file]").set_input_files(tmp_path / "a.assess")
    expect(maker.locator(".assess-answer")).to_be_visible()
    maker.get_by_test_id("stSidebarNav").get_by_text("Share", exact=True).click()
    expect(maker.get_by_text("can reach teacher.test can open it")).to_be_visible()
    click_at_rest(maker.get_by_role("button", name="Make a link"))
    link = maker.locator("code", has_text="study=").inner_text()
    assert link.startswith(f"{named}/summary?study=")

    overflow = "tables => Math.max(...tables.map(each => each.scrollWidth - each.clientWidth))"
    for name in ("summary", "verdicts", "contingency"):
        phone.goto(link.replace("summary", name))
        expect(phone.get_by_text("“Two models” is a shared study")).to_be_visible()
        expect(phone.get_by_role("link", name="Next:")).to_be_attached()
        assert phone.locator(".assess-table").evaluate_all(overflow) == 0
    phone.goto(link.replace("summary", "share"))
    with phone.expect_download() as waiting:
        click_at_rest(phone.get_by_role("button", name="Download the study"))
    assert waiting.value.suggested_filename == "two-models.assess"
    assert ac.open_study(waiting.value.path()).findings.verdicts == found.verdicts
