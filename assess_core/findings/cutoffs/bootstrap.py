"""How far a cut-off that a rule chose would move on other samples, and a gap with it."""

from collections.abc import Sequence

import numpy as np

from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.metrics.estimate import Estimate
from assess_core.findings.metrics.kinds import estimate_of
from assess_core.findings.metrics.sample import Cut
from assess_core.stats import roc
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats

_DRAWS = _BLOCKS = 200
_MOST_CANDIDATES = 2000
_KNOTS = (0, 0.03, 0.15, 0.35, 0.5, 0.65, 0.85, 0.97, 1)


def bootstrap_steps(cutoffs: Sequence[Cutoff]) -> list[Floats]:
    """The steps on its scale that each rule would choose on other samples like this one.

    It is the Poisson bootstrap, on blocks of rows. Models on the same rows share the draws.
    """
    sample, positive, rng = cutoffs[0].chosen_on, cutoffs[0].positive, np.random.default_rng(0)
    clusters = sample.evaluation.clusters
    units = sample.rows if clusters is None else clusters[sample.rows]
    units = np.unique(units, return_inverse=True)[1]
    # Sorted before the random order is drawn, so that the table's own order has no effect.
    steps = (each.scale.steps(each.chosen_on.scores_for(positive)) for each in cutoffs)
    totals = np.bincount(units, sum(steps))
    order = np.lexsort((totals, np.bincount(units, sample.truth == positive)))
    blocks = (rng.permutation(len(order))[np.argsort(order)] % _BLOCKS)[units]
    listed = max(len(order) / sample.size, 1)  # uploaded repeats may list each row many times
    weights = rng.poisson(1 / listed, (_DRAWS, _BLOCKS)) + 1e-15  # so that no class is ever empty

    def of(cutoff: Cutoff) -> Floats:
        assert cutoff.rule and cutoff.context
        scores = cutoff.chosen_on.ranking(positive).sweep.thresholds[1:]
        kept = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_CANDIDATES)).round()
        candidates = np.append(np.inf, scores[kept.astype(int)])
        places = np.searchsorted(-candidates, -cutoff.chosen_on.scores_for(positive))
        cells = (blocks * 2 + (sample.truth != positive)) * len(candidates) + places
        table = np.bincount(cells, minlength=_BLOCKS * 2 * len(candidates)).reshape(_BLOCKS, -1)
        drawn = (weights @ table).reshape(_DRAWS, 2, -1).cumsum(-1)
        steps = cutoff.scale.steps(candidates)
        sweeps = (roc.Sweep(steps, *counts) for counts in drawn)
        return np.array([cutoff.rule.threshold(each, cutoff.context) for each in sweeps])

    return list(map(of, cutoffs))


def _values_at(estimate: Estimate, cutoff: Cutoff, steps: Floats) -> Floats:
    """The estimate's metric at each step, interpolated between a few of them."""

    def at(threshold: float) -> float:
        sample = estimate.sample.cut_at(Cut(cutoff.positive, threshold))
        return estimate_of(METRICS[estimate.metric.key], sample, estimate.scoring).value

    knots = np.unique(np.quantile(steps, _KNOTS, method="nearest"))
    values = np.array([at(knot) for knot in cutoff.scale.threshold(knots)])
    known = ~np.isnan(values)
    return np.interp(steps, knots[known], values[known]) if known.any() else 0 * steps


def choice_error(pair: Sequence[tuple[Estimate, Cutoff | None]]) -> float:
    """The standard error that choosing the cut-offs adds to the gap of two estimates."""
    chosen = [
        (estimate, cutoff)
        for estimate, cutoff in pair
        if cutoff and cutoff.rule and cutoff.rule.uses_truth and estimate.metric.needs == "labels"
    ]
    if not chosen:
        return 0.0

    def make() -> float:
        cutoffs = [cutoff for _, cutoff in chosen]
        apart = cutoffs[0].scored.design.separate or len({not c.training for c in cutoffs}) > 1
        draws = (
            [bootstrap_steps([each])[0] for each in cutoffs] if apart else bootstrap_steps(cutoffs)
        )
        first, *rest = (_values_at(*each, at) for each, at in zip(chosen, draws, strict=True))
        if apart:
            return float(np.sqrt(first.var() + np.var(rest or 0)))
        return float(np.std(first - sum(rest)))

    (a, _), (b, _) = pair
    return a.sample.cache.get(("choice error", b.sample.learner.name), (a, b), make)
