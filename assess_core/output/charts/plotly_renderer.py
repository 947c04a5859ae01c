"""Draws a chart with Plotly, on light and dark backgrounds alike. All text is escaped here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from assess_core.output.charts.kinds import (
    ACCENT,
    GRID,
    NEUTRAL,
    WARNING,
    Axis,
    Band,
    Bars,
    ChartData,
    Forest,
    HeatMap,
    Look,
    Numbers,
    Plot,
    ReferenceLine,
    Series,
    with_fitting_titles,
    wrapped,
)
from assess_core.output.files import file_stem

Spec = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
    "responsive": True,
}
_CLEAR = "rgba(0,0,0,0)"
_LEGEND_WIDTH, _HOVER_WIDTH = 44, 50  # in characters
_MODES = {
    "line": ["lines"],
    "steps": ["lines"],
    "points": ["markers"],
    "line and points": ["lines", "markers"],
    "labels": [],
}
_TEXT_POSITIONS = {
    "centre": "middle center",
    "top": "top center",
    "bottom": "bottom center",
    "left": "middle left",
    "right": "middle right",
}
_REFERENCE_LABELS: dict[tuple[str, str], Spec] = {
    ("x", "top"): {"yref": "paper", "y": 1, "yanchor": "bottom"},
    ("x", "left"): {"yref": "paper", "y": 1, "yanchor": "top", "xanchor": "right"},
    ("x", "right"): {"yref": "paper", "y": 1, "yanchor": "top", "xanchor": "left"},
    ("y", "top"): {"xref": "paper", "x": 1, "xanchor": "right", "yanchor": "bottom"},
    ("y", "bottom"): {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "top"},
}


def _plot(chart: ChartData) -> Plot:
    return with_fitting_titles(chart.plot() if isinstance(chart, Forest) else chart)


def figure(chart: ChartData) -> go.Figure:
    """For a screen. Text takes the colour of the page that shows it."""
    plot = _plot(chart)
    return go.Figure(list(_traces(plot)), _layout(plot))


def paper_figure(chart: ChartData) -> go.Figure:
    """Dark on white whatever the screen's theme, for a report or a saved image."""
    plot = _plot(chart)
    layout = _layout(plot)
    layout["paper_bgcolor"] = "white"
    layout["font"] |= {"color": "#1f2a30", "family": "Helvetica, Arial, sans-serif"}
    if not plot.x.on_top and (plot.x.title or plot.x.ticks != ()):
        # Otherwise the axis title touches the image's edge.
        layout["margin"]["b"] = 62 + 22 * plot.x.title.count("\n")
        layout["height"] += 14
    return go.Figure(list(_traces(plot)), layout)


def saving_config(drawn: go.Figure, title: str) -> Spec:
    """Plotly's settings, with the size of a saved image."""
    image = {"filename": file_stem(title), "width": 800, "height": drawn.layout.height, "scale": 3}
    return CONFIG | {"toImageButtonOptions": image}


def _literal(text: str, width: int = 0) -> str:
    """Plotly would read tags as HTML, and text between dollar signs as a formula."""
    lines = (wrapped(text, width) if width else text).splitlines()
    return "<br>".join(escape(line, quote=False).replace("$", "&#36;") for line in lines)


def _colour(look: Look) -> str:
    red, green, blue = bytes.fromhex(look.colour[1:])
    return f"rgba({red},{green},{blue},{look.opacity})"


def _numbers(values: Numbers) -> Numbers:
    """Plotly checks a short list faster than an array, and packs a long array smaller."""
    array = np.asarray(values)
    return array.tolist() if len(array) < 20 else array


def _line(look: Look) -> Spec:
    return {"color": _colour(look), "dash": look.dash, "width": look.width}


def _traces(plot: Plot) -> Iterator[Spec]:
    marks = [mark for mark in plot.marks if not isinstance(mark, ReferenceLine)]
    entries: dict[str, Series | Band | Bars] = {}
    for mark in sorted(marks, key=lambda each: isinstance(each, Band)):
        if not isinstance(mark, HeatMap) and mark.name:
            entries.setdefault(mark.name, mark)
    for mark in marks:
        match mark:
            case HeatMap():
                yield from (trace | {"showlegend": False} for trace in _heat_map(mark))
                continue
            case Series():
                trace = _series(mark) | _hover(mark, plot)
            case Bars():
                trace = _bars(mark) | _hover(mark, plot)
            case Band():
                trace = _band(mark)
        if name := _literal(mark.name, _LEGEND_WIDTH):
            trace |= {"name": name, "legendgroup": name}
        yield trace | {"showlegend": entries.get(mark.name) is mark}


def _hover(mark: Series | Bars, plot: Plot) -> Spec:
    if isinstance(mark, Series) and mark.hover:
        texts = [_literal(text, _HOVER_WIDTH) for text in mark.hover]
        return {"hovertext": texts, "hoverinfo": "text"}
    values = [
        f"%{{{letter}:{'.1%' if axis.percent else ',.3~f'}}}"
        for letter, axis in (("x", plot.x), ("y", plot.y))
        if not axis.names and axis.ticks != ()
    ]
    if not (mark.name and values):
        return {"hoverinfo": "skip"}
    return {"hovertemplate": f"%{{fullData.name}}<br>{', '.join(values)}<extra></extra>"}


def _series(series: Series) -> Spec:
    look, modes = series.look, _MODES[series.style]
    # Plotly leaves a trace with no points out of the legend.
    x, y = (_numbers(each) if len(each) else [None] for each in (series.x, series.y))
    trace: Spec = {"type": "scatter", "x": x, "y": y}
    if "lines" in modes:
        trace["line"] = _line(look) | {"shape": "vh" if series.style == "steps" else "linear"}
    if "markers" in modes:
        trace["marker"] = {
            "color": _colour(look),
            "symbol": f"{look.symbol}-open" if look.hollow else look.symbol,
            "size": look.size,
        }
        if look.hollow:
            trace["marker"] |= {"line": {"width": 2}}
        if series.sizes is not None:
            trace["marker"] |= {"size": series.sizes, "opacity": 1, "line": {"width": 0.5}}
    if series.labels:
        modes = [*modes, "text"]
        trace["text"] = [_literal(label) for label in series.labels]
        trace["textposition"] = _TEXT_POSITIONS.get(series.label_side, series.label_side)
    # Intervals along a line are thin, so that the line stands out.
    bars = replace(look, width=1) if "lines" in modes else look
    if series.x_interval:
        trace["error_x"] = _error_bars(series.x, series.x_interval, bars)
    if series.y_interval:
        trace["error_y"] = _error_bars(series.y, series.y_interval, bars)
    return trace | {"mode": "+".join(modes) or "none", "cliponaxis": False}


def _error_bars(values: Numbers, interval: tuple[Numbers, Numbers], look: Look) -> Spec:
    low, high = interval
    return {
        "array": _numbers(np.subtract(high, values)),
        "arrayminus": _numbers(np.subtract(values, low)),
        "color": _colour(look),
        "thickness": look.width,
        "width": 5 if look.width > 2 else 0,
    }


def _band(band: Band) -> Spec:
    x, low, high = np.asarray(band.x), np.asarray(band.low), np.asarray(band.high)
    known = ~np.isnan(low + high)
    return {
        "type": "scatter",
        "x": np.append(x[known], x[known][::-1]),
        "y": np.append(low[known], high[known][::-1]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": _colour(Look(band.colour, opacity=band.opacity)),
        "hoverinfo": "skip",
    }


def _bars(bars: Bars) -> Spec:
    places, lengths = _numbers(bars.places), _numbers(bars.lengths)
    return {
        "type": "bar",
        "orientation": "h" if bars.horizontal else "v",
        "x": lengths if bars.horizontal else places,
        "y": places if bars.horizontal else lengths,
        "width": 0.8 if bars.horizontal else 0.88,
        "marker": {"color": _colour(bars.look), "line": {"width": 0}},
        "text": [_literal(label) for label in bars.labels],
        "insidetextfont": {"color": "white"},
    }


def _heat_map(grid: HeatMap) -> Iterator[Spec]:
    last = len(grid.shades) - 1
    yield {
        "type": "heatmap",
        "x": grid.x,
        "y": grid.y,
        "z": grid.values,
        "zmin": 0,
        "zmax": last,
        "colorscale": [[place / last, _colour(shade)] for place, shade in enumerate(grid.shades)],
        "showscale": False,
        "xgap": grid.gaps[0],
        "ygap": grid.gaps[1],
        "hoverinfo": "skip",
    }
    if grid.labels:
        rows, columns = np.array(list(grid.labels)).T
        labels = list(grid.labels.values())
        text = _series(Series(columns, rows, style="labels", labels=labels, label_side="centre"))
        yield text | {"textfont": {"size": grid.label_size}, "hoverinfo": "skip"}
    if grid.hover:
        # A heat map cannot be clicked, so an invisible bar that fills each cell takes its clicks.
        cells = np.array(list(grid.hover))
        yield {
            "type": "bar",
            "x": cells[:, 1],
            "y": np.ones(len(cells)),
            "base": cells[:, 0] - 0.5,
            "width": 1,
            "customdata": cells.tolist(),
            "marker": {"color": _CLEAR, "line": {"width": 0}},
            "hovertext": [_literal(text, _HOVER_WIDTH) for text in grid.hover.values()],
            "hoverinfo": "text",
        }


def _layout(plot: Plot) -> Spec:
    references = [mark for mark in plot.marks if isinstance(mark, ReferenceLine)]
    series = [mark for mark in plot.marks if isinstance(mark, Series)]
    outlined = [mark.outlined for mark in plot.marks if isinstance(mark, HeatMap) and mark.outlined]
    # The last tick, or a label to the right of its point, may reach past the axes.
    overhang = [len(text) for each in series if each.label_side == "right" for text in each.labels]
    x_axis, y_axis = _axis(plot.x, _extent(plot, "x")), _axis(plot.y, _extent(plot, "y"))
    if plot.square:
        x_axis |= {"constrain": "domain"}
        y_axis |= {"constrain": "domain", "scaleanchor": "x"}
    legend: Spec = {"x": 0, "yanchor": "bottom", "traceorder": "normal"}
    if plot.legend == "below":
        legend |= {"y": 0, "yref": "container"}
        legend |= {"x": 0.5, "xanchor": "center"} if plot.square else {}
    else:
        legend |= {"y": 1 + 8 / plot.height, "orientation": "h", "font": {"size": 13}}
    if not all(len(each.x) for each in series):  # a bare legend entry has nothing to hide
        legend |= {"itemclick": False, "itemdoubleclick": False}
    right = max(22 if plot.x.ticks or plot.x.percent else 16, 4 + 8 * max(overhang, default=0))
    margin = {"l": 10, "r": right, "t": 28, "b": 10}
    if plot.y.ticks == ():
        margin |= {"l": 0, "r": 0}
    return {
        "template": "none",
        "height": plot.height,
        "margin": margin,
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"size": 14},
        "showlegend": plot.legend != "none",
        "legend": legend,
        "barmode": "overlay",
        "hovermode": "closest",
        "dragmode": False,
        "modebar": {"bgcolor": _CLEAR, "color": NEUTRAL, "activecolor": ACCENT},
        "xaxis": x_axis,
        "yaxis": y_axis,
        "shapes": [*map(_reference, references), *map(_outline, outlined)],
        "annotations": [_reference_label(each) for each in references if each.label],
    }


def _extent(plot: Plot, letter: str) -> float:
    """The least that the axis spans: its limits, or else its series."""
    series = [getattr(mark, letter) for mark in plot.marks if isinstance(mark, Series)]
    values = np.concatenate([[], *series])
    ends = getattr(plot, letter).limits or values[np.isfinite(values)]
    return float(np.ptp(ends)) if len(ends) else 0


def _axis(axis: Axis, extent: float) -> Spec:
    spec: Spec = {
        # An empty text would take up room. The report's script expects a title on every axis.
        "title": {"text": _literal(axis.title)} if axis.title else {"standoff": 0},
        "type": "log" if axis.log else "linear",
        "gridcolor": _colour(GRID),
        "zeroline": False,
        "ticks": "",
        "automargin": True,
    }
    if axis.names:
        names = [_literal(name) for name in axis.names]
        spec |= {"tickvals": list(range(len(names))), "ticktext": names}
        spec |= {"tickfont": {"size": 14}, "ticklabelstandoff": 3}
    elif axis.ticks:
        spec |= {"tickvals": list(axis.ticks), "tickformat": "~g", "tickangle": 0}
    elif axis.ticks is not None:
        spec |= {"visible": bool(axis.title), "showticklabels": False, "showgrid": False}
    if not axis.grid:  # otherwise the page's theme decides
        spec["showgrid"] = False
    if axis.percent:
        spec["tickformat"] = ".4~%"
    # Plotly takes the ends of a logarithmic axis as powers of ten.
    scaled = np.log10 if axis.log else np.asarray
    if axis.limits:
        spec["range"] = scaled(axis.limits).tolist()
    if axis.percent and not axis.log:
        # A little room past either end keeps a line there whole, and is too little for a tick.
        room = 0.02 * min(extent, 1)
        spec["minallowed"], spec["maxallowed"] = min([-room, *(axis.limits or ())]), 1 + room
    if axis.from_zero:
        spec["rangemode"] = "tozero"
    if axis.on_top:
        spec["side"] = "top"
    return spec


def _outline(cell: Sequence[int]) -> Spec:
    y, x = cell
    corners = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48}
    return {"type": "rect", "line": _line(Look(WARNING, width=3)), **corners}


def _reference(line: ReferenceLine) -> Spec:
    other = "y" if line.axis == "x" else "x"
    place = {f"{line.axis}0": line.at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    if line.to is None:
        return place | {"type": "line", f"{line.axis}1": line.at, "line": _line(line.look)}
    shading = {"fillcolor": _colour(line.look), "line": {"width": 0}, "layer": "below"}
    return place | {"type": "rect", f"{line.axis}1": line.to, **shading}


def _reference_label(line: ReferenceLine) -> Spec:
    size = 12 if line.label_side == "bottom" else 13  # there it shares a row with the marks
    text = {"text": _literal(line.label), "showarrow": False, "font": {"size": size}}
    return text | {line.axis: line.at} | _REFERENCE_LABELS[line.axis, line.label_side]
