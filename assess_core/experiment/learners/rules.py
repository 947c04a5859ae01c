"""Rule post-pruning: each path of a tree becomes a rule, which then sheds its needless tests.

A set of rows is a Python integer with one bit a row, so that trying a rule costs a few ANDs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate
from math import floor, log10
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from sklearn.tree import DecisionTreeClassifier

from assess_core.data.phrases import count
from assess_core.experiment.learners.encoding import DAYS
from assess_core.experiment.learners.preprocessing import Preprocessor
from assess_core.experiment.learners.trees import CountingClassifier
from assess_core.stats.results import Bools, Floats, Ints

MOST_RULES = 1000  # on a large table the tree keeps to its most useful questions
_ROWS_PER_TEST = 2
MOST_LEAVES_SHOWN = 16
_DEPTH_SHOWN = 3  # of a tree with more leaves than that


class Condition(NamedTuple):
    column: int
    above: bool
    threshold: float

    def holds(self, x: Any) -> Bools:
        return (x[:, self.column] > np.float64(self.threshold)) == self.above


@dataclass(frozen=True)
class TreeRule:
    conditions: tuple[Condition, ...]
    says: int  # a position in the classes


def _bits(mask: Bools) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())


def _paths(tree: Any, ends: Bools | None = None) -> Iterator[tuple[int, TreeRule]]:
    """Each leaf's size and rule. Of two bounds on one side of a column the later is the tighter.

    `ends` marks the nodes that count as leaves.
    """
    ends = tree.children_left < 0 if ends is None else ends
    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, path = waiting.pop()
        if ends[node]:
            yield tree.n_node_samples[node], TreeRule(path, int(tree.value[node].argmax()))
            continue
        for above, children in ((False, tree.children_left), (True, tree.children_right)):
            new = Condition(int(tree.feature[node]), above, float(tree.threshold[node]))
            waiting.append((children[node], (*(c for c in path if c[:2] != new[:2]), new)))


class _Pruner:
    def __init__(self, x: Any, y: Ints, classes: int, caution: float) -> None:
        self.everything = _bits(np.ones(len(y), dtype=bool))
        self.of_class = [_bits(y == code) for code in range(classes)]
        self.passing = cache(lambda condition: _bits(condition.holds(x)))
        self._bound = cache(
            lambda right, rows: special.betaincinv(rows - right + 1, right, caution) if right else 1
        )

    def covered(self, rule: TreeRule) -> int:
        return reduce(and_, map(self.passing, rule.conditions), self.everything)

    def pessimistic_error(self, rows: int, says: int) -> float:
        """The upper end of an exact interval, since the training error flatters."""
        return self._bound((rows & self.of_class[says]).bit_count(), rows.bit_count())

    def shortened(self, rule: TreeRule) -> TreeRule:
        conditions = list(rule.conditions)
        while len(conditions) > 1:
            masks = [self.passing(condition) for condition in conditions]
            before = list(accumulate(masks, and_, initial=self.everything))
            after = list(accumulate(masks[::-1], and_, initial=self.everything))[::-1]
            without = [
                self.pessimistic_error(before[i] & after[i + 1], rule.says)
                for i in range(len(masks))
            ]
            if min(without) > self.pessimistic_error(before[-1], rule.says):
                break
            del conditions[without.index(min(without))]
        return TreeRule(tuple(conditions), rule.says)


class PrunedRules(CountingClassifier):
    """An ordered list of rules, the surest first; the first that fits a row decides.

    A test is dropped unless that raises the rule's pessimistic error: the upper end of a one-sided
    exact interval at the level `caution`.
    """

    def __init__(self, caution: float = 0.9, random_state: Any = None) -> None:
        self.caution, self.random_state = caution, random_state

    def _learn(self, x: Any, y: Ints) -> None:
        tree = DecisionTreeClassifier(max_leaf_nodes=MOST_RULES, random_state=self.random_state)
        pruner = _Pruner(x, y, len(self.classes_), self.caution)
        paths = sorted(_paths(tree.fit(x, y).tree_), key=lambda path: -path[0])
        shortened = dict.fromkeys(pruner.shortened(rule) for _, rule in paths if rule.conditions)
        self.rules_: list[TreeRule] = []
        counts, left = [], pruner.everything
        for rule in sorted(
            shortened, key=lambda r: pruner.pessimistic_error(pruner.covered(r), r.says)
        ):
            claimed = pruner.covered(rule) & left
            tally = [(claimed & rows).bit_count() for rows in pruner.of_class]
            # Each test must earn its place on the rows that earlier rules leave, or it fits noise.
            if 2 * tally[rule.says] - sum(tally) >= _ROWS_PER_TEST * len(rule.conditions):
                self.rules_.append(rule)
                counts.append(tally)
                left ^= claimed
        self.left_over_ = left.bit_count()
        rest = left or pruner.everything
        tally = [(rest & rows).bit_count() for rows in pruner.of_class]
        # Where no training row is left over, the class shares stand in, with the weight of one row.
        self.counts_ = np.array([*counts, np.divide(tally, 1 if left else len(y))], dtype=float)
        self.size_ = sum(len(rule.conditions) for rule in self.rules_)

    def _place(self, x: Any) -> Ints:
        place = np.full(len(x), len(self.rules_))
        for number, rule in reversed(list(enumerate(self.rules_))):
            place[reduce(and_, (condition.holds(x) for condition in rule.conditions))] = number
        return place


def _denied(claim: str) -> str:
    for said, opposite in ((" has “", " lacks “"), (" is ", " is not ")):
        if claim.count(said) == 1:
            return claim.replace(said, opposite)
    return f"not ({claim})"


def _in_words(condition: Condition, columns: Preprocessor) -> str:
    at = condition.column
    if at >= len(columns.mean):  # a category or a word
        return columns.names[at] if condition.above else _denied(columns.names[at])
    name, (cut, scale) = columns.names[at], columns.in_own_units(at, condition.threshold)
    if name == f"{columns.sources[at]} ({DAYS})":
        day = np.datetime64(floor(cut * 1440), "m")
        when = str(day).replace("T", " ")
        return f"{columns.sources[at]} is {'after' if condition.above else 'up to'} {when}"
    # Five digits of the standard deviation hide the rounding by scaling and single precision.
    decimals = max(5 - floor(log10(scale)) - 1, 1)
    value = round(cut, decimals) + 0.0
    digits = f"{value:,.{decimals}f}".rstrip("0").rstrip(".").replace("-", "−")
    return f"{name} {'>' if condition.above else '≤'} {digits}"


def describe(model: PrunedRules, columns: Preprocessor, classes: tuple[str, ...]) -> str:
    """One line a rule, in the columns' own names and units."""

    def answer(counts: Any, rows: int) -> str:
        record = f" (right on {counts.max():,.0f} of {count(rows, 'training row')})"
        return f"“{classes[model.classes_[counts.argmax()]]}”{record if rows else ''}"

    lines = [
        f"{number}. If {' and '.join(_in_words(c, columns) for c in rule.conditions)}, "
        f"say {answer(counts, int(counts.sum()))}"
        for number, (rule, counts) in enumerate(zip(model.rules_, model.counts_, strict=False), 1)
    ]
    last = answer(model.counts_[-1], model.left_over_)
    if not lines:
        return f"Always say {last}"
    return "\n".join(["The first rule that fits decides.", *lines, f"Otherwise say {last}"])


def describe_tree(
    model: Any, columns: Preprocessor, classes: tuple[str, ...], x: Floats, y: Ints
) -> str:
    """One line a leaf; of a large tree, its first questions. `x` and `y` are its training rows."""
    tree, x = getattr(model, "grown_", model).tree_, np.asarray(x, np.float32)
    nodes, left = np.arange(tree.node_count), tree.children_left
    reached = getattr(model, "ends_at_", nodes)  # a pruned tree ends early
    ends = (left < 0) | (reached[left] != left)
    leaves, lines, said = int((ends & (reached == nodes)).sum()), [], model.predict(x)
    if large := leaves > MOST_LEAVES_SHOWN:
        ends |= tree.compute_node_depths() > _DEPTH_SHOWN
        lines.append(f"The tree has {leaves:,} leaves. These are its first questions.")
    for number, (_, rule) in enumerate(reversed(list(_paths(tree, ends))), 1):
        rows = reduce(and_, (each.holds(x) for each in rule.conditions), np.ones(len(x), bool))
        says, size = np.bincount(said[rows]).argmax(), int(rows.sum())
        tests = " and ".join(_in_words(each, columns) for each in rule.conditions)
        verb = "mostly say" if large and (said[rows] != says).any() else "say"
        lines.append(
            f"{f'{number}. If {tests},' if tests else 'Always'} {verb} “{classes[says]}” (true of "
            f"{np.sum(y[rows] == says):,} of {count(size, 'row')})"
        )
    return "\n".join(lines)
