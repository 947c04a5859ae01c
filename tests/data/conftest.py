from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def inputs():
    return Path(__file__).parents[1] / "inputs"


@pytest.fixture
def clean(inputs):
    """The reference table, as plain pandas reads it."""
    return pd.read_csv(inputs / "clean.csv", dtype={"leaf_spots": float})


@pytest.fixture
def rng():
    return np.random.default_rng(0)
