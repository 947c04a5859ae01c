"""No page, report or command says a sentence twice."""

import re
from collections import Counter
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.findings.question import Question
from assess_core.output.sections import parts_of
from assess_core.output.sections.blocks import Chart, Text
from assess_core.output.sections.section import REPORT
from assess_core.stats.metrics import METRICS
from tests.findings.test_in_practice import many_models
from tests.pages.visitor import Visitor

LEARNERS = ["logistic", "tree", "stump"]


def patients(rows, share):
    rng = np.random.default_rng(0)
    ill = np.arange(rows) < share * rows
    table = pd.DataFrame(rng.normal(size=(rows, 3)) + 1.2 * ill[:, None], columns=list("xyz"))
    table = table.assign(sex=rng.choice(["female", "male"], rows), ill=np.where(ill, "yes", "no"))
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


def trained(rows, share, learners=LEARNERS, **options):
    return lambda: ac.evaluate(patients(rows, share), "ill", learners, **options)


def teams():
    many_models("teams.csv", 0.3)
    return ac.from_predictions("teams.csv")


CASES = {
    "three learners": (trained(150, 0.4, scheme=ac.KFold(5), importance=True), {"by": ["sex"]}),
    "a rare class": (trained(400, 0.06, scheme=ac.HoldOut(0.5)), {}),
    "leave-one-out": (trained(40, 0.4, scheme=ac.LeaveOneOut()), {"costs": {"fp": 1, "fn": 3}}),
    "a doubtful test": (
        trained(150, 0.4, LEARNERS[:2], scheme=ac.KFold(5)),
        {"test": "paired_t", "best_threshold": "youden"},
    ),
    "25 models": (teams, {}),
}


def repeated(texts):
    """The sentences of seven words or more that stand twice. A table's lines are not sentences."""
    sentences = (each for text in texts for each in re.split(r"(?<=\.) (?=[A-Z“])", text))
    counts = Counter(each for each in sentences if len(each.split()) > 6 and each.endswith("."))
    return [each for each, count in counts.items() if count > 1]


@pytest.fixture(scope="module", params=CASES)
def study(request, tmp_path_factory):
    make, question = CASES[request.param]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("case"))
        return ac.Study(make(), Question(**question))


def test_in_the_report(study):
    """The methods paragraph is made to be pasted elsewhere, so it stands alone."""
    parts = (part for part in parts_of(study, REPORT) if part.section.chapter != "Methods")
    blocks = [block for part in parts for block in part.blocks]
    texts = [each.text for each in blocks if isinstance(each, Text)]
    assert not repeated(texts + [each.caption for each in blocks if isinstance(each, Chart)])


def test_in_the_commands_full_text(study, tmp_path):
    ac.save_study(study, path := tmp_path / "a.assess")
    printed = CliRunner().invoke(assess, ["open", str(path), "--full"]).stdout
    assert "Leaderboard" in printed
    assert not repeated(line.removeprefix("Note: ") for line in printed.splitlines())


@pytest.mark.slow
def test_on_each_page(study):
    visitor = Visitor.showing(study.result, question=asdict(study.question))
    meanings = " ".join(each.help for each in METRICS.values())  # a folded working has them again
    twice = [
        (page, each)
        for page, text in visitor.tour().items()
        for each in repeated(re.split(r"\s{2,}", text))
        if each not in meanings
    ]
    assert not twice
