"""One look for every chart, on light and dark backgrounds alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from assess_core.output.files import file_stem

# After Okabe and Ito's colours for colour-blind readers, without their black and pale yellow.
COLOURS = ("#1f7fc1", "#e08a00", "#00996f", "#cc6aa3", "#d5500a", "#56b4e9", "#8a75d6", "#a39420")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
ACCENT, WARNING, NEUTRAL, GRID = "#178a93", "#d5500a", "#85909a", "rgba(133,144,154,0.22)"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
    "responsive": True,
}
IMAGE_FORMATS = {"png": "PNG", "svg": "SVG"}
MOST_POINTS = 400  # of a line
_LONGEST_WHOLE_WORD = 24


def literal(text: object, width: int = 0) -> str:
    """Users' text, which Plotly would otherwise read as HTML; wrapped if a width is given."""
    lines = str(text).splitlines()
    if width:
        longest = max(map(len, str(text).split()), default=0)
        width = max(width, min(longest, _LONGEST_WHOLE_WORD))
        lines = [part for line in lines for part in wrap(line, width, break_on_hyphens=False)]
    return "<br>".join(escape(line, quote=False).replace("$", "&#36;") for line in lines)


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


@dataclass(frozen=True)
class Look:
    """How one learner is drawn everywhere. Shape and dash back up the colour."""

    colour: str
    symbol: str
    dash: str

    @classmethod
    def at(cls, place: int) -> "Look":
        return cls(*(each[place % len(each)] for each in (COLOURS, SYMBOLS, DASHES)))

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "dash": self.dash, "width": 2.5}

    @property
    def marker(self) -> dict[str, Any]:
        return {"color": self.colour, "symbol": self.symbol, "size": 11}


def figure(x_title: str = "", y_title: str = "", height: int = 380, **layout: Any) -> go.Figure:
    """An empty chart. Text takes the colour of the page that shows it."""

    def axis(title: str) -> dict[str, Any]:
        return {"title": {"text": title}, "gridcolor": GRID, "zeroline": False, "automargin": True}

    base: dict[str, Any] = {
        "template": "none",
        "height": height,
        "margin": {"l": 10, "r": 16, "t": 28, "b": 10},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 14},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "dragmode": False,
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": NEUTRAL, "activecolor": ACCENT},
        "xaxis": axis(x_title),
        "yaxis": axis(y_title),
    }
    for key, value in layout.items():
        merged = isinstance(value, dict) and isinstance(base.get(key), dict)
        base[key] = base[key] | value if merged else value
    return go.Figure(layout=base)


def on_paper(chart: go.Figure) -> go.Figure:
    """Dark on white whatever the screen's theme, since a saved image leaves the screen."""
    font = {"color": "#1f2a30", "family": "Helvetica, Arial, sans-serif"}
    chart.update_layout(paper_bgcolor="white", font=font)
    if chart.layout.xaxis.side != "top":  # or the axis title touches the image's edge
        breaks = (chart.layout.xaxis.title.text or "").count("<br>")
        chart.update_layout(margin_b=62 + 22 * breaks, height=chart.layout.height + 14)
    return chart


def saving_config(chart: go.Figure, title: str, image_format: str = "png") -> dict[str, Any]:
    """Plotly's settings, with what its download button saves."""
    size = {"width": 800, "height": chart.layout.height, "scale": 3 if image_format == "png" else 1}
    image = {"format": image_format, "filename": file_stem(title), **size}
    return CONFIG | {"toImageButtonOptions": image}


def named_axis(names: Sequence[object], width: int = 22, *, down: bool = False) -> dict[str, Any]:
    """An axis with these names at 0, 1, 2 and so on, whatever they look like."""
    ends = [-0.5, len(names) - 0.5]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [literal(name, width) for name in names],
        "range": ends[::-1] if down else ends,
        "showgrid": False,
        "tickfont": {"size": 14},
    }


def add_band(chart: go.Figure, x: Any, low: Any, high: Any, colour: str, group: str = "") -> None:
    """Shade between two lines."""
    x, low, high = np.asarray(x), np.asarray(low), np.asarray(high)
    known = ~np.isnan(low + high)
    chart.add_scatter(
        x=np.append(x[known], x[known][::-1]),
        y=np.append(low[known], high[known][::-1]),
        mode="none",
        fill="toself",
        fillcolor=tint(colour, 0.14),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=group,
    )


def add_rule(
    chart: go.Figure, *, x: float | None = None, y: float | None = None, label: str = ""
) -> None:
    """A dotted reference line across the chart, with its label at the top or the right."""
    upright = x is not None
    at = (
        {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
        if upright
        else {"y0": y, "y1": y, "x0": 0, "x1": 1, "xref": "paper"}
    )
    chart.add_shape(type="line", line={"color": NEUTRAL, "dash": "dot", "width": 1.5}, **at)
    if label:
        place = (
            {"x": x, "y": 1, "yref": "paper"}
            if upright
            else {"y": y, "x": 1, "xref": "paper", "xanchor": "right"}
        )
        chart.add_annotation(
            text=literal(label), showarrow=False, yanchor="bottom", font_size=13, **place
        )


def thinned(*lines: Any) -> Any:
    """Positions of few enough points to draw, evenly spread along the line's length."""
    steps = sum(np.abs(np.diff(np.nan_to_num(line), prepend=0)) for line in lines)
    along = np.cumsum(steps)
    if len(along) <= MOST_POINTS:
        return np.arange(len(along))
    picked = np.searchsorted(along, np.linspace(along[0], along[-1], MOST_POINTS))
    return np.unique(np.append(picked.clip(max=len(along) - 1), len(along) - 1))
