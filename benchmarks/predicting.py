"""Measure `assess predict` on a million rows: a saved model beside one that is trained first.

Run on Linux with `python benchmarks/predicting.py`. It exits with 1 if the second half-million
rows cost over 1.5 times the memory of the first.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SIZES = (1000, 500_000, 1_000_000)
LEARNERS = ("logistic", "boosting", "forest", "blend")
MOST_GROWTH = 1.5


def customers(rows: int) -> pd.DataFrame:
    """An ID, four numbers, and a category that becomes 200 columns."""
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3)).add_prefix("x")
    frame.insert(0, "id", pd.Series(range(rows)).astype("str").str.zfill(8))
    frame["town"] = rng.choice([f"town {number}" for number in range(200)], rows)
    frame["bought"] = np.where(frame["x0"] + rng.logistic(size=rows) > 1, "yes", "no")
    return frame


def _assess(folder: str, *words: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "assess_core", *words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    peaks, scoring = [], ("new.csv", "--out", "out.csv")
    with tempfile.TemporaryDirectory() as folder:
        customers(5000).to_csv(Path(folder, "train.csv"), index=False)
        for learner in LEARNERS:
            training = "--learner", learner, "--scheme", "holdout"
            _assess(folder, "compare", "train.csv", *training, "--save-model", "model")
            for rows in SIZES if learner == LEARNERS[0] else ():
                customers(rows).drop(columns="bought").to_csv(Path(folder, "new.csv"), index=False)
                _assess(folder, "predict", "model", *scoring)
                peaks.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
                print(f"{rows:>9,} rows: {peaks[-1]:5.0f} MB at the peak")
            saved = _assess(folder, "predict", "model", *scoring)
            trained = _assess(folder, "predict", "train.csv", *scoring, *training)
            print(f"{learner}: {saved:.1f} s saved, {trained:.1f} s trained first")
    first, second = np.diff(peaks)
    return int(second > MOST_GROWTH * first)


if __name__ == "__main__":
    sys.exit(main())
