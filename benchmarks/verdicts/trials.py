"""One simulated data set after another, through Assess's own scores, tests and verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isnan, nan

import numpy as np

from assess_core.experiment import schemes
from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.imported import join_samples
from assess_core.findings.inference.catalogue import tests_for
from assess_core.findings.inference.score_intervals import score_of
from assess_core.findings.metrics.estimate import Scoring
from assess_core.findings.metrics.kinds import estimate_of
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.question import Question
from assess_core.findings.verdicts.verdict import Family, Pair, judge
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Floats
from benchmarks.verdicts import experiments
from benchmarks.verdicts.cells import NEIGHBOUR, Cell

MEASURED = ("accuracy", "f1", "auc")
DEFAULT, SHORTER, BASELINE, TWO_SAMPLES = "20×5-fold", "5×5-fold", "10-fold", "two samples"

ABOUT_ALGORITHMS: dict[str, schemes.Scheme] = {
    DEFAULT: schemes.DEFAULT_SCHEME,
    "10×10-fold": schemes.KFold(10, 10),
    BASELINE: schemes.KFold(10),
    "5×2": schemes.FiveByTwo(),
    "repeated hold-out": schemes.RepeatedHoldOut(),
    "leave-one-out": schemes.LeaveOneOut(),
    "independent samples": schemes.IndependentSamples(),
}
ABOUT_MODELS: dict[str, schemes.Scheme] = {
    "hold-out": schemes.HoldOut(),
    "test file": schemes.SeparateTest(),
}
# The schemes whose default follows the rows through the repeats. The last has the fewest that do.
REPEATED = {name: ABOUT_ALGORITHMS[name] for name in (DEFAULT, "10×10-fold", "repeated hold-out")}
REPEATED[SHORTER] = schemes.KFold(5, 5)
# The family "repeats" reads that default alone, and the others read every other test.
REPEATS, FAMILIES = "repeats", ("algorithms", "models")
READ_APART = ("influence_t", "no_winner")
_MOST_LEFT_OUT = 200  # rows
_FEWEST_TO_SAMPLE = 200
_DEFAULTS = Question()

# Keyed by scheme, design, metric and what was recorded: a test's key, "verdict" or "score".
Key = tuple[str, str, str, str]
Trials = dict[Key, Floats]


def schemes_for(cell: Cell, family: str) -> dict[str, schemes.Scheme]:
    if family == REPEATS:
        # The other schemes run only with the learner that is hardest to judge.
        every = cell.null and cell.learners == NEIGHBOUR and not cell.brief
        every = every and cell.rows <= _MOST_LEFT_OUT
        return REPEATED if every else {name: REPEATED[name] for name in (DEFAULT, SHORTER)}
    if cell.brief:
        return {name: ABOUT_ALGORITHMS[name] for name in (DEFAULT, BASELINE)}
    unfit = {
        "leave-one-out": cell.rows > _MOST_LEFT_OUT,
        "independent samples": cell.rows // cell.group_size < _FEWEST_TO_SAMPLE,
    }
    return {name: scheme for name, scheme in ABOUT_ALGORITHMS.items() if not unfit.get(name)}


def _evaluations(
    cell: Cell, family: str, seed: int, number: int, only: str | None
) -> dict[str, Evaluation]:
    rng = cell.rng(seed, family, number)
    if family != "models":
        chosen = schemes_for(cell, family)
        chosen = {only: chosen[only]} if only else chosen
        made = experiments.resampled(cell, list(chosen.values()), rng)
        return dict(zip(chosen, made, strict=True))
    pair = experiments.trained_pair(cell, seed, number % experiments.TRAINED_PAIRS)
    found = {name: experiments.validated(pair, each, rng) for name, each in ABOUT_MODELS.items()}
    if cell.group_size == 1:
        smaller = experiments.validated(pair, schemes.TimeOrder(), rng)
        parts = experiments.alone(smaller, 0), experiments.alone(found["test file"], 1)
        found[TWO_SAMPLES] = join_samples(*parts)
    return {only: found[only]} if only else found


def readings(
    evaluation: Evaluation, key: str, family: str
) -> Iterator[tuple[str, str, list[float | None]]]:
    """The design, what was read, and its numbers. Nothing where the metric is undefined.

    These are the steps of `summarize`, without its checks of the question at every call.
    """
    metric, scoring = METRICS[key], Scoring(1, 1, default_test=family == REPEATS)
    samples = map(validation_of(evaluation).sample, evaluation.learners)
    a, b = (estimate_of(metric, sample, scoring) for sample in samples)
    if isnan(a.value + b.value):
        return
    design, score = evaluation.design_info.key, score_of(a, _DEFAULTS.confidence)
    tests = [test for test in tests_for(a) if (test.key in READ_APART) == (family == REPEATS)]
    gaps = {test.key: test.run(a, b, _DEFAULTS.confidence) for test in tests}
    default = Pair("a", "b", a.value, b.value, *next(iter(gaps.items())))
    (verdict,) = judge([default], Family(metric, key, "", _DEFAULTS, len(evaluation.truth)))
    decided = {"a_better": 1, "b_better": -1}.get(verdict.outcome, 0)
    yield design, "score", [score.value, score.low, score.high]
    yield design, "verdict", [verdict.difference, verdict.low, verdict.high, decided]
    for test_key, gap in gaps.items():
        yield design, test_key, [gap.result.p_value, gap.result.estimate]


def run_trials(
    cell: Cell, family: str, seed: int, numbers: Iterable[int], only: tuple[str, str] | None = None
) -> Trials:
    """Each line starts with the number of its data set. `only` is one scheme and one metric."""
    lines = defaultdict(list)
    for number in numbers:
        for scheme, evaluation in _evaluations(
            cell, family, seed, number, only[0] if only else None
        ).items():
            for metric in only[1:] if only else MEASURED:
                for design, what, values in readings(evaluation, metric, family):
                    line = [number, *(nan if value is None else value for value in values)]
                    lines[scheme, design, metric, what].append(line)
    return {key: np.array(each, dtype=float) for key, each in lines.items()}
