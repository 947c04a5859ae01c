"""Invented patients of two hospitals. The second is older, and its risks are higher and flatter."""

import numpy as np
import pandas as pd
from scipy.special import expit


def hospital(rows, seed, *, second=False):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient": [f"P{seed}-{number:05}" for number in range(rows)],
            "age": rng.normal(63 + 5 * second, 12, rows).round(),
            "sex": rng.choice(["female", "male"], rows),
            "smoker": rng.choice(["no", "yes"], rows, p=[0.4, 0.6]),
            "ward": rng.choice(["cardiology", "medicine", "surgery"], rows, p=[0.2, 0.5, 0.3]),
            "platelets": rng.normal(250_000, 70_000, rows).round(-3),
            "creatinine": rng.lognormal(4.4, 0.45, rows).round(1),
            "diabetes": (rng.random(rows) < 0.25).astype(int),
        }
    )
    odds = (
        0.055 * (table["age"] - 63)
        + 0.7 * (table["smoker"] == "yes")
        + 0.6 * (table["ward"] == "cardiology")
        - 6e-6 * (table["platelets"] - 250_000)
        + 0.014 * (table["creatinine"] - 90)
        + 0.6 * table["diabetes"]
    )
    died = rng.random(rows) < expit(0.75 * odds - 1.3 if second else odds - 2)
    table["died"] = np.where(died, "yes", "no")
    table.loc[rng.random(rows) < 0.06, "creatinine"] = np.nan
    table.loc[rng.choice(rows, 7 - 3 * second, replace=False), "died"] = None
    return table


def write_both(folder):
    """The paths of the development and the validation cohort."""
    paths = folder / "north.csv", folder / "south.csv"
    hospital(900, 1).to_csv(paths[0], index=False)
    hospital(600, 2, second=True).to_csv(paths[1], index=False)
    return paths
