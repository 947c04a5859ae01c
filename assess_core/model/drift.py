"""Whether new rows differ from training in a way that matters to the model.

A column counts only if its change is beyond chance, is not trivial, and moves the model's scores.
docs/models.md gives the reasons for the limits.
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

FALSE_ALARMS = 0.05  # at most, over all the columns
LEAST_CHANGE = 0.2  # Cohen's h, of which this is a small one
# How far the scores must move, as a share of their spread. A model gives a little weight even to
# noise, so a column that training did not link to the class must move them further.
LEAST_EFFECT, LEAST_UNLINKED_EFFECT = 0.05, 0.25
_MOST_TESTED, _MOST_SCORED = 20_000, 2000  # rows
_MOST_COLUMNS = 30  # whose effect is measured, the most changed first
_MOST_NAMED = 5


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
    harmless: tuple[str, ...] = ()  # columns that have changed without moving the scores

    @property
    def shifted(self) -> bool:
        return bool(self.shifts)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(each.column for each in self.shifts)

    @property
    def text(self) -> str:
        named = listing(self.columns or self.harmless, most=_MOST_NAMED)
        if self.shifted:
            return (
                f"These rows differ from the training rows in {named}, so the validated score "
                "does not hold for them."
            )
        if not self.harmless:
            return "No column is shown to differ from training."
        changed = f"{agree(len(self.harmless), 'has', 'have')} changed since training"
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


def _size(change: Change, related: tuple[float, float], level: float) -> float:
    """The largest Cohen's h among the kinds of row that Fisher's exact test shows to differ."""
    counts = change.counts
    counts = counts[counts[:, 1::2].all(1)]
    before, now = np.arcsin(np.sqrt(np.minimum(counts[:, ::2] / counts[:, 1::2], 1))).T
    if not (large := (sizes := 2 * np.abs(now - before)) >= LEAST_CHANGE).any():
        return 0.0
    from scipy.stats import hypergeom

    a, n, b, m = np.round(counts[large] / np.repeat(related, 2)).T
    tails = hypergeom.cdf(b, n + m, a + b, m), hypergeom.sf(b - 1, n + m, a + b, m)
    return float(sizes[large][2 * np.minimum(*tails) < level / change.tests].max(initial=0))


def _moved(before: Floats, after: Floats) -> float:
    """Wasserstein's distance between two sets of scores; for probabilities, in their own units."""
    return float(np.abs(np.sort(before, axis=0) - np.sort(after, axis=0)).sum(1).mean() / 2)


def _effects(
    model: Model, rows: pd.DataFrame, undone: dict[str, pd.Series]
) -> tuple[dict[str, float | None], tuple[str, ...]]:
    """The changes that matter, the largest first, and the names of the others."""

    def scores(*names: str) -> Floats:
        table = {name: undone[name][: len(rows)] if name in names else rows[name] for name in rows}
        return model.scores_in(model.output(pd.DataFrame(table)))

    now, usual = scores(), scores(*undone)
    spread = max(np.abs(each - each.mean(0)).sum(1).mean() / 2 for each in (now, usual)) + 1e-9
    moved = {name: _moved(scores(name), now) for name in list(undone)[:_MOST_COLUMNS]}
    least = dict.fromkeys(model.columns.population.linked, LEAST_EFFECT)
    matter = [n for n in moved if moved[n] >= least.get(n, LEAST_UNLINKED_EFFECT) * spread]
    if not matter and _moved(usual, now) >= LEAST_UNLINKED_EFFECT * spread:  # only together
        matter = [name for name in moved if 2 * moved[name] >= max(moved.values())]
    matter.sort(key=lambda name: -moved[name])
    return {name: moved[name] for name in matter}, tuple(n for n in moved if n not in matter)


def drift_of(model: Model, sample: Sample) -> Drift:
    population, changes = model.columns.population, dict(_changes(model, sample.rows))
    related = population.rows_a_group, sample.rows_a_group or population.rows_a_group
    sizes = {
        name: _size(each, related, FALSE_ALARMS / len(changes)) for name, each in changes.items()
    }
    changed = sorted(filter(sizes.__getitem__, sizes), key=lambda name: -sizes[name])
    if not changed:
        return Drift()
    random = np.random.default_rng(0)
    undone = {name: each for name in changed if (each := changes[name].undone(random)) is not None}
    effects, harmless = _effects(model, sample.rows.head(_MOST_SCORED), undone)
    effects |= {name: None for name in changed if name not in undone}
    shifts = (
        Shift(name, effect, *changes[name].words(), changes[name].shares())
        for name, effect in effects.items()
    )
    return Drift(tuple(shifts), harmless)
