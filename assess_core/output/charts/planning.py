"""Rows against precision, for planning a study."""

from assess_core.data.phrases import count
from assess_core.findings.planning import SampleSize
from assess_core.output.charts.kinds import ACCENT, Axis, Look, Plot, Series


def precision_chart(size: SampleSize) -> Plot:
    curve, look = size.precision, Look(ACCENT)
    needed = Series(
        [size.rows],
        [curve.reached],
        look,
        style="points",
        labels=[count(size.rows, "row")],
        label_side="top right",
    )
    return Plot(
        Axis("Rows", from_zero=True),
        Axis(curve.title, curve.percent, from_zero=True),
        [Series(curve.rows, curve.values, look, curve.title), needed],
        height=320,
        legend="none",
    )
