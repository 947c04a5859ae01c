"""The result of an experiment. Every question is answered from this, without refitting."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from assess_core._version import __version__
from assess_core.cache import cached_property
from assess_core.data.labels import NO_CLASS
from assess_core.data.marks.roles import MarkTable
from assess_core.data.parameters import Value
from assess_core.data.roles import ScoreTable
from assess_core.data.table import Intake, Kind
from assess_core.errors import AssessError, Notice
from assess_core.experiment.design import DESIGNS, Design
from assess_core.experiment.explanation import Explanation
from assess_core.experiment.learners.encoding import Encoding
from assess_core.experiment.read_only import ReadOnly
from assess_core.experiment.recipes import Recipe
from assess_core.stats.results import Bools, Floats, Ints

if TYPE_CHECKING:
    from assess_core.experiment.plan import Plan

# Below this mean group size, as with a stray pair of copies, rows count as independent.
_RELATED = 1.1
_ROW_CODES = ("truth", "row_numbers", "clusters")
_BY_ROW = (*_ROW_CODES, "sample_of", "data")
_BY_ITEM = ("marks", "tries", "try_variances", "costs", "groups", "row_numbers", "data")
_ABOUT_TRAINING = (
    *("training_error", "size", "seconds", "search", "rounds_curve", "size_curve"),
    *("permuted", "explanation"),
)


@cache
def current_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("scikit-learn", "scipy", "numpy", "pandas")}
    return {"Assess": __version__, "Python": platform.python_version(), **libraries}


@dataclass(frozen=True, eq=False)
class Search(ReadOnly):
    """The record of tuning, inside each outer training set."""

    metric: str
    candidates: tuple[Mapping[str, Value], ...]  # the tuned parameters alone
    labels: tuple[str, ...]  # the candidates in words
    inner_scores: Floats  # splits by candidates; NaN where a candidate could not be fitted
    chosen: Ints  # for each split


@dataclass(frozen=True, eq=False)
class Curve(ReadOnly):
    """Error rates as something grows; rows are the first splits and columns are the steps."""

    steps: Floats
    training_error: Floats
    validation_error: Floats


@dataclass(frozen=True, eq=False)
class PermutedOutputs(ReadOnly):
    """A learner's output with each column permuted in turn, for some rows in the first repeats."""

    columns: tuple[str, ...]
    repeats: int
    rows: Ints
    predicted: Ints  # columns by predictions, which keep their order
    scores: Floats | None  # columns by predictions by classes

    def marks(self, size: int) -> Bools:
        return np.isin(np.arange(size), self.rows)


@dataclass(frozen=True)
class Input:
    """An input column, as the methods and the importances describe it."""

    name: str
    kind: Kind
    gaps: int
    alike: tuple[str, ...] = ()  # the inputs that are closely related; found only with importance


@dataclass(frozen=True)
class Landmark:
    """A cut-off that is still known in a marker's own units, once its values are ranks."""

    label: str  # the class that it calls
    score: float  # on the scale of that class's ranks
    value: float


@dataclass(frozen=True, eq=False)
class LearnerResult(ReadOnly):
    """One learner's held-out output, in the order of `Evaluation.rows`."""

    name: str
    predicted: Ints | None = None  # positions in `Evaluation.answers`
    # One column a class, or a flat array in which higher means the positive class.
    scores: Floats | None = None
    probabilities: bool = False
    failure: str | None = None  # why it has no output
    spec: str | None = None  # as `evaluate` takes it; None for a model from elsewhere
    key: str | None = None  # equal keys mean equal fits
    only_split: int | None = None  # with separate samples, the one that it was scored on
    training_error: Floats | None = None  # for each split, as are the next two
    size: Floats | None = None
    seconds: Floats | None = None
    size_unit: str = ""
    warnings: tuple[str, ...] = ()
    model_text: str = ""  # the first split's model in words, where it can be read
    search: Search | None = None
    rounds_curve: Curve | None = None
    size_curve: Curve | None = None
    lone_score: bool = False  # it came with one column of scores, from which the other follows
    lower_for: tuple[str, ...] = ()  # the classes that low values of that column point to
    permuted: PermutedOutputs | None = None  # only if importance was asked for
    explanation: Explanation | None = None  # odds ratios, or with importance a tree's rules
    # With a test file: each training row's scores from a model that was fitted without it.
    training_scores: Floats | None = None
    columns: tuple[str, ...] = ()  # those of the table that it learnt from, or was read from
    ranked: bool = False  # its scores were replaced by their ranks
    landmarks: tuple[Landmark, ...] = ()
    # How its inputs were prepared. A study from before 1.2 has none, and had no gap indicators.
    encoding: Encoding | None = None

    @property
    def is_marker(self) -> bool:
        """Whether its scores may be a column of the table, or a multiple of one."""
        bare = self.scores is not None and not self.probabilities
        return bare and (self.spec is None or len(self.columns) == 1)

    @property
    def holds_values(self) -> bool:
        """Whether its scores count as data."""
        return self.is_marker and not self.ranked

    @property
    def nbytes(self) -> int:
        holders = filter(
            None, (self, self.search, self.rounds_curve, self.size_curve, self.permuted)
        )
        return sum(getattr(value, "nbytes", 0) for each in holders for value in vars(each).values())


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(ReadOnly):
    """Held-out predictions of several learners on shared splits. Immutable.

    Make one with `evaluate` or `from_predictions`, and read it with `summarize`.
    `splits` gives the row positions of each split, to repeat the experiment elsewhere.
    """

    name: str
    target: str
    classes: tuple[str, ...]
    positive: str  # the default positive class
    design: str  # its name in `DESIGNS`
    description: str  # the design in words
    truth: Ints  # for each row of the data, as are the next
    row_numbers: Ints
    rows: Ints  # for each prediction, its row; split after split
    split_of: Ints  # for each prediction
    repeat_of: Ints  # for each split, as is the next
    training_sizes: Floats
    learners: tuple[LearnerResult, ...]
    clusters: Ints | None = None  # for each row: rows that share a code are not independent
    sample_of: Ints | None = None  # for each row, where a split trains on its own sample alone
    features: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    data: pd.DataFrame | None = None  # the table's columns, for subgroups and to list rows
    seed: int | None = None  # of the splits, where they were drawn here
    recipe: Recipe = field(default_factory=Recipe)  # where it came from
    versions: Mapping[str, str] = field(default_factory=current_versions)
    inputs: tuple[Input, ...] = ()  # of the features, where they were trained on here
    parameters: int = 0  # of a regression on those; 0 if that is unknown
    intakes: tuple[Intake, ...] = ()  # of the table and any test file; an older study has none
    training_folds: Ints | None = None  # for each row that has `training_scores`
    plan: "Plan | None" = None  # to train its learners again; a study file lacks it
    many_classes: bool = False  # it is a subset of rows that have more than two classes
    unsaved_columns: tuple[str, ...] = ()  # those that `data` lost on saving, as they were unused

    def __repr__(self) -> str:
        names = ", ".join(learner.name for learner in self.learners)
        return f"<Evaluation of {names} on {self.name}: {self.description}>"

    @cached_property
    def design_info(self) -> Design:
        """What the design declares, given its repeats and groups. Internal."""
        repeated, grouped = self.repeat_count > 1, self.groups[0] > 1
        return DESIGNS[self.design].variant(repeated=repeated, grouped=grouped)

    @property
    def evaluations(self) -> tuple["Evaluation", ...]:
        """Just this one, as a `Collection` has several. Internal."""
        return (self,)

    @property
    def noun(self) -> str:
        """What a reader calls one of the things that are compared. Internal."""
        if self.recipe.trained:
            return "learner"
        bare = (each.predicted is None and not each.probabilities for each in self.working)
        return "marker" if all(bare) else "model"

    @property
    def working(self) -> tuple[LearnerResult, ...]:
        """The learners that did not fail."""
        return tuple(learner for learner in self.learners if learner.failure is None)

    @property
    def split_count(self) -> int:
        return len(self.repeat_of)

    @property
    def repeat_count(self) -> int:
        return int(self.repeat_of.max()) + 1

    @cached_property
    def bounds(self) -> Ints:
        """Where each split's predictions start, and where the last one's end."""
        return np.searchsorted(self.split_of, np.arange(self.split_count + 1))

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.truth, minlength=len(self.classes))

    @cached_property
    def validated_sizes(self) -> Floats:
        """The classes among the validated rows. Every prevalence in a result is theirs."""
        predictions = np.bincount(self.truth[self.rows], minlength=len(self.classes))
        return predictions * self.validated_rows / len(self.rows)

    @cached_property
    def answers(self) -> tuple[str, ...]:
        """The classes, then `NO_CLASS` if a model from elsewhere gave an answer that is none."""
        said = (each.predicted for each in self.learners if each.predicted is not None)
        strays = any(each.max() >= len(self.classes) for each in said)
        return (*self.classes, NO_CLASS) if strays else self.classes

    @property
    def two_class(self) -> bool:
        """Whether the truth has two classes. Labels that only a model ever said follow them."""
        return not (self.many_classes or self.class_sizes[2:].any())

    @cached_property
    def validated_rows(self) -> int:
        """How many different rows were predicted."""
        if DESIGNS[self.design].partition:  # uploaded repeats list the same rows again
            return round(len(self.rows) / self.repeat_count)
        return int(np.count_nonzero(np.bincount(self.rows)))

    @cached_property
    def groups(self) -> tuple[float, int]:
        """The size of a typical validation row's group, and how many groups there are."""
        if self.clusters is not None:
            validated = np.flatnonzero(np.bincount(self.rows))
            sizes = np.unique(self.clusters[validated], return_counts=True)[1]
            if (size := float(sizes @ sizes / sizes.sum())) >= _RELATED:
                return size, len(sizes)
        return 1.0, self.validated_rows

    @property
    def test_to_train(self) -> float:
        return len(self.rows) / float(self.training_sizes.sum())

    @property
    def splits(self) -> list[tuple[Ints, Ints]]:
        """Training and validation positions of each split, as scikit-learn's ``cv`` takes them.

        Positions count the evaluated rows; `row_numbers` says where those stand in the table.
        """
        samples = np.zeros_like(self.truth) if self.sample_of is None else self.sample_of
        tests = np.split(self.rows, self.bounds[1:-1])
        return [(np.setdiff1d(np.flatnonzero(samples == samples[t[0]]), t), t) for t in tests]

    def learner(self, name: str) -> LearnerResult:
        for learner in self.learners:
            if learner.name == name:
                return learner
        names = ", ".join(f"“{learner.name}”" for learner in self.learners)
        raise AssessError(f"There is no {self.noun} called “{name}”. Choose from: {names}.")

    def span(self, learner: LearnerResult) -> slice:
        """Which of the predictions are this learner's."""
        if learner.only_split is None:
            return slice(None)
        return slice(*self.bounds[learner.only_split : learner.only_split + 2].tolist())

    def first_repeats(self, count: int) -> "Evaluation":
        """As if it had been repeated only so often. What describes training is left out."""
        splits = int(np.searchsorted(self.repeat_of, count))
        end = self.bounds[splits]

        def shortened(learner: LearnerResult) -> LearnerResult:
            output = {"predicted": learner.predicted, "scores": learner.scores}
            kept: Any = {name: each[:end] for name, each in output.items() if each is not None}
            return replace(learner, **kept | dict.fromkeys(_ABOUT_TRAINING))

        return replace(
            self,
            rows=self.rows[:end],
            split_of=self.split_of[:end],
            repeat_of=self.repeat_of[:splits],
            training_sizes=self.training_sizes[:splits],
            learners=tuple(map(shortened, self.learners)),
        )

    def of_training(self, rows: Ints, learners: tuple[LearnerResult, ...]) -> "Evaluation":
        """The training rows of a test file as one sample, which these learners have scored."""
        codes: Any = {n: each[rows] for n in _ROW_CODES if (each := getattr(self, n)) is not None}
        return replace(
            self,
            **codes,
            design="single",
            rows=np.arange(len(rows)),
            split_of=np.zeros_like(rows),
            repeat_of=self.repeat_of[:1],
            training_sizes=self.training_sizes[:1],
            learners=learners,
            sample_of=None,
            data=None,
        )

    def subset(self, keep: Bools) -> "Evaluation":
        """The same predictions, for the marked rows alone. What describes training is left out."""
        kept = keep[self.rows]
        if not kept.any():
            raise AssessError("None of these rows was validated, so they have no score.")
        splits, split_of = np.unique(self.split_of[kept], return_inverse=True)

        def part(values: Any, marks: Bools) -> Any:
            return None if values is None else values[marks]

        def narrowed(learner: LearnerResult) -> LearnerResult:
            own, split = kept[self.span(learner)], learner.only_split
            if not own.any():
                return LearnerResult(learner.name, failure="its sample has none of these rows")
            return replace(
                learner,
                predicted=part(learner.predicted, own),
                scores=part(learner.scores, own),
                training_scores=None,
                only_split=None if split is None else int(np.searchsorted(splits, split)),
                **dict.fromkeys(_ABOUT_TRAINING),  # type: ignore[arg-type]
            )

        return replace(
            self,
            **{name: part(getattr(self, name), keep) for name in _BY_ROW},
            design=(len(splits) == 1 and DESIGNS[self.design].one_split) or self.design,
            many_classes=not self.two_class,
            intakes=(),
            training_folds=None,
            rows=(np.cumsum(keep) - 1)[self.rows[kept]],
            split_of=split_of,
            repeat_of=np.unique(self.repeat_of[splits], return_inverse=True)[1],
            # The models overlap as much as before, so validation and training shrink alike.
            training_sizes=self.training_sizes[splits]
            * kept.sum()
            / np.diff(self.bounds)[splits].sum(),
            learners=tuple(map(narrowed, self.learners)),
        )


@dataclass(frozen=True, eq=False)
class Collection:
    """The same learners over many data sets: their evaluations, or just a table of scores.

    Make one with `evaluate_many` or `from_scores`, and read it with `summarize`.
    """

    noun = "learner"  # as `Evaluation.noun`

    evaluations: tuple[Evaluation, ...] = ()
    table: ScoreTable | None = None
    higher_is_better: bool = True  # of the table's scores
    recipe: Recipe = field(default_factory=Recipe)
    versions: Mapping[str, str] = field(default_factory=current_versions)

    @property
    def name(self) -> str:
        return self.table.name if self.table else f"{len(self.evaluations)} data sets"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MarkSheet(MarkTable):
    """Each model's mark on each item. Make one with `from_marks`, and read it with `summarize`.

    Attributes
    ----------
    name : str
    models : tuple of str
    marks : array
        Items by models. The tries of an item are averaged.
    notices : tuple of Notice
    """

    noun = "model"  # as `Evaluation.noun`
    evaluations = ()

    unsaved_columns: tuple[str, ...] = ()  # those that `data` lost on saving, as they were unused
    recipe: Recipe = field(default_factory=Recipe)
    versions: Mapping[str, str] = field(default_factory=current_versions)

    def __repr__(self) -> str:
        return f"<MarkSheet of {', '.join(self.models)} on {self.name}>"

    def subset(self, keep: Bools) -> "MarkSheet":
        parts = {n: each[keep] for n in _BY_ITEM if (each := getattr(self, n)) is not None}
        return replace(self, **parts)


Result = Evaluation | Collection | MarkSheet
