"""An experiment that is settled and checked but not yet run, and the Evaluation that it becomes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.data.checks.probe import alike_columns
from assess_core.data.labels import match_label
from assess_core.data.roles import Dataset, Roles
from assess_core.data.table import Table
from assess_core.data.training.dataset import make_dataset, small_class_notice
from assess_core.errors import AssessError, Notice
from assess_core.experiment import schemes
from assess_core.experiment.evaluation import Evaluation, Input, LearnerResult
from assess_core.experiment.learners.learner import (
    DEFAULT_LEARNERS,
    OWN_TABLE_LEARNERS,
    Learner,
    resolve_learners,
)
from assess_core.experiment.learners.preprocessing import Encoded, encode
from assess_core.experiment.models import TrainingData
from assess_core.experiment.permutation import Permutation, check_width, plan_permutation
from assess_core.experiment.schemes import Scheme
from assess_core.experiment.sources import Source, stated
from assess_core.experiment.split_checks import (
    class_coverage_notices,
    time_blocks,
    unused_rows_notices,
)
from assess_core.experiment.splitting import RowStructure, Split
from assess_core.experiment.tuning import Tuning
from assess_core.stats.results import Ints

MOST_SCORES = 400_000_000  # predictions × classes × learners, at 8 bytes each
MOST_PREPARED_CELLS = 500_000_000  # rows × columns after categories and words are spelt out


def _clusters(dataset: Dataset) -> Ints | None:
    """Rows that are linked by a group, by being copies, or by a chain of both."""
    if dataset.groups is None or dataset.copies is None:
        return dataset.copies if dataset.groups is None else dataset.groups
    from scipy.sparse import coo_array, csgraph

    ends = dataset.groups, dataset.copies + dataset.groups.max() + 1
    links = coo_array((np.ones(len(ends[0])), ends), shape=(ends[1].max() + 1,) * 2)
    return csgraph.connected_components(links, directed=False)[1][dataset.groups].astype(np.intp)


def structure_of(dataset: Dataset) -> RowStructure:
    return RowStructure(
        dataset.truth, _clusters(dataset), dataset.order, dataset.samples, dataset.test_start
    )


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset
    learners: tuple[Learner, ...]
    scheme: Scheme
    seed: int = 0
    tuning: Tuning = field(default_factory=Tuning)
    size_curves: bool = False
    origins: Mapping[str, Any] = field(default_factory=dict)  # of the data and the test data
    importance: bool = False
    table: Table | None = None  # that the dataset was made from, to read new rows alike

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", schemes.SEED.parse(self.seed))
        if not isinstance(self.scheme, Scheme):
            raise AssessError(f"{self.scheme!r} is not a scheme. Give one such as KFold(folds=10).")
        if not isinstance(self.tuning, Tuning):
            raise AssessError(f"{self.tuning!r} is no way to tune. Give one such as Tuning().")
        if self.importance:
            check_width(len(self.dataset.kinds), len(self.dataset.classes))
        needs = (
            (self.dataset.test_start, schemes.SeparateTest, "A test file"),
            (self.dataset.order, schemes.TimeOrder, "A column that orders the rows"),
            (self.dataset.samples, schemes.IndependentSamples, "A column that names samples"),
        )
        for given, scheme, what in needs:
            if given is not None and not isinstance(self.scheme, scheme):
                raise AssessError(
                    f"{what} goes with the scheme “{scheme.title}”, not with "
                    f"{self.scheme.describe()}. Leave out one of the two.",
                    setting="scheme",
                )

    @cached_property
    def structure(self) -> RowStructure:
        structure = structure_of(self.dataset)
        if self.scheme.ordered and structure.order is None:
            return replace(structure, order=np.arange(len(structure.truth)))
        return structure

    @cached_property
    def encoded(self) -> Encoded:
        encoded, rows = encode(self.dataset.features, self.dataset.kinds), len(self.dataset.truth)
        if rows * encoded.width > MOST_PREPARED_CELLS:
            raise AssessError(
                f"With every category and word as a column of its own, the table would have "
                f"{rows:,} rows by {encoded.width:,} columns, past the limit of "
                f"{MOST_PREPARED_CELLS:,} cells. Leave out columns with many different values.",
                setting="exclude",
            )
        return encoded

    def check(self) -> None:
        """Refuse a scheme that is impossible or too large, without drawing all its splits."""
        self.scheme.check(self.structure)
        self._check_size()

    def _check_size(self) -> None:
        rows = len(self.dataset.truth)
        splits, training = self.scheme.shape(self.structure)
        predictions = min(splits * (rows - training), rows * getattr(self.scheme, "repeats", 5))
        if predictions * (len(self.dataset.classes) + 1) * len(self.learners) > MOST_SCORES:
            raise AssessError(
                f"This would keep {predictions:,.0f} predictions for each learner, more than fits "
                "in memory. Use fewer repeats or learners, or a hold-out.",
                setting="scheme",
            )

    @property
    def split_count(self) -> int:
        """Known without drawing them."""
        return self.scheme.shape(self.structure)[0]

    @cached_property
    def splits(self) -> list[Split]:
        self._check_size()
        return self.scheme.split(self.structure, RandomState(self.seed))

    @cached_property
    def shuffling(self) -> Permutation | None:
        sizes = len(self.dataset.kinds), len(self.dataset.classes)
        return plan_permutation(self.splits, *sizes, self.seed) if self.importance else None

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        features, kinds = self.dataset.features, self.dataset.kinds
        alike = alike_columns(features, kinds) if self.importance else {}
        gaps = features.isna().sum().to_dict()
        return tuple(Input(n, kind, int(gaps[n]), alike.get(n, ())) for n, kind in kinds.items())

    @cached_property
    def training_data(self) -> TrainingData:
        data = self.dataset
        positive = self.tuning.positive or (data.positive if len(data.classes) == 2 else None)
        return TrainingData(
            self.encoded,
            self.structure,
            data.classes,
            match_label(positive, data.classes) if positive else "macro",
            self.seed,
            self.tuning,
            self.size_curves,
            data.features if any(each.picks_own_columns for each in self.learners) else None,
        )

    def key(self, learner: Learner) -> str:
        """Equal for learners whose fits are bound to be equal. The user's own are never that."""
        data, tuning = self.dataset, self.tuning if learner.tuned else None
        what = learner.spec or f"own {id(learner)}"
        parts = data.fingerprint, data.roles, what, self.scheme, self.seed, tuning, self.size_curves
        return hashlib.sha256(
            repr((*parts, *["importance"] * self.importance)).encode()
        ).hexdigest()

    @property
    def signature(self) -> tuple[tuple[str, str], ...]:
        """Equal for plans that give equal results."""
        return tuple((learner.name, self.key(learner)) for learner in self.learners)

    @property
    def description(self) -> str:
        scheme, roles = self.scheme, self.dataset.roles
        if self.dataset.samples is not None and isinstance(scheme, schemes.IndependentSamples):
            scheme = replace(scheme, samples=len(self.splits))
        return scheme.describe() + (f", grouped by “{roles.group}”" if roles.group else "")

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those of the data, and those that follow from splitting it this way."""
        small = small_class_notice(self.dataset, getattr(self.scheme, "folds", None))
        notices = list(self.dataset.notices)
        if self.scheme.ordered:
            notices += unused_rows_notices(len(self.structure), self.splits[0])
        return (*notices, *([small] if small else []))

    @property
    def recipe(self) -> dict[str, Any]:
        return {
            "function": "evaluate",
            **self.origins,
            "roles": stated(self.dataset.roles),
            "learners": [[learner.name, learner.spec] for learner in self.learners],
            "scheme": self.scheme.to_dict(),
            "seed": self.seed,
            "tuning": stated(self.tuning),
            "size_curves": self.size_curves,
            "importance": self.importance,
        }

    def reshuffled(self, count: int) -> list["Plan"]:
        """The same experiment under the next seeds."""
        seeds = ((self.seed + step + 1) % 2**32 for step in range(count))
        return [replace(self, seed=seed, size_curves=False, importance=False) for seed in seeds]

    def evaluation(self, results: Sequence[LearnerResult]) -> Evaluation:
        """With one result for each learner, in their order."""
        data, splits = self.dataset, self.splits
        inputs = data.features.columns
        named = [
            replace(r, name=e.name, columns=tuple(e.columns.among(inputs) if e.columns else inputs))
            for r, e in zip(results, self.learners, strict=True)
        ]
        failures = {r: f"{r.name} failed: {r.failure}." for r in named if r.failure}
        if len(failures) == len(named):
            raise AssessError(
                " ".join([*failures.values(), "Change the settings, or choose another learner."])
            )
        notices = []
        for r, text in failures.items():
            # The user's own classifier sees the raw cells, so its message may quote any of them.
            values = () if r.spec else (str(r.failure),)
            notices.append(Notice(f"{text} The others are not affected.", "failure", values=values))
        notices += [Notice(f"{r.name} {text}", "learner") for r in named for text in r.warnings]
        sizes, sample_of = [len(split.validation_rows) for split in splits], None
        if splits[0].training_size + sizes[0] < len(data.truth):
            sample_of = np.full_like(data.truth, len(splits))  # of the rows that no split uses
            for number, split in enumerate(splits):
                sample_of[split.training_rows] = sample_of[split.validation_rows] = number
        rows = np.concatenate([split.validation_rows for split in splits])
        right = [r.predicted == data.truth[rows] for r in named if r.predicted is not None]
        if (blocks := time_blocks(self.structure, rows, right)) is not None:
            text = (
                "The errors on the later rows come and go with time, so the intervals count "
                f"{len(np.unique(blocks[rows]))} stretches of time, not rows."
            )
            notices.append(Notice(text, "time_blocks"))
        return Evaluation(
            name=data.name,
            target=data.target,
            classes=data.classes,
            positive=data.positive,
            design=self.scheme.design,
            description=self.description,
            truth=data.truth,
            row_numbers=data.row_numbers,
            rows=rows,
            split_of=np.repeat(np.arange(len(splits)), sizes),
            repeat_of=np.array([split.repeat for split in splits]),
            training_sizes=np.array([split.training_size for split in splits], dtype=float),
            learners=tuple(named),
            clusters=self.structure.clusters if blocks is None else blocks,
            sample_of=sample_of,
            features=tuple(data.features.columns),
            notices=(*self.notices, *class_coverage_notices(data, splits), *notices),
            data=data.frame,
            seed=self.seed,
            recipe=self.recipe,
            inputs=self.inputs,
            plan=replace(self),  # a copy, without the splits and the encoded table
        )


def default_learners(*sources: Source) -> tuple[str, ...]:
    bundled = all("bundled" in source.origin for source in sources)
    return DEFAULT_LEARNERS if bundled else OWN_TABLE_LEARNERS


def dataset_for(
    source: Source, roles: Roles | None, test: Source | None, scheme: Scheme | type[Scheme] | None
) -> Dataset:
    """A scheme that the user chose stays chosen, whatever the checks find."""
    split = None if scheme is None else "ordered" if getattr(scheme, "ordered", 0) else "shuffled"
    return make_dataset(source.table, roles, test=test.table if test else None, split=split)


def make_plan(
    source: Source,
    learners: Any,
    *,
    roles: Roles | None = None,
    test: Source | None = None,
    scheme: Scheme | str | None = None,
    seed: int = 0,
    tuning: Tuning | None = None,
    size_curves: bool = False,
    importance: bool = False,
    dataset: Dataset | None = None,
) -> Plan:
    """`dataset` saves making it again from the source, its roles and its test data."""
    learners = default_learners(source) if learners is None else learners
    resolve_learners(learners)  # a slip here is refused before the table is checked, which is slow
    scheme = schemes.make_scheme(scheme) if isinstance(scheme, str) else scheme
    dataset = dataset or dataset_for(source, roles, test, scheme)
    chosen = resolve_learners(learners, lambda choice: choice.matched(source.table, dataset))
    origins = {"data": source.origin} | ({"test_data": test.origin} if test else {})
    scheme = scheme or schemes.default_scheme(
        structure_of(dataset), slow_learners=learners is OWN_TABLE_LEARNERS
    )
    return Plan(
        dataset,
        chosen,
        scheme,
        seed,
        tuning or Tuning(),
        size_curves,
        origins,
        bool(importance),
        source.table,
    )
