"""The study's tables, as they stand in docs/methods.md."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from assess_core.findings.inference.catalogue import TESTS
from assess_core.findings.track_record import LEAST_COVERAGE
from assess_core.stats.results import Floats
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.tallies import over_limit
from benchmarks.verdicts.trials import (
    ABOUT_ALGORITHMS,
    ABOUT_MODELS,
    BASELINE,
    DEFAULT,
    MEASURED,
    TWO_SAMPLES,
)

START, END = "<!-- measured: start -->", "<!-- measured: end -->"
_DESIGNS = {
    "repeated_kfold": "Repeated k-fold",
    "kfold": "k-fold",
    "5x2": "5×2",
    "resampled": "Repeated hold-out",
    "loo": "Leave-one-out",
    "samples": "Independent samples",
    "single": "One sample",
    "grouped": "Groups, one pass",
    "unpaired": "Two samples",
}


def _table(title: str, head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [head, ["---"] * len(head), *lines]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _three(rows: pd.DataFrame, show: Callable[[pd.DataFrame], str]) -> str:
    """Accuracy, F1 and AUC side by side."""
    parts = (rows[rows.metric == metric] for metric in MEASURED)
    return " / ".join(show(part) if len(part) else "–" for part in parts)


def _marked(rate: float, missed: bool) -> str:
    return f"**{100 * rate:.1f}**" if missed else f"{100 * rate:.1f}"


def _alarms(rows: pd.DataFrame) -> str:
    return _marked(rows.rate.max(), over_limit(rows).any())


def _coverage(rows: pd.DataFrame) -> str:
    return _marked(rows.rate.min(), rows.rate.min() < LEAST_COVERAGE)


def _mean(column: str, decimals: int) -> Callable[[pd.DataFrame], str]:
    return lambda rows: f"{100 * rows[column].mean():.{decimals}f}"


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
            f"{scheme} (default)" if scheme == DEFAULT else scheme,
            str(null.cell.nunique()),
            _three(null, _alarms),
            _three(power[power.scheme == scheme], ratio) if scheme in ABOUT_ALGORITHMS else "–",
            *(_three(rows[rows.what == what], _coverage) for what in ("score", "gap")),
            *(_three(alike[alike.what == what], _mean("width", 0)) for what in ("score", "gap")),
        ]

    head = ["Scheme", "Null cells", "Worst false alarms", "Power, times 10-fold's"]
    head += ["Worst coverage of a score", "of a gap", "Mean width of a score", "of a gap"]
    lines = map(line, [*ABOUT_ALGORITHMS, *ABOUT_MODELS, TWO_SAMPLES])
    return _table("Each scheme with its default test and intervals", head, lines)


def _tests(table: pd.DataFrame) -> str:
    null = table[table.test & table.null]
    lines = (
        [name, test.title, f"`{key}`", _three(rows, _alarms), _three(rows, _mean("rate", 1))]
        for design, name in _DESIGNS.items()
        for key, test in TESTS.items()
        if len(rows := null[(null.design == design) & (null.what == key)])
    )
    head = ["Design", "Test", "Key", "Worst false alarms", "Mean"]
    return _table("Every test on offer", head, lines)


def _cells(table: pd.DataFrame) -> str:
    def rate(rows: pd.DataFrame) -> str:
        missed = rows.null.all() and over_limit(rows).any()
        return f"{_marked(rows.rate.mean(), missed)} ± {100 * rows.error.mean():.1f}"

    verdicts = table[table.what == "verdict"].sort_values("null", ascending=False, kind="stable")
    lines = (
        [
            f"{name}{' †' * bool(rows.unseen.all())}",
            "false alarms" if rows.null.all() else "power",
            *(_three(rows[rows.scheme == scheme], rate) for scheme in (DEFAULT, BASELINE)),
        ]
        for name, rows in verdicts.groupby("cell", sort=False)
    )
    return _table("The default scheme, cell by cell", ["Cell", "Rate", DEFAULT, BASELINE], lines)


def _sizes(checks: Iterable[tuple[Cell, str, dict[str, Floats]]]) -> str:
    lines = (
        [cell.name, scheme, f"{found['rows']:.0f}"]
        + [f"{100 * found[key]:.1f}" for key in ("gap", "detectable", "power")]
        for cell, scheme, found in checks
    )
    head = ["Cell", "Scheme", "Rows advised", "True gap at that size", "Gap said to be in reach"]
    return _table("The advice of an undecided verdict, for accuracy", [*head, "Found"], lines)


def tables(table: pd.DataFrame, checks: Iterable[tuple[Cell, str, dict[str, Floats]]]) -> str:
    return "\n".join([_schemes(table), _tests(table), _cells(table), _sizes(checks)])


def with_tables(page: str, text: str) -> str:
    return f"{page[: page.index(START)]}{START}\n\n{text}\n{page[page.index(END) :]}"
