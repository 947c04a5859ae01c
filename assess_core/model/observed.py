"""The model's score on new rows whose outcomes are known, against its validated score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.cells import lookup
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.columns import codes_of
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, LearnerResult
from assess_core.findings import wording
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import ValidationSample, validation_of
from assess_core.findings.scoring import estimate_sample, score_sample
from assess_core.findings.subgroups.of_predictions import FEWEST_COUNTED
from assess_core.findings.subgroups.values import FEWEST_ROWS
from assess_core.model.new_rows import NewRows
from assess_core.model.validated import Validated
from assess_core.stats.intervals import gap_interval, z_value
from assess_core.stats.metric_kinds import Metric
from assess_core.stats.metrics import METRICS
from assess_core.stats.results import Interval, Ints

Outcome = Literal["worse", "better", "undecided"]
_MOST_PERIODS = 36


def dates_for(new: NewRows, wanted: str | None) -> str | None:
    """The column by which the outcomes are divided into months."""
    dated = list(new.outcomes.dates) if new.outcomes else []
    if not wanted:
        return next(iter(dated), None)
    if found := lookup(wanted, dated):
        return found
    reason = f"Its columns of dates are {listing(dated)}." if dated else "It has none."
    raise AssessError(
        f"The new file has no dates called {quote(wanted)} for its outcomes. "
        + (reason if new.outcomes else "It has no outcomes to score."),
        setting="month_by",
    )


def _merit(metric: Metric, score: Score, widening: float) -> tuple[float, Interval]:
    """On a scale where higher is better, with the interval so many times as wide."""
    value, *ends = np.array([score.value, score.low, score.high], float)
    low, high = value + widening * (np.array(ends) - value)
    peak = [] if metric.best_at is None else [np.clip(metric.best_at, low, high)]
    merits = metric.merit(np.array([low, high, *peak]))
    return float(metric.merit(value)), Interval(float(merits.min()), float(merits.max()))


@dataclass(frozen=True)
class Trial:
    """Some rows' score against the validated one, as two independent samples."""

    label: str
    rows: int
    metric: Metric
    score: Score
    gain: Interval | None  # over the validated score; None without enough rows for a verdict

    @property
    def outcome(self) -> Outcome:
        if self.gain is None or self.gain.low <= 0 <= self.gain.high:
            return "undecided"
        return "better" if self.gain.low > 0 else "worse"


@dataclass(frozen=True, eq=False, repr=False)
class Observed:
    """What a model scored on the outcomes in a new file.

    Attributes
    ----------
    score : Score
    outcome : str
        ``"worse"``, ``"better"`` or ``"undecided"``, against the validated score. It is worse
        also if the metric of a cut-off's target is.
    text : str
    """

    validated: Validated
    new: NewRows
    output: LearnerResult  # at the cut-off that was validated
    month_by: str | None

    @cached_property
    def _known(self) -> Ints:
        assert self.new.outcomes is not None
        return self.new.cases[self.new.outcomes.truth[self.new.cases] >= 0]

    def _sample(self, rows: Ints) -> ValidationSample:
        new, said, columns = self.new, self.output, self.new.columns
        assert new.outcomes is not None and said.predicted is not None
        scores = None if said.scores is None else said.scores[rows]
        learner = LearnerResult(said.name, said.predicted[rows], scores, said.probabilities)
        # A file of one group, such as one hospital, is about that group alone.
        groups = None if new.groups is None or not new.groups.any() else codes_of(new.groups[rows])
        evaluation = Evaluation(
            new.name,
            columns.target,
            columns.classes,
            self.validated.flagged,
            design="single",
            description="new rows",
            truth=new.outcomes.truth[rows],
            row_numbers=rows + 1,
            rows=np.arange(len(rows)),
            split_of=np.zeros_like(rows),
            repeat_of=np.zeros(1, np.intp),
            training_sizes=np.zeros(1),
            learners=(learner,),
            clusters=groups,
            many_classes=len(columns.classes) > 2,
        )
        return validation_of(evaluation).sample(learner)

    def _trial(self, label: str, sample: ValidationSample, metric: Metric, among: int) -> Trial:
        """Bonferroni's correction allows for looking at so many."""
        question, before = self.validated.question, self.validated.scores[metric.key]
        score, gain = score_sample(sample, question, metric), None
        comparable = score.value is not None and before.value is not None
        enough = comparable and sample.size >= FEWEST_ROWS
        if enough and estimate_sample(sample, question, metric).counted_rows >= FEWEST_COUNTED:
            confidence = question.confidence
            widening = z_value(1 - (1 - confidence) / among) / z_value(confidence)
            gain = gap_interval(*_merit(metric, score, widening), *_merit(metric, before, widening))
        return Trial(label, sample.size, metric, score, gain)

    @cached_property
    def _whole(self) -> ValidationSample:
        return self._sample(self._known)

    @cached_property
    def _deciding(self) -> list[Trial]:
        """On the validated metric, and on that of any target."""
        own, target = self.validated.metric, self.validated.target
        metrics = [own] if target in (None, own.key) else [own, METRICS[str(target)]]
        return [self._trial(self.new.name, self._whole, each, len(metrics)) for each in metrics]

    @property
    def whole(self) -> Trial:
        """Internal: on all the rows."""
        return self._deciding[0]

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Internal: on each metric that was validated."""
        question = self.validated.question
        return {k: score_sample(self._whole, question, METRICS[k]) for k in self.validated.scores}

    @property
    def _decisive(self) -> Trial:
        return next((each for each in self._deciding if each.outcome == "worse"), self.whole)

    @property
    def score(self) -> Score:
        return self.whole.score

    @property
    def outcome(self) -> Outcome:
        return self._decisive.outcome

    @cached_property
    def periods(self) -> tuple[str, tuple[Trial, ...]]:
        """Internal: the month, or the year if there are too many, and each one's verdict."""
        if self.month_by and self.new.outcomes:
            dates = self.new.outcomes.dates[self.month_by].to_numpy()[self._known]
            for unit, code in (("month", "M"), ("year", "Y")):
                codes, starts = pd.factorize(dates.astype(f"datetime64[{code}]"), sort=True)
                if 1 < len(starts) <= _MOST_PERIODS:
                    labels = pd.DatetimeIndex(starts).strftime("%b %Y" if code == "M" else "%Y")
                    samples = (self._sample(self._known[codes == at]) for at in range(len(starts)))
                    trial = partial(self._trial, metric=self.validated.metric, among=len(starts))
                    return unit, tuple(map(trial, labels, samples))
        return "", ()

    def _sentences(self) -> Iterator[str]:
        whole, validated = self._decisive, self.validated
        rows, metric = f"the {count(whole.rows, 'row')} with an outcome", whole.metric
        subject = validated.subject if whole is self.whole else metric.noun
        if whole.score.value is None:
            yield f"On {rows} there is no {subject}. {whole.score.note}"
            return
        now = f"on {rows}, its {subject} is {validated.in_words(whole.score, metric)}"
        if whole.gain is None:
            yield f"There is too little for a verdict: {now}."
            return
        opening = {
            "worse": "The model has become worse",
            "better": "The model does better than in validation",
            "undecided": "The model is not shown to be worse",
        }[whole.outcome]
        before = wording.score(metric, validated.scores[metric.key].value)
        yield f"{opening}: {now}, against {before} in validation."
        if whole.outcome == "undecided":
            yield f"It has lost at most {wording.gap(metric, -whole.gain.low)}."
        elif whole.outcome == "worse":
            yield "Train it again on recent rows."
        else:
            yield "Check that none of these rows was used to train it."
        if whole.outcome != "worse" and (
            bad := [t.label for t in self.periods[1] if t.outcome == "worse"]
        ):
            yield f"But it was worse in {wording.listed(bad)}."

    @property
    def text(self) -> str:
        return " ".join(self._sentences())

    def to_dict(self) -> dict[str, Any]:
        def record(trial: Trial) -> dict[str, Any]:
            ends = {key: getattr(trial.score, key) for key in ("value", "low", "high")}
            return ends | {"outcome": trial.outcome, "rows": trial.rows}

        periods = [{"period": each.label, **record(each)} for each in self.periods[1]]
        whole = {"metric": self.validated.metric.key, **record(self.whole)}
        return whole | {"outcome": self.outcome, "periods": periods}
