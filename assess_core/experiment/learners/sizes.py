"""How large the quick ensembles grow on a table. It depends on the table, never on the machine."""

from collections.abc import Mapping
from math import ceil, sqrt
from typing import Any

MOST_ROWS_A_TREE = 20_000
MOST_FOREST_BYTES = 400_000_000


def within(value: float, lowest: int, highest: int) -> int:
    return int(min(max(value, lowest), highest))


def tree_bytes(rows: float, classes: int, settings: Mapping[str, Any]) -> float:
    """At most, as when the classes are noise. Each node has a number for every class."""
    nodes = 1.7 * (1 - 1 / classes) * rows / settings["min_samples_leaf"]
    return min(nodes, 2 * 2.0 ** (settings["max_depth"] or 99)) * (64 + 8 * classes)


def tree_count(rows: float, classes: int) -> int:
    """A few votes cannot tell many classes apart."""
    return within(max(25_000 / rows, classes), 16, 100)


def extra_trees(
    rows: float, columns: float, classes: int, settings: Mapping[str, Any]
) -> dict[str, Any]:
    """scikit-learn's settings, with a number for each that was left automatic."""
    sampled = rows > MOST_ROWS_A_TREE
    sized = {
        **settings,
        "n_estimators": settings["n_estimators"] or tree_count(rows, classes),
        "min_samples_leaf": 1,
        "max_features": max(int(min(columns / 3, 3 * sqrt(columns))), 1),
        "bootstrap": sampled,
        "max_samples": MOST_ROWS_A_TREE if sampled else None,
    }
    full = sized["n_estimators"] * tree_bytes(min(rows, MOST_ROWS_A_TREE), classes, sized)
    leaf = settings["min_samples_leaf"] or max(ceil(full / MOST_FOREST_BYTES), 1)
    return sized | {"min_samples_leaf": leaf}


def extra_trees_bytes(rows: float, classes: int, settings: Mapping[str, Any]) -> float:
    sized = extra_trees(rows, 1, classes, settings)
    return sized["n_estimators"] * tree_bytes(min(rows, MOST_ROWS_A_TREE), classes, sized)


def lightened(rows: float, classes: int, settings: Mapping[str, Any]) -> str:
    """What extra trees give up for memory, in words that follow their name."""
    leaf = extra_trees(rows, 1, classes, settings)["min_samples_leaf"]
    if settings["min_samples_leaf"] or leaf == 1:
        return ""
    return (
        f"keeps at least {leaf} rows in a leaf, to stay within {MOST_FOREST_BYTES / 1e6:.0f} MB of "
        f"memory with {classes:,} classes. Its setting “Rows per leaf” changes that."
    )


def boosted_leaves(rows: float) -> int:
    return within(sqrt(rows) / 2.5, 6, 63)
