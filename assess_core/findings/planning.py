"""Planning a study: how many rows it needs, in a sentence for its protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Annotated, Any, ClassVar

import numpy as np

from assess_core.data.parameters import Parameter
from assess_core.data.phrases import agree, count
from assess_core.data.roles import Dataset
from assess_core.data.training.dataset import parameter_count
from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.findings.inference.power import POWER
from assess_core.findings.metrics.estimate import FEW_ROWS
from assess_core.findings.question import CONFIDENCE
from assess_core.options import options_of, parse_values
from assess_core.stats import sample_size as sizes
from assess_core.stats.results import Floats, Ints

_CALIBRATION_WIDTH = 0.2  # as Riley and others (2021) suggest
_HOPEFUL_AUC = 0.8  # by which a table is judged before any model has been fitted
_POINTS = 400  # that are tried for a curve
_NEEDED: Any = ...  # the default of an option that must be given


def _share(key: str, label: str, text: str, lowest: float, highest: float) -> Parameter:
    return Parameter(key, label, text, None, lowest, highest, whole=False)


PREVALENCE = _share(
    "prevalence", "Prevalence", "The share of cases that have the outcome.", 0.0001, 0.9999
)
PARAMETERS = Parameter(
    "parameters",
    "Parameters",
    "How many inputs you will try. A category counts one less than it has values.",
    None,
)
AUC = _share("auc", "AUC", "The AUC that you expect, as similar models have had.", 0.51, 0.999)
R2 = _share("r2", "R²", "In place of the AUC, the Cox-Snell R² that you expect.", 0.0001, 0.75)
WIDTH = _share(
    "width", "Width", "Of the AUC's interval, from end to end. 0.1 is usual.", 0.001, 0.5
)
GAP = _share("gap", "Gap", "The smallest gap in accuracy that would matter.", 0.0001, 0.5)
DISAGREE = _share(
    "disagree", "Disagreement", "The share of rows that only one of the two gets right.", 0.0001, 1
)
WANTED_POWER = _share("power", "Power", "The chance of finding such a gap.", 0.5, 0.999)


@dataclass(frozen=True, eq=False)
class Precision:
    """What more rows would buy."""

    title: str
    percent: bool
    rows: Floats
    values: Floats
    reached: float  # with the rows that are needed


@dataclass(frozen=True, eq=False, repr=False)
class SampleSize:
    """How many rows a study needs. Made by `plan`.

    Attributes
    ----------
    rows : int
    text : str
        The answer, in words that a protocol can quote.
    criteria : mapping
        The rows that each aim takes on its own, also those that do not decide `rows`.
    """

    rows: int
    text: str
    criteria: Mapping[str, int]
    remark: str
    precision: Precision
    goal: "Goal"

    def __repr__(self) -> str:
        return f"<SampleSize: {self.text}>"

    def to_dict(self) -> dict[str, Any]:
        """As strict JSON."""
        return {
            "rows": self.rows,
            "text": self.text,
            "criteria": dict(self.criteria),
            "goal": self.goal.key,
            "given": vars(self.goal).copy(),
        }


def _curve(title: str, rows_for: Callable[[float], float], worst: float, rows: int) -> Precision:
    """From a fifth of the rows to three times as many. Lower values take more rows."""
    values = np.geomspace(worst, 1e-5, _POINTS)
    needed = np.array(list(map(rows_for, values)))
    shown = (needed >= rows / 5) & (needed <= 3 * rows)
    reached = float(np.interp(rows, needed, values))
    return Precision(title, False, needed[shown], values[shown], reached)


def _with_outcome(rows: int, prevalence: float) -> str:
    events = ceil(rows * prevalence - 1e-9)
    return f"at least {count(rows, 'case')}, about {events:,} of them with the outcome"


@dataclass(frozen=True, kw_only=True)
class Goal(ABC):
    """What a study is for. Its fields are the options of `plan`."""

    key: ClassVar[str]

    def __post_init__(self) -> None:
        for each in options_of(type(self)).values():
            if getattr(self, each.name) is _NEEDED:
                raise AssessError(f"{each.label} is needed. {each.help}", setting=each.name)
        parse_values(self)

    @abstractmethod
    def size(self) -> SampleSize: ...


@dataclass(frozen=True, kw_only=True)
class Develop(Goal):
    """Rows to develop a model that is not overfitted, by Riley's criteria."""

    key = "develop"
    prevalence: Annotated[float, PREVALENCE.option(metavar="P")] = _NEEDED
    parameters: Annotated[int, PARAMETERS.option(metavar="K")] = _NEEDED
    auc: Annotated[float | None, AUC.option(metavar="A")] = None
    r2: Annotated[float | None, R2.option(metavar="R")] = None

    def _expected(self) -> tuple[float, str]:
        """Cox and Snell's R², and the assumption in words."""
        if (self.auc is None) == (self.r2 is None):
            raise AssessError(
                "Say how good you expect the model to be: give its AUC or its R², one of the two.",
                setting="auc",
            )
        if self.auc is not None:
            r2 = sizes.r2_of_auc(self.prevalence, self.auc)
            return r2, f"an AUC of {self.auc:g} (a Cox-Snell R² of {r2:.3g})"
        assert self.r2 is not None
        if self.r2 >= (most := sizes.highest_r2(self.prevalence)):
            raise AssessError(
                f"At this prevalence even a perfect model has a Cox-Snell R² of only {most:.3g}. "
                f"If yours is Nagelkerke's, multiply it by {most:.3g}.",
                setting="r2",
            )
        return self.r2, f"a Cox-Snell R² of {self.r2:g}"

    def size(self) -> SampleSize:
        (r2, expected), prevalence = self._expected(), self.prevalence
        lost = f"{1 - sizes.SHRINKAGE:.0%}"
        criteria = {
            f"The effects shrink by at most {lost} on new cases": sizes.rows_for_shrinkage(
                self.parameters, r2
            ),
            f"Nagelkerke's R² is at most {sizes.OPTIMISM} too high": sizes.rows_for_optimism(
                self.parameters, r2, prevalence
            ),
            f"The overall risk is known to ±{100 * sizes.RISK_MARGIN:g} points": (
                sizes.rows_for_overall_risk(prevalence)
            ),
        }
        rows = ceil(max(criteria.values()))

        def rows_for(shrunk: float) -> float:
            return sizes.rows_for_shrinkage(self.parameters, r2, 1 - shrunk)

        curve = _curve("Overfitting (expected shrinkage)", rows_for, 0.99 * (1 - r2), rows)
        return SampleSize(
            rows,
            f"To develop a model with {count(self.parameters, 'candidate parameter')}, we need "
            f"{_with_outcome(rows, prevalence)}. This assumes a prevalence of "
            f"{wording.level(prevalence)} and {expected}, and meets the three criteria of Riley et "
            "al. (2019).",
            {aim: ceil(each) for aim, each in criteria.items()},
            "The largest decides. The criteria are for a regression; forests, boosting and neural "
            "networks tend to need more.",
            replace(curve, percent=True),
            self,
        )


@dataclass(frozen=True, kw_only=True)
class Validate(Goal):
    """Rows to validate a model, so that the interval of its AUC is no wider than stated."""

    key = "validate"
    prevalence: Annotated[float, PREVALENCE.option(metavar="P")] = _NEEDED
    auc: Annotated[float, AUC.option(metavar="A")] = _NEEDED
    width: Annotated[float, WIDTH.option(metavar="W")] = _NEEDED
    confidence: Annotated[float, CONFIDENCE.option("By default {}.")] = CONFIDENCE.default

    def size(self) -> SampleSize:
        prevalence, level = self.prevalence, wording.level(self.confidence)

        def rows_for(width: float) -> float:
            return sizes.rows_for_auc(prevalence, self.auc, width, self.confidence)

        for_auc, wide = ceil(rows_for(self.width)), (_CALIBRATION_WIDTH, self.confidence)
        rows = max(for_auc, ceil(FEW_ROWS / min(prevalence, 1 - prevalence) - 1e-9))
        criteria = {
            f"The AUC, to ±{self.width / 2:g}": for_auc,
            **(
                {f"{FEW_ROWS} in each class, to trust its interval": rows} if rows > for_auc else {}
            ),
            f"Observed over expected, to ±{_CALIBRATION_WIDTH / 2:g}": ceil(
                sizes.rows_for_observed_over_expected(prevalence, *wide)
            ),
            f"The calibration slope, to ±{_CALIBRATION_WIDTH / 2:g}": ceil(
                sizes.rows_for_slope(prevalence, self.auc, *wide)
            ),
        }
        return SampleSize(
            rows,
            f"To estimate an AUC near {self.auc:g} with a {level} confidence interval that is at "
            f"most {self.width:g} wide, we need {_with_outcome(rows, prevalence)}. This assumes a "
            f"prevalence of {wording.level(prevalence)} (Riley et al., 2021).",
            criteria,
            "If people will act on the model's probabilities, plan for the largest of these.",
            _curve(f"Width of the AUC's {level} interval", rows_for, 1, rows),
            self,
        )


@dataclass(frozen=True, kw_only=True)
class Compare(Goal):
    """Rows for McNemar's test to find a gap in accuracy between two models."""

    key = "compare"
    gap: Annotated[float, GAP.option("0.05 is five points.", metavar="G")] = _NEEDED
    disagree: Annotated[float, DISAGREE.option(metavar="D")] = _NEEDED
    power: Annotated[float, WANTED_POWER.option(f"By default {POWER}.")] = POWER
    confidence: Annotated[float, CONFIDENCE.option("By default {}.")] = CONFIDENCE.default

    def size(self) -> SampleSize:
        points, level = f"{100 * self.gap:.4g}", 1 - self.confidence
        if self.gap > self.disagree:
            raise AssessError(
                f"Two models that are {points} points apart disagree on at least {points}% of the "
                "rows. Give a larger disagreement, or a smaller gap.",
                setting="disagree",
            )

        def rows_for(gap: float, *, exact: bool = True) -> float:
            disagree = max(self.disagree, gap)
            return sizes.rows_for_mcnemar(gap, disagree, level, self.power, exact=exact)

        rows, unit = ceil(rows_for(self.gap)), agree(float(points), "point", "points")
        curve = _curve("Gap in accuracy that can be found", rows_for, 1, rows)
        return SampleSize(
            rows,
            f"To find a gap in accuracy of {points} percentage {unit} with "
            f"{wording.level(self.power)} power, we need to test both models on the same "
            f"{count(rows, 'case')}. This assumes that they disagree on "
            f"{wording.level(self.disagree)} of the cases, and a two-sided McNemar test at the "
            f"{wording.level(level)} level (Connor, 1987, with a continuity correction).",
            {
                "McNemar's exact test, which Assess uses": rows,
                "The chi-squared test, as in textbooks": ceil(rows_for(self.gap, exact=False)),
            },
            "The cases must be new to both models, and unrelated to each other.",
            replace(curve, percent=True),
            self,
        )


GOALS: dict[str, type[Goal]] = {each.key: each for each in (Develop, Validate, Compare)}


def rows_to_learn(parameters: int, class_sizes: Ints) -> tuple[int, str]:
    """Those that even a good model needs, and that in words. Many classes count as an even two."""
    share = float(np.clip(class_sizes.max() / class_sizes.sum(), 0.5, PREVALENCE.highest))
    needed = ceil(sizes.rows_for_shrinkage(parameters, sizes.r2_of_auc(share, _HOPEFUL_AUC)))
    return needed, (
        f"A regression with {count(parameters, 'parameter')} and an AUC of {_HOPEFUL_AUC} needs "
        f"{count(needed, 'row')} not to be overfitted"
    )


def size_caution(data: Dataset) -> str:
    """Empty unless the table is too small for its inputs."""
    truth = data.truth[: data.test_start]
    needed, words = rows_to_learn(parameter_count(data), np.bincount(truth))
    if len(truth) >= needed:
        return ""
    return (
        f"The table is too small for so many inputs, unless they are strong. {words}; the table "
        f"has {len(truth):,}. The validated scores are still fair."
    )
