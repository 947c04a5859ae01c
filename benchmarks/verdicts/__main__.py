"""Run the study with `python -m benchmarks.verdicts`. Stop it at any time; it resumes."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
from threadpoolctl import threadpool_limits

from assess_core.findings.inference.track_record import STORED
from benchmarks.verdicts import default_report, report, ruling_out, sizes, study, tallies
from benchmarks.verdicts.cells import CELLS
from benchmarks.verdicts.choices import run_choices
from benchmarks.verdicts.real import report as real_report
from benchmarks.verdicts.real.populations import REAL_CELLS
from benchmarks.verdicts.real.study import run_real
from benchmarks.verdicts.related import run_related
from benchmarks.verdicts.trials import FAMILIES, MEASURED, REPEATS

PAGE = Path(__file__).with_name("README.md")
SEED = 1  # the defaults were chosen on seed 0


Part = tuple[str, dict[str, Any]]  # its tables, and what it adds to the track record


def _real(seed: int, share: float, cache: Path) -> Part:
    table = run_real(REAL_CELLS, cache)
    table.assign(cell=[cell.key for cell in table.cell]).to_csv(cache / "real.csv", index=False)
    return real_report.tables(table), {}


def _related(seed: int, share: float, cache: Path) -> Part:
    table = run_related(seed, share, cache)
    table.to_csv(cache / f"{seed}-related.csv", index=False)
    alone = table[~table.folds & table.metric.isin(MEASURED)]
    tested = alone.what == "verdict"
    named = alone.assign(design="grouped", test=tested, what=alone.what.mask(tested, "grouped_t"))
    return default_report.related_tables(table), tallies.stored_results(named)


def _advice(seed: int, share: float, cache: Path) -> Part:
    checks = [
        (*case, study.kept(cache / f"{seed}-size-{n}.npz", partial(sizes.check, *case, seed)))
        for n, case in enumerate(sizes.CASES)
    ]
    return default_report.advice_tables(run_choices(seed, share, cache), checks), {}


def _simulated(family: str, seed: int, share: float, cache: Path) -> Part:
    table = study.run_study(CELLS, [family], seed, share, cache)
    table.to_csv(cache / f"{seed}-{family}.csv", index=False)
    if family == REPEATS:
        return default_report.tables(table), tallies.stored_results(table, "coverage_by_influence")
    # The record of the test over groups comes from the part that is made for it.
    return report.tables(table), tallies.stored_results(table[table.design != "grouped"])


PARTS: dict[str, Callable[[int, float, Path], Part]] = {
    "real": _real,
    "related": _related,
    "advice": _advice,
    "ruling": lambda seed, share, cache: (ruling_out.table(seed, share), {}),
    **{family: partial(_simulated, family) for family in (REPEATS, *FAMILIES)},
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--seed", default=SEED, show_default=True)
@click.option("--share", default=1.0, type=click.FloatRange(0.1, 1), help="Of the data sets.")
@click.option("--cache", type=click.Path(path_type=Path), help="Where finished pieces are kept.")
@click.option("--store", is_flag=True, help="Rewrite the stored results and the page's tables.")
def main(parts: tuple[str, ...], seed: int, share: float, cache: Path | None, store: bool) -> None:
    """Measure the false alarms, coverage, width and power in these parts, or in all of them."""
    cache = cache or study.default_cache()
    for part in parts or PARTS:
        with threadpool_limits(1):  # the arrays are small, so threads would only wait
            text, results = PARTS[part](seed, share, cache)
        click.echo(f"{text}\nEvery figure is in {cache}.")
        if store:
            results = tallies.merged(json.loads(STORED.read_text(encoding="utf-8")), results)
            stored = json.dumps(results, separators=(",", ":"), sort_keys=True)
            STORED.write_text(f"{stored}\n", encoding="utf-8", newline="\n")
            page = report.with_tables(PAGE.read_text(encoding="utf-8"), part, text)
            PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
