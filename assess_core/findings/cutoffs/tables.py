"""A model's scores over a range of cut-offs: the table of them, gains and lift, and net benefit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assess_core.findings.answer import EvaluationAnswer, Line
from assess_core.findings.cutoff_rules import RuleContext, top
from assess_core.findings.cutoffs.in_force import Cutoff, own_units
from assess_core.findings.inference.score_intervals import Score, independent_rows
from assess_core.findings.question import Question
from assess_core.findings.scoring import estimate_sample, score_sample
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


def _plain_question(findings: EvaluationAnswer) -> Question:
    """Only what a table depends on, so that it stays cached while the rest changes."""
    asked = findings.question
    return Question(
        positive=findings.evaluation.classes[findings.positive_index],
        confidence=asked.confidence,
        interval=asked.interval,
        test=asked.test,
    )


def _as_shown(cutoff: Cutoff) -> Cutoff:
    """A resampled interval also depends on a probability's last digits, and those are not shown."""
    learner = cutoff.scored.learner
    if not learner.probabilities:
        return cutoff
    return replace(cutoff, threshold=own_units(learner, cutoff.label, cutoff.rounded))


def _point(cutoff: Cutoff, question: Question, keys: Sequence[str]) -> CutoffPoint:
    """Its scores and intervals are those that the same cut-off gives once it is in force."""
    sample = cutoff.scored.cut_at(cutoff)
    share = float(np.mean(sample.predicted == cutoff.positive))
    rows = independent_rows(
        estimate_sample(sample, question, METRICS["accuracy"]), question.confidence
    )
    found = wilson_interval(share * rows, rows, question.confidence)
    scores = {key: score_sample(sample, question, METRICS[key]) for key in keys}
    return CutoffPoint(cutoff, Score(share, found.low, found.high, "Wilson"), scores)


def cutoff_points(findings: EvaluationAnswer, name: str) -> list[CutoffPoint]:
    """At every score that occurs, or at evenly spaced ones, from the strictest down."""
    sample, positive = findings.uncut_sample(name), findings.positive_index
    question = replace(_plain_question(findings), prevalence=findings.question.prevalence)

    def make() -> list[CutoffPoint]:
        sweep = sample.ranking(positive).sweep
        places, called = np.arange(1, len(sweep.tp)), sweep.tp + sweep.fp
        if len(places) > MOST_CUTOFFS:
            wanted = np.arange(1, MOST_CUTOFFS + 1) * called[-1] / MOST_CUTOFFS
            places = np.unique(np.searchsorted(called, wanted - 1e-6))
        cutoffs = (Cutoff(positive, t, scored=sample) for t in sweep.thresholds[places].tolist())
        return [_point(_as_shown(each), question, LISTED) for each in cutoffs]

    return sample.cache.get("cut-offs", question, make)


def gain_points(findings: EvaluationAnswer, name: str) -> list[CutoffPoint]:
    """The top shares of the rows, with their recall, precision and lift in these rows."""
    sample, positive = findings.uncut_sample(name), findings.positive_index
    question, sweep = _plain_question(findings), sample.ranking(positive).sweep
    context, base = RuleContext(rows=sample.size), float(sweep.precision[-1])
    rules = (top(share, is_share=True) for share in reversed(_TOP_SHARES))
    budgets = {rule.place(sweep, context): rule.wanted(context) for rule in rules}

    def point(place: int) -> CutoffPoint:
        cutoff = Cutoff(
            positive, float(sweep.thresholds[place]), budget=budgets[place], scored=sample
        )
        made = _point(cutoff, question, ("recall", "precision"))
        hit = made.scores["precision"]
        lift, low, high = (None if x is None else x / base for x in (hit.value, hit.low, hit.high))
        made.scores["lift"] = Score(lift, low, high)
        return made

    return sample.cache.get(
        "gains", question, lambda: list(map(point, sorted(budgets.keys() - {0})))
    )


def benefit_points(findings: EvaluationAnswer, name: str) -> list[CutoffPoint]:
    """Net benefit when rows are called from each of some threshold probabilities."""
    sample, question = findings.uncut_sample(name), _plain_question(findings)

    def point(probability: float) -> CutoffPoint:
        cutoff = Cutoff(findings.positive_index, probability, scored=sample)
        weighted = replace(question, threshold_probability=probability)
        return _point(cutoff, weighted, ("net_benefit",))

    return sample.cache.get("net benefit", question, lambda: list(map(point, _PROBABILITIES)))


def gains_lines(findings: EvaluationAnswer, name: str) -> tuple[Line, Line]:
    """The share of positives found, and the lift, against the share of the rows called."""
    sample, positive = findings.uncut_sample(name), findings.positive_index

    def make() -> tuple[Line, Line]:
        sweep = sample.ranking(positive).sweep
        called, found = (sweep.tp + sweep.fp) / len(sample.truth), sweep.true_positive_rate
        steady = called >= _TOP_SHARES[0]
        return Line(called, found), Line(called[steady], found[steady] / called[steady])

    return sample.cache.get("gains lines", positive, make)


def _benefit(counts: Counts, probability: float | Floats) -> Floats:
    return net_benefit(counts, np.asarray(probability)[..., None])[..., 0]


def treat_all(findings: EvaluationAnswer, name: str, probability: float | Floats) -> Floats:
    """The net benefit of calling every row that this learner was validated on."""
    share = findings.uncut_sample(name).class_share(findings.positive_index)
    return _benefit(Counts.of_four(tp=share, fp=1 - share, fn=0, tn=0), probability)


def treat_all_line(findings: EvaluationAnswer, name: str) -> Line:
    return Line(_GRID, treat_all(findings, name, _GRID))


def decision_line(findings: EvaluationAnswer, name: str) -> Line:
    """A probability is cut at each threshold probability. Any other model keeps its calls."""
    if not findings.evaluation.learner(name).probabilities:
        counts = findings.sample(name).counts.of_class(findings.positive_index)
        return Line(_GRID, _benefit(counts, _GRID))
    sweep = findings.uncut_sample(name).ranking(findings.positive_index).sweep
    tables = sweep.tables[[sweep.at(probability) for probability in _GRID]]
    return Line(_GRID, _benefit(Counts.of_table(tables), _GRID))
