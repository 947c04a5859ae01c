"""A learner as the user asks for it: a kind with its settings, or their own classifier."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

from assess_core.cache import cached_property
from assess_core.data.parameters import Value
from assess_core.errors import AssessError
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.learners.columns import ColumnChoice, take_columns
from assess_core.experiment.learners.encoding import Encoding
from assess_core.experiment.learners.kind import LearnerKind, Settings

MOST_LEARNERS = 30
MOST_CANDIDATES = 1000
# The lecture's three for a bundled table, and three that suit most tables for the user's own.
DEFAULT_LEARNERS = ("adaboost", "stump", "tree")
OWN_TABLE_LEARNERS = ("logistic", "extra_trees", "boosted_trees")
_TREE_LIBRARIES = ("sklearn.tree", "sklearn.ensemble", "xgboost", "lightgbm", "catboost")


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    kind_key: str | None  # None for the user's own classifier
    values: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)  # where not the default
    estimator: Any = None
    columns: ColumnChoice | None = None  # None for all the inputs

    @property
    def kind(self) -> LearnerKind | None:
        return LEARNERS[self.kind_key] if self.kind_key else None

    @property
    def spec(self) -> str | None:
        """Text that `parse_learner` reads back."""
        if self.kind is None:
            return None
        parts = [
            f"{key}={','.join(map(self.kind.by_key[key].spell, values))}"
            for key, values in self.values.items()
        ]
        return ":".join([self.kind.key, *parts, *([self.columns.spec] if self.columns else [])])

    def on(self, columns: ColumnChoice | None) -> "Learner":
        """With these columns, and named after whatever is not the default."""
        assert self.kind is not None
        fixed = {key: each[0] for key, each in self.values.items() if len(each) == 1}
        parts = [self.in_words(fixed), "tuned" if self.tuned else ""]
        parts += [columns.words] if columns else []
        details = ", ".join(filter(None, parts))
        name = f"{self.kind.title} ({details})" if details else self.kind.title
        return replace(self, name=name, columns=columns)

    @cached_property
    def candidates(self) -> list[Settings]:
        """Every combination of the values given. More than one means tuning."""
        defaults = self.kind.defaults if self.kind else {}
        combinations = product(*self.values.values())
        return [defaults | dict(zip(self.values, each, strict=True)) for each in combinations]

    @property
    def tuned(self) -> tuple[str, ...]:
        return tuple(key for key, values in self.values.items() if len(values) > 1)

    @cached_property
    def members(self) -> list["Learner"]:
        """The learners that it blends."""
        keys = self.kind.members if self.kind else ()
        return [make_learner(LEARNERS[key], {}).on(self.columns) for key in keys]

    @cached_property
    def is_member(self) -> bool:
        """Whether a blend of the same columns holds this very model."""
        return not self.values and any(self.kind_key in e.members for e in LEARNERS.values())

    @property
    def tuning_text(self) -> str:
        """The values that it is tuned over, as they were understood."""
        assert self.kind is not None
        lists = ((self.kind.by_key[key], self.values[key]) for key in self.tuned)
        return "; ".join(f"{each.label}: {each.spell_list(values)}" for each, values in lists)

    def tuned_values(self, settings: Settings) -> dict[str, Value]:
        """Of one candidate's settings, those that tuning chooses."""
        return {key: settings[key] for key in self.tuned}

    def in_words(self, settings: Mapping[str, Value]) -> str:
        assert self.kind is not None
        parameters = [self.kind.by_key[key] for key in settings]
        words = ", ".join(p.phrase.format(p.spell(settings[p.key])) for p in parameters)
        return re.sub(r"\b1 (round|tree|unit)s", r"1 \1", words)

    @cached_property
    def _parts(self) -> list[Any]:
        """The user's classifier, and whatever it holds."""
        held = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        return [self.estimator, *held.values()]

    @cached_property
    def encoding(self) -> Encoding:
        if self.kind:
            return self.kind.encoding
        has_trees = any(type(part).__module__.startswith(_TREE_LIBRARIES) for part in self._parts)
        return Encoding(ranks=has_trees)

    def build(self, settings: Settings, seed: int, fold: object = None) -> Any:
        """For the rows of a `Fold`."""
        if self.kind:
            told = {name: getattr(fold, name) for name in self.kind.told if fold}
            return self.kind.build(settings | told, seed)
        from sklearn.base import clone

        model = clone(self.estimator, safe=False)
        held = model.get_params() if hasattr(model, "get_params") else {}
        changes: dict[str, Any] = {
            k: seed for k, v in held.items() if k.endswith("random_state") and v is None
        }
        # An SVM's "ovo" scores are of pairs of classes; "ovr" predicts alike and scores each class.
        changes |= {k: "ovr" for k in held if k.endswith("decision_function_shape")}
        return model.set_params(**changes) if changes else model

    @cached_property
    def picks_own_columns(self) -> bool:
        """A pipeline that names columns gets the table itself, not the prepared numbers."""
        if self.kind:
            return False
        from sklearn.compose import ColumnTransformer

        return any(isinstance(part, ColumnTransformer) for part in self._parts)


def make_learner(
    kind: LearnerKind, given: Mapping[str, str], *, commas_part: bool = False
) -> Learner:
    """Read the typed values, and name the learner after whatever is not the default."""
    values = {}
    for parameter in kind.parameters:
        try:
            typed = parameter.parse_list(given.get(parameter.key, ""), commas_part=commas_part)
        except AssessError as error:
            raise AssessError(f"{kind.title}: {error}") from None
        parsed = tuple(dict.fromkeys(typed))
        if parsed and parsed != (parameter.default,):
            values[parameter.key] = parsed
    if (count := prod(map(len, values.values()))) > MOST_CANDIDATES:
        raise AssessError(
            f"{kind.title} has {count:,} combinations of values to try, and the limit is "
            f"{MOST_CANDIDATES:,}. Give fewer values."
        )
    return Learner(kind.title, kind.key, values).on(None)


def parse_learner(spec: str) -> Learner:
    """Read ``knn``, ``svm:C=1,10:kernel=linear``, ``knn:tune`` or ``lda:without=age+sex``."""
    name, _, rest = spec.partition(":")
    kind = LEARNERS.get(name.strip().lower().replace("-", "_"))
    if kind is None:
        raise AssessError(
            f"There is no learner called “{name}”. Choose from: {', '.join(LEARNERS)}."
        )
    columns, settings = take_columns(rest, kind.by_key)
    return _with_settings(kind, settings).on(columns)


def _with_settings(kind: LearnerKind, rest: str) -> Learner:
    keys = {key.lower(): key for key in kind.by_key}
    given: dict[str, str] = {}
    for part in filter(str.strip, re.split(r"[:;]|,(?=\s*\w+\s*=)", rest)):
        key, equals, values = (piece.strip() for piece in part.partition("="))
        if key.lower() == "tune" and not equals:
            given = {p.key: p.spell_list(p.grid) for p in kind.parameters} | given
        elif key.lower() in keys and values:
            given[keys[key.lower()]] = values
        else:
            offer = f"Write name=value with one of: {', '.join(kind.by_key)}."
            raise AssessError(
                f"{kind.title} does not understand “{part.strip()}”. "
                + (offer if keys else "It has no settings.")
            )
    return make_learner(kind, given, commas_part=True)


def _as_learner(wanted: Any) -> Learner:
    if isinstance(wanted, Learner):
        return wanted
    if isinstance(wanted, str):
        return parse_learner(wanted)
    fits = hasattr(wanted, "fit") and hasattr(wanted, "predict") and not isinstance(wanted, type)
    if not fits:
        raise AssessError(
            f"{wanted!r} is not a learner. Give a name such as “tree”, or an instance of a "
            "scikit-learn classifier."
        )
    from sklearn.base import clone

    # The caller may go on to change it. One that cannot be copied fails in its fits, and says why.
    with suppress(Exception):
        wanted = clone(wanted, safe=False)
    return Learner(type(wanted).__name__, None, estimator=wanted)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The same names, with a number after any that is taken."""
    taken: list[str] = []
    for name in names:
        numbered = (f"{name} {number}" for number in range(2, len(taken) + 2))
        taken.append(next(free for free in (name, *numbered) if free not in taken))
    return taken


def resolve_learners(
    wanted: Any, match: Callable[[ColumnChoice], ColumnChoice] = lambda choice: choice
) -> tuple[Learner, ...]:
    """Learners from a mapping of names, a sequence or a single one, each named uniquely.

    `match` finds a learner's own columns in the table.
    """

    def one(each: Any) -> Learner:
        learner = _as_learner(each)
        return learner.on(match(learner.columns)) if learner.columns else learner

    if isinstance(wanted, Mapping):
        learners = [replace(one(each), name=str(name)) for name, each in wanted.items()]
    else:
        learners = list(map(one, wanted if isinstance(wanted, list | tuple) else [wanted]))
    if not 1 <= len(learners) <= MOST_LEARNERS:
        raise AssessError(f"Choose from 1 to {MOST_LEARNERS} learners, not {len(learners)}.")
    names = distinct_names(learner.name for learner in learners)
    return tuple(replace(learner, name=n) for learner, n in zip(learners, names, strict=True))
