"""A model's predictions for new rows, at the question's cut-off, with its validated score."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.phrases import count, join, quote
from assess_core.errors import AssessError, Notice
from assess_core.findings.cutoff_rules import Top, top
from assess_core.findings.cutoffs.in_force import Cutoff
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.metrics.sample import predicted_at
from assess_core.findings.question import THRESHOLD, Question
from assess_core.model.in_use import warning_against
from assess_core.model.model import ScoredRows
from assess_core.stats.results import Floats, Ints

PREDICTED, RANK = "predicted", "rank"
OBJECTION = "model_in_use"  # the kind of notice


def check_flagging(question: Question, classes: int) -> None:
    """Refuse a list of the flagged rows where no class is flagged."""
    if classes > 2 and not (question.positive or question.sets_cutoffs):
        raise AssessError(
            "The list is of the rows of one class, so choose a positive class.", setting="positive"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """New rows with their predicted classes. Made by `predict`.

    Attributes
    ----------
    frame : DataFrame
        The new rows in their order, with all their columns, then ``predicted`` and a
        ``probability_<class>`` for each class. A file's own cells are text, as they were written.
        A row of totals has no prediction. With `only_flagged`, it has only the rows predicted
        positive, the likeliest first, and a ``rank`` before ``predicted``.
    learner : str
    threshold : float or None
        The score from which a row was called positive, if there is a cut-off.
    score : Score
        What the learner scored on held-out training rows, at that cut-off.
    headline : str
    notices : tuple of Notice
    findings : Findings
        The validation.
    """

    findings: Findings
    scored: ScoredRows

    def __repr__(self) -> str:
        return f"<Prediction: {self.headline}>"

    @property
    def learner(self) -> str:
        return self.scored.output.name

    @property
    def _cutoff(self) -> Cutoff | None:
        return self.findings.cutoff(self.learner)

    @property
    def _flagged_class(self) -> int:
        return self.findings.question.cutoff_class(self.findings.evaluation)

    @property
    def _scores(self) -> Floats:
        """Of the class that is flagged."""
        assert self.scored.output.scores is not None
        return self.scored.output.scores[:, self._flagged_class]

    @cached_property
    def _top(self) -> Ints | None:
        """The rows within a budget, highest first. Among equal scores the earlier rows win."""
        size = self._cutoff.count(len(self._scores)) if self._cutoff else None
        return None if size is None else np.argsort(-self._scores, kind="stable")[:size]

    @property
    def _marks_all(self) -> bool:
        return self._top is not None and len(self._top) == len(self._scores)

    @cached_property
    def validation(self) -> Findings:
        """Internal: the findings at the cut-off that the new rows got."""
        if self._top is None:
            return self.findings
        if self._marks_all:
            metric = self.findings.metric.key
            lowest = {self.learner: THRESHOLD.lowest}
            return self.findings.asking(threshold=lowest, metric=metric)
        share = top(len(self._top), is_share=False, out_of=len(self._scores))
        return self.findings.asking(best_threshold=share.key)

    @property
    def score(self) -> Score:
        return self.validation.score(self.learner)

    @property
    def threshold(self) -> float | None:
        if self._top is not None:
            return float(self._scores[self._top[-1]])
        return self._cutoff.threshold if self._cutoff else None

    @cached_property
    def _predicted(self) -> Ints:
        result = self.scored.output
        if self._cutoff is None:
            assert result.predicted is not None
            return result.predicted
        if self._top is None:
            return predicted_at(result, self._cutoff.positive, self._cutoff.threshold)
        by_row = np.full(len(self._scores), np.inf)
        by_row[self._top] = -np.inf
        return predicted_at(result, self._cutoff.positive, by_row)

    @property
    def counts(self) -> dict[str, int]:
        """How many new rows were given each class."""
        classes = self.findings.evaluation.classes
        sizes = np.bincount(self._predicted, minlength=len(classes))
        return dict(zip(classes, sizes.tolist(), strict=True))

    @property
    def can_list(self) -> bool:
        """Internal: whether there is a class to flag, and a score to rank its rows by."""
        return self.findings.positive is not None and self.scored.output.scores is not None

    @cached_property
    def listed(self) -> Ints | slice:
        """Internal: the file's rows that are given back. Among equal scores, the earlier first."""
        if not self.scored.only_flagged:
            return slice(None)
        flagged = np.flatnonzero(self._predicted == self._flagged_class)
        order = flagged[np.argsort(-self._scores[flagged], kind="stable")]
        return np.flatnonzero(self.scored.new.scored)[order]

    @cached_property
    def _added(self) -> pd.DataFrame:
        classes, result = self.findings.evaluation.classes, self.scored.output
        added = {PREDICTED: pd.array(classes, dtype="str").take(self._predicted)}
        if result.scores is not None:
            word = "probability" if result.probabilities else "score"
            added |= {f"{word}_{name}": result.scores[:, at] for at, name in enumerate(classes)}
        scored = self.scored.new.scored
        frame = pd.DataFrame(added, np.flatnonzero(scored)).reindex(range(len(scored)))
        frame = frame.iloc[self.listed]
        if self.scored.only_flagged:
            frame.insert(0, RANK, np.arange(len(frame)) + 1)
        return frame

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The file's own columns give way, so that `predicted` is never an old prediction."""
        own, renamed = self.scored.new.cells.columns, {}
        for name in self._added.columns.intersection(own):
            renamed[name] = f"{name}_original"
            while renamed[name] in own or renamed[name] in self._added:
                renamed[name] += "_"
        return renamed

    @cached_property
    def written(self) -> pd.DataFrame:
        """Internal: like `frame`, with the rows' own cells always as text."""
        return self._beside(self.scored.new.cells)

    @cached_property
    def frame(self) -> pd.DataFrame:
        given = self.scored.new.frame
        return self._beside(self.scored.new.cells if given is None else given)

    def _beside(self, own: pd.DataFrame) -> pd.DataFrame:
        own = own.iloc[self.listed]
        added = self._added.set_axis(own.index)
        return pd.concat([own.rename(columns=self._renamed), added], axis=1)

    @property
    def headline(self) -> str:
        validated = self.validation.score_text(self.learner)
        if self.score.value is not None:
            validated = f"On held-out rows, {validated[0].lower()}{validated[1:]}"
        return f"{self._marks} {validated}"

    @property
    def _marks(self) -> str:
        new, counts = self.scored.new, self.counts
        positive = self._cutoff.label if self._cutoff else self.findings.positive
        rows = f"the {count(len(new.inputs), 'row')} of {new.name}"
        if positive is not None:
            return f"{self.learner} marks {counts[positive]:,} of {rows} as {quote(positive)}."
        commonest = sorted(filter(counts.get, counts), key=lambda name: -counts[name])
        sizes = join((f"{counts[name]:,} as {quote(name)}" for name in commonest), most=5)
        return f"Of {rows}, {self.learner} marks {sizes}."

    @property
    def training_text(self) -> str:
        model = self.scored.model
        text = f"It was trained on all {count(model.training_rows, 'row')} of {model.columns.name}."
        if not model.tuned:
            return text
        return f"{text} Tuning on them chose {model.classifier.learner.in_words(model.tuned)}."

    @property
    def cutoff_text(self) -> str:
        if (cutoff := self._cutoff) is None:
            return "No cut-off applies, so each row has the model's own prediction."
        if self._top is None:
            return cutoff.text
        if self._marks_all:
            return "The budget covers every row, so all are marked, and only their order is of use."
        held_out = self.validation.cutoff(self.learner)
        assert held_out and held_out.context and isinstance(held_out.rule, Top)
        word = "probability" if self.scored.output.probabilities else "score"
        size, rows = held_out.rule.wanted(held_out.context), held_out.context.rows
        return (
            f"The cut-off is the top {count(len(self._top), 'row')}, down to a {word} of "
            f"{self.threshold:.4g}. The validated scores are for the same share of the held-out "
            f"rows: the top {size:,} of {rows:,}."
        )

    def _cutoff_notices(self) -> Iterator[Notice]:
        if (validated := self.validation.cutoff(self.learner)) and validated.shortfall:
            yield Notice(
                f"On the held-out rows: {validated.shortfall}", "cutoff", serious=self._top is None
            )
        if self._top is None:
            return
        if left := int(np.sum(self._scores >= self._scores[self._top[-1]])) - len(self._top):
            yield Notice(
                f"{count(left, 'row')} outside the top had the same score as the last one inside. "
                "Among equal scores, the earlier rows of the file were marked.",
                "cutoff",
            )

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        result, notices = (
            self.scored.output,
            [*self.scored.new.notices, *self._cutoff_notices()],
        )
        if against := warning_against(self.findings, self.learner):
            notices.insert(0, Notice(against, OBJECTION, setting="learner", serious=True))
        notices += [
            Notice(f"{self.learner} {text}", "learner") for text in self.scored.model.warnings
        ]
        if not result.probabilities:
            instead = (
                "" if result.scores is None
                else " The columns of scores put the rows in order, and are not chances."
            )  # fmt: skip
            text = f"{self.learner} gives no probabilities.{instead}"
            notices.append(Notice(text, "no_probabilities"))
        for old, new in self._renamed.items():
            text = f"The file already had a column {quote(old)}, which is now {quote(new)}."
            notices.append(Notice(text, "renamed", (old,)))
        return tuple(notices)

    def to_dict(self) -> dict[str, Any]:
        """What was applied and what came of it, without the rows."""
        return {
            "learner": self.learner,
            "tuned": self.scored.model.tuned,
            "training_rows": self.scored.model.training_rows,
            "rows": len(self._predicted),
            "predicted": self.counts,
            "only_flagged": self.scored.only_flagged,
            "positive": self.findings.positive,
            "threshold": self.threshold,
            "metric": self.findings.metric.key,
            "score": asdict(self.score),
            "notices": [each.text for each in self.notices],
        }
