"""Charts of the benefit of acting on a model: gains, lift and the decision curve."""

from collections.abc import Sequence
from itertools import cycle

from assess_core.findings.cutoffs import tables
from assess_core.findings.details.curves import one_of_each_sample, positive_share
from assess_core.findings.findings import Findings
from assess_core.output.charts.curves import DIAGONAL, curve_plot, series_of, share_axis
from assess_core.output.charts.kinds import Axis, Look, Plot, ReferenceLine, Series
from assess_core.output.charts.scores import look_of

_CALLED = "Share of the rows called, best first"


def gains_chart(findings: Findings, names: Sequence[str]) -> Plot:
    lines = [
        series_of(tables.gains_lines(findings, name)[0], look_of(findings.evaluation, name), name)
        for name in names
    ]
    return curve_plot(_CALLED, share_axis("Share of the positives found"), [DIAGONAL, *lines])


def lift_chart(findings: Findings, names: Sequence[str]) -> Plot:
    lines = [
        series_of(tables.gains_lines(findings, name)[1], look_of(findings.evaluation, name), name)
        for name in names
    ]
    return curve_plot(_CALLED, Axis("Lift", from_zero=True), [*lines, ReferenceLine("y", 1)])


def decision_chart(findings: Findings, names: Sequence[str]) -> Plot:
    """`findings` are about net benefit. Each model's score there is a point with its interval."""
    marks, at = [], findings.question.probability_of(findings.evaluation)
    for name in names:
        look, score = look_of(findings.evaluation, name), findings.score(name)
        assert score.value is not None and score.low is not None and score.high is not None
        interval = [score.low], [score.high]
        marks.append(series_of(tables.decision_line(findings, name), look, name))
        marks.append(Series([at], [score.value], look, name, "points", y_interval=interval))
    samples = one_of_each_sample(findings, names)
    for (name, whose), dash in zip(samples.items(), cycle(("solid", "dash"))):
        everyone = tables.treat_all_line(findings, name)
        marks.append(series_of(everyone, Look(dash=dash), f"Treating all{whose}"))
    marks.append(Series(everyone.x[[0, -1]], [0, 0], Look(dash="dot"), "Treating none"))
    most = max(positive_share(findings, name) for name in samples)
    least = min(0.0, *(findings.score(name).value or 0.0 for name in names))
    benefit = Axis("Net benefit", limits=(least - 0.15 * most, 1.15 * most))
    return curve_plot("Threshold probability", benefit, marks)
