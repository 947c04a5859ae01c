"""What a kind of learner declares about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from assess_core.data.parameters import Parameter
from assess_core.experiment.learners import shortcuts
from assess_core.experiment.learners.encoding import Encoding
from assess_core.experiment.learners.preprocessing import Preprocessor
from assess_core.stats.results import Floats, Ints

Settings = dict[str, Any]


@dataclass(frozen=True)
class LearnerKind:
    key: str
    title: str
    help: str
    build: Callable[[Settings, int], Any]  # given the settings and the seed
    # Rough seconds to fit and score, given rows, columns and settings; a trial corrects them.
    fit_seconds: Callable[[float, float, Settings], float]
    parameters: tuple[Parameter, ...] = ()
    encoding: Encoding = Encoding()  # noqa: RUF009 (it is frozen)
    told: tuple[str, ...] = ()  # what it needs to know of its `Fold`, among its settings
    method: str = ""  # for a paper; it completes "It used"
    size: Callable[[Any], float] | None = None
    size_unit: str = ""
    shortcut: tuple[str, shortcuts.Shortcut] | None = None  # scores many values from one fit
    has_rounds: bool = False
    counts_rows: Parameter | None = None  # a setting that cannot exceed the training rows
    per_class: float = 0  # the share of its time that goes to a model for each of many classes
    # Its predictions are its likeliest classes, so one call gives both.
    predicts_likeliest: bool = True
    # The fitted model in words, given its preprocessor and the classes.
    describe: Callable[[Any, Preprocessor, tuple[str, ...]], str] | None = None
    # The same for any tree, given also the rows that it learnt from and their classes.
    as_rules: Callable[[Any, Preprocessor, tuple[str, ...], Floats, Ints], str] | None = None
    keeps_rows: bool = False  # it predicts by comparing with its training rows
    has_odds: bool = False  # its weights are logarithms of odds ratios
    weighs_words: bool = False  # it reads text by a logistic regression
    simple: bool = False  # a person can follow how it decides
    # The most that a fitted model takes, given rows, classes and settings; 0 if that is little.
    model_bytes: Callable[[float, int, Settings], float] = lambda *_: 0
    # Given the same, what it gave up for memory, in words that follow its name.
    lightened: Callable[[float, int, Settings], str] = lambda *_: ""
    # The kinds that it blends, at their defaults. Its own seconds and bytes leave theirs out.
    members: tuple[str, ...] = ()

    @property
    def defaults(self) -> Settings:
        return {parameter.key: parameter.default for parameter in self.parameters}

    @property
    def by_key(self) -> Mapping[str, Parameter]:
        return {parameter.key: parameter for parameter in self.parameters}
