"""Timing two ways of doing the same work, and the rows that the benchmarks print."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median
from typing import Any

import psutil


@dataclass(frozen=True)
class Row:
    """The ratio of two figures, and the bound that it should keep."""

    work: str
    top: float
    bottom: float
    unit: str = "s"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float:
        return self.top / self.bottom

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or float("inf"))

    def __str__(self) -> str:
        bound = "at least" if self.at_least else "at most" if self.at_most else ""
        target = bound and f"{bound} {self.at_least or self.at_most:.3g}"
        figures = f"{self.top:.4g} / {self.bottom:.4g} {self.unit}"
        return (
            f"{self.work:<62}{figures:>24} = {self.ratio:<8.2f}{target:<14}"
            f"{'' if self.met else 'MISSED':<7}load {psutil.getloadavg()[0]:.1f}"
        )


@dataclass(frozen=True)
class Stopwatch:
    rounds: int = 5
    clock: Callable[[], float] = time.perf_counter

    def once(self, work: Callable[[], Any]) -> float:
        gc.collect()  # as R's system.time does, so that no run pays for the last one's garbage
        start = self.clock()
        work()
        return self.clock() - start

    def medians(self, *works: Callable[[], Any], most_rounds: int = 99) -> list[float]:
        """The works take turns, so that a busy moment costs them alike."""
        rounds = [list(map(self.once, works)) for _ in range(min(self.rounds, most_rounds))]
        return list(map(median, zip(*rounds, strict=True)))


def tree_megabytes(process: psutil.Process) -> float:
    """Resident memory of a process and all below it. Shared libraries count in each."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


@contextmanager
def sampled_memory(process: psutil.Process) -> Iterator[list[float]]:
    samples, over = [tree_megabytes(process)], threading.Event()

    def sample() -> None:
        while not over.wait(0.5):
            samples.append(tree_megabytes(process))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        over.set()
