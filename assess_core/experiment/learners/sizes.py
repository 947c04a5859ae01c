"""How large learners grow on a table, and what that costs. It never depends on the machine."""

from collections.abc import Mapping
from math import ceil, log2, sqrt
from typing import Any

from assess_core.stats.results import Floats

MOST_ROWS_A_TREE = 20_000
MOST_FOREST_BYTES = 400_000_000


def clamped(value: float, lowest: int, highest: int) -> int:
    return int(min(max(value, lowest), highest))


def tree_bytes(rows: float, classes: int, settings: Mapping[str, Any]) -> float:
    """At most, as when the classes are noise. Each node has a number for every class."""
    nodes = 1.7 * (1 - 1 / classes) * rows / settings["min_samples_leaf"]
    return min(nodes, 2 * 2.0 ** (settings["max_depth"] or 99)) * (64 + 8 * classes)


def tree_count(rows: float, classes: int) -> int:
    """A few votes cannot tell many classes apart."""
    return clamped(max(25_000 / rows, classes), 16, 100)


def trees_for_shares(trees: int, shares: Floats) -> int:
    """Where one class dominates, few trees give most rows no vote for another, so they all tie.

    Such trees are smaller, so that more of them take no more memory.
    """
    even, impurity = 1 - 1 / len(shares), 1 - shares @ shares
    return clamped(round(trees * sqrt(even / impurity)), trees, 100) if impurity else trees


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
    return clamped(sqrt(rows) / 2.5, 6, 63)


def boosted_bins(rows: float) -> int:
    return clamped(rows / 150, 63, 255)


def sorting_seconds(rows: float, columns: float) -> float:
    return 1.2e-8 * rows * columns * log2(rows + 1)


def neighbour_seconds(rows: float, columns: float) -> float:
    """For one new row: scikit-learn uses a tree up to 15 columns, and past that tries every row."""
    if columns <= 15:
        return 1.5e-6 * (1.5 * (rows / 1e4) ** 0.05) ** columns
    return 2e-10 * rows * (columns + 10)


def extra_trees_seconds(rows: float, columns: float, settings: Mapping[str, Any]) -> float:
    sized, rows = extra_trees(rows, columns, 2, settings), min(rows, MOST_ROWS_A_TREE)
    return sized["n_estimators"] * (8e-4 + sorting_seconds(rows, sized["max_features"]) * 0.6)


def boosted_trees_seconds(rows: float, columns: float, settings: Mapping[str, Any]) -> float:
    leaves = settings["max_leaf_nodes"] or boosted_leaves(rows)
    return settings["n_estimators"] * (leaves * (5e-5 + 3e-7 * columns) + 7e-9 * rows * columns)
