"""A result with its question, title and notes: what is saved, reported and shared."""

from dataclasses import dataclass

from assess_core.cache import cached_property
from assess_core.errors import AssessError
from assess_core.experiment.evaluation import Evaluation, MarkSheet, Result
from assess_core.findings.cutoffs.best import BestThreshold, best_threshold
from assess_core.findings.details import other_views
from assess_core.findings.findings import Findings
from assess_core.findings.question import Question
from assess_core.findings.subgroups.subgroup import Breakdown, Divided
from assess_core.findings.summary import Answers, answer
from assess_core.model.in_use import default_learner
from assess_core.model.prediction import Prediction
from assess_core.model.scored import ScoredRows

LONGEST_TITLE, LONGEST_NOTES = 200, 20_000


def check_words(title: str, notes: str) -> None:
    for setting, text, limit in (("title", title, LONGEST_TITLE), ("notes", notes, LONGEST_NOTES)):
        if not isinstance(text, str) or len(text) > limit:
            raise AssessError(
                f"The {setting} must be text of at most {limit:,} characters.", setting=setting
            )


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A result and what was asked of it. `open_study` returns one.

    Attributes
    ----------
    result : Evaluation, MarkSheet or Collection
        Pass it to `summarize` to ask something new.
    findings : Findings, Standings or Rankings
        The answer to the question that was saved.
    title, notes : str
    shuffles : tuple of Evaluation
        The same experiment under other seeds.
    """

    result: Result
    question: Question
    title: str = ""
    notes: str = ""
    shuffles: tuple[Evaluation, ...] = ()
    chosen_learner: str | None = None  # to use, whichever is recommended
    scored: ScoredRows | None = None  # new rows, for the report and the script; never saved
    scored_by: Findings | None = None  # those that cut the new rows' scores, if not its own
    hides_key: bool = False  # nothing that goes out may give away the answer key

    def __post_init__(self) -> None:
        check_words(self.title, self.notes)

    def __repr__(self) -> str:
        return f"<Study: {self.heading}>"

    @cached_property
    def findings(self) -> Answers:
        return answer(self.result, self.question)

    @property
    def single(self) -> Findings | None:
        """Internal: the findings, if they are about one data set."""
        return self.findings if isinstance(self.findings, Findings) else None

    @property
    def breakdown(self) -> Breakdown | None:
        """Internal: the subgroups, if any were asked for."""
        found = self.findings
        return found.breakdown if isinstance(found, Divided) and self.question.by else None

    @property
    def learners(self) -> list[str]:
        """Internal: those that could be used, since they gave predictions on every data set."""
        names = [[each.name for each in run.working] for run in self.evaluations]
        return [name for name in next(iter(names), []) if all(name in each for each in names)]

    @property
    def in_use(self) -> str:
        """Internal: the learner that was chosen, or else the recommended one."""
        chosen = self.chosen_learner
        return chosen if chosen and chosen in self.learners else default_learner(self.findings)

    @cached_property
    def prediction(self) -> Prediction | None:
        """Internal: the new rows at the question's cut-off, if any were scored."""
        found = self.scored_by or self.single
        return Prediction.of(found, self.scored) if self.scored and found else None

    @property
    def heading(self) -> str:
        """The title, or one made from the data's name."""
        return self.title.strip() or f"Results on {self.result.name}"

    @property
    def evaluations(self) -> tuple[Evaluation, ...]:
        return self.result.evaluations

    @property
    def holders(self) -> tuple[Evaluation | MarkSheet, ...]:
        """Internal: the parts that can hold a table's columns."""
        return (self.result,) if isinstance(self.result, MarkSheet) else self.evaluations

    @property
    def has_data(self) -> bool:
        """Whether the table's own rows are here, beside the predictions."""
        return any(each.data is not None for each in self.holders)

    @cached_property
    def thresholds(self) -> list[BestThreshold]:
        """Each model's best threshold, if a rule was given."""
        if (rule := self.question.best_threshold) is None:
            return []
        if found := self.single:
            scored = [each.name for each in found.evaluation.working if each.scores is not None]
            if scored:
                return [best_threshold(found, name, rule) for name in scored]
        elif self.evaluations:
            return []  # each data set has cut-offs of its own
        raise AssessError(
            "A threshold needs a model's scores on one data set.", setting="best_threshold"
        )

    @cached_property
    def reshuffled(self) -> list[Findings]:
        """The findings under every seed, this one first; empty if there is only this one."""
        if self.shuffles and self.single:
            return other_views.across_shuffles(self.single, self.shuffles)
        return []
