"""The recommended model beside the best of three from scikit-learn, on large public tables.

python -m benchmarks.models.large
"""

import numpy as np
import pandas as pd

import assess_core as ac
from benchmarks.models import tables
from benchmarks.speed.own_table import WORKERS, losses, script

LEAST_ROWS = 5000


def main() -> None:
    ratios = {}
    for name in (*tables.CHOSEN_ON, *tables.REPORTED_ON):
        if len(table := tables.table(name)) > LEAST_ROWS:
            inputs = list(table.columns.drop("outcome"))
            run = ac.evaluate(table, "outcome", include=inputs, group="", workers=WORKERS)
            found = ac.summarize(run, metric="accuracy", average="macro")
            ratios[name] = [row.ratio for row in losses(found, script(run))]
            print(f"{name:42}{len(table):7,}", found.best, np.round(ratios[name], 2), flush=True)
    logs = np.log(pd.DataFrame(ratios, ["error", "1 − AUC", "log loss"]).T)
    print(np.exp(pd.DataFrame({"geometric mean": logs.mean(), "worst": logs.max()})).round(2))


if __name__ == "__main__":
    main()
