"""The tables of the defaults on simulated data, as they stand in the study's README.md."""

from collections.abc import Iterable

import pandas as pd

from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.real.study import OTHER_METRICS
from benchmarks.verdicts.report import (
    coverage,
    markdown,
    marked,
    mean_of,
    three,
    worst_alarms,
    worst_coverage,
)
from benchmarks.verdicts.tallies import most_false_alarms, over_limit
from benchmarks.verdicts.trials import DEFAULT, SHORTER

_width = mean_of("ratio", 2, 1)


def _schemes(table: pd.DataFrame) -> str:
    def line(scheme: str, rows: pd.DataFrame) -> list[str]:
        null = rows[(rows.what == "verdict") & rows.null]
        parts = [rows[rows.what == what] for what in ("gap", "score")]
        figures = (three(part, show) for part in parts for show in (worst_coverage, _width))
        return [scheme, str(null.cell.nunique()), three(null, worst_alarms), *figures]

    head = ["Scheme", "Null cells", "Worst false alarms", "Worst coverage of a gap", "Its width"]
    names = table.scheme + table.cell.map(lambda name: ", with groups" if "groups" in name else "")
    lines = (line(*each) for each in table.groupby(names, sort=False))
    return markdown("Each repeated scheme", [*head, "Of a score", "Its width"], lines)


def _rate(rows: pd.DataFrame) -> str:
    """Of false alarms in a null cell, and otherwise the power."""
    return marked(rows.rate.mean(), rows.null.all() and over_limit(rows).any())


def _cells(table: pd.DataFrame) -> str:
    verdicts = table[table.what == "verdict"].sort_values("null", ascending=False, kind="stable")
    lines = (
        [
            f"{name} †" if rows.unseen.all() else name,
            "false alarms" if rows.null.all() else "power",
            *(three(rows[rows.scheme == scheme], _rate) for scheme in (DEFAULT, SHORTER)),
        ]
        for name, rows in verdicts.groupby("cell", sort=False)
    )
    return markdown("Cell by cell", ["Cell", "Rate", DEFAULT, SHORTER], lines)


def _choices(simulated: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> list[str]:
        worst = (coverage(rows[column].min()) for column in ("best_contends", "within_regret"))
        return [*worst, f"{rows.contenders.mean():.1f}"]

    lines = []
    for (design, count), rows in simulated.groupby(["design", "learners"], sort=False):
        (null,) = rows[~rows.ahead].itertuples()
        alarms = marked(null.winners, null.winners > most_false_alarms(null.datasets))
        lines.append([design, str(count), *figures(rows), alarms])
    head = [
        "Design",
        "Learners",
        "Best is a contender, at worst",
        "Loss within the regret, at worst",
    ]
    return markdown("The recommendation", [*head, "Contenders", "Any false alarm"], lines)


def _sizes(checks: Iterable[tuple[Cell, str, dict[str, Floats]]]) -> str:
    lines = (
        [cell.name, scheme, f"{found['rows']:.0f}"]
        + [f"{100 * found[key]:.1f}" for key in ("gap", "detectable", "power")]
        for cell, scheme, found in checks
    )
    head = ["Cell", "Scheme", "Rows advised", "True gap at that size", "Gap said to be in reach"]
    return markdown("The advice of an undecided verdict, for accuracy", [*head, "Found"], lines)


def tables(simulated: pd.DataFrame) -> str:
    return "\n".join([_schemes(simulated), _cells(simulated)])


def advice_tables(
    choices: pd.DataFrame, checks: Iterable[tuple[Cell, str, dict[str, Floats]]]
) -> str:
    return "\n".join([_choices(choices), _sizes(checks)])


def related_tables(table: pd.DataFrame) -> str:
    def cell(name: str, rows: pd.DataFrame) -> list[str]:
        verdicts, gaps, scores = (rows[rows.what == what] for what in ("verdict", "gap", "score"))
        rate = three(verdicts, _rate) + ("" if rows.null.all() else " (power)")
        shown = (gaps, worst_coverage), (gaps, _width), (scores, worst_coverage)
        return [name, rate, *(three(*each) for each in shown)]

    def metric(key: str) -> list[str]:
        rows = table[table.metric == key]
        null = rows[(rows.what == "verdict") & rows.null]
        parts = [rows[rows.what == what] for what in ("gap", "score")]
        return [
            METRICS[key].title,
            f"{100 * null.rate.mean():.1f} ({worst_alarms(null)})",
            *(f"{coverage(part.rate.mean())} ({worst_coverage(part)})" for part in parts),
        ]

    head = ["Cell", "False alarms", "Coverage of a gap", "Its width", "Coverage of a score"]
    cells = markdown("Each cell", head, (cell(*each) for each in table.groupby("cell", sort=False)))
    head = ["Metric", "False alarms (worst cell)", "Coverage of a gap", "Of a score"]
    return "\n".join([cells, markdown("Other metrics", head, map(metric, OTHER_METRICS))])
