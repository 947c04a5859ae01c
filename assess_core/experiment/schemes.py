"""The table of validation schemes. A new scheme is one class here, listed in `SCHEMES`."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import RandomState

from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError
from assess_core.experiment.splitting import (
    RowStructure,
    Split,
    apart_in_time,
    folds_of,
    held_out,
    latest,
    rows_by_code,
)
from assess_core.options import options_of, parse_values

FOLDS = Parameter(
    "folds", "Folds", "How many parts the rows are cut into. Each is held out in turn.", 10, 2, 1000
)
REPEATS = Parameter(
    "repeats", "Repeats", "How many times it is done, with a new shuffle each time.", 1, 1, 1000
)
TEST_SHARE = Parameter(
    "test_share", "Share held out", "The share of rows kept for validation.", 0.3, 0.01, 0.95, False
)
SAMPLES = Parameter(
    "samples", "Samples", "How many separate samples the rows are cut into.", 10, 2, 1000
)
HOLD_OUTS = replace(REPEATS, default=30, lowest=2)

Folds = Annotated[int, FOLDS.option("Alone, it is done once.", metavar="K")]
Repeats = Annotated[int, REPEATS.option(f"Alone, it uses {FOLDS.default} folds.", metavar="R")]
HeldOutShare = Annotated[float, TEST_SHARE.option("By default {}.")]


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """How the rows are split into training and validation sets. Its fields are its sizes."""

    key: ClassVar[str]
    title: ClassVar[str]
    help: ClassVar[str]
    design: ClassVar[str]  # its name in `DESIGNS`
    shuffled: ClassVar[bool] = True  # the seed moves rows between splits
    stratified: ClassVar[bool] = True  # each split keeps the classes in proportion
    ordered: ClassVar[bool] = False  # the validation rows come after the training rows
    role: ClassVar[str | None] = None  # the field of `Roles` that names a column for it
    needs_test_file: ClassVar[bool] = False

    def __post_init__(self) -> None:
        parse_values(self)

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        raise NotImplementedError

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        """The number of splits and about how many rows each trains on, without drawing them."""
        return getattr(self, "repeats", 1), len(structure) * (1 - getattr(self, "test_share", 0))

    def check(self, structure: RowStructure) -> None:
        """Refuse rows that cannot be split this way, at the cost of the fewest repeats."""
        repeats = self.sizes().get("repeats")
        fewest = {"repeats": repeats.lowest} if repeats else {}
        replace(self, **fewest).split(structure, RandomState(0))

    @classmethod
    def sizes(cls) -> dict[str, Parameter]:
        return {name: option.parameter for name, option in options_of(cls).items()}

    def describe(self) -> str:
        return self.title.lower()

    def to_dict(self) -> dict[str, Any]:
        """What `make_scheme` takes."""
        return {"key": self.key, **asdict(self)}


def _shares(test_share: float) -> str:
    return f"{100 - 100 * test_share:.4g}/{100 * test_share:.4g}"


@dataclass(frozen=True)
class KFold(Scheme):
    """Stratified k-fold cross-validation, repeated with new shuffles if wanted."""

    folds: Folds = FOLDS.default
    repeats: Repeats = REPEATS.default

    key = "kfold"
    title = "Cross-validation (k-fold)"
    help = "Every row is validated once in each repeat. The usual way to compare learners."
    design = "kfold"

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        return [
            Split.holding_out(fold, len(structure), repeat)
            for repeat in range(self.repeats)
            for fold in folds_of(structure, self.folds, rng)
        ]

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        return self.folds * self.repeats, len(structure) * (1 - 1 / self.folds)

    def describe(self) -> str:
        again = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        return f"{self.folds}-fold cross-validation{again}"


@dataclass(frozen=True)
class HoldOut(Scheme):
    """One stratified split into training and validation rows."""

    test_share: HeldOutShare = TEST_SHARE.default

    key = "holdout"
    title = "Hold-out"
    help = "Train once and validate once. Quick, and it judges those trained models alone."
    design = "single"

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        return [Split.holding_out(held_out(structure, self.test_share, rng), len(structure))]

    def describe(self) -> str:
        return f"{_shares(self.test_share)} hold-out"


@dataclass(frozen=True)
class LeaveOneOut(Scheme):
    """Each row in turn is the validation set; with groups or copies, each group."""

    key = "loo"
    title = "Leave-one-out"
    help = "One fit for every row. For very small tables; it names no winner."
    design = "loo"
    shuffled = stratified = False

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        self.check(structure)
        unit_of = structure.units()[0]
        return [Split.holding_out(rows, len(structure)) for rows in rows_by_code(unit_of)]

    def check(self, structure: RowStructure) -> None:
        if structure.unit_count < 3:
            raise AssessError(f"Leave-one-out needs at least 3 {structure.unit_name}.")

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        return structure.unit_count, len(structure) * (1 - 1 / structure.unit_count)


@dataclass(frozen=True)
class RepeatedHoldOut(Scheme):
    """Several stratified hold-outs, each with a new shuffle."""

    test_share: HeldOutShare = TEST_SHARE.default
    repeats: Annotated[int, HOLD_OUTS.option()] = HOLD_OUTS.default

    key = "resampled"
    title = "Repeated hold-out"
    help = "Many hold-outs, each with a new shuffle."
    design = "resampled"

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        return [
            Split.holding_out(held_out(structure, self.test_share, rng), len(structure), repeat)
            for repeat in range(self.repeats)
        ]

    def describe(self) -> str:
        return f"{_shares(self.test_share)} hold-out, repeated {self.repeats} times"


@dataclass(frozen=True)
class FiveByTwo(Scheme):
    """Two-fold cross-validation, five times."""

    key = "5x2"
    title = "5×2 cross-validation"
    help = "Five times, each half trains for the other. It judges the learners at half the data."
    design = "5x2"
    repeats = 5

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        return KFold(2, 5).split(structure, rng)

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        return KFold(2, 5).shape(structure)


@dataclass(frozen=True)
class IndependentSamples(Scheme):
    """Samples that share no row, each with its own hold-out.

    They are cut from the table, unless `evaluate` is given a `sample` column that names them.
    """

    samples: Annotated[int, SAMPLES.option(metavar="K")] = SAMPLES.default
    test_share: HeldOutShare = TEST_SHARE.default

    key = "samples"
    title = "Independent samples"
    help = "Samples that share no row, each with its own hold-out. It needs a large table."
    design = "samples"
    role = "sample"

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        named = structure.samples
        parts = folds_of(structure, self.samples, rng) if named is None else rows_by_code(named)
        if len(parts) < 2 or min(map(len, parts)) < 6:
            raise AssessError(
                f"Independent samples need at least 2 samples of 6 rows; here are {len(parts):,}, "
                f"and the smallest has {min(map(len, parts)):,}. Use fewer samples, or k-fold.",
                setting="samples" if named is None else "sample",
            )
        chosen = ((part, held_out(structure.subset(part), self.test_share, rng)) for part in parts)
        return [Split.of(np.delete(part, held), part[held]) for part, held in chosen]

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        samples = self.samples if structure.samples is None else len(np.unique(structure.samples))
        return samples, len(structure) * (1 - self.test_share) / samples

    def describe(self) -> str:
        return (
            f"{self.samples} independent samples, each with a {_shares(self.test_share)} hold-out"
        )


@dataclass(frozen=True)
class TimeOrder(Scheme):
    """Train on earlier rows and validate on later ones.

    The table's own order counts, unless `evaluate` is given an `order` column.
    """

    test_share: HeldOutShare = TEST_SHARE.default

    key = "time"
    title = "Earlier rows, then later ones"
    help = "Learn from the past and validate on what came next."
    design = "single"
    shuffled = stratified = False
    ordered = True
    role = "order"

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        order = np.arange(len(structure)) if structure.order is None else structure.order
        later = latest(order, self.test_share)
        if structure.clusters is None:
            return [Split.holding_out(later, len(structure))]
        return [apart_in_time(later, structure.clusters)]

    def describe(self) -> str:
        return f"training on earlier rows and validating on the last {self.test_share:.0%}"


@dataclass(frozen=True)
class SeparateTest(Scheme):
    """Chosen by giving test data."""

    key = "test_file"
    title = "A separate test file"
    help = "Train on all of this table and validate on another file."
    design = "single"
    shuffled = stratified = False
    needs_test_file = True

    def split(self, structure: RowStructure, rng: RandomState) -> list[Split]:
        if structure.test_start is None:
            raise AssessError("This scheme needs a test file. Add one.", setting="test_data")
        return [Split.holding_out(np.arange(structure.test_start, len(structure)), len(structure))]

    def shape(self, structure: RowStructure) -> tuple[int, float]:
        return 1, structure.test_start or 0


SCHEMES: dict[str, type[Scheme]] = {
    scheme.key: scheme
    for scheme in (
        KFold,
        HoldOut,
        LeaveOneOut,
        RepeatedHoldOut,
        FiveByTwo,
        IndependentSamples,
        TimeOrder,
        SeparateTest,
    )
}

# For 100 fits this finds more real gaps than 10 folds 10 times; see benchmarks/verdicts.
DEFAULT_SCHEME = KFold(5, 20)
# Past this many rows repeats cost much time, and one pass already finds small gaps.
MOST_ROWS_TO_REPEAT = 5000
# Ensembles are slow to fit, and repeats past these narrow an interval very little.
_SLOW_REPEATS = 5


def default_scheme(structure: RowStructure, *, slow_learners: bool = False) -> Scheme:
    """The scheme for someone who names none."""
    if structure.test_start is not None:
        return SeparateTest()
    if structure.order is not None:
        return TimeOrder()
    if structure.samples is not None:
        return IndependentSamples()
    units = structure.unit_count
    if len(structure) > MOST_ROWS_TO_REPEAT:
        return KFold(max(min(10, units), 2))
    repeats = _SLOW_REPEATS if slow_learners else DEFAULT_SCHEME.repeats
    return KFold(max(min(DEFAULT_SCHEME.folds, units), 2), repeats)


def make_scheme(key: str, **settings: Any) -> Scheme:
    """A scheme by its name. Settings that are None keep their defaults."""
    if key not in SCHEMES:
        raise AssessError(
            f"There is no scheme called “{key}”. Choose from: {', '.join(SCHEMES)}.",
            setting="scheme",
        )
    scheme, given = SCHEMES[key], {k: v for k, v in settings.items() if v is not None}
    for setting in given.keys() - scheme.sizes():
        raise AssessError(
            f"The scheme “{key}” has no {setting.replace('_', ' ')} to set. Leave that out, or "
            "choose another scheme.",
            setting=setting,
        )
    return scheme(**given)
