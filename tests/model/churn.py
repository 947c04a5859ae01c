"""Invented customers, some of whom leave."""

import numpy as np
import pandas as pd
from scipy.special import expit


def customers(rows, seed, *, turned=False):
    """`turned` reverses what the columns mean, and leaves their distributions alone."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "customer": [f"C{seed}-{row:05}" for row in range(rows)],
            "tenure": random.integers(1, 73, rows),
            "price": random.normal(65, 15, rows).round(2),
            "contract": random.choice(
                ["monthly", "one year", "two years"], rows, p=[0.5, 0.3, 0.2]
            ),
            "shoe size": random.normal(42, 3, rows).round(1),
        }
    )
    risk = (36 - table.tenure) / 16 + (table.price - 65) / 20 + 1.2 * (table.contract == "monthly")
    left = random.random(rows) < expit((-risk if turned else risk) - 1.2)
    return table.assign(churn=np.where(left, "yes", "no"))


def unlabelled(rows, seed):
    return customers(rows, seed).drop(columns="churn")
