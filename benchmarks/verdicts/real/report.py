"""The tables of the study on real data, as they stand in the study's README.md."""

from collections.abc import Callable
from itertools import chain

import pandas as pd

from assess_core.stats.metrics import METRICS
from benchmarks.verdicts.real.populations import RealCell
from benchmarks.verdicts.real.study import OTHER_METRICS
from benchmarks.verdicts.report import coverage, markdown, three, worst_coverage
from benchmarks.verdicts.tallies import LEAST_COVERAGE
from benchmarks.verdicts.trials import MEASURED


def _scheme(cell: RealCell) -> str:
    words = cell.scheme.describe().replace(" cross-validation", "")
    name = words[0].upper() + words[1:]
    return f"{name}, with groups" if cell.groups else name


def _name(cell: RealCell) -> str:
    name = f"{cell.table}, {cell.rows} rows"
    if cell.groups:
        name += f" in {cell.groups} unequal groups" if cell.unequal else f" in {cell.groups} groups"
    return f"{name} †" if cell.unseen else name


def _over_cells(pick: str) -> Callable[[pd.DataFrame], str]:
    return lambda rows: coverage(rows.groupby("cell", sort=False).rate.mean().agg(pick))


def _width(rows: pd.DataFrame) -> str:
    return f"{rows.groupby('cell', sort=False).ratio.mean().median():.2f}"


def _schemes(table: pd.DataFrame, what: str, title: str) -> str:
    def line(name: str, rows: pd.DataFrame) -> list[str]:
        shown = _over_cells("mean"), _over_cells("min"), _width, worst_coverage
        return [name, str(rows.cell.nunique()), *(three(rows, show) for show in shown)]

    table = table[table.what == what]
    lines = [line(*each) for each in table.groupby(table.cell.map(_scheme), sort=False)]
    lines.append(line("All the cells marked †", table[[cell.unseen for cell in table.cell]]))
    single = f"Worst {'pair' if what == 'gap' else 'learner'}"
    return markdown(title, ["Scheme", "Cells", "Coverage", "Worst cell", "Width", single], lines)


def _other_metrics(table: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> list[str]:
        return [f"{_over_cells('mean')(rows)} ({_over_cells('min')(rows)})", _width(rows)]

    def line(metric: str) -> list[str]:
        rows = table[table.metric == metric]
        parts = (figures(rows[rows.what == what]) for what in ("gap", "score"))
        return [METRICS[metric].title, str(rows.cell.nunique()), *chain(*parts)]

    head = ["Metric", "Cells", "Coverage of a gap (worst cell)", "Width", "Of a score", "Width"]
    return markdown("Other metrics", head, map(line, OTHER_METRICS))


def _second_looks(table: pd.DataFrame) -> str:
    again = table[table.second_look & (table.what != "choice")]
    if again.empty:
        return f"No cell was under {LEAST_COVERAGE:.0%}, so none was measured again.\n"
    lines = (
        [_name(cell), _scheme(cell), METRICS[metric].title]
        + [coverage(rows[rows.what == what].rate.mean()) for what in ("gap", "score")]
        for (cell, metric), rows in again.groupby(["cell", "metric"], sort=False)
    )
    head = ["Table", "Scheme", "Metric", "Coverage of a gap", "Of a score"]
    return markdown(f"Cells under {LEAST_COVERAGE:.0%} at first, measured again", head, lines)


def _choices(table: pd.DataFrame) -> str:
    choices = table[table.what == "choice"]
    lines = (
        [name]
        + [
            f"{coverage(rows[column].mean())} ({coverage(rows[column].min())})"
            for column in ("best_contends", "within_regret")
        ]
        for name, main in (("Accuracy, F1 and AUC", True), ("The others", False))
        for rows in [choices[choices.metric.isin(MEASURED) == main]]
    )
    head = ["Metrics", "Best is a contender (worst cell)", "Loss within the regret (worst cell)"]
    return markdown("The recommendation on real tables", head, lines)


def tables(table: pd.DataFrame) -> str:
    kinds = ("gap", "Intervals of a gap"), ("score", "Intervals of a score")
    parts = [_schemes(table, *kind) for kind in kinds]
    return "\n".join([*parts, _other_metrics(table), _second_looks(table), _choices(table)])
