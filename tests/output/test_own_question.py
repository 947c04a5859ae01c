"""No sentence or table speaks of a confidence or a metric other than the question's."""

import re
from functools import cache

import pytest

import assess_core as ac
from assess_core.output.sections import parts_of
from assess_core.output.sections.blocks import Chart, Formulas, Text
from assess_core.output.sections.section import COMMAND, PAGE, REPORT
from tests.findings.test_importance import patients

# These list every metric, or are about the contingency table or the cut-offs.
OTHER_METRICS = re.compile("contingency|decisions|rows")
DESIGNS = {
    "hold-out": (ac.HoldOut(), None),
    "repeated folds": (ac.KFold(3, 2), None),
    "a test that errs": (ac.KFold(3, 2), "paired_t"),
    "leave-one-out": (ac.LeaveOneOut(), None),
}


@cache
def run_of(scheme):
    learners = ["logistic", "lda", "naive_bayes"]
    return ac.evaluate(patients(60), "ill", learners, scheme=scheme, workers=1)


def words(block):
    match block:
        case Text():
            return block.text
        case Chart():
            return block.caption
        case Formulas():
            return repr(block.working.steps)
    return block.words().to_csv()


def texts(design, media=(PAGE, REPORT, COMMAND), **question):
    scheme, test = DESIGNS[design]
    found = ac.summarize(run_of(scheme), by="site", test=test, **question)
    for medium in media:
        for part in parts_of(ac.Study(found.result, found.question), medium):
            if part.section.key != "every_metric" and not OTHER_METRICS.search(part.section.page):
                yield from map(words, part.blocks)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    ("metric", "confidence"),
    [("recall", 0.99), ("log_loss", 0.8), ("accuracy", 0.9), ("mcc", 0.95)],
)
def test_only_the_questions_own_level_and_metric_are_named(design, metric, confidence):
    foreign = [r"\bF1\b"]
    if metric != "accuracy":
        foreign.append("(?<!balanced )(?i:accura)")
    if confidence != 0.95:
        foreign.append(r"(?<![\d.])9?5%(?! that)|(?:below|than) 0\.05\b|\b1\.96\b")
    said = " ".join(texts(design, metric=metric, confidence=confidence))
    assert f"{confidence:.0%} interval" in said
    assert not re.findall(f".{{0,60}}(?:{'|'.join(foreign)}).{{0,40}}", said)


def test_simulated_rates_are_given_for_the_question_that_was_simulated():
    simulated, other = (
        " ".join(texts("a test that errs", [PAGE], confidence=each)) for each in (0.95, 0.99)
    )
    assert "false alarms up to 78.4%" in simulated and "78.4% in the worst" not in other
    assert "more false alarms than it states" in other and "did not cover accuracy at 99%" in other


def test_wins_and_losses_are_on_the_page_alone():
    assert "Split by split" in " ".join(texts("repeated folds", [PAGE]))
    printed = " ".join(texts("repeated folds", [REPORT, COMMAND]))
    assert "Split by split" not in printed and "sign test" not in printed.lower()
