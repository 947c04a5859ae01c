"""Draws a chart for paper with Matplotlib, so that it needs no browser. No text is markup."""

import io
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from threading import Lock
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from assess_core.output.characters import for_xml
from assess_core.output.charts.kinds import (
    NEUTRAL,
    Axis,
    Band,
    Bars,
    ChartData,
    Forest,
    HeatMap,
    Look,
    Plot,
    ReferenceLine,
    Series,
    name_height,
    named_axis,
    text_width,
    wrapped,
)

DPI = 300
# In inches. Past the tallest, a PNG would take too much memory.
_WIDTH, _SQUARE, _NARROWEST, _TALLEST, _WIDEST_CELL = 6.4, 3.3, 2.2, 100, 1.1
_POINTS_A_PIXEL, _INK = 0.58, "#1f2a30"
_FRAME = 100  # of a chart's pixels, those that its axes and margins take
_LEGEND_WIDTH, _NAME_WIDTH = 70, 44  # in characters
_MARKERS = {
    "circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "x": "X", "star": "*",
    "triangle-down": "v",
}  # fmt: skip
_DASHES: dict[str, Any] = {
    "solid": "-", "dash": (0, (3.5, 1.8)), "dot": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)), "longdash": (0, (9, 2.5)),
}  # fmt: skip
# The first that is installed and has a letter draws it.
_FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Nirmala UI", "Arial Unicode MS", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
)
_lock = Lock()  # Matplotlib's settings are global


@cache
def _settings() -> dict[str, Any]:
    installed = set(get_font_names())
    return {
        "text.parse_math": False,
        "font.family": [each for each in _FONTS if each in installed],
        "font.size": 9,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "axes.axisbelow": True,
        "grid.color": "#e6e8ea",
        "svg.fonttype": "none",  # text stays editable, as it does with the next
        "pdf.fonttype": 42,
    }


def _colour(look: Look) -> tuple[str, float]:
    return look.colour, look.opacity


def _line(look: Look) -> dict[str, Any]:
    width = look.width * _POINTS_A_PIXEL
    return {"color": _colour(look), "linestyle": _DASHES[look.dash], "linewidth": width}


def _label(axes: Axes, text: str, at: Any, side: str, **more: Any) -> None:
    right, up = ("right" in side) - ("left" in side), ("top" in side) - ("bottom" in side)
    axes.annotate(
        for_xml(text),
        at,
        (4 * right, 4 * up),
        textcoords="offset points",
        ha=("center", "left", "right")[right],
        va=("center", "bottom", "top")[up],
        annotation_clip=False,
        **{"fontsize": 8, **more},
    )


def _series(axes: Axes, series: Series, *, marked: bool) -> Any:
    """A `marked` line has symbols along it, since its dashes would not tell it apart in grey."""
    look, joined = series.look, series.style in ("line", "steps", "line and points")
    drawn: dict[str, Any] = _line(look) | {
        "markerfacecolor": "white" if look.hollow else _colour(look)
    }
    if "points" in series.style and series.sizes is None:
        drawn |= {"marker": _MARKERS[look.symbol], "markersize": look.size * _POINTS_A_PIXEL}
    elif joined and marked:
        drawn |= {"marker": _MARKERS[look.symbol], "markersize": 4, "markevery": 0.15}
    drawn |= {} if joined else {"linestyle": "none"}
    steps = "steps-pre" if series.style == "steps" else "default"
    bars: dict[str, Any] = {
        "color": _colour(look),
        "linewidth": 0.7 if joined else drawn["linewidth"],
    }
    if series.x_interval:
        axes.hlines(series.y, *series.x_interval, **bars)
    if series.y_interval:
        axes.vlines(series.x, *series.y_interval, **bars)
    if series.sizes is not None:
        areas = (np.asarray(series.sizes) * _POINTS_A_PIXEL) ** 2
        axes.scatter(series.x, series.y, areas, color=_colour(look), marker=_MARKERS[look.symbol])
    for x, y, text in zip(series.x, series.y, series.labels, strict=False):
        _label(axes, text, (x, y), series.label_side)
    return axes.plot(series.x, series.y, drawstyle=steps, **drawn)[0]


def _bars(axes: Axes, bars: Bars) -> Any:
    draw: Any = axes.barh if bars.horizontal else axes.bar
    drawn = draw(bars.places, bars.lengths, color=_colour(bars.look))
    if bars.labels:
        axes.bar_label(drawn, list(map(for_xml, bars.labels)), padding=3, fontsize=8)
        axes.margins(0.15)
    return drawn


def _heat_map(axes: Axes, grid: HeatMap) -> None:
    rows, columns = grid.values.shape
    axes.pcolormesh(
        np.arange(columns + 1) - 0.5 if grid.x is None else grid.x,
        np.arange(rows + 1) - 0.5 if grid.y is None else grid.y,
        grid.values,
        cmap=LinearSegmentedColormap.from_list("", [to_rgba(_colour(e)) for e in grid.shades]),
        vmin=0,
        vmax=len(grid.shades) - 1,
        edgecolors="white" if any(grid.gaps) else "none",
        rasterized=not any(grid.gaps),
    )
    for (row, column), text in grid.labels.items():
        _label(axes, text, (column, row), "centre", fontsize=grid.label_size * _POINTS_A_PIXEL)
    axes.spines[:].set_visible(False)


def _reference(axes: Axes, line: ReferenceLine) -> None:
    upright = line.axis == "x"
    if line.to is not None:
        shade = axes.axvspan if upright else axes.axhspan
        shade(line.at, line.to, color=_colour(line.look), linewidth=0, zorder=0)
    else:
        (axes.axvline if upright else axes.axhline)(line.at, **_line(line.look))
    if line.label and upright:
        _label(axes, line.label, (line.at, 1), "top", xycoords=("data", "axes fraction"))
    elif line.label:
        side = f"{line.label_side} left"
        _label(axes, line.label, (1, line.at), side, xycoords=("axes fraction", "data"))


def _axis(axes: Axes, letter: str, axis: Axis) -> None:
    own, set_limits = getattr(axes, f"{letter}axis"), getattr(axes, f"set_{letter}lim")
    title = axis.title.replace(",\n", ", ") if letter == "x" else axis.title
    own.set_label_text(for_xml(wrapped(title, _LEGEND_WIDTH if letter == "x" else _NAME_WIDTH)))
    if axis.log:
        getattr(axes, f"set_{letter}scale")("log")
        own.set_minor_locator(NullLocator())
    else:
        own.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if axis.names:
        own.set_ticks(range(len(axis.names)), list(map(for_xml, axis.names)))
        own.set_tick_params(length=0)
    else:
        scale, sign = (100, "%") if axis.percent else (1, "")
        words = FuncFormatter(lambda at, _: f"{at * scale + 0.0:,.10g}{sign}".replace("-", "−"))
        own.set_major_formatter(words)
        if axis.ticks is not None:
            own.set_ticks(axis.ticks)
    low, high = own.get_view_interval()
    low = min(low, 0) if axis.from_zero else low
    set_limits(axis.limits or ((max(low, -0.01), min(high, 1.01)) if axis.percent else (low, high)))
    own.grid(axis.grid)
    if axis.on_top:
        own.tick_top()
        own.set_label_position("top")
        own.set_tick_params(length=0)


def _marks(axes: Axes, plot: Plot) -> dict[str, Any]:
    """Returns the entries of the legend."""
    lines = {
        each.name: each.look.dash
        for each in plot.marks
        if isinstance(each, Series) and each.name and each.style in ("line", "steps")
    }
    marked, entries = max(Counter(lines.values()).values(), default=0) > 1, dict[str, Any]()
    for mark in plot.marks:
        match mark:
            case Series():
                entries.setdefault(
                    mark.name, _series(axes, mark, marked=marked and mark.look.colour != NEUTRAL)
                )
            case Bars():
                entries.setdefault(mark.name, _bars(axes, mark))
            case Band():
                shade = mark.colour, mark.opacity
                axes.fill_between(mark.x, mark.low, mark.high, color=shade, linewidth=0)
            case HeatMap():
                _heat_map(axes, mark)
            case ReferenceLine():
                _reference(axes, mark)
    return {name: each for name, each in entries.items() if name and plot.legend != "none"}


def _inches(texts: Iterable[str]) -> float:
    """The width of the widest."""
    return max(map(text_width, texts), default=0) * _POINTS_A_PIXEL / 64


def _as_plot(forest: Forest) -> Plot:
    """Closer than on a screen, since its figures stand in a column beside it."""
    names = named_axis([row.name for row in forest.rows], _NAME_WIDTH, down=True)
    points = (
        Series([row.value], [at], row.look, style="points", x_interval=([row.low], [row.high]))
        for at, row in enumerate(forest.rows)
    )
    height = _FRAME + len(forest.rows) * (name_height(names) - 4)
    return Plot(forest.axis, names, [*points, *forest.marks], height)


def _numbered(plot: Plot) -> Plot:
    """Where a grid's names do not fit over its columns, those repeat the numbers of its rows."""
    cell = min((_WIDTH - _inches(plot.y.names)) / max(len(plot.x.names), 1), _WIDEST_CELL)
    if not plot.y.names or _inches(plot.x.names) <= cell or plot.x.names[0] == "1":
        return plot
    rows = [f"{at + 1}. {' '.join(name.split())}" for at, name in enumerate(plot.y.names)]
    columns = [*(str(at + 1) for at in range(len(rows))), *plot.x.names[len(rows) :]]
    y = replace(plot.y, names=[wrapped(each, _NAME_WIDTH) for each in rows])
    height = max(plot.height, _FRAME + len(rows) * (name_height(y) - 12))
    return replace(plot, x=replace(plot.x, names=columns), y=y, height=height)


def _size(plot: Plot, beside: float, entries: int) -> tuple[float, float]:
    """Of the marks' area. The figure is cut to what stands around that."""
    width = max(_WIDTH - beside - (_inches(plot.y.names) or 0.6), _NARROWEST)
    pixels = plot.height - _FRAME - 22 * entries * (plot.legend == "below")
    height = min(max(pixels * _POINTS_A_PIXEL / 72, 0.3), _TALLEST)
    for grid in (each for each in plot.marks if isinstance(each, HeatMap)):
        width = min(width, _WIDEST_CELL * grid.values.shape[1])
        height = min(height, max(_WIDEST_CELL / 2, name_height(plot.y) / 120) * len(grid.values))
    if plot.square and plot.x.limits and plot.y.limits:
        return _SQUARE, _SQUARE * np.ptp(plot.y.limits) / np.ptp(plot.x.limits)
    return width, height


def _figure(chart: ChartData) -> Figure:
    plot, rows = (
        (_as_plot(chart), chart.rows) if isinstance(chart, Forest) else (_numbered(chart), ())
    )
    axes = (figure := Figure()).add_axes((0, 0, 1, 1))
    entries = _marks(axes, plot)
    _axis(axes, "x", plot.x)
    _axis(axes, "y", plot.y)
    for at, row in enumerate(rows):
        _label(axes, row.in_full, (1, at), "right", xycoords=("axes fraction", "data"))
    width, height = _size(plot, _inches(row.in_full for row in rows), len(entries))
    figure.set_size_inches(width, height)
    if _inches(plot.x.names) * len(plot.x.names) > width:
        axes.tick_params("x", labelrotation=90)
    if entries:
        names = [for_xml(wrapped(name, _LEGEND_WIDTH)) for name in entries]
        around: Any = axes.get_tightbbox()
        foot = 0.5, around.transformed(axes.transAxes.inverted()).y0
        columns = min(max(int((width + 1.2) / (_inches(names) + 0.5)), 1), 3)
        axes.legend(
            entries.values(), names, loc="upper center", bbox_to_anchor=foot, ncols=columns,
            handlelength=3.5, fontsize=8,
        )  # fmt: skip
    return figure


def printed(chart: ChartData, image_format: str = "png") -> bytes:
    """As PNG, SVG or PDF, whatever settings the user has for Matplotlib."""
    with _lock, matplotlib.style.context(["default", _settings()]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of a letter that no font here has
        stream, figure = io.BytesIO(), _figure(chart)
        figure.savefig(stream, format=image_format, dpi=DPI, bbox_inches="tight", pad_inches=0.05)
    return stream.getvalue()
