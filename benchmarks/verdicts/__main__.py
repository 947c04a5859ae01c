"""Run the study with `python -m benchmarks.verdicts`. Stop it at any time; it resumes."""

import json
from functools import partial
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from assess_core.findings.track_record import STORED
from benchmarks.verdicts import report, sizes, study, tallies
from benchmarks.verdicts.cells import CELLS
from benchmarks.verdicts.trials import FAMILIES

PAGE = study.HERE.parents[1] / "docs" / "methods.md"
SEED = 1  # the defaults were chosen on seed 0


@click.command()
@click.option("--seed", default=SEED, show_default=True)
@click.option("--share", default=1.0, type=click.FloatRange(0.1, 1), help="Of the data sets.")
@click.option("--cache", type=click.Path(path_type=Path), help="Where finished pieces are kept.")
@click.option("--store", is_flag=True, help="Rewrite the stored results and the page's tables.")
def main(seed: int, share: float, cache: Path | None, store: bool) -> None:
    """Measure the false alarms, coverage and power of every scheme and test."""
    cache = cache or study.default_cache()
    with threadpool_limits(1):  # the arrays are small, so threads would only wait
        table = study.run_study(CELLS, FAMILIES, seed, share, cache)
        checks = [
            (*case, study.kept(cache / f"{seed}-size-{n}.npz", partial(sizes.check, *case, seed)))
            for n, case in enumerate(sizes.CASES)
        ]
    table.to_csv(cache / f"{seed}-every-figure.csv", index=False)
    text = report.tables(table, checks)
    click.echo(f"{text}\nEvery figure, with its simulation error, is in {cache}.")
    if store:
        results = json.dumps(tallies.stored_results(table), separators=(",", ":"), sort_keys=True)
        STORED.write_text(f"{results}\n", encoding="utf-8", newline="\n")
        page = report.with_tables(PAGE.read_text(encoding="utf-8"), text)
        PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
