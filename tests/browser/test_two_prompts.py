"""Two prompts on labelled texts: which is better, on which topics, and where do they differ?"""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import accuracy_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tests.browser.conftest import settled
from tests.browser.test_dashboard import answer, go, press, upload
from tests.browser.test_sharing import downloaded

LABELS = np.array(["complaint", "praise", "question"])
TOPICS = {"billing": 150, "delivery": 150, "returns <b>&</b> refunds": 94, "legal": 6}


def labelled_texts():
    """The prompt with examples is better on billing alone."""
    rng = np.random.default_rng(3)
    topic = rng.permutation(np.repeat(list(TOPICS), list(TOPICS.values())))
    truth = rng.integers(0, 3, len(topic))

    def answers(error):
        wrong = rng.random(len(topic)) < error
        return LABELS[(truth + wrong * rng.integers(1, 3, len(topic))) % 3]

    return pd.DataFrame(
        {
            "ticket": [f"{number:05}" for number in range(len(topic))],
            "text": [
                f"=Order {n}: I wrote to you about {t} last week" for n, t in enumerate(topic)
            ],
            "topic": topic,
            "label": LABELS[truth],
            "short_prompt": answers(np.where(topic == "billing", 0.45, 0.14)),
            "with_examples": answers(0.14),
        }
    )


def with_interval(rows, prompt):
    low, high = proportion_confint((rows[prompt] == rows.label).sum(), len(rows), method="wilson")
    return f"{accuracy_score(rows.label, rows[prompt]):.1%} ({low:.1%} to {high:.1%})"


def test_two_prompts_from_upload_to_report(server, page, tmp_path):
    table = labelled_texts()
    table.to_csv(path := tmp_path / "tickets.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, path)
    page.get_by_role("radio", name="Predictions made elsewhere").click()
    press(page, "Judge the predictions")
    expect(
        page.get_by_text("with_examples is more accurate than short_prompt").first
    ).to_be_visible()

    go(page, "Subgroups and rows")
    page.get_by_test_id("stMultiSelect").locator("input").click()
    page.get_by_role("option", name="topic").click()
    page.keyboard.press("Escape")
    expect(answer(page)).to_contain_text("The accuracy of with_examples is not shown to differ")
    worst = "The accuracy of short_prompt really differs by “topic”. It is worst for “billing”"
    expect(page.get_by_text(worst)).to_be_visible()
    page.get_by_text("Which is better within each subgroup?").click()
    expect(page.get_by_text("Within “billing”, with_examples beats short_prompt.")).to_be_visible()
    expect(page.get_by_text("short_prompt minus with_examples, really differs")).to_be_visible()

    page.get_by_text("Row by row").click()
    differ = table[table.short_prompt != table.with_examples]
    expect(answer(page)).to_contain_text(f"differ on {len(differ)} of 400 rows")
    button = page.get_by_role("button", name="Download these rows")
    expect(button).to_have_count(2)
    rows, wrong = (pd.read_csv(downloaded(page, each), dtype=str) for each in button.all())
    assert rows.ticket.tolist() == differ.ticket.tolist()
    assert rows.text.tolist() == ("'" + differ.text).tolist()
    hopeless = table.query("short_prompt != label and with_examples != label")
    assert wrong.ticket.tolist() == hopeless.ticket.tolist()

    go(page, "Share")
    page.get_by_text("Name the subgroups").click()
    expect(page.get_by_text("Left out, as unused: “ticket” and “text”")).to_have_count(2)
    page.get_by_test_id("stMultiSelect").locator("input").first.click()
    page.get_by_role("option", name="text", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Left out, as unused: “ticket”.")).to_be_visible()
    settled(page)
    workbook = downloaded(page, page.get_by_role("button", name="Excel"))
    found = pd.read_excel(workbook, "Verdicts by subgroup", engine="openpyxl").dropna(subset="p")
    p_values = [
        mcnemar(pd.crosstab(r.short_prompt == r.label, r.with_examples == r.label)).pvalue
        for _, r in table[table.topic != "legal"].groupby("topic")
    ]
    assert found["Adjusted p"].tolist() == pytest.approx(multipletests(p_values, method="holm")[1])

    report = downloaded(page, page.get_by_role("button", name="Download the report"))
    page.goto(report.rename(tmp_path / "report.html").as_uri())
    for topic, own in table.groupby("topic"):
        scores = (
            page.get_by_role("table").filter(has_text="Subgroup").filter(has_text="short_prompt")
        )
        line = scores.get_by_role("row").filter(has=page.get_by_text(topic, exact=True)).first
        for prompt in ("short_prompt", "with_examples"):
            expect(line).to_contain_text(with_interval(own, prompt))
    expect(page.get_by_text(differ.text.iloc[0]).first).to_be_visible()
    expect(page.get_by_text(differ.ticket.iloc[0], exact=True)).to_have_count(0)
