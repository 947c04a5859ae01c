"""The report: the answer first, users' text as text, and a size that the data cannot push up."""

import json
import re
from dataclasses import replace
from datetime import date
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import sklearn

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.output.sections.methods import methods_text
from assess_core.output.writers import html as report
from assess_core.output.writers.report import Report

MARKUP = '</script><img src="x" onerror="alert(1)"><!--{{ 7*7 }}'


class Page(HTMLParser):
    def __init__(self, results, *, with_data=False, **words):
        super().__init__()
        result = getattr(results, "result", results)
        study = ac.Study(result, getattr(results, "question", Question()), **words)
        self.content = report.html_bytes(Report.of(study, with_data=with_data))
        self.tags, self.words, self.charts = [], [], []
        self.feed(self.content.decode())
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.words.append(data)
        elif self.tags[-1][1].get("type") == "application/json":
            self.charts.append(json.loads(data))


def scored(rows, models, classes=2):
    rng, truth = np.random.default_rng(0), np.arange(rows) % classes
    said = {
        f"model {n}": np.where(rng.random(rows) < 0.7, truth, rng.integers(classes, size=rows))
        if classes > 2
        else 0.3 * truth + 0.7 * rng.random(rows)
        for n in range(models)
    }
    return ac.from_predictions(pd.DataFrame({"truth": truth, **said}), "truth", list(said))


def test_the_summary_comes_first_in_the_words_of_the_pages():
    table = ac.read("iris").frame.assign(tell=lambda rows: rows.iloc[:, 4].str.len())
    result = ac.evaluate(table, table.columns[4], ["lda", "stump"], scheme=ac.KFold(3), seed=41)
    found = ac.summarize(result)
    text = Page(found, title="Flowers", notes="Checked twice.").text
    leak = next(notice.text for notice in found.notices if notice.kind == "leak")
    order = ["The question", found.headline, leak, "Checked twice.", "The evidence"]
    places = [text.index(each) for each in [*order, "Adjusted p", "seed was 41"]]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ac.evaluate("iris", learners=["baseline", "stump"], scheme=ac.LeaveOneOut()),
        lambda: ac.evaluate(
            "iris",
            learners=["adaboost:n_estimators=2,4", "knn:n_neighbors=500"],
            scheme=ac.HoldOut(),
            size_curves=True,
        ),
        lambda: ac.evaluate_many(["iris", "vote"], ["lda", "stump", "tree"], scheme=ac.HoldOut()),
        lambda: ac.from_scores(pd.DataFrame({"set": list("xyz"), "a": [9, 8, 7], "b": [8, 7, 6]})),
        lambda: ac.from_counts({"old": (66, 600), "new": (41, 500)}),
        lambda: ac.summarize(
            ac.from_counts({"a": (0, 0, 5, 5), "b": (0, 0, 4, 5)}), metric="precision"
        ),
        lambda: ac.from_predictions(pd.DataFrame({"y": [0, 1] * 3, "s": [-3, 2, 1, 9, 0, 4]}), "y"),
        lambda: ac.summarize(ac.compare_samples(scored(30, 1), scored(40, 1)), costs={"fn": 5}),
    ],
    ids=["loo", "tuned", "many", "scores", "counts", "undefined", "bare scores", "two samples"],
)
def test_every_kind_of_result_has_a_report_in_plain_words(make):
    results = make()
    found = results if isinstance(results, ac.Findings) else ac.summarize(results)
    page = Page(results, with_data=True)
    assert found.headline in page.text and "We used Assess" in page.text and page.charts
    prose = page.text.partition("Notes on the data")[2].partition("Rows of the data")[0]
    assert not re.search(r"\bnan\b|\bNone\b|[a-z]_[a-z]", prose)
    assert not re.search(r"\bnan\b|\bNone\b", page.text)


def test_markup_in_any_name_stays_text_and_nothing_is_fetched():
    truth = [MARKUP, "<b>no</b>"] * 6
    table = pd.DataFrame({f"{MARKUP} y": truth, f"{MARKUP} a": truth, "<i>b": truth[:1] * 12})
    page = Page(
        ac.from_predictions(table, f"{MARKUP} y"), with_data=True, title=MARKUP, notes=MARKUP
    )
    assert page.text.count(MARKUP) > 10
    assert not {tag for tag, _ in page.tags} & {"img", "b", "i", "iframe"}
    addresses = [v for _, attrs in page.tags for k, v in attrs.items() if k in ("src", "href")]
    assert all(each.startswith(("#", "data:")) for each in addresses)
    policy = next(attrs["content"] for _, attrs in page.tags if "http-equiv" in attrs)
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "<img" not in json.dumps([chart["figure"] for chart in page.charts])


@pytest.mark.parametrize(
    "make",
    [
        lambda: scored(2000, 16),
        lambda: scored(2000, 1, classes=200),
        lambda: ac.from_scores(
            pd.DataFrame(np.random.default_rng(0).random((1500, 8)))
            .add_prefix("L")
            .rename("set {}".format)
            .reset_index()
        ),
        lambda: ac.from_counts({"&" * 100_000: (1, 10), "<" * 100_000: (2, 10)}),
        lambda: replace(scored(20, 1), notices=(ac.Notice("&" * 500, "any", serious=True),) * 9000),
    ],
    ids=["learners", "classes", "data sets", "long names", "notices"],
)
def test_the_report_stays_under_6_mb_and_keeps_its_answer_and_methods(make):
    page = Page(make(), with_data=True)
    assert len(page.content) < 6_000_000
    assert "The answer" in page.text and re.search(
        r"Methods (The data|We compared)", page.text.rpartition("The evidence")[2]
    )
    assert page.content.count(b"* plotly.js v") == 1


def test_a_warning_about_the_test_is_among_the_managers_caveats(monkeypatch):
    monkeypatch.setattr(ac.Findings, "test_caution", "It errs often.")
    summary = Page(scored(40, 2)).text.partition("The evidence")[0]
    assert "Caveats It errs often." in summary and "nothing serious" not in summary


def test_of_many_pairs_those_of_the_best_learner_are_shown():
    text = Page(ac.from_counts({f"r{n}": (30 - n, 100) for n in range(7)})).text
    assert re.findall(r"r\d minus r\d", text) == [f"r{n} minus r6" for n in range(5, -1, -1)]


def test_a_table_that_is_cut_short_says_so():
    scores = pd.DataFrame(np.random.default_rng(0).random((130, 2)), columns=["a", "b"])
    text = Page(ac.from_scores(scores.rename("set {}".format).reset_index())).text
    assert "set 119" in text and "set 120" not in text
    assert "The first 120 of 130 rows are shown." in text


def test_the_methods_state_what_a_reader_needs_to_repeat_the_work():
    learners = {"near": "knn:n_neighbors=1,3", "LDA": "lda", "Stump": "stump"}
    tuning = ac.Tuning(folds=2, metric="auc")
    result = ac.evaluate(
        "ionosphere", learners=learners, scheme=ac.KFold(3, 2), seed=7, tuning=tuning
    )
    question = Question(metric="recall", confidence=0.9, margin=0.02, adjust="bonferroni")
    study = ac.Study(result, question)
    for fact in (
        "351 rows",
        "“b”: 126; “g”: 225",
        "near (knn:n_neighbors=1,3)",
        "3-fold cross-validation, repeated 2 times",
        "by AUC in an inner 2-fold",
        "recall for “b” with 90% confidence",
        "10% level",
        study.findings.verdicts[0].test,
        "Bonferroni adjustment for 3 pairs",
        "±2.0 points",
        "seed was 7",
        f"scikit-learn {sklearn.__version__}",
        "V. Sigillito",
    ):
        assert fact in methods_text(study)


def test_the_methods_claim_no_training_for_predictions_made_elsewhere():
    text = methods_text(ac.Study(scored(20, 2), Question(threshold=0.4)))
    assert "at or above 0.4 for model 0" in text
    assert not re.search("seed|stratified|standardised", text)


def test_the_report_says_when_it_was_written():
    before, text, after = date.today(), Page(scored(40, 2)).text, date.today()
    assert any(f"{day.day} {day:%B %Y}" in text for day in (before, after))
