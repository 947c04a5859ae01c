"""Measure `assess predict` on a million rows, beside pandas reading and writing the same file.

Run on Linux with `python -m benchmarks.predicting`. It exits with 1 if a saved model takes over 3
times as long as pandas, or the second half-million rows cost over 1.5 times the first's memory.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.own_table import mixed
from benchmarks.speed.timing import Row

SIZES = (1000, 500_000, 1_000_000)
LEARNERS = ("logistic", "boosted_trees", "extra_trees", "blend")
MOST_GROWTH, MOST_TIMES = 1.5, 3
_PANDAS = "import pandas; pandas.read_csv('new.csv').to_csv('out.csv', index=False)"


def customers(rows: int) -> pd.DataFrame:
    """An ID, four numbers, and a category that becomes 200 columns."""
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3)).add_prefix("x")
    frame.insert(0, "id", pd.Series(range(rows)).astype("str").str.zfill(8))
    frame["town"] = rng.choice([f"town {number}" for number in range(200)], rows)
    frame["outcome"] = np.where(frame["x0"] + rng.logistic(size=rows) > 1, "yes", "no")
    return frame


def _python(folder: str, *words: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def _write(folder: str, table: pd.DataFrame) -> None:
    table[:5000].to_csv(Path(folder, "train.csv"), index=False)
    table[5000:].drop(columns="outcome").to_csv(Path(folder, "new.csv"), index=False)


def _training(learner: str) -> tuple[str, ...]:
    return "train.csv", "--learner", learner, "--scheme", "holdout"


def _save(folder: str, learner: str) -> None:
    _python(folder, "-m", "assess_core", "compare", *_training(learner), "--save-model", "model")


def _predict(folder: str, *source: str) -> float:
    return _python(folder, "-m", "assess_core", "predict", *source, "new.csv", "--out", "out.csv")


def _memory(folder: str) -> Row:
    peaks = []
    for rows in SIZES:
        _write(folder, customers(5000 + rows))
        _save(folder, "logistic")
        _predict(folder, "model")
        peaks.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
        print(f"{rows:>9,} rows: {peaks[-1]:5.0f} MB at the peak")
    first, second = np.diff(peaks)
    return Row("Memory of the second half / the first", second, first, "MB", at_most=MOST_GROWTH)


def _rows(folder: str) -> Iterator[Row]:
    yield _memory(folder)
    for name, table in {"20 mixed columns": mixed, "200 towns": customers}.items():
        _write(folder, table(5000 + SIZES[-1]))
        for learner in LEARNERS:
            _save(folder, learner)
            ours, theirs = _predict(folder, "model"), _python(folder, "-c", _PANDAS)
            yield Row(f"{name}, {learner}: Assess / pandas", ours, theirs, at_most=MOST_TIMES)
            yield Row(
                "  validated and trained first", _predict(folder, *_training(learner)), theirs
            )


def main() -> int:
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for row in _rows(folder):
            print(row, flush=True)
            met &= row.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
