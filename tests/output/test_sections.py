"""One list of sections feeds the pages, the link, the report, the command and the downloads."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.findings.question import Question
from assess_core.output.charts.kinds import Axis, Plot
from assess_core.output.sections import SECTIONS, charts_of
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import PAGE, Exported, Section, each_learner
from assess_core.output.tables.kinds import NUMBER
from assess_core.output.tables.table import Column, result_table
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import Browser
from pages._shared.session.visit import Entry
from tests.output.test_report import Page
from tests.pages.test_share import following
from tests.pages.visitor import ROOT, Visitor


@pytest.fixture(scope="module")
def flowers():
    return ac.evaluate("iris", learners=["lda", "stump"], scheme=ac.KFold(2))


def with_result(result):
    visitor = Visitor()
    visitor.visit.add(Entry(result, "A result"))
    return visitor


@pytest.fixture
def name_lengths():
    @result_table
    def spelling(name):
        yield Column("Backwards", [name[::-1]])
        yield Column("Third", [1 / 3], NUMBER)
        yield Column("Unseen", ["sheet only"], shown=False)

    def blocks(found, view):
        yield Text(f"{view.learner} has {len(view.learner)} letters.")
        yield spelling(view.learner)
        yield Chart("Letters", lambda: Plot(Axis("Count of letters"), Axis(), []))

    export = Exported("lengths", "Lengths")
    learners = each_learner(lambda found: ["LDA"])
    SECTIONS.append(
        Section("lengths", "Names", "roc", blocks, "Spelling", each=learners, export=export)
    )
    yield
    SECTIONS.pop()


def test_a_new_entry_reaches_every_reader(name_lengths, flowers, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path))
    study = ac.Study(flowers, Question())
    ac.save_study(study, saved := tmp_path / "a.assess")
    visitor, report = with_result(flowers), Page(flowers)
    for text in (
        visitor.open("roc").text,
        following(LinkStore(tmp_path, 500).add(study, Browser("someone"))).open("roc").text,
        report.text,
        CliRunner().invoke(assess, ["open", str(saved), "--full"]).stdout,
    ):
        assert all(each in text for each in ("Spelling", "LDA has 3 letters.", "ADL", "0.333"))
        assert "0.3333" not in text and "sheet only" not in text
    assert "Spelling" not in visitor.open("summary").text
    assert "Count of letters" in str(report.charts) and "Letters: LDA" in charts_of(study)
    ac.write_tables(study, tmp_path / "a.csv", only="lengths")
    assert pd.read_csv(tmp_path / "a.csv").to_numpy().tolist() == [["ADL", 1 / 3, "sheet only"]]


def test_each_section_has_a_key_of_its_own_and_a_page_that_draws_it():
    assert len({each.key for each in SECTIONS}) == len(SECTIONS)
    drawn = "".join(path.read_text("utf-8") for path in ROOT.glob("pages/**/*.py"))
    places = set(re.findall(r'sections\.draw\(\s*"([a-z/]+)"', drawn))
    assert "applied.passages(" in drawn  # Predict draws them with or without a study
    assert {each.page for each in SECTIONS if PAGE in each.shown} == places | {"predict"}


@pytest.mark.parametrize(("noun", "scale"), [("Model", 1), ("Marker", 40)])
def test_what_was_not_trained_here_is_not_called_a_learner(noun, scale, tmp_path):
    truth, noise = np.arange(24) % 2, np.random.default_rng(0).random((3, 24))
    scores = dict(zip("abc", scale * (0.3 * truth + 0.7 * noise), strict=True))
    result = ac.from_predictions(pd.DataFrame({"truth": truth, **scores}), "truth")
    ac.save_study(result, saved := tmp_path / "a.assess")
    visitor, printed = with_result(result), CliRunner().invoke(assess, ["open", str(saved)]).stdout
    pages, report = visitor.tour(), Page(result).text
    assert all(noun in text for text in (pages["summary"], report, printed))
    for text in (*pages.values(), report, printed):
        assert not re.findall(r"(?i).{0,40}\blearner.{0,40}", text)
    assert visitor.open("decisions").control("selectbox", noun)
