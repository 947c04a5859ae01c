"""“Show the working”: a real score or verdict, written out with the user's own numbers."""

from assess_core.findings.findings import Findings
from assess_core.findings.measures import Measure
from assess_core.findings.rankings import Rankings
from assess_core.findings.verdicts import Verdict
from assess_core.lessons import formulas, score_steps, verdict_steps
from assess_core.lessons.steps import Step, Working, same
from assess_core.stats import score_tests
from assess_core.stats.metrics import find_metric

_ONE_SAMPLE = ("single", "unpaired", "counts")


def score_working(findings: Findings, learner_name: str, metric_key: str | None = None) -> Working:
    """The steps to a learner's score and its interval, by default on the metric asked for."""
    metric = find_metric(metric_key) if metric_key else findings.metric
    if metric.family == "ranking":
        lesson = "learn_roc"
    elif metric.row_mean:
        once = findings.evaluation.design in _ONE_SAMPLE
        lesson = "learn_binomial" if once else "learn_validation"
        lesson = "learn_true_error" if once and metric.family == "loss" else lesson
    else:
        lesson = "learn_accuracy"
    score = findings.score(learner_name, metric.key)
    if score.value is None:
        return Working((Step(score.note),), lesson)
    measure = findings.measure(learner_name, metric)
    steps = list(score_steps.value_steps(measure))
    steps += [Step(score.note)] * bool(score.note)
    steps += score_steps.interval_steps(measure, findings.question, score)
    return Working.of(steps, lesson)


def _measures(
    findings: Findings, verdict: Verdict, against_baseline: bool
) -> tuple[Measure, Measure]:
    if not (against_baseline and findings.baseline):
        return findings.measure(verdict.a), findings.measure(verdict.b)
    # The baseline has no threshold to move.
    return findings.measure(verdict.a), findings.asking(threshold=None).measure(findings.baseline)


def _over_data_sets(rankings: Rankings, verdict: Verdict) -> list[Step]:
    scores, found = rankings.scores_frame(), verdict.result
    a, b = scores[verdict.a].to_numpy(), scores[verdict.b].to_numpy()
    subject = f"mean {rankings.metric.noun}"
    steps = [verdict_steps.gap_step(verdict, rankings.metric, a.mean(), b.mean(), subject)]
    if found.standard_error > 0:
        steps.append(formulas.spread_step(a - b, len(a), 0, "the gap", "data set"))
    steps.append(
        verdict_steps.interval_step(verdict, rankings.question.confidence, error_shown=True)
    )
    ranked = same(score_tests.wilcoxon(a - b).p_value, verdict.p_value)
    steps.append(formulas.wilcoxon_step(a - b) if ranked else Step(verdict.evidence))
    return [*steps, *verdict_steps.closing_steps(verdict, rankings.verdicts, rankings.question)]


def verdict_working(findings: Findings | Rankings, verdict: Verdict) -> Working:
    """The steps to one of `findings.verdicts` or `findings.baseline_verdicts`."""
    if isinstance(findings, Rankings):
        return Working.of(_over_data_sets(findings, verdict), "learn_two_algorithms")
    once = findings.evaluation.design in _ONE_SAMPLE
    lesson = "learn_two_rules" if once else "learn_two_algorithms"
    if verdict.difference is None:
        return Working((Step(verdict.statement),), lesson)
    against_baseline = verdict.b not in (each.name for each in findings.evaluation.learners)
    family = tuple(findings.baseline_verdicts.values()) if against_baseline else findings.verdicts
    (a, b), confidence = (
        _measures(findings, verdict, against_baseline),
        findings.question.confidence,
    )
    tested = verdict_steps.p_value_steps(verdict, a, b, confidence)
    error_shown = any("SE =" in step.formula for step in tested)
    steps = [
        verdict_steps.gap_step(verdict, findings.metric, a.value, b.value, findings.subject()),
        *tested,
        verdict_steps.interval_step(verdict, confidence, error_shown=error_shown),
        *verdict_steps.closing_steps(verdict, family, findings.question),
    ]
    return Working.of(steps, lesson)
