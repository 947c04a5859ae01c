"""The tables of every scheme and test, as they stand in the study's README.md."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from assess_core.findings.inference.catalogue import TESTS
from benchmarks.verdicts.tallies import LEAST_COVERAGE, over_limit
from benchmarks.verdicts.trials import (
    ABOUT_ALGORITHMS,
    ABOUT_MODELS,
    BASELINE,
    MEASURED,
    TWO_SAMPLES,
)

_DESIGNS = {
    "repeated_kfold": "Repeated k-fold",
    "kfold": "k-fold",
    "5x2": "5×2",
    "resampled": "Repeated hold-out",
    "loo": "Leave-one-out",
    "samples": "Independent samples",
    "single": "One sample",
    "grouped": "Leave-one-out of groups",
    "unpaired": "Two samples",
}


def markdown(title: str, head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [head, ["---"] * len(head), *lines]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def three(rows: pd.DataFrame, show: Callable[[pd.DataFrame], str]) -> str:
    """Accuracy, F1 and AUC side by side."""
    parts = (rows[rows.metric == metric] for metric in MEASURED)
    return " / ".join(show(part) if len(part) else "–" for part in parts)


def marked(rate: float, missed: bool) -> str:
    return f"**{100 * rate:.1f}**" if missed else f"{100 * rate:.1f}"


def worst_alarms(rows: pd.DataFrame) -> str:
    return marked(rows.rate.max(), over_limit(rows).any())


def coverage(rate: float) -> str:
    return marked(rate, rate < LEAST_COVERAGE)


def worst_coverage(rows: pd.DataFrame) -> str:
    return coverage(rows.rate.min())


def mean_of(column: str, decimals: int, scale: int = 100) -> Callable[[pd.DataFrame], str]:
    return lambda rows: f"{scale * rows[column].mean():.{decimals}f}"


def _schemes(table: pd.DataFrame) -> str:
    power = table[(table.what == "verdict") & ~table.null]
    baseline = power[power.scheme == BASELINE].set_index(["cell", "metric"]).rate

    def ratio(rows: pd.DataFrame) -> str:
        same_cells = baseline[list(zip(rows.cell, rows.metric, strict=True))]
        return f"{rows.rate.sum() / same_cells.sum():.2f}"

    # Widths are compared on the cells that every scheme ran.
    schemes_run = table.groupby("cell").scheme.transform("nunique")
    shared = table[schemes_run == schemes_run.max()]

    def line(scheme: str) -> list[str]:
        rows, alike = table[table.scheme == scheme], shared[shared.scheme == scheme]
        null = rows[(rows.what == "verdict") & rows.null]
        return [
            scheme,
            str(null.cell.nunique()),
            three(null, worst_alarms),
            three(power[power.scheme == scheme], ratio) if scheme in ABOUT_ALGORITHMS else "–",
            *(three(rows[rows.what == what], worst_coverage) for what in ("score", "gap")),
            *(three(alike[alike.what == what], mean_of("width", 0)) for what in ("score", "gap")),
        ]

    head = ["Scheme", "Null cells", "Worst false alarms", "Power, times 10-fold's"]
    head += ["Worst coverage of a score", "of a gap", "Mean width of a score", "of a gap"]
    run = set(table.scheme)
    lines = (line(name) for name in (*ABOUT_ALGORITHMS, *ABOUT_MODELS, TWO_SAMPLES) if name in run)
    return markdown("Each scheme", head, lines)


def _tests(table: pd.DataFrame) -> str:
    null = table[table.test & table.null]
    lines = (
        [name, test.title, f"`{key}`", three(rows, worst_alarms), three(rows, mean_of("rate", 1))]
        for design, name in _DESIGNS.items()
        for key, test in TESTS.items()
        if len(rows := null[(null.design == design) & (null.what == key)])
    )
    head = ["Design", "Test", "Key", "Worst false alarms", "Mean"]
    return markdown("Every test on offer", head, lines)


def tables(table: pd.DataFrame) -> str:
    return "\n".join([_schemes(table), _tests(table)])


def with_tables(page: str, part: str, text: str) -> str:
    start, end = f"<!-- {part}: start -->", f"<!-- {part}: end -->"
    return f"{page[: page.index(start)]}{start}\n\n{text}\n{page[page.index(end) :]}"
