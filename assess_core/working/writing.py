"""“Show the working”: a real score or verdict, written out with the user's own numbers."""

from assess_core.findings import wording
from assess_core.findings.answer import Answer, RowAnswer
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import score_interval
from assess_core.findings.marks.standings import Standings
from assess_core.findings.verdicts.verdict import Verdict
from assess_core.stats.metrics import find_metric
from assess_core.working.formulas import steps_of
from assess_core.working.score_formulas import score_steps
from assess_core.working.steps import Step, Working


def score_working(findings: RowAnswer, learner_name: str, metric_key: str | None = None) -> Working:
    """The steps to a learner's score and its interval, by default on the metric asked for."""
    if isinstance(findings, Standings):
        lesson = "learn_binomial" if findings.sheet.pass_or_fail else "learn_true_error"
        return Working.of(steps_of(*findings.interval(learner_name).calculations), lesson)
    assert isinstance(findings, Findings)
    metric = find_metric(metric_key) if metric_key else findings.metric
    if not metric.row_mean:
        lesson = "learn_accuracy" if metric.needs == "labels" else "learn_roc"
    elif findings.evaluation.design_info.trained_once:
        lesson = "learn_binomial" if metric.counts_errors else "learn_true_error"
    else:
        lesson = "learn_validation"
    score = findings.score(learner_name, metric.key)
    if score.value is None:
        return Working((Step(score.note),), lesson)
    estimate = findings.estimate(learner_name, metric)
    interval = score_interval(estimate, findings.question.confidence)
    steps = score_steps(estimate)
    if metric.setting == "costs" and (share := findings.question.prevalence):
        weighted = f"Each class's costs are weighted as if {wording.level(share)} were positive."
        steps.insert(0, Step(weighted))
    if score.note:
        steps.append(Step(score.note))
    return Working.of([*steps, *steps_of(*interval.calculations)], lesson)


def verdict_working(answer: Answer, verdict: Verdict) -> Working:
    """The steps to one of the answer's verdicts, or to one against its baseline."""
    once = isinstance(answer, Findings) and answer.evaluation.design_info.trained_once
    once |= isinstance(answer, Standings)
    steps = steps_of(*verdict.calculations) or [Step(verdict.statement)]
    return Working.of(steps, "learn_two_rules" if once else "learn_two_algorithms")
