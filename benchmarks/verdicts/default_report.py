"""The tables of the default method and of the recommendation, as they stand in docs/methods.md."""

from collections.abc import Iterable
from itertools import chain

import pandas as pd

from assess_core.findings.track_record import LEAST_COVERAGE, most_false_alarms
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.real.populations import RealCell
from benchmarks.verdicts.real.study import OTHER_METRICS
from benchmarks.verdicts.report import (
    markdown,
    marked,
    mean_of,
    three,
    worst_alarms,
    worst_coverage,
)
from benchmarks.verdicts.tallies import over_limit
from benchmarks.verdicts.trials import DEFAULT, MEASURED

_width = mean_of("ratio", 2, 1)


def _kept(rate: float) -> str:
    return marked(rate, rate < LEAST_COVERAGE)


def _mean_coverage(rows: pd.DataFrame) -> str:
    return _kept(rows.rate.mean())


def _name(cell: RealCell) -> str:
    scheme = f", {cell.scheme.describe()}" * (cell.scheme != RealCell.scheme)
    return f"{cell.table}, {cell.rows} rows{scheme}{' †' * cell.unseen}"


def _real(table: pd.DataFrame) -> str:
    def line(name: str, rows: pd.DataFrame) -> list[str]:
        gaps, scores = rows[rows.what == "gap"], rows[rows.what == "score"]
        shown = (gaps, _mean_coverage), (gaps, _width), (scores, _mean_coverage), (scores, _width)
        return [name, *(three(*each) for each in shown), three(gaps, worst_coverage)]

    lines = [line(_name(cell), rows) for cell, rows in table.groupby("cell", sort=False)]
    usual = table[[cell.scheme == RealCell.scheme for cell in table.cell]]
    for name, unseen in (("those it was chosen on", False), ("those marked †", True)):
        lines.append(line(f"{DEFAULT}: {name}", usual[[c.unseen == unseen for c in usual.cell]]))
    for learner in ("forest", "boosting", "tuned k-NN", "stump"):
        having = usual[[learner in names for names in usual.learners]]
        lines.append(line(f"{DEFAULT}: wherever {learner} takes part", having))
    head = ["Table", "Coverage of a gap", "Its width", "Coverage of a score", "Its width"]
    return markdown("Real tables", [*head, "Coverage of the worst pair"], lines)


def _other_metrics(table: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> list[str]:
        by_cell = rows.groupby("cell", sort=False).rate.mean()
        return [f"{_kept(by_cell.mean())} ({_kept(by_cell.min())})", f"{rows.ratio.median():.2f}"]

    def line(metric: str) -> list[str]:
        rows = table[table.metric == metric]
        parts = (figures(rows[rows.what == what]) for what in ("gap", "score"))
        return [METRICS[metric].title, str(rows.cell.nunique()), *chain(*parts)]

    head = ["Metric", "Cells", "Coverage of a gap (worst cell)", "Median width", "Of a score"]
    return markdown("Other metrics", [*head, "Median width"], map(line, OTHER_METRICS))


def _schemes(table: pd.DataFrame) -> str:
    def line(scheme: str, rows: pd.DataFrame) -> list[str]:
        null = rows[(rows.what == "verdict") & rows.null]
        parts = [rows[rows.what == what] for what in ("gap", "score")]
        figures = (three(part, show) for part in parts for show in (worst_coverage, _width))
        return [scheme, str(null.cell.nunique()), three(null, worst_alarms), *figures]

    head = ["Scheme", "Null cells", "Worst false alarms", "Worst coverage of a gap", "Its width"]
    lines = (line(*each) for each in table.groupby("scheme", sort=False))
    return markdown("Simulated data", [*head, "Of a score", "Its width"], lines)


def _cells(table: pd.DataFrame) -> str:
    def rate(rows: pd.DataFrame) -> str:
        missed = rows.null.all() and over_limit(rows).any()
        return f"{marked(rows.rate.mean(), missed)} ± {100 * rows.error.mean():.1f}"

    default = table[table.scheme == DEFAULT].sort_values("null", ascending=False, kind="stable")
    lines = (
        [
            f"{name}{' †' * bool(rows.unseen.all())}",
            "false alarms" if rows.null.all() else "power",
            three(rows[rows.what == "verdict"], rate),
            three(rows[rows.what == "gap"], _width),
        ]
        for name, rows in default.groupby("cell", sort=False)
    )
    return markdown(
        f"{DEFAULT}, cell by cell", ["Cell", "Rate", "Its value", "Width of a gap"], lines
    )


def _choices(simulated: pd.DataFrame, real: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> list[str]:
        worst = (_kept(rows[column].min()) for column in ("best_contends", "within_regret"))
        return [*worst, f"{rows.contenders.mean():.1f}"]

    lines = []
    for (design, count), rows in simulated.groupby(["design", "learners"], sort=False):
        (null,) = rows[~rows.ahead].itertuples()
        alarms = marked(null.winners, null.winners > most_false_alarms(null.datasets))
        lines.append([design, str(count), *figures(rows), alarms])
    choices = real[real.what == "choice"]
    for name, main in (("accuracy, F1 and AUC", True), ("other metrics", False)):
        rows = choices[choices.metric.isin(MEASURED) == main]
        counts = " to ".join(
            dict.fromkeys(str(pick(map(len, rows.learners))) for pick in (min, max))
        )
        lines.append([f"Real tables, {name}", counts, *figures(rows), "–"])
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


def tables(
    simulated: pd.DataFrame,
    real: pd.DataFrame,
    choices: pd.DataFrame,
    checks: Iterable[tuple[Cell, str, dict[str, Floats]]],
) -> str:
    parts = _real(real), _other_metrics(real), _schemes(simulated), _choices(choices, real)
    return "\n".join([*parts, _cells(simulated), _sizes(checks)])
