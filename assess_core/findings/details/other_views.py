"""Closer looks at the findings: other tests, intervals and shuffles, and the rows in a cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assess_core.experiment.evaluation import Evaluation
from assess_core.findings import wording
from assess_core.findings.answer import Answer
from assess_core.findings.findings import Findings
from assess_core.findings.inference.catalogue import Test
from assess_core.findings.inference.tallies import PairPosterior, posterior_of, tally_of
from assess_core.findings.inference.track_record import TrackRecord, coverage_record, track_record
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.stats import intervals
from assess_core.stats.contingency import whole_rows
from assess_core.stats.results import Interval, Ints

_NOTABLE_RATIO = 3  # a smaller difference in time could come from the machine's load


def false_alarms(findings: Findings, test_key: str) -> TrackRecord | None:
    design = findings.evaluation.design_info.key
    return track_record(design, test_key, findings.metric, findings.question.confidence)


def coverage(findings: Findings) -> TrackRecord | None:
    """Of the default interval, which is the only one that was measured."""
    if findings.question.interval not in (None, "wilson") or not findings.ranking:
        return None
    by_influence = findings.estimate(findings.ranking[0]).by_influence
    design, confidence = findings.evaluation.design_info.key, findings.question.confidence
    return coverage_record(design, findings.metric, confidence, by_influence=by_influence)


def second_opinions(findings: Findings, verdict: Verdict) -> list[tuple[Test, float]]:
    """The unadjusted p-value of every test on offer."""
    a, b = findings.estimate(verdict.a), findings.estimate(verdict.b)
    return [
        (t, t.run(a, b, findings.question.confidence).result.p_value)
        for t in findings.offered_tests
    ]


def overall_text(findings: Findings) -> str:
    """Cochran's Q in words; empty where it does not apply."""
    if findings.overall is None or not findings.metric.counts_errors:
        return ""
    differ = findings.overall.p_value < 1 - findings.question.confidence
    if not differ and findings.recommendation and findings.recommendation.ruled_out:
        return ""  # a test of all at once can miss one weak model among many alike
    finding = "are not all equally accurate" if differ else "could differ as they do by chance"
    p = wording.p_value(findings.overall.p_value, findings.question.confidence)
    return f"Taken together, the models {finding} (Cochran's Q: {p})."


def trade_offs(answer: Answer) -> str:
    """Which contender is far quicker. Times vary between runs, so the JSON has none."""
    contenders = answer.recommendation.contenders if answer.recommendation else ()
    seconds = dict.fromkeys(contenders, 0.0)
    for each in (each for part in answer.result.evaluations for each in part.working):
        if each.name in seconds and each.seconds is not None:
            seconds[each.name] += each.seconds.mean()
    if len(seconds) < 2 or not min(seconds.values()) > 0:
        return ""
    quick, slow = min(seconds, key=seconds.__getitem__), max(seconds, key=seconds.__getitem__)
    if (times := seconds[slow] / seconds[quick]) < _NOTABLE_RATIO:
        return ""
    return f"{quick} trains about {wording.roughly(times)} times as fast as {slow}."


def _agrees(posterior: PairPosterior, verdict: Verdict, confidence: float) -> bool:
    """The Bayesian test credits repeats and ignores other pairs, so it can be far more certain."""
    chances = {
        "a_better": posterior.a_better,
        "b_better": posterior.b_better,
        "equivalent": posterior.within_margin,
    }
    likeliest = max(chances, key=chances.__getitem__)
    if verdict.outcome == "undecided":
        return chances[likeliest] < min(confidence, 0.9)
    return likeliest == verdict.outcome


def pair_remarks(findings: Findings, verdict: Verdict) -> list[str]:
    """The counts behind a verdict: rows that set the two apart, or splits won and lost."""
    if verdict.difference is None:
        return []
    a, b, remarks = findings.estimate(verdict.a), findings.estimate(verdict.b), []
    tally, posterior = tally_of(a, b), posterior_of(a, b, findings.question.margin)
    if tally and tally.of == "rows":
        remarks.append(
            f"{verdict.a} alone is right on {wording.counted(tally.wins, 'row')} and {verdict.b} "
            f"alone on {tally.losses:,}. The other {tally.ties:,} cannot set them apart."
        )
    elif tally:
        remarks.append(
            f"Split by split, {verdict.a} wins {tally.wins}, ties {tally.ties} and loses "
            f"{tally.losses}."
        )
    if posterior and _agrees(posterior, verdict, findings.question.confidence):
        margin = wording.gap(findings.metric, posterior.margin)
        remarks.append(
            f"The Bayesian correlated t-test gives a chance of {wording.chance(posterior.a_better)}"
            f" that {verdict.a} is better by more than {margin}, "
            f"{wording.chance(posterior.within_margin)} that the gap is within that, and "
            f"{wording.chance(posterior.b_better)} that {verdict.b} is better by more."
        )
    return remarks


@dataclass(frozen=True)
class Proportion:
    """A score that is a share of rows, with each textbook interval."""

    successes: float
    trials: float
    intervals: dict[str, Interval]
    text: str  # the check of the normal approximation


def proportion_of(findings: Findings, name: str) -> Proportion | None:
    estimate = findings.estimate(name)
    successes, trials = estimate.proportion or (0, 0)
    if not trials:
        return None
    found = {
        key: interval(successes, trials, findings.question.confidence).clipped(0, estimate.highest)
        for key, interval in intervals.PROPORTION_INTERVALS.items()
    }
    variance, least = intervals.binomial_variance(successes, trials), intervals.NORMAL_RULE
    judgement = (
        f"at least {least}, so the normal interval is allowed. Wilson's is still the safer."
        if variance >= least
        else f"below {least}, so do not trust the normal interval. Use Wilson's or the exact one."
    )
    share = wording.number(successes / trials)
    text = f"With n = {trials:,.0f} and p = {share}, np(1−p) is {variance:,.1f}: {judgement}"
    return Proportion(successes, trials, found, text)


def shown_contingency(findings: Findings, name: str) -> Ints:
    """In whole rows, as every page, report and table has it."""
    return whole_rows(findings.sample(name).table, findings.evaluation.repeat_count)


def rows_in_cell(findings: Findings, name: str, true: int, predicted: int) -> tuple[Ints, Ints]:
    """The rows in one cell of the contingency table, and in how many splits each fell there."""
    sample = findings.sample(name)

    def make() -> tuple[Ints, Ints]:
        inside = sample.rows[(sample.truth == true) & (sample.predicted == predicted)]
        rows, times = np.unique(inside, return_counts=True)
        order = np.argsort(-times, kind="stable")
        return rows[order], times[order]

    return sample.cache.get("cell", (true, predicted), make)


def across_shuffles(findings: Findings, others: Sequence[Evaluation]) -> list[Findings]:
    """The same question of the same experiment under each seed, this one first."""
    same = replace(findings.question, metric=findings.metric.key)
    return [findings, *(Findings(other, same) for other in others)]


def shuffle_verdicts(
    shuffles: Sequence[Findings], verdict: Verdict
) -> list[tuple[int | None, Verdict]]:
    """Each seed with its verdict on the same pair."""
    return [
        (each.evaluation.seed, other)
        for each in shuffles
        for other in each.verdicts
        if (other.a, other.b) == (verdict.a, verdict.b)
    ]


def shuffle_text(shuffles: Sequence[Findings], verdict: Verdict) -> str:
    outcomes = [other.outcome for _, other in shuffle_verdicts(shuffles, verdict)]
    same, pair = outcomes.count(verdict.outcome), f"{verdict.a} and {verdict.b}"
    if same == len(outcomes):
        return f"All {same} shuffles give the same verdict on {pair}."
    return (
        f"Only {same} of {len(outcomes)} shuffles give this verdict on {pair}, so it is a close "
        "call. Keep the first one: picking a seed for its answer invalidates the test."
    )
