"""The stored results of the simulation study, and how they reach a verdict."""

import json

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.experiment.design import DESIGNS
from assess_core.findings.inference import track_record as records
from assess_core.findings.inference.track_record import coverage_record, track_record
from assess_core.stats.metrics import METRICS
from benchmarks.verdicts import tallies

VARIANTS = [each for d in DESIGNS.values() for each in (d, d.repeated, d.grouped) if each]
OFFERS = sorted({(design.key, key) for design in VARIANTS for key in design.tests})
OFFERS = [offer for offer in OFFERS if offer[1] != "no_winner"]  # it can raise no alarm


def folded(folds, repeats=1):
    rng = np.random.default_rng(0)
    truth = np.tile(np.arange(120) % 2, repeats)
    said = {name: truth ^ (rng.random(len(truth)) < 0.3) for name in "ab"}
    splits = {
        "fold": np.tile(np.arange(120) // 2 % folds, repeats),
        "repeat": np.arange(repeats).repeat(120),
    }
    frame = pd.DataFrame({"truth": truth, **said, **splits})
    return ac.from_predictions(frame, target="truth", fold="fold")


@pytest.mark.parametrize(("design", "key"), OFFERS)
def test_every_test_on_offer_has_been_measured(design, key):
    record, coverage = (
        track_record(design, key, METRICS["accuracy"]),
        coverage_record(design, METRICS["mcc"], by_influence=key == "influence_t"),
    )
    measured = track_record(design, key, METRICS[record.metric])
    assert f"{100 * record.worst:.1f}%" in measured.text
    assert "_" not in record.text + coverage.text


@pytest.mark.parametrize(
    ("asked", "measured"),
    [("error", "accuracy"), ("brier", "accuracy"), ("mcc", "f1"), ("average_precision", "auc")],
)
def test_another_metric_borrows_the_nearest_record_without_its_figures(asked, measured):
    record = track_record("kfold", "cautious_t", METRICS[asked])
    assert record.metric == measured
    assert (f"{record.worst:.1%}" in record.text + record.brief) == (asked == "error")


def test_what_was_not_measured_has_no_record():
    assert track_record("kfold", "mcnemar", METRICS["accuracy"]) is None
    assert coverage_record("many", METRICS["accuracy"]) is None


def test_a_test_that_missed_its_level_says_so_in_the_verdict():
    evaluation = folded(5, repeats=3)
    assert evaluation.repeat_count == 3
    plain, default = (ac.summarize(evaluation, test=key) for key in ("paired_t", None))
    rate = plain.to_dict()["verdicts"][0]["false_alarm_rate"]
    assert rate > 0.5 and f"false alarms up to {100 * rate:.1f}%" in plain.verdicts[0].text
    assert default.verdicts[0].false_alarm_rate < rate
    assert "false alarms" not in default.verdicts[0].text


def test_leave_one_out_warns_and_so_do_very_many_folds():
    left_out = ac.evaluate(
        pd.DataFrame({"x": np.arange(12) ** 0.5, "class": list("ababaabbabab")}),
        target="class",
        learners=["stump", "baseline"],
        scheme=ac.LeaveOneOut(),
        workers=1,
    )
    assert "false alarms up to" in ac.summarize(left_out, test="per_row").verdicts[0].text
    assert "like leave-one-out" in ac.summarize(folded(30), test="cautious_t").verdicts[0].text
    assert "No gap can be decided" in ac.summarize(folded(30)).verdicts[0].text
    assert "false alarms" not in ac.summarize(folded(10)).verdicts[0].text


def test_the_level_is_missed_past_two_simulation_errors(monkeypatch):
    shared = {"design": "kfold", "metric": "f1", "datasets": 1000, "test": True, "null": True}
    rates = [("kept", 0.02), ("kept", 0.063), ("broken", 0.02), ("broken", 0.064)]
    table = pd.DataFrame([shared | {"what": key, "rate": rate} for key, rate in rates])
    stored = json.loads(json.dumps(tallies.stored_results(table)))
    monkeypatch.setattr(records, "_stored", lambda: stored)
    kept, broken = (track_record("kfold", key, METRICS["f1"]) for key in ("kept", "broken"))
    assert (kept.broke, broken.broke) == (False, True)
    assert (broken.worst, broken.mean, broken.cells, broken.datasets) == (0.064, 0.042, 2, 2000)
