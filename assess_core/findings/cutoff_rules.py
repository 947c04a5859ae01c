"""The rules by which a cut-off is chosen, and how they are written."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import floor

import numpy as np

from assess_core.data.parameters import Parameter
from assess_core.errors import AssessError
from assess_core.findings import wording
from assess_core.stats import contingency
from assess_core.stats.contingency import Counts
from assess_core.stats.metric_kinds import CountMetric, Metric
from assess_core.stats.metrics import COUNT_METRICS, METRICS
from assess_core.stats.results import TIE_DECIMALS, Floats
from assess_core.stats.roc import Sweep

_WRITTEN = re.compile(r"([a-z_ ]+?)\s*(>=|≥|=)\s*(\d+\.?\d*|\.\d+)\s*(%?)")
_BUDGET = re.compile(r"top\s*=\s*(\d+)\s*(?:of|/)\s*(\d+)")
_TOLERANCE = 1e-9
_NEAR_ENOUGH = 0.2  # the share of a top by which a model's calls may differ from it
_TARGET = Parameter(
    "target", "Target (%)", "The lowest value that you accept.", 90, 1e-4, 100, False
)
_TOP_SHARE = Parameter(
    "top_share", "Share (%)", "How many of the rows to call.", 10, 1e-4, 100, False
)
_TOP_ROWS = Parameter("top_rows", "Rows", "How many rows to call.", 100, 1, 1e9)
FILE_ROWS = Parameter(
    "file_rows",
    "Out of",
    "How many rows the file has that the budget is for. The models are judged at that share.",
    None,
    1,
    1e12,
)


@dataclass(frozen=True)
class RuleContext:
    """What a rule may weigh, beside the scores."""

    rows: int  # each counted once, however often it was predicted
    positives: int = 1  # among those rows
    beta: float = 1.0
    miss: float = 1.0  # what each kind of error costs beyond being right
    false_alarm: float = 1.0
    prevalence: float | None = None


@dataclass(frozen=True)
class CutoffRule(ABC):
    key: str  # as it is written in a question
    title: str  # of its kind
    aim: str  # completes "The cut-off is chosen for"
    metric: Metric  # the one that its result is reported in

    uses_truth = True  # if not, a score on the rows that chose the cut-off is not optimistic

    @abstractmethod
    def place(self, points: Sweep, context: RuleContext) -> int:
        """The point of the sweep that it chooses."""

    def shortfall(self, points: Sweep, context: RuleContext) -> str:
        """Why these scores cannot do what was asked, if they cannot."""
        return ""

    def aim_in(self, context: RuleContext) -> str:
        """The aim, with what it comes to on these rows."""
        return self.aim

    def count(self, rows: int) -> int | None:
        """How many of so many new rows are called, if the rule fixes that."""
        return None

    def for_file(self, rows: int) -> "CutoffRule":
        """The rule as it is judged when the file that it is for has so many rows."""
        return self

    @property
    def compared_by(self) -> Metric | None:
        """The metric in which models that all meet the rule can still differ, if it has one."""
        return None

    def threshold(self, points: Sweep, context: RuleContext) -> float:
        """Half-way down to the next score, which leaves the most room on both sides."""
        place, scores = self.place(points, context), points.thresholds
        if place == 0:
            return float(scores[1] + 1e-6 * max(abs(scores[1]), 1))
        if place == len(scores) - 1:
            return float(scores[place])
        middle = scores[place] / 2 + scores[place + 1] / 2
        return float(middle if middle > scores[place + 1] else scores[place])


@dataclass(frozen=True)
class Optimum(CutoffRule):
    merit: Callable[[Sweep, RuleContext], Floats]  # of each point; higher is better

    def place(self, points: Sweep, context: RuleContext) -> int:
        return int(np.nan_to_num(self.merit(points, context)).round(TIE_DECIMALS).argmax())


@dataclass(frozen=True)
class Target(CutoffRule):
    """A share that must reach a level. The cut-off gives up no more than that takes."""

    metric: CountMetric
    level: float

    parameter = _TARGET

    @property
    def amount(self) -> float:
        return round(100 * self.level, 10)

    def with_amount(self, amount: float) -> "Target":
        return target(self.metric, amount / 100)

    @property
    def _limits_misses(self) -> bool:
        return self.metric.share is not None and self.metric.share.rest == "fn"

    @property
    def compared_by(self) -> Metric:
        return METRICS["specificity" if self._limits_misses else "recall"]

    def is_met_by(self, value: float | None) -> bool:
        return (value or 0) >= self.level - _TOLERANCE

    def within_reach(self, points: Sweep, context: RuleContext) -> bool:
        return self.is_met_by(float(self._values(points, context).max()))

    def _values(self, points: Sweep, context: RuleContext) -> Floats:
        metric = self.metric.at_prevalence(context.prevalence)
        return np.nan_to_num(metric.score(Counts.of_table(points.tables), 0), nan=-1.0)

    def place(self, points: Sweep, context: RuleContext) -> int:
        values = self._values(points, context)
        enough = np.flatnonzero(values >= min(self.level, values.max()) - _TOLERANCE)
        # Misses fall as more rows are called, so the strictest cut-off that is enough is taken.
        return int(enough[0] if self._limits_misses else enough[-1])

    def shortfall(self, points: Sweep, context: RuleContext) -> str:
        place, most = self.place(points, context), float(self._values(points, context).max())
        if not self.is_met_by(most):
            return (
                f"No cut-off gives {self.aim}. The one that comes nearest is used, with "
                f"{wording.percent(max(most, 0))} on the rows that chose it."
            )
        if place in (0, len(points.tp) - 1):
            return f"It reaches {self.aim} by calling {'every' if place else 'no'} row positive."
        return ""


@dataclass(frozen=True)
class Top(CutoffRule):
    """A number or a share of the rows. Its threshold calls no more than that.

    A number is judged at its share of the file that it is for: by default, the validation rows.
    """

    size: float
    is_share: bool
    out_of: int | None = None

    uses_truth = False

    @property
    def parameter(self) -> Parameter:
        return _TOP_SHARE if self.is_share else _TOP_ROWS

    @property
    def amount(self) -> float:
        return round(100 * self.size, 10) if self.is_share else self.size

    def with_amount(self, amount: float) -> "Top":
        size = amount / 100 if self.is_share else amount
        return top(size, is_share=self.is_share, out_of=self.out_of)

    def for_file(self, rows: int) -> "Top":
        return self if self.is_share else top(self.size, is_share=False, out_of=rows)

    @property
    def compared_by(self) -> Metric:
        return self.metric

    def count(self, rows: int) -> int:
        return max(floor(self.size * rows + _TOLERANCE), 1) if self.is_share else int(self.size)

    def covers(self, rows: int) -> bool:
        """Whether it calls every row of its file, given so many validation rows."""
        return self.count(self.out_of or rows) >= (self.out_of or rows)

    def wanted(self, context: RuleContext) -> int:
        """How many validation rows are called. Calling all would make every model the same."""
        if self.covers(context.rows):
            return context.positives
        if self.out_of is None:
            return self.count(context.rows)
        return max(min(round(context.rows * self.size / self.out_of), context.rows - 1), 1)

    def aim_in(self, context: RuleContext) -> str:
        here = f"{self.wanted(context):,} of {context.rows:,}"
        if self.covers(context.rows):
            return f"the top {here} rows"
        return self.aim if self.out_of in (None, context.rows) else f"{self.aim} (here {here})"

    def missed(self, called: float, context: RuleContext) -> str:
        """How so many calls clearly miss it, if they do. It completes the model's name."""
        wanted = self.wanted(context)
        near = abs(called - wanted) <= max(_NEAR_ENOUGH * wanted, 1)
        return "" if near else f"calls {wording.counted(round(called), 'row')}, not {wanted:,}"

    def _called(self, points: Sweep, context: RuleContext) -> Floats:
        called = points.tp + points.fp
        return called * context.rows / called[-1]

    def place(self, points: Sweep, context: RuleContext) -> int:
        room = self.wanted(context) * (1 + _TOLERANCE)
        return int(np.searchsorted(self._called(points, context), room, side="right")) - 1


def _f_beta(points: Sweep, context: RuleContext) -> Floats:
    return contingency.f_beta(Counts.of_table(points.tables), context.beta)[:, 0]


def _youden(points: Sweep, _: RuleContext) -> Floats:
    return points.true_positive_rate - points.false_positive_rate


def _saving(points: Sweep, context: RuleContext) -> Floats:
    cost = context.miss * (points.tp[-1] - points.tp) + context.false_alarm * points.fp
    # In units of the costlier error, so that tiny costs are not taken for ties.
    return -cost / (points.tp[-1] + points.fp[-1]) / (max(context.miss, context.false_alarm) or 1)


RULES = {
    rule.key: rule
    for rule in (
        Optimum("f_beta", "F-β", "the best F-β", METRICS["f_beta"], _f_beta),
        Optimum("youden", "Youden's index", "the best Youden's index", METRICS["recall"], _youden),
        Optimum("cost", "Expected cost", "the lowest expected cost", METRICS["cost"], _saving),
    )
}
TARGETS = {key: m for key, m in COUNT_METRICS.items() if m.share and m.per_class}


def target(metric: CountMetric, level: float) -> Target:
    aim = f"{metric.clinical_name or metric.noun} of at least {wording.level(level)}"
    return Target(
        f"{metric.key}>={level:.12f}".rstrip("0").rstrip("."),
        f"{metric.label} at least",
        aim,
        metric,
        level,
    )


def top(size: float, *, is_share: bool, out_of: int | None = None) -> Top:
    if is_share:
        written = f"{100 * size:.10f}".rstrip("0").rstrip(".") + "%"
        title, aim = "The top share", f"the top {written} of the rows"
    else:
        written = f"{size:.0f}"
        title, aim = "The top rows", f"the top {wording.counted(int(size), 'row')}"
        if out_of:
            written += f" of {out_of}"
            aim = f"the top {size:,.0f} of {wording.counted(out_of, 'row')}"
    return Top(f"top={written}", title, aim, METRICS["precision"], size, is_share, out_of)


# One of each kind, to choose from.
EXAMPLES: tuple[CutoffRule, ...] = (
    *(target(metric, 0.9) for metric in TARGETS.values()),
    top(100, is_share=False),
    top(0.1, is_share=True),
    *RULES.values(),
)


def find_rule(written: object) -> CutoffRule:
    """From a name such as youden, a target such as recall>=0.9, top=500, or top=500 of 5000."""
    text = str(written).strip().lower()

    def refused(advice: str) -> AssessError:
        return AssessError(f"There is no rule “{written}”. {advice}", setting="best_threshold")

    if text in RULES:
        return RULES[text]
    if parts := _BUDGET.fullmatch(text):
        size, rows = map(float, parts.groups())
        if 1 <= size <= _TOP_ROWS.highest and 1 <= rows <= FILE_ROWS.highest:
            return top(size, is_share=False, out_of=int(rows))
    if parts := _WRITTEN.fullmatch(text):
        name, percent = parts[1], bool(parts[4])
        number = float(parts[3]) / (100 if percent else 1)
        if name == "top" and parts[2] == "=":
            whole = 1 <= number <= _TOP_ROWS.highest and number.is_integer()
            if 1e-6 <= number <= 1 if percent else whole:
                return top(number, is_share=percent)
            raise refused("Write a whole number of rows, as in top=500, or a share: top=10%.")
        for metric in TARGETS.values():
            if metric.is_called(name):
                if 1e-6 <= number <= 1:
                    return target(metric, number)
                raise refused("A target lies above 0 and up to 1: write 0.9 or 90%.")
    raise refused(
        f'Choose from: {", ".join(RULES)}, top=500, "top=500 of 5000", top=10%, or a target for '
        f'{wording.listed(list(TARGETS))} such as "recall>=0.9" (in a shell, with the quotes).'
    )
