"""The classes that new rows get from their scores, at a threshold or within a budget."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assess_core.cache import cached_property
from assess_core.data.phrases import count
from assess_core.errors import Notice
from assess_core.experiment.evaluation import LearnerResult
from assess_core.findings.metrics.sample import predicted_at
from assess_core.model.validated import Validated
from assess_core.stats.results import Floats, Ints

_SAME_SHARE = 0.1  # a list whose length is within this of the validated one counts as that


@dataclass(frozen=True, eq=False)
class Marking:
    validated: Validated
    output: LearnerResult
    flagged: int  # the class that the cut-off is for
    for_this_file: bool  # a budget was validated at its share of these rows

    @property
    def _scores(self) -> Floats:
        assert self.output.scores is not None
        return self.output.scores[:, self.flagged]

    def likeliest_first(self, rows: Ints) -> Ints:
        """Among equal scores, the earlier rows come first."""
        return rows[np.argsort(-self._scores[rows], kind="stable")]

    def _highest(self, size: int) -> Ints:
        return self.likeliest_first(np.arange(len(self._scores)))[:size]

    @cached_property
    def _top(self) -> Ints | None:
        """The rows within a budget."""
        rule = self.validated.rule
        return self._highest(rule.count(len(self._scores)) or 0) if rule else None

    @property
    def _validated_top(self) -> int | None:
        """How many rows make the share that a saved budget was validated at, if that differs."""
        if self.for_this_file or self._top is None or not self.validated.budget_rows:
            return None
        size, rows = self.validated.budget_rows
        same = max(round(size / rows * len(self._scores)), 1)
        return same if abs(same - len(self._top)) > max(_SAME_SHARE * same, 1) else None

    @property
    def threshold(self) -> float | None:
        return self.validated.threshold if self._top is None else float(self._scores[self._top[-1]])

    def _marking(self, rows: Ints) -> Ints:
        by_row = np.full(len(self._scores), np.inf)
        by_row[rows] = -np.inf
        return predicted_at(self.output, self.flagged, by_row)

    @cached_property
    def predicted(self) -> Ints:
        if self._top is not None:
            return self._marking(self._top)
        if self.validated.threshold is not None:
            return predicted_at(self.output, self.flagged, self.validated.threshold)
        assert self.output.predicted is not None
        return self.output.predicted

    @property
    def as_validated(self) -> Ints:
        """The predictions that can be compared with the validated ones."""
        size = self._validated_top
        return self.predicted if size is None else self._marking(self._highest(size))

    @property
    def text(self) -> str:
        if self._top is None:
            own = "No cut-off applies, so each row has the model's own prediction."
            return self.validated.cutoff_text or own
        if len(self._top) == len(self._scores):
            return "The budget covers every row, so all are marked, and only their order is of use."
        assert self.validated.budget_rows is not None
        word = "probability" if self.output.probabilities else "score"
        share = "the same" if self._validated_top is None else "another"
        size, rows = self.validated.budget_rows
        return (
            f"The cut-off is the top {count(len(self._top), 'row')}, down to a {word} of "
            f"{self.threshold:.4g}. The validated scores are for {share} share of the held-out "
            f"rows: the top {size:,} of {rows:,}."
        )

    def notices(self) -> Iterator[Notice]:
        if shortfall := self.validated.shortfall:
            yield Notice(f"On the held-out rows: {shortfall}", "cutoff", serious=self._top is None)
        if (size := self._validated_top) is not None:
            text = (
                f"The model was validated on a list of another length: in this file, the top "
                f"{count(size, 'row')}. Its validated scores, and any on outcomes, are for that "
                "list."
            )
            yield Notice(text, "cutoff", serious=True)
        if self._top is None:
            return
        if left := int(np.sum(self._scores >= self._scores[self._top[-1]])) - len(self._top):
            yield Notice(
                f"{count(left, 'row')} outside the top had the same score as the last one inside. "
                "Among equal scores, the earlier rows of the file were marked.",
                "cutoff",
            )
