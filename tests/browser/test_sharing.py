"""The report, downloads and links in Chromium."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import assess_core as ac

MARKUP = '</script><img src="x" onerror="document.title=1"><a href="y">z</a>'


def predictions():
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    scores = {name: 0.3 * truth + 0.7 * rng.random(60) for name in (MARKUP, "$a$ <b>b</b>")}
    table = pd.DataFrame({"truth": np.where(truth, ">50K", "<i>low</i>"), **scores})
    return ac.from_predictions(table, "truth")


def downloaded(page, button):
    with page.expect_download() as waiting:
        button.click()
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

    image = downloaded(page, figures.first.get_by_role("button", name="PNG"))
    assert image.read_bytes().startswith(b"\x89PNG") and complaints == []
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert 600 < page.locator(".main-svg").first.bounding_box()["width"] <= 673  # A4 less margins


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
    for name, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        page.get_by_text(name, exact=True).click()
        page.locator(
            f"[class*=st-key-picture-][class*={name.lower()}] .modebar-btn"
        ).first.wait_for(state="attached")
        assert downloaded(page, button("Download the chart")).read_bytes().startswith(start)

    button("Make a link").click()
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
        button("Delete").click()
        button("Delete the link").click()
        expect(page.get_by_text("There are no results yet")).to_be_visible()
        reader.reload()
        expect(reader.get_by_text("This link leads to no study")).to_be_visible()
