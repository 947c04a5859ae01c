"""How often fresh rows of the same public table raise an alarm, or are called worse.

python -m benchmarks.models.drift
"""

import tempfile
from itertools import product
from pathlib import Path

import pandas as pd

import assess_core as ac
from benchmarks.models import tables

TABLES = (
    "modeldata/wa_churn:churn",
    "modeldata/credit_data:Status",
    "modeldata/lending_club:Class",
    "modeldata/hpc_data:class",
)
LEARNERS, SEEDS = ("logistic", "forest:n_estimators=30"), range(12)
TRAINING_ROWS, NEW_ROWS = (60, 1500), (1, 10, 100, 2500)


def main() -> None:
    found, path = [], Path(tempfile.mkdtemp(), "model")
    for name in TABLES:
        table = tables.table(name)
        for learner, size, seed in product(LEARNERS, TRAINING_ROWS, SEEDS):
            rows = table.sample(frac=1, random_state=seed).reset_index(drop=True)
            if rows["outcome"][:size].value_counts().iloc[1:].sum() < 3:
                continue
            ac.save_model(ac.evaluate(rows[:size], "outcome", learner, scheme=ac.KFold(5)), path)
            for new in NEW_ROWS:
                said = ac.predict(path, rows[size : size + new], unlike_training="accept")
                worse = said.observed is not None and said.observed.outcome == "worse"
                found.append((size, new, said.drift.shifted, worse))
    frame = pd.DataFrame(found, columns=["training rows", "new rows", "drift", "worse"])
    print(frame.groupby(["training rows", "new rows"]).agg(["sum", "size"]))


if __name__ == "__main__":
    main()
