"""Runs the benchmarks named, or all but the slowest. Exits with 1 if a target is missed."""

import platform
import sys
import time

import click
import psutil
from threadpoolctl import threadpool_info

from assess_core.experiment.evaluation import current_versions
from benchmarks.speed import classroom, fits, growth, intervals, own_table
from benchmarks.speed.timing import Stopwatch

BENCHMARKS = {
    each.__name__: each
    for each in (
        fits.light,
        fits.nested_knn,
        fits.nested_adaboost,
        fits.heavy,
        fits.weka,
        own_table.own_table,
        own_table.forecasts,
        intervals.delong,
        intervals.f1_bootstrap,
        growth.growth,
        classroom.first_page,
        classroom.sliders,
        classroom.example,
        classroom.same_example,
        classroom.provisional,
        classroom.seeds,
        classroom.waves,
    )
}
ONLY_BY_NAME = ("seeds", "waves")  # each takes minutes


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--rounds", default=5, help="The runs behind a median; slow ones stop at 3.")
@click.option("--cpu", is_flag=True, help="Use CPU time where one process does the work.")
def main(names: tuple[str, ...], rounds: int, cpu: bool) -> None:
    kernels = {each.get("architecture") for each in threadpool_info()} - {None}
    print(", ".join(f"{name} {version}" for name, version in current_versions().items()))
    print(f"{platform.system()}, {psutil.cpu_count()} cores, BLAS kernel {', '.join(kernels)}")
    watch, met = Stopwatch(rounds, time.process_time if cpu else time.perf_counter), True
    for name in names or [name for name in BENCHMARKS if name not in ONLY_BY_NAME]:
        for row in BENCHMARKS[name](watch):
            print(row, flush=True)
            met &= row.met
    sys.exit(not met)


main()
