"""What the blend gains on pure noise when its splits share their evidence. The truth is 50%.

python -m benchmarks.models.optimism ROWS TABLES
"""

import sys
from math import inf
from unittest.mock import patch

import numpy as np
import pandas as pd

import assess_core as ac
from assess_core.experiment import plan

METRICS = ("accuracy", "auc", "log_loss")


def _scores(table: pd.DataFrame, *, shared: bool) -> pd.Series:
    with patch.object(plan, "FEWEST_TO_SHARE_EVIDENCE", 0 if shared else inf):
        run = ac.evaluate(table, "y", "blend", scheme=ac.KFold(5))
    found = ac.summarize(run, metric="auc")
    scores = {key: found.score("Blend", key).value for key in METRICS}
    return pd.Series(scores | {"AUC called above chance": (found.score("Blend").low or 0) > 0.5})


def main(rows: int, tables: int) -> None:
    shared, apart = [], []
    for seed in range(tables):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x")
        table["y"] = random.permutation(rows) % 2
        shared.append(_scores(table, shared=True))
        apart.append(_scores(table, shared=False))
    a, b = (100 * pd.DataFrame(each, dtype=float) for each in (shared, apart))
    columns = {"shared": a.mean(), "apart": b.mean(), "gap": (a - b).mean(), "SE": (a - b).sem()}
    print(pd.DataFrame(columns).round(2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
