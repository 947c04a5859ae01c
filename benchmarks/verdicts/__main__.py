"""Run the study with `python -m benchmarks.verdicts`. Stop it at any time; it resumes."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click
from threadpoolctl import threadpool_limits

from assess_core.findings.track_record import STORED
from benchmarks.verdicts import default_report, report, sizes, study, tallies
from benchmarks.verdicts.cells import CELLS
from benchmarks.verdicts.choices import run_choices
from benchmarks.verdicts.real.populations import REAL_CELLS
from benchmarks.verdicts.real.study import run_real
from benchmarks.verdicts.trials import FAMILIES, REPEATS

PAGE = study.HERE.parents[1] / "docs" / "methods.md"
SEED = 1  # the defaults were chosen on seed 0


def _default(seed: int, share: float, cache: Path) -> tuple[str, dict[str, Any]]:
    simulated = study.run_study(CELLS, [REPEATS], seed, share, cache)
    real, choices = run_real(REAL_CELLS, share, cache), run_choices(seed, share, cache)
    checks = [
        (*case, study.kept(cache / f"{seed}-size-{n}.npz", partial(sizes.check, *case, seed)))
        for n, case in enumerate(sizes.CASES)
    ]
    simulated.to_csv(cache / f"{seed}-default.csv", index=False)
    real.assign(cell=[cell.key for cell in real.cell]).to_csv(cache / "real.csv", index=False)
    text = default_report.tables(simulated, real, choices, checks)
    return text, tallies.stored_results(simulated, "coverage_by_influence")


def _others(seed: int, share: float, cache: Path) -> tuple[str, dict[str, Any]]:
    table = study.run_study(CELLS, FAMILIES, seed, share, cache)
    table.to_csv(cache / f"{seed}-others.csv", index=False)
    return report.tables(table), tallies.stored_results(table)


PARTS = {"default": _default, "others": _others}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--seed", default=SEED, show_default=True)
@click.option("--share", default=1.0, type=click.FloatRange(0.1, 1), help="Of the data sets.")
@click.option("--cache", type=click.Path(path_type=Path), help="Where finished pieces are kept.")
@click.option("--store", is_flag=True, help="Rewrite the stored results and the page's tables.")
def main(parts: tuple[str, ...], seed: int, share: float, cache: Path | None, store: bool) -> None:
    """Measure the false alarms, coverage, width and power of the default, the others, or both."""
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
