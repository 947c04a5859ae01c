"""Whether new rows differ from training in a way that matters to the model.

A column counts only if its change is beyond chance and moves the scores. See docs/models.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assess_core.data.checks.novelty import counts_on
from assess_core.data.phrases import agree, listing
from assess_core.model.changes import CategoryChange, Change, NumberChange, Shares, TextChange
from assess_core.model.model import Model
from assess_core.model.new_rows import NewRows
from assess_core.model.population import rows_a_group
from assess_core.stats.results import Floats

# Over all the columns. It is under the promised 5%, since the cuts come from the training rows.
_LEVEL = 0.02
_CLEAR_CHANGE = 0.2  # Cohen's h, of which this is a small one
# How far the scores must move, as a share of their spread. Little is enough after a clear change
# in a column that goes with the class. But a model gives some weight even to noise.
_LEAST_EFFECT, _LARGE_EFFECT = 0.03, 0.25
_MOST_TESTED, _MOST_SCORED = 20_000, 2000  # rows
_MOST_COLUMNS = 30  # whose effect is measured, the most changed first
_MOST_NAMED = 5
_NEAR_Z = 2


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of the new rows, in a random order."""

    rows: pd.DataFrame
    rows_a_group: float | None  # if the file names its groups

    @classmethod
    def of(cls, new: NewRows) -> "Sample":
        size = min(len(new.cases), _MOST_TESTED)
        picked = np.random.default_rng(0).choice(new.cases, size, replace=False)
        related = None if new.groups is None else rows_a_group(new.groups[picked])
        return cls(new.inputs.iloc[picked].reset_index(drop=True), related)


@dataclass(frozen=True)
class Shift:
    column: str
    effect: float | None  # how far it moves the scores on average; unknown for a text
    before: str
    now: str
    shares: Shares


@dataclass(frozen=True)
class Drift:
    """How new rows differ from those of training.

    Attributes
    ----------
    shifted : bool
        Whether they differ in a way that matters to the model.
    columns : tuple of str
        Those whose change matters, the largest first.
    """

    shifts: tuple[Shift, ...] = ()
    others: tuple[str, ...] = ()  # columns that have changed; harmless, unless it is `shifted`

    @property
    def shifted(self) -> bool:
        return bool(self.shifts)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(each.column for each in self.shifts)

    @property
    def text(self) -> str:
        named = listing(self.columns or self.others, most=_MOST_NAMED)
        if self.shifted:
            return (
                f"These rows differ from the training rows in {named}, so the validated score "
                "does not hold for them."
            )
        if not self.others:
            return "No column is shown to differ from training."
        changed = f"{agree(len(self.others), 'has', 'have')} changed since training"
        return f"{named} {changed}, with little effect on the scores."


def _changes(model: Model, rows: pd.DataFrame) -> Iterator[tuple[str, Change]]:
    """Dates and running numbers move on by nature."""
    population = model.columns.population
    for name, known in model.columns.profile.columns.items():
        new = rows[name]
        if not known.filled:
            continue
        if known.kind == "category":
            yield name, CategoryChange(known, new)
        elif known.kind == "text":
            yield name, TextChange(known, new, population.words[name])
        elif known.kind == "number" and not counts_on(new, known):
            yield name, NumberChange(known, new, population.bins[name])


def _size(change: Change, design_effects: Floats, level: float) -> float | None:
    """The largest Cohen's h that Fisher's exact test shows; None if no test shows a change."""
    from scipy.stats import hypergeom

    counts = change.counts
    counts = counts[counts[:, 1::2].all(1)]
    before, now = np.arcsin(np.sqrt(counts[:, ::2] / counts[:, 1::2])).T
    worth, sizes = np.round(counts / design_effects.repeat(2)), 2 * np.abs(now - before)
    # The exact test is slow, and shows nothing where the normal one is far from it.
    with np.errstate(divide="ignore"):
        near = sizes > _NEAR_Z * np.sqrt((1 / worth[:, 1::2]).sum(1))
    a, n, b, m = worth[near].T
    tails = hypergeom.cdf(b, n + m, a + b, m), hypergeom.sf(b - 1, n + m, a + b, m)
    if (shown := 2 * np.minimum(*tails) < level / 2 / len(counts)).any():
        return float(sizes[near][shown].max())
    return 0.0 if change.overall_p(design_effects) < level / 2 else None


def _apart(before: Floats, after: Floats) -> float:
    """How far a row's scores move on average; for probabilities, in their own units."""
    return float(np.abs(before - after).sum(1).mean() / 2)


def _net(before: Floats, after: Floats) -> float:
    """Wasserstein's distance, in which the rows that go up make up for those that go down."""
    return _apart(np.sort(before, axis=0), np.sort(after, axis=0))


def _effects(
    model: Model, rows: pd.DataFrame, undone: dict[str, pd.Series], clear: set[str]
) -> dict[str, float]:
    """Of the changes that matter, the largest first."""

    def scores(*names: str) -> Floats:
        table = {name: undone[name][: len(rows)] if name in names else rows[name] for name in rows}
        return model.scores_in(model.output(pd.DataFrame(table)))

    now, usual = scores(), scores(*undone)
    spread = max(_apart(each, each.mean(0)) for each in (now, usual)) + 1e-9
    alone = {name: scores(name) for name in list(undone)[:_MOST_COLUMNS]}
    moved = {name: _apart(each, now) for name, each in alone.items()}
    telling = clear.intersection(model.columns.population.linked)
    matter = [
        name
        for name, each in alone.items()
        if (name in telling and moved[name] >= _LEAST_EFFECT * spread)
        or _net(each, now) >= _LARGE_EFFECT * spread
    ]
    if not matter and _net(usual, now) >= _LARGE_EFFECT * spread:  # only together
        matter = [name for name in moved if 2 * moved[name] >= max(moved.values())]
    return {name: moved[name] for name in sorted(matter, key=lambda name: -moved[name])}


def drift_of(model: Model, sample: Sample) -> Drift:
    population, changes, sizes = model.columns.population, dict(_changes(model, sample.rows)), {}
    for name, change in changes.items():
        related = population.design_effects(name, sample.rows_a_group)
        if (size := _size(change, related, _LEVEL / len(changes))) is not None:
            sizes[name] = size
    if not sizes:
        return Drift()
    changed, random = sorted(sizes, key=lambda name: -sizes[name]), np.random.default_rng(0)
    clear = {name for name in changed if sizes[name] >= _CLEAR_CHANGE}
    undone = {name: each for name in changed if (each := changes[name].undone(random)) is not None}
    effects = _effects(model, sample.rows.head(_MOST_SCORED), undone, clear)
    shifts = (
        Shift(name, effects.get(name), *changes[name].words(), changes[name].shares())
        for name in (*effects, *(n for n in changed if n in clear and n not in undone))
    )
    return Drift(tuple(shifts), tuple(name for name in changed if name not in effects))
