"""An experiment that is settled and checked, but not yet run."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np
from numpy.random import RandomState

from assess_core.cache import cached_property
from assess_core.data.labels import match_label
from assess_core.data.parameters import Parameter
from assess_core.data.roles import Dataset, Roles
from assess_core.data.training.dataset import make_dataset, small_class_notice
from assess_core.errors import AssessError, Notice
from assess_core.experiment import schemes
from assess_core.experiment.design import DESIGNS
from assess_core.experiment.learners.encoding import Encoded, encode
from assess_core.experiment.learners.learner import (
    DEFAULT_LEARNERS,
    OWN_TABLE_LEARNERS,
    Learner,
    resolve_learners,
)
from assess_core.experiment.permutation import Permutation, check_width, plan_permutation
from assess_core.experiment.recipes import Evaluate
from assess_core.experiment.schemes import Scheme
from assess_core.experiment.sources import Source, TableOrigin
from assess_core.experiment.split_checks import unused_rows_notices
from assess_core.experiment.splitting import RowStructure, Split
from assess_core.experiment.training import TrainingData
from assess_core.experiment.tuning import Tuning
from assess_core.options import Option, parse_values
from assess_core.stats.results import Ints

MOST_SCORES = 400_000_000  # predictions × classes × learners, at 8 bytes each
MOST_PREPARED_CELLS = 500_000_000  # rows × columns after categories and words are spelt out
# Shared evidence comes from members that saw the scored rows, which flatters a blend of few rows.
FEWEST_TO_SHARE_EVIDENCE = 500
SEED = Parameter(
    "seed", "Seed", "The same seed gives the same shuffle, and the same results.", 0, 0, 2**32 - 1
)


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
    source: Source
    dataset: Dataset
    learners: tuple[Learner, ...]
    scheme: Scheme
    tuning: Tuning = field(default_factory=Tuning)
    test_origin: TableOrigin | None = None
    seed: Annotated[int, SEED.option(metavar="S")] = SEED.default
    size_curves: Annotated[bool, Option("Also fit on smaller training sets.", parse=bool)] = False
    importance: Annotated[bool, Option("Also measure permutation importance.", parse=bool)] = False

    def __post_init__(self) -> None:
        parse_values(self)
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

    @property
    def shares_evidence(self) -> bool:
        """Whether the splits weigh a blend on one set of held-out predictions of all the rows."""
        overlapping = DESIGNS[self.scheme.design].overlapping
        return overlapping and self.structure.unit_count >= FEWEST_TO_SHARE_EVIDENCE

    @cached_property
    def permutation(self) -> Permutation | None:
        sizes = len(self.dataset.kinds), len(self.dataset.classes)
        return plan_permutation(self.splits, *sizes, self.seed) if self.importance else None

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
        parts: tuple[object, ...] = (
            data.fingerprint,
            data.roles,
            what,
            self.scheme,
            self.seed,
            tuning,
            self.size_curves,
        )
        parts += (learner.encoding,)
        return hashlib.sha256(
            repr((*parts, "importance") if self.importance else parts).encode()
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
        sizes = self.scheme.shape(self.structure)[1], len(self.dataset.classes)
        for each in self.learners:
            if each.kind and (text := each.kind.lightened(*sizes, each.candidates[0])):
                notices.append(Notice(f"{each.name} {text}", "memory"))
        return (*notices, *([small] if small else []))

    @property
    def recipe(self) -> Evaluate:
        return Evaluate(
            data=self.source.origin,
            test_data=self.test_origin,
            roles=self.dataset.roles,
            learners=[(learner.name, learner.spec) for learner in self.learners],
            scheme=self.scheme,
            seed=self.seed,
            tuning=self.tuning,
            size_curves=self.size_curves,
            importance=self.importance,
        )

    @property
    def files(self) -> tuple[str, ...]:
        """Those that it reads."""
        return tuple(e.file for e in (self.source.origin, self.test_origin) if e and e.file)

    def learner(self, name: str) -> Learner:
        return next(each for each in self.learners if each.name == name)

    def columns_of(self, learner: Learner) -> tuple[str, ...]:
        """The input columns that it reads."""
        inputs = self.dataset.kinds
        return tuple(learner.columns.among(inputs) if learner.columns else inputs)

    def on_same_rows(self, **changes: Any) -> "Plan":
        """A variant that shares their structure and encoding, which are slow to make again."""
        changed = replace(self, **changes)
        vars(changed).update(structure=self.structure, encoded=self.encoded)
        return changed

    def reshuffled(self, count: int) -> list["Plan"]:
        """The same experiment under the next seeds."""
        seeds = ((self.seed + step + 1) % 2**32 for step in range(count))
        return [replace(self, seed=seed, size_curves=False, importance=False) for seed in seeds]


def default_learners(*sources: Source) -> tuple[str, ...]:
    bundled = all(source.origin.bundled for source in sources)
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
    tuning: Tuning | None = None,
    dataset: Dataset | None = None,
    **options: Any,
) -> Plan:
    """`options` are those of `Plan`. `dataset` saves making it again from the source."""
    learners = default_learners(source) if learners is None else learners
    resolve_learners(learners)  # refuses a mistake before the slow checks of the table
    scheme = schemes.make_scheme(scheme) if isinstance(scheme, str) else scheme
    dataset = dataset or dataset_for(source, roles, test, scheme)
    chosen = resolve_learners(learners, lambda choice: choice.matched(source.table, dataset))
    scheme = scheme or schemes.default_scheme(
        structure_of(dataset), slow_learners=learners is OWN_TABLE_LEARNERS
    )
    test_origin = test.origin if test else None
    return Plan(source, dataset, chosen, scheme, tuning or Tuning(), test_origin, **options)
