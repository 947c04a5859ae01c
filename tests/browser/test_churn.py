"""A churn model is trained on one server, and a colleague uses and checks it on another."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import box, settled
from tests.browser.test_dashboard import answer, go, press, upload
from tests.browser.test_sharing import downloaded
from tests.browser.test_thesis import fill
from tests.model.churn import customers, unlabelled


def drop(page, table, path):
    table.to_csv(path, index=False)
    if (removers := page.get_by_role("button", name="Remove")).count() > 1:
        removers.last.click()
    page.get_by_test_id("stFileUploader").filter(has_text="New rows").locator(
        "input"
    ).set_input_files(path)


def scored_file(page):
    button = page.get_by_test_id("stDownloadButton").get_by_text("Download as CSV")
    return pd.read_csv(downloaded(page, button))


def test_a_model_is_handed_on_and_says_when_it_has_gone_stale(serve, visitor, tmp_path):
    first, second = (serve(ASSESS_STORE=str(tmp_path / name)) for name in ("mine", "theirs"))
    author, colleague, coming = visitor(), visitor(), unlabelled(400, 1)
    customers(1000, 0).to_csv(tmp_path / "churn.csv", index=False)
    author.goto(f"{first.url}/data")
    upload(author, tmp_path / "churn.csv")
    go(author, "Experiment")
    expect(author.get_by_text("Blend").first).to_be_visible()
    fill(author, "Repeats", "1")
    settled(author)
    press(author, "Run")
    expect(answer(author)).to_contain_text("Use ")
    go(author, "Predict")
    drop(author, coming, tmp_path / "april.csv")
    press(author, "Train and predict")
    expect(answer(author)).to_contain_text("of the 400 rows of april.csv")
    said, theirs = answer(author).inner_text(), scored_file(author)
    press(author, "Save the model")
    model = downloaded(author, author.get_by_role("button", name="Download the model"))
    model = model.rename(tmp_path / "churn.assess-model")

    colleague.goto(second.url)
    colleague.get_by_text("Open a saved study or model").click()
    colleague.locator("input[type=file]").set_input_files(model)
    expect(colleague.get_by_text("New rows need “tenure”, “price”")).to_be_visible()
    drop(colleague, coming, tmp_path / "april.csv")
    expect(answer(colleague)).to_have_text(said)
    ours = scored_file(colleague)
    np.testing.assert_allclose(ours.probability_yes, theirs.probability_yes, atol=1e-9)

    grid = colleague.get_by_test_id("stDataFrame")
    expect(grid.locator("td", has_text="C1-00001")).to_be_attached()
    grid.evaluate("each => each.scrollIntoView({block: 'center'})")
    place = box(grid)
    colleague.mouse.move(place["x"] + 60, place["y"] + 35 * 2.5, steps=5)
    colleague.wait_for_timeout(500)  # the grid ignores the mouse just after a scroll
    colleague.mouse.down()
    colleague.mouse.up()
    expect(colleague.get_by_role("heading", name="Why: row 2 of the file")).to_be_visible()
    reason = colleague.get_by_text("The main reason:").inner_text()
    row = coming.iloc[1]
    terms = {"tenure": (36.5 - row.tenure) / 16, "price": (row.price - 65) / 20, "contract": 0.6}
    name = max(terms, key=lambda each: abs(terms[each]))
    assert f"{name} = {row[name]} {'raises' if terms[name] > 0 else 'lowers'}" in reason

    drop(colleague, coming.assign(price=coming.price * 1.3), tmp_path / "may.csv")
    expect(colleague.locator(".assess-alarm")).to_contain_text(
        "differ from the training rows in “price”"
    )
    expect(colleague.locator(".assess-table tr", has_text="price")).to_contain_text("Median 8")
    expect(colleague.get_by_text("On held-out rows")).to_have_count(0)

    months = pd.concat([customers(300, 2), customers(300, 3, turned=True)])
    drop(
        colleague,
        months.assign(billed=["2026-06-15"] * 300 + ["2026-07-15"] * 300),
        tmp_path / "summer.csv",
    )
    expect(colleague.locator(".assess-alarm")).to_contain_text("The model has become worse")
    second.restart()
    colleague.reload()
    expect(colleague.locator(".assess-table tr", has_text="Jul 2026")).to_contain_text("Worse")
    expect(colleague.locator(".assess-table tr", has_text="Jun 2026")).to_contain_text("Not shown")
