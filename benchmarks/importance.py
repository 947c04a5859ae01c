"""How often importance calls some column important on pure noise, and finds a real one.

Run it with ``python benchmarks/importance.py [TRIALS]``. benchmarks/README.md has the figures.
"""

import sys

import numpy as np
import pandas as pd

import assess_core as ac

ROWS, COLUMNS = 150, 6
LEARNERS = ("lda", "tree")
METRICS = ("accuracy", "auc", "brier")
SCHEMES = (ac.HoldOut(), ac.KFold(10), ac.KFold(5, 5))
REAL_WEIGHT = 1.5  # of the first column, in log odds for each standard deviation


def called(scheme: ac.Scheme, seed: int, weight: float) -> list[list[bool]]:
    """For each learner and metric: whether the first column, and whether any, is important."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS - 1))).add_prefix("x")
    frame["kind"] = rng.choice(list("abcd"), ROWS)
    frame["y"] = weight * frame.x0 + rng.logistic(size=ROWS) > 0
    run = ac.evaluate(frame, "y", LEARNERS, scheme=scheme, seed=seed, importance=True)
    answers = [ac.summarize(run, metric=metric) for metric in METRICS]
    found = [
        {each.column for each in answer.importance(learner.name) or () if each.important}
        for learner in run.learners
        for answer in answers
    ]
    return [["x0" in columns, bool(columns)] for columns in found]


def main(trials: int) -> None:
    for scheme in SCHEMES:
        noise = np.mean([called(scheme, seed, 0.0) for seed in range(trials)], 0)[:, 1]
        real = np.mean([called(scheme, s, REAL_WEIGHT) for s in range(trials // 10)], 0)[:, 0]
        index = pd.MultiIndex.from_product([LEARNERS, METRICS])
        print(scheme.describe())
        print(pd.DataFrame({"false alarms": noise, "found": real}, index).round(3), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
