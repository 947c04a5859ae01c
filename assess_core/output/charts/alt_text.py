"""What a chart shows, in words for someone who cannot see it."""

from assess_core.data.phrases import join
from assess_core.output.charts.kinds import ChartData, Forest, HeatMap, Series

_MOST_TOLD = 12


def alt_text(title: str, chart: ChartData) -> str:
    if isinstance(chart, Forest):
        axes = chart.axis.title
        told = [f"{e.name}: {e.in_full}" for e in chart.rows]
    else:
        axes = " against ".join(filter(None, (chart.y.title, chart.x.title)))
        told = [each.name for each in chart.marks if isinstance(each, Series) and each.name]
        told += [t for e in chart.marks if isinstance(e, HeatMap) for t in e.hover.values()]
    shown = join(dict.fromkeys(each.rstrip(".") for each in told), most=_MOST_TOLD)
    return " ".join(" ".join(f"{each}." for each in (title, axes, shown) if each).split())
