"""The model's score on new rows whose outcomes are known, against its validated score."""

from collections.abc import Iterator
from dataclasses import dataclass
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
from assess_core.findings.metrics.sample import validation_of
from assess_core.findings.scoring import score_sample
from assess_core.model.new_rows import NewRows
from assess_core.model.validated import Validated
from assess_core.stats.intervals import gap_interval, z_value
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


@dataclass(frozen=True)
class Trial:
    """Some rows' score against the validated one, as two independent samples."""

    label: str
    rows: int
    score: Score
    gain: Interval | None  # how much better it is than the validated score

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
        ``"worse"``, ``"better"`` or ``"undecided"``, against the validated score.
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

    def _score(self, rows: Ints) -> Score:
        new, said, columns = self.new, self.output, self.new.columns
        assert new.outcomes is not None and said.predicted is not None
        scores = None if said.scores is None else said.scores[rows]
        learner = LearnerResult(said.name, said.predicted[rows], scores, said.probabilities)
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
            clusters=None if new.groups is None else codes_of(new.groups[rows]),
            many_classes=len(columns.classes) > 2,
        )
        sample = validation_of(evaluation).sample(learner)
        return score_sample(sample, self.validated.question, self.validated.metric)

    def _merit(self, score: Score, widening: float) -> tuple[float, Interval]:
        """Higher is better."""
        metric, (value, low, high) = (
            self.validated.metric,
            np.array([score.value, score.low, score.high], float),
        )
        low, high = value + widening * (np.array([low, high]) - value)
        peak = [] if metric.best_at is None else [np.clip(metric.best_at, low, high)]
        ends = metric.merit(np.array([low, high, *peak]))
        return float(metric.merit(value)), Interval(float(ends.min()), float(ends.max()))

    def _trial(self, label: str, rows: Ints, among: int = 1) -> Trial:
        """Bonferroni's correction allows for looking at several."""
        score, before = self._score(rows), self.validated.score
        if score.value is None or before.value is None:
            return Trial(label, len(rows), score, None)
        confidence = self.validated.question.confidence
        widening = z_value(1 - (1 - confidence) / among) / z_value(confidence)
        gain = gap_interval(*self._merit(score, widening), *self._merit(before, widening))
        return Trial(label, len(rows), score, gain)

    @cached_property
    def whole(self) -> Trial:
        return self._trial(self.new.name, self._known)

    @property
    def score(self) -> Score:
        return self.whole.score

    @property
    def outcome(self) -> Outcome:
        return self.whole.outcome

    @cached_property
    def periods(self) -> tuple[str, tuple[Trial, ...]]:
        """Internal: the month, or the year if there are too many, and each one's verdict."""
        if self.month_by and self.new.outcomes:
            dates = self.new.outcomes.dates[self.month_by].to_numpy()[self._known]
            for unit, code in (("month", "M"), ("year", "Y")):
                codes, starts = pd.factorize(dates.astype(f"datetime64[{code}]"), sort=True)
                if 1 < len(starts) <= _MOST_PERIODS:
                    labels = pd.DatetimeIndex(starts).strftime("%b %Y" if code == "M" else "%Y")
                    rows = (self._known[codes == at] for at in range(len(starts)))
                    return unit, tuple(map(self._trial, labels, rows, [len(starts)] * len(starts)))
        return "", ()

    def _sentences(self) -> Iterator[str]:
        whole, validated = self.whole, self.validated
        rows = f"the {count(whole.rows, 'row')} with an outcome"
        if whole.score.value is None:
            yield f"On {rows} there is no {validated.subject}. {whole.score.note}"
            return
        now = f"on {rows}, its {validated.subject} is {validated.in_words(whole.score)}"
        if whole.gain is None:
            yield f"{now[0].upper()}{now[1:]}."
            return
        opening = {
            "worse": "The model has become worse",
            "better": "The model does better than in validation",
            "undecided": "The model is not shown to be worse",
        }[whole.outcome]
        before = wording.score(validated.metric, validated.score.value)
        yield f"{opening}: {now}, against {before} in validation."
        if whole.outcome == "undecided":
            yield f"It has lost at most {wording.gap(validated.metric, -whole.gain.low)}."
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
        return {"metric": self.validated.metric.key, **record(self.whole), "periods": periods}
