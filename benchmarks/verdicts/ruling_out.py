"""How many worse models the verdicts rule out, against two other rules on the same p-values."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from assess_core.stats.multiple import holm
from assess_core.stats.results import Bools, Floats
from assess_core.stats.row_tests import sign_p_value
from benchmarks.verdicts.report import markdown

DATASETS, ROWS, MODEL_COUNTS = 2000, 600, (3, 5, 8, 25)
_BEST, _WORST, _LEVEL = 0.85, 0.73, 0.05


@cache
def _equal_pairs(models: int) -> set[int]:
    """How many pairs of so many models can be equal at once."""
    if models < 2:
        return {0}
    sizes = range(1, models + 1)
    return {n * (n - 1) // 2 + rest for n in sizes for rest in _equal_pairs(models - n)}


def shaffer(p: Floats, models: int) -> Bools:
    """Holm's steps, counting only the pairs that could still all be equal."""
    left = range(len(p), 0, -1)
    counts = [max(n for n in _equal_pairs(models) if n <= most) for most in left]
    order = np.argsort(p)
    return (np.maximum.accumulate(p[order] * counts) < _LEVEL)[np.argsort(order)]


RULES: dict[str, Callable[[Floats, int], Bools]] = {
    "Assess (Holm)": lambda p, models: holm(p) < _LEVEL,
    "Shaffer": shaffer,
    "Hsu": lambda p, models: p < 2 * _LEVEL / (models - 1),
}


def ruled_out(accuracies: Floats, rng: np.random.Generator, datasets: int) -> Floats:
    """By data set, rule and model. Half of the variance of a model's errors is shared."""
    models = len(accuracies)
    a, b = np.array(list(combinations(range(models), 2))).T
    found = np.zeros((datasets, len(RULES), models))
    for each in found:
        noise = (rng.normal(size=(ROWS, 1)) + rng.normal(size=(ROWS, models))) / np.sqrt(2)
        right = (noise < ndtri(accuracies)).astype(int)
        alone = right.T @ (1 - right)
        p = np.array(list(map(sign_p_value, alone[a, b], alone[b, a])))
        behind = np.where(alone[a, b] > alone[b, a], b, a)
        for marks, rule in zip(each, RULES.values(), strict=True):
            marks[np.compress(rule(p, models), behind)] = 1
    return found


def table(seed: int, share: float) -> str:
    def lines() -> Iterator[list[str]]:
        for models in MODEL_COUNTS:
            rng, datasets = np.random.default_rng([seed, models]), round(share * DATASETS)
            worse = ruled_out(np.linspace(_BEST, _WORST, models), rng, datasets)[..., 1:]
            equal = ruled_out(np.full(models, _BEST), rng, datasets)
            rates = worse.mean((0, 2)), equal.max(2).mean(0)
            yield [str(models), *(" / ".join(f"{100 * r:.1f}" for r in each) for each in rates)]

    head = ["Models", "Worse models ruled out", "Any of equal models ruled out"]
    return markdown(f"Ruling out: {' / '.join(RULES)}", head, lines())
