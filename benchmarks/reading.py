"""Time reading and checking a 100 MB CSV, and a workbook, against pandas alone.

Run with `python benchmarks/reading.py`. Each reading is a fresh process, and the best of three
counts. It exits with 1 if Assess takes over 5 times as long, or 1.5 GB of memory.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from assess_core.data.reading.files import read_table
from assess_core.data.training.dataset import make_dataset

SIZE = 100 * 2**20
MOST_TIMES = 5
MOST_MEMORY_GB = 1.5
ROUNDS = 3
WORKBOOK, WORKBOOK_ROWS = "a workbook of 50,000 mixed rows", 50_000


def measurements(rng: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    """Columns of numbers with four decimals."""
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("x")


def mixed(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """Numbers with gaps, counts, categories and dates."""
    frame = measurements(rng, rows, 8).mask(rng.random((rows, 8)) < 0.02)
    frame["visits"] = rng.poisson(4, rows)
    for name in ("colour", "region", "plan"):
        frame[name] = rng.choice([f"{name} {letter}" for letter in "abcdefg"], rows)
    frame["seen"] = np.datetime64("2020-01-01") + rng.integers(0, 2000, rows).astype("m8[D]")
    return frame


# How to make some rows, and the spelling of the file, which pandas is told and Assess is not.
FILES: dict[str, tuple[Callable[[np.random.Generator, int], pd.DataFrame], dict[str, str]]] = {
    "20 columns of numbers": (lambda rng, rows: measurements(rng, rows, 20), {}),
    "numbers, gaps, categories, dates": (mixed, {}),
    "the same, with decimal commas": (mixed, {"sep": ";", "decimal": ","}),
    "10,000 columns of numbers": (lambda rng, rows: measurements(rng, rows, 10_000), {}),
}


def write_workbook(path: Path) -> None:
    """Write stored numbers and dates beside categories."""
    rng = np.random.default_rng(0)
    outcome = rng.choice(["good", "fair", "poor"], WORKBOOK_ROWS)
    mixed(rng, WORKBOOK_ROWS).assign(outcome=outcome).to_excel(path, index=False)


def write(kind: str, path: Path) -> None:
    """Write rows of one kind until the file has 100 MB."""
    make, spelling = FILES[kind]
    rng = np.random.default_rng(0)
    rows = 300_000 // make(rng, 1).shape[1]
    with path.open("w", encoding="utf-8", newline="") as file:
        while file.tell() < SIZE:
            frame = make(rng, rows).assign(outcome=rng.choice(["good", "fair", "poor"], rows))
            frame.to_csv(file, index=False, header=not file.tell(), na_rep="NA", **spelling)


def read_once(reader: str, kind: str, path: str) -> None:
    """Print the seconds that one reading takes."""
    start = time.perf_counter()
    if reader == "assess":
        make_dataset(read_table(path))
    elif kind == WORKBOOK:
        pd.read_excel(path, engine="calamine")
    else:
        pd.read_csv(path, **FILES[kind][1])
    print(time.perf_counter() - start)


def measure(reader: str, kind: str, path: Path) -> tuple[float, float]:
    """The seconds, and the peak memory in GB, of one reading in a fresh process."""
    command = [sys.executable, __file__, reader, kind, str(path)]
    process, peak = psutil.Popen(command, stdout=subprocess.PIPE), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    return float(process.stdout.read()), peak / 2**30


def main() -> int:
    """Print a row for each kind of file."""
    print(f"{'File (each CSV has 100 MB)':34}{'pandas':>8}{'Assess':>8}{'ratio':>7}{'memory':>9}")
    within = True
    with tempfile.TemporaryDirectory() as folder:
        for kind in (*FILES, WORKBOOK):
            if kind == WORKBOOK:
                write_workbook(path := Path(folder, "table.xlsx"))
            else:
                write(kind, path := Path(folder, "table.csv"))
            runs = [[measure(r, kind, path) for r in ("pandas", "assess")] for _ in range(ROUNDS)]
            bare, ours = np.min(runs, axis=0)[:, 0]
            memory = np.max(runs, axis=0)[1, 1]
            print(f"{kind:34}{bare:6.2f} s{ours:6.2f} s{ours / bare:7.1f}{memory:6.2f} GB")
            within &= ours <= MOST_TIMES * bare and memory < MOST_MEMORY_GB
    return 0 if within else 1


if __name__ == "__main__":
    if len(sys.argv) > 1:
        read_once(*sys.argv[1:])
    else:
        sys.exit(main())
