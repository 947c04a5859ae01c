"""A model's predictions for new rows, at the question's cut-off, with its validated score."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.phrases import count, join, quote
from assess_core.errors import AssessError, Notice
from assess_core.findings import wording
from assess_core.findings.findings import Findings
from assess_core.findings.inference.score_intervals import Score
from assess_core.findings.question import Question
from assess_core.model.drift import Drift
from assess_core.model.marking import Marking
from assess_core.model.observed import Observed, dates_for
from assess_core.model.reasons import Reasons
from assess_core.model.scored import ScoredRows
from assess_core.model.validated import Validated
from assess_core.stats.results import Ints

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
        positive, the likeliest first, and a ``rank`` before ``predicted``. With `reasons`,
        ``reason_1`` and so on come last.
    learner : str
    threshold : float or None
        The score from which a row was called positive, if there is a cut-off.
    score : Score
        What the learner scored on held-out training rows, at that cut-off.
    drift : Drift
        Whether the rows differ from training in a way that matters. If so, `score` does not hold.
    observed : Observed or None
        The score on the new rows, if they have their outcomes.
    headline : str
    notices : tuple of Notice
    findings : Findings or None
        The validation, unless the model came from a file.
    """

    validated: Validated
    scored: ScoredRows
    findings: Findings | None = None

    @classmethod
    def of(cls, found: Findings, scored: ScoredRows) -> "Prediction":
        """Internal: at the cut-off that these findings have in force."""
        return cls(Validated.of(found, scored.model.name, len(scored.new.inputs)), scored, found)

    def __repr__(self) -> str:
        return f"<Prediction: {self.headline}>"

    @property
    def learner(self) -> str:
        return self.scored.output.name

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.scored.model.columns.classes

    @cached_property
    def marking(self) -> Marking:
        """Internal."""
        flagged = self._classes.index(self.validated.flagged)
        return Marking(self.validated, self.scored.output, flagged, self.findings is not None)

    @property
    def positive(self) -> str | None:
        """Internal: the class that rows are marked as; None if no class stands out."""
        return self.validated.flagged if self.validated.marks_a_class else None

    @property
    def score(self) -> Score:
        return self.validated.score

    @property
    def drift(self) -> Drift:
        return self.scored.drift

    @cached_property
    def observed(self) -> Observed | None:
        new, month_by = self.scored.new, dates_for(self.scored.new, self.scored.wanted.month_by)
        if new.outcomes is None or (new.outcomes.truth[new.cases] < 0).all():
            return None
        said = replace(self.scored.output, predicted=self.marking.as_validated)
        return Observed(self.validated, new, said, month_by)

    @property
    def holds(self) -> bool:
        """Internal: whether nothing shows that the validated score is out of date."""
        return not (self.drift.shifted or (self.observed and self.observed.outcome == "worse"))

    @property
    def threshold(self) -> float | None:
        return self.marking.threshold

    @property
    def counts(self) -> dict[str, int]:
        """How many new rows were given each class."""
        sizes = np.bincount(self.marking.predicted, minlength=len(self._classes))
        return dict(zip(self._classes, sizes.tolist(), strict=True))

    @property
    def can_list(self) -> bool:
        """Internal: whether there is a class to flag, and a score to rank its rows by."""
        return self.positive is not None and self.scored.output.scores is not None

    @cached_property
    def _listed_inputs(self) -> Ints:
        """The scored rows that are given back."""
        if not self.scored.wanted.only_flagged:
            return np.arange(len(self.marking.predicted))
        return self.marking.likeliest_first(
            np.flatnonzero(self.marking.predicted == self.marking.flagged)
        )

    @cached_property
    def listed(self) -> Ints | slice:
        """Internal: the file's rows that are given back."""
        if not self.scored.wanted.only_flagged:
            return slice(None)
        return np.flatnonzero(self.scored.new.scored)[self._listed_inputs]

    def _reasons(self, rows: Ints) -> Reasons:
        """For the class that rows are marked as, or else for each row's own."""
        classes = self.marking.predicted[rows]
        if self.positive is not None:
            classes = np.full(len(rows), self.marking.flagged)
        said = self.scored.output
        chances = said.probabilities or said.scores is None
        return Reasons.of(
            self.scored.model, self.scored.new.inputs.iloc[rows], classes, chances=chances
        )

    def reasons_at(self, place: int) -> Reasons | None:
        """Internal: for one row of `frame`, unless it was not scored."""
        scored = self.scored.new.scored
        row = np.arange(len(scored))[self.listed][place]
        return self._reasons(np.array([scored[:row].sum()])) if scored[row] else None

    @cached_property
    def _predictions(self) -> pd.DataFrame:
        result, rows, scored = self.scored.output, self._listed_inputs, self.scored.new.scored
        listed = self.scored.wanted.only_flagged
        added: dict[str, Any] = {RANK: np.arange(len(rows)) + 1} if listed else {}
        added[PREDICTED] = pd.array(self._classes, dtype="str").take(self.marking.predicted[rows])
        if result.scores is not None:
            word = "probability" if result.probabilities else "score"
            scores = result.scores[rows]
            added |= {f"{word}_{name}": scores[:, at] for at, name in enumerate(self._classes)}
        return pd.DataFrame(added, np.flatnonzero(scored)[rows])

    @property
    def _reason_names(self) -> list[str]:
        return [f"reason_{place + 1}" for place in range(self.scored.wanted.reasons)]

    @cached_property
    def _added(self) -> pd.DataFrame:
        added, names = self._predictions, self._reason_names
        if names and len(added):
            said = self._reasons(self._listed_inputs).sentences(len(names))
            added = added.assign(**dict(zip(names, said, strict=True)))
        rows = pd.RangeIndex(len(self.scored.new.scored))[self.listed]
        return added.reindex(rows, columns=[*self._predictions, *names])

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The file's own columns give way, so that `predicted` is never an old prediction."""
        own, renamed = self.scored.new.cells.columns, {}
        added = [*self._predictions, *self._reason_names]
        for name in (each for each in added if each in own):
            renamed[name] = f"{name}_original"
            while renamed[name] in own or renamed[name] in added:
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
        return wording.sentences(self.drift.text * self.drift.shifted, self.answer)

    @property
    def answer(self) -> str:
        """Internal: the headline, less what has changed. A stale score is not quoted as valid."""
        if (judged := self.observed) is None:
            return wording.sentences(
                self._marks, self.validated.score_text(self.learner) * self.holds
            )
        return f"{self._marks} {judged.text}" if self.holds else f"{judged.text} {self._marks}"

    @property
    def _marks(self) -> str:
        new, counts, positive = self.scored.new, self.counts, self.positive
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
        return f"{text} Tuning on them chose {model.tuned_text}."

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        result, notices = (
            self.scored.output,
            [*self.scored.new.notices, *self.marking.notices()],
        )
        if against := self.validated.objection:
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
            "rows": len(self.marking.predicted),
            "predicted": self.counts,
            "only_flagged": self.scored.wanted.only_flagged,
            "positive": self.validated.question.positive,
            "threshold": self.threshold,
            "metric": self.validated.metric.key,
            "score": asdict(self.score),
            "drift": {"shifted": self.drift.shifted, "columns": list(self.drift.columns)},
            "observed": self.observed and self.observed.to_dict(),
            "notices": [each.text for each in self.notices],
        }
