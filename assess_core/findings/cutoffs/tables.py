"""A model's scores over a range of cut-offs: the table of them, gains and lift, and net benefit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assess_core.findings import cutoff_rules
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.details import curves
from assess_core.findings.details.curves import Line
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score, independent_rows
from assess_core.findings.metrics.sample import ValidationSample, predicted_at, validation_of
from assess_core.stats.contingency import Counts, net_benefit
from assess_core.stats.intervals import wilson_interval
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats

LISTED = ("recall", "specificity", "precision", "npv")
MOST_CUTOFFS = 50
_TOP_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
_PROBABILITIES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_GRID = np.arange(1, 100) / 100


@dataclass(frozen=True)
class CutoffPoint:
    """One cut-off, with the share of the rows that it calls and its scores by metric."""

    cutoff: Cutoff
    called: Score
    scores: dict[str, Score]


def _plain(findings: Findings, **changes: float | None) -> Findings:
    """The question about one class, with no cut-off of its own."""
    unset = dict.fromkeys(("metric", "test", "threshold", "best_threshold", "threshold_for"))
    label = findings.evaluation.classes[findings.positive_index]
    return findings.asking(positive=label, average=None, **unset, **changes)


def _point(
    asked: Findings, name: str, threshold: float, keys: Sequence[str], *, budget: bool = False
) -> CutoffPoint:
    scored, positive = curves.scored(asked, name)
    cutoff = Cutoff(positive, threshold, budget=budget, scored=scored)
    predicted = predicted_at(scored.learner, positive, threshold)
    cut = replace(scored.learner, predicted=predicted, scores=None)
    sample = ValidationSample(validation_of(asked.evaluation), cut, predicted, cutoff)
    share = float(np.mean(predicted == positive))
    rows = independent_rows(asked.estimate_on(sample, METRICS["accuracy"]))
    found = wilson_interval(share * rows, rows, asked.question.confidence)
    return CutoffPoint(
        cutoff,
        Score(share, found.low, found.high, "Wilson"),
        {key: asked.score_of(asked.estimate_on(sample, METRICS[key])) for key in keys},
    )


def _kept(
    asked: Findings, name: str, slot: str, make: Callable[[], Iterable[CutoffPoint]]
) -> list[CutoffPoint]:
    cache, question = curves.scored(asked, name)[0].cache, asked.question
    key = question.positive, question.confidence, question.prevalence, question.interval
    return cache.get(slot, key, lambda: list(make()))


def cutoff_points(findings: Findings, name: str) -> list[CutoffPoint]:
    """At every score that occurs, or at evenly spaced ones, from the strictest down."""
    asked, points = _plain(findings), curves.sweep_of(findings, name)
    places, called = np.arange(1, len(points.tp)), points.tp + points.fp
    if len(places) > MOST_CUTOFFS:
        wanted = np.arange(1, MOST_CUTOFFS + 1) * called[-1] / MOST_CUTOFFS
        places = np.unique(np.searchsorted(called, wanted - 1e-6))
    thresholds = points.thresholds[places].tolist()
    return _kept(
        asked, name, "cut-offs", lambda: (_point(asked, name, t, LISTED) for t in thresholds)
    )


def gain_points(findings: Findings, name: str) -> list[CutoffPoint]:
    """The top shares of the rows, with their recall, precision and lift in these rows."""
    asked, points = _plain(findings, prevalence=None), curves.sweep_of(findings, name)
    context = cutoff_rules.RuleContext(rows=curves.scored(asked, name)[0].size)
    places = {
        cutoff_rules.top(share, is_share=True).place(points, context) for share in _TOP_SHARES
    }
    base = float(points.precision[-1])

    def point(place: int) -> CutoffPoint:
        threshold = float(points.thresholds[place])
        made = _point(asked, name, threshold, ("recall", "precision"), budget=True)
        hit = made.scores["precision"]
        lift = (None if each is None else each / base for each in (hit.value, hit.low, hit.high))
        made.scores["lift"] = Score(*lift)  # type: ignore[arg-type]
        return made

    return _kept(asked, name, "gains", lambda: map(point, sorted(places - {0})))


def gains_lines(findings: Findings, name: str) -> tuple[Line, Line]:
    """The share of positives found, and the lift, against the share of the rows called."""
    sample, positive = curves.scored(findings, name)

    def make() -> tuple[Line, Line]:
        points = curves.sweep_of(findings, name)
        called, found = (points.tp + points.fp) / len(sample.truth), points.true_positive_rate
        steady = called >= _TOP_SHARES[0]
        return Line(called, found), Line(called[steady], found[steady] / called[steady])

    return sample.cache.get("gains lines", positive, make)


def benefit_points(findings: Findings, name: str) -> list[CutoffPoint]:
    """Net benefit when rows are called from each of some threshold probabilities."""
    asked = _plain(findings, prevalence=None)

    def point(probability: float) -> CutoffPoint:
        weighed = asked.asking(threshold_probability=probability)
        return _point(weighed, name, probability, ("net_benefit",))

    return _kept(asked, name, "net benefit", lambda: map(point, _PROBABILITIES))


def treat_all(findings: Findings, name: str, probability: float | Floats) -> Floats:
    """On the rows that this learner was validated on."""
    share = curves.positive_share(findings, name)
    return _benefit(Counts.of_four(tp=share, fp=1 - share, fn=0, tn=0), probability)


def _benefit(counts: Counts, probability: float | Floats) -> Floats:
    return net_benefit(counts, np.asarray(probability)[..., None])[..., 0]


def treat_all_line(findings: Findings, name: str) -> Line:
    return Line(_GRID, treat_all(findings, name, _GRID))


def decision_line(findings: Findings, name: str) -> Line:
    """A probability is cut at each threshold probability. Any other model keeps its calls."""
    if not findings.evaluation.learner(name).probabilities:
        counts = findings.sample(name).counts.of_class(findings.positive_index)
        return Line(_GRID, _benefit(counts, _GRID))
    points = curves.sweep_of(findings, name)
    tables = points.tables[[points.at(probability) for probability in _GRID]]
    return Line(_GRID, _benefit(Counts.of_table(tables), _GRID))
