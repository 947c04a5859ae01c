"""Two learning algorithms, compared many times over, to see each test's rate of false alarms.

Both are the same learner, each given its own five columns. With equally informative columns
neither is better, so every difference that a test declares is a false alarm.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.experiment.schemes import HoldOut, KFold
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.inference.catalogue import choose_test
from assess_core.findings.question import Question
from assess_core.lessons import clouds, textbook
from assess_core.lessons.clouds import Folds
from assess_core.stats import score_tests
from assess_core.stats.intervals import wilson_interval
from assess_core.stats.results import Bools, Floats, Interval
from assess_core.working.steps import Step, frac, num, pct

ROWS, REPEATS, EXPERIMENTS, LEVEL = 100, 10, 300, 0.05
LEARNERS = {"neighbour": "Nearest neighbour", "mean": "Nearest mean"}
_PREDICT = {"neighbour": clouds.nearest_neighbour, "mean": clouds.nearest_mean}
_COLUMNS, _SHIFT = 5, 0.7


@dataclass(frozen=True)
class Contest:
    k: int
    learner: str = "neighbour"
    edge: float = 0.0  # how much further apart the classes lie in A1's columns, as a share
    seed: int = 0

    def _data(self, sets: int) -> list[Floats]:
        rng, shifts = np.random.default_rng(self.seed), (_SHIFT * (1 + self.edge), _SHIFT)
        return [clouds.draw(sets, ROWS, np.full(_COLUMNS, shift), rng) for shift in shifts]

    def on_samples(self, experiments: int) -> Floats:
        """Errors, as learners by experiments by samples; each sample has its own hold-out."""
        design, predict = Folds.of(HoldOut(), ROWS), _PREDICT[self.learner]
        errors = [design.errors(predict(x, design)) for x in self._data(experiments * self.k)]
        return np.reshape(errors, (2, experiments, self.k))

    def on_folds(self, experiments: int, repeats: int) -> tuple[Folds, list[Bools]]:
        design = Folds.of(KFold(self.k, repeats), ROWS)
        return design, [_PREDICT[self.learner](x, design) for x in self._data(experiments)]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One experiment."""

    errors: Floats  # learners by splits
    folds: bool

    @property
    def gaps(self) -> Floats:
        return self.errors[0] - self.errors[1]

    @property
    def unit(self) -> str:
        return "fold" if self.folds else "sample"

    @property
    def roles(self) -> np.ndarray:
        """Splits by blocks of rows, as in `Design.roles`, with the rows put in order."""
        own = np.eye(len(self.gaps), dtype=int)
        return own + 1 if self.folds else np.kron(own, [1] * 7 + [2] * 3)

    @property
    def _overlap(self) -> float:
        return 1 / (len(self.gaps) - 1) if self.folds else 0

    @property
    def answer(self) -> str:
        tally, plain = score_tests.sign_test(-self.gaps), score_tests.paired_t(self.gaps)
        record = (
            f"A1 wins {wording.counted(tally.wins, self.unit)}, ties {tally.ties} and loses "
            f"{tally.losses}."
        )
        if np.isnan(plain.p_value):
            return f"{record} The gap never varies, so there is no t-test."
        record += f" The paired t-test gives {wording.p_value(plain.p_value)}"
        if not self.folds:
            return f"{record}, and can be trusted, as the samples share no rows."
        corrected = score_tests.corrected_t(self.gaps, test_to_train=self._overlap)
        return f"{record}; corrected for shared rows, {wording.p_value(corrected.p_value)}."

    @property
    def gap_step(self) -> Step:
        return textbook.mean_gap_step(self.gaps, "error", self.unit)

    @property
    def methods(self) -> list[textbook.Method]:
        return textbook.of_gaps(self.gaps, len(self.gaps), self._overlap, self.unit, 1 - LEVEL)


def compare_once(contest: Contest, *, folds: bool) -> Comparison:
    if not folds:
        return Comparison(contest.on_samples(1)[:, 0], folds)
    design, said = contest.on_folds(1, 1)
    return Comparison(np.array([design.errors(each)[0] for each in said]), folds)


@dataclass(frozen=True)
class Alarms:
    """In how many of the experiments one test declared a difference."""

    design: str
    test: str
    count: int

    @property
    def rate(self) -> float:
        return self.count / EXPERIMENTS

    @property
    def interval(self) -> Interval:
        return wilson_interval(self.count, EXPERIMENTS)


def _default_p_values(design: Folds, said: list[Bools]) -> Iterator[float]:
    """Through the same path that a real result takes."""
    for a, b in zip(*(each.astype(np.intp) for each in said), strict=True):
        evaluation = Evaluation(
            name="simulated",
            target="class",
            classes=("0", "1"),
            positive="1",
            design="kfold",
            description="cross-validation",
            truth=clouds.classes(ROWS),
            row_numbers=np.arange(1, ROWS + 1),
            rows=design.rows,
            split_of=design.split_of,
            repeat_of=np.array([split.repeat for split in design.splits]),
            training_sizes=design.trains.sum(1, dtype=float),
            learners=(LearnerResult("A1", a), LearnerResult("A2", b)),
        )
        findings = Findings(evaluation, Question(metric="accuracy"))
        first, second = findings.estimate("A1"), findings.estimate("A2")
        gap = choose_test(first, None).run(first, second, findings.question.confidence)
        yield gap.result.p_value


def count_alarms(contest: Contest) -> dict[str, Alarms]:
    k, (design, said) = contest.k, contest.on_folds(EXPERIMENTS, REPEATS)
    repeated = design.errors(said[0]) - design.errors(said[1])
    once, apart = repeated[:, :k], np.subtract(*contest.on_samples(EXPERIMENTS))

    def t_tests(gaps: Floats, overlap: float) -> list[float]:
        return [score_tests.corrected_t(row, test_to_train=overlap).p_value for row in gaps]

    samples, folds, again = f"{k} samples", f"{k} folds", f"{REPEATS}×{k} folds"
    p_values = {
        "samples_t": (samples, "t-test", t_tests(apart, 0)),
        "samples_wilcoxon": (samples, "Wilcoxon", [score_tests.wilcoxon(g).p_value for g in apart]),
        "folds_t": (folds, "t-test", t_tests(once, 0)),
        "folds_sign": (folds, "count of wins", [score_tests.sign_test(g).p_value for g in once]),
        "folds_corrected": (folds, "corrected t", t_tests(once, 1 / (k - 1))),
        "repeated_t": (again, "t-test", t_tests(repeated, 0)),
        "repeated_corrected": (again, "corrected t", t_tests(repeated, 1 / (k - 1))),
        "default": (again, "Assess's default", list(_default_p_values(design, said))),
    }
    return {
        key: Alarms(where, test, int((np.array(found) < LEVEL).sum()))
        for key, (where, test, found) in p_values.items()
    }


def alarms_answer(contest: Contest, alarms: dict[str, Alarms]) -> str:
    apart, once, again = (
        wording.percent(alarms[key].rate, 0) for key in ("samples_t", "folds_t", "repeated_t")
    )
    truth = "A1 really is better" if contest.edge else "The two are equal"
    return (
        f"{truth}. The t-test declares a winner in {apart} of experiments on separate samples, "
        f"{once} on folds, and {again} on repeated folds."
    )


def alarm_steps(contest: Contest, alarms: dict[str, Alarms]) -> Iterator[Step]:
    worst, splits = alarms["repeated_t"], contest.k * REPEATS
    kind = (
        "That is its power." if contest.edge else f"A sound test stays near {LEVEL:.0%} or below."
    )
    yield Step(
        f"Count the experiments in which a test's p-value falls below {LEVEL}; here, the plain "
        f"t-test on repeated folds. {kind}",
        rf"\text{{rate}} = {frac(worst.count, EXPERIMENTS)} = {pct(worst.rate)}",
    )
    plain, corrected = frac(1, splits), f"{frac(1, splits)} + {frac(1, contest.k - 1)}"
    factor = (1 / splits + 1 / (contest.k - 1)) * splits
    yield Step(
        f"The plain test takes the {splits} gaps as independent, and divides their variance by "
        f"{splits}. The corrected one adds the ratio of test rows to training rows, which makes "
        "the standard error this many times larger.",
        rf"\sqrt{{\left({corrected}\right) / {plain}}} = {num(factor**0.5)}",
    )
