"""Two jobs from upload to sharing: which prompt is best, and a class's hand-in."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from playwright.sync_api import expect
from sklearn.metrics import accuracy_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import assess_core as ac
from tests.browser.conftest import box
from tests.browser.test_dashboard import answer, go, press, upload
from tests.browser.test_sharing import downloaded


def test_three_prompts_from_upload_to_workbook(server, page, tmp_path):
    table = ac.read("prompts").frame.replace({"prompt": {"Short": "<b>short</b>"}})
    table.to_csv(path := tmp_path / "eval.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, path)
    press(page, "Judge the marks")
    expect(answer(page)).to_contain_text("Use Stepwise. Few-shot may be as good")
    expect(answer(page)).to_contain_text("<b>short</b> is ruled out")
    expect(
        page.get_by_text("The cheapest that is not shown to be worse is Few-shot")
    ).to_be_visible()
    wide = table.assign(mark=table.mark == "pass").pivot_table(
        "mark", ["passage", "question"], "prompt"
    )
    for name, marks in wide.items():
        expect(page.get_by_role("row").filter(has_text=name)).to_contain_text(f"{marks.mean():.1%}")
    page.reload()
    expect(answer(page)).to_contain_text("Use Stepwise.")
    expect(page.get_by_test_id("stSidebarNav").get_by_text("ROC")).to_be_hidden()

    go(page, "Subgroups and rows")
    page.get_by_text("Item by item").click()
    differ = np.count_nonzero(wide["Few-shot"] - wide.Stepwise)
    expect(answer(page)).to_contain_text(f"differ on {differ} of 180 items")

    go(page, "Share")
    workbook = downloaded(page, page.get_by_role("button", name="Excel"))
    verdicts = pd.read_excel(workbook, "Verdicts", engine="openpyxl")
    for _, found in verdicts.iterrows():
        gaps, groups = wide[found.A] - wide[found.B], {"groups": wide.index.codes[0]}
        fit = sm.OLS(gaps.to_numpy(), np.ones(180)).fit("pinv", "cluster", groups, use_t=True)
        half = np.ptp(fit.conf_int(0.05 / 3)) / 2
        assert found["A minus B"] == pytest.approx(fit.params[0])
        assert 1 < (found.High - found.Low) / 2 / half < 1.1
        assert (found.Verdict != "Undecided") == (fit.pvalues[0] < 0.05 / 3)


def handed_in(folder):
    """Thirty files in orders of their own. One lacks five rows, and one is no table."""
    rng = np.random.default_rng(7)
    key = pd.DataFrame({"id": range(5001, 5301), "label": rng.choice(["cat", "dog", "fox"], 300)})
    key.to_csv(folder / "answer_key.csv", index=False)
    said = {}
    for number, error in enumerate(rng.uniform(0.1, 0.7, 29), 1):
        own = key.assign(label=key.label.where(rng.random(300) > error, rng.permutation(key.label)))
        own = own[5:] if number == 3 else own
        own.sample(frac=1, random_state=number).to_csv(folder / f"team {number}.csv", index=False)
        said[f"team {number}"] = own.label.reindex(key.index).fillna("none")
    (folder / "team 30.csv").write_bytes(b"%PDF-1.7")
    return key, pd.DataFrame(said)


def could_be_first(right):
    pairs = [(a, b) for a in right for b in right if a < b]
    p_values = [mcnemar(pd.crosstab(right[a], right[b])).pvalue for a, b in pairs]
    decided = zip(pairs, multipletests(p_values, method="holm")[0], strict=True)
    return set(right) - {min(pair, key=right.mean().get) for pair, real in decided if real}


def test_a_class_hands_in(server, visitor, tmp_path):
    key, said = handed_in(tmp_path)
    page = visitor()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server.url}/data")
    upload(page, tmp_path / "answer_key.csv")
    expect(page.get_by_role("button", name="Remove")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(sorted(tmp_path.glob("team*.csv")))
    expect(page.get_by_text("31 files:")).to_be_visible()
    expect(page.get_by_text("“team 30.csv” was left out. The file is a PDF")).to_be_visible()
    press(page, "Judge the predictions")
    expect(page.get_by_text("Missing answers count as wrong (5 of “team 3”)")).to_be_visible()

    page.get_by_text("For a projector").click()
    lines = page.locator(".assess-board li")
    expect(lines).to_have_count(29)
    shown = {cells[1]: cells for e in lines.all() if (cells := e.locator("span").all_inner_texts())}
    first = could_be_first(said.eq(key.label, axis=0))
    assert 1 < len(first) < 29
    for name, own in said.items():
        low, high = proportion_confint((own == key.label).sum(), 300, method="wilson")
        figures = [f"{accuracy_score(key.label, own):.1%}", f"{low:.1%} to {high:.1%}"]
        assert shown[name][2:] == figures and shown[name][0].startswith("★") == (name in first)
    board = box(page.locator(".assess-board"))
    assert board["y"] + board["height"] <= 720

    go(page, "Share")
    press(page, "Make a link")
    address = page.get_by_test_id("stCode").filter(has_text="study=").inner_text().strip()
    (student := visitor()).goto(address)
    best = max(said, key=lambda name: accuracy_score(key.label, said[name]))
    expect(student.get_by_text(f"Use {best}.").first).to_be_visible()
    expect(student.get_by_role("button", name="Download the study")).to_be_hidden()
    assert "5007" not in student.locator("main").inner_text()
    page.get_by_role("button", name="Delete").first.click()
    press(page, "Delete the link")
    expect(page.get_by_test_id("stCode").filter(has_text="study=")).to_be_hidden()
    student.reload()
    expect(student.get_by_text("This link leads to no study")).to_be_visible()
