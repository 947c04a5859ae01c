"""The rows behind a verdict: those on which models differ, and those that all get wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assess_core.errors import AssessError
from assess_core.findings.findings import Findings
from assess_core.findings.listing import with_own_columns
from assess_core.findings.marks import listed_items
from assess_core.findings.marks.standings import Standings
from assess_core.stats.results import Bools, Ints

NEITHER, AS_OFTEN = "neither", "each as often"


def with_answers(findings: Findings) -> list[str]:
    """The learners that give each of the same rows a class."""
    evaluation = findings.evaluation
    if evaluation.design_info.separate:
        return []
    return [e.name for e in evaluation.working if findings.sample(e).predicted is not None]


def obstacle(findings: Findings) -> str:
    """Why no rows can be listed, if so."""
    if findings.evaluation.design_info.separate:
        return "Each model was scored on a sample of its own, so they have no rows in common."
    if findings.evaluation.data is None:
        return "The rows were left out with the data. Run again to see this."
    if not with_answers(findings):
        return "No model gives classes. Choose a threshold to turn the scores into classes."
    return ""


@dataclass(frozen=True, eq=False)
class RowAnswers:
    """What some learners said of each row, in however many repeats."""

    findings: Findings
    said: dict[str, Ints]  # for each prediction
    row_of: Ints  # for each prediction, a position in `rows`
    rows: Ints  # in the data

    @classmethod
    def of(cls, findings: Findings, names: Sequence[str] = ()) -> "RowAnswers":
        if not isinstance(findings, Findings):
            raise AssessError("Rows are listed from what `summarize` returns for one data set.")
        if problem := obstacle(findings):
            raise AssessError(problem)
        evaluation, said = findings.evaluation, {}
        for name in names or with_answers(findings):
            if (predicted := findings.sample(name).predicted) is None:
                raise AssessError(findings.score(name, "accuracy").note)
            said[name] = predicted
        # Uploaded runs on the same rows list a row several times, under one number.
        numbers = evaluation.row_numbers[evaluation.rows]
        _, first, row_of = np.unique(numbers, return_index=True, return_inverse=True)
        return cls(findings, said, row_of, evaluation.rows[first])

    @property
    def repeated(self) -> bool:
        return len(self.row_of) > len(self.rows)

    def _share(self, marks: Bools) -> np.ndarray:
        """For each row, in what share of its predictions the mark is set."""
        return np.bincount(self.row_of, marks) / np.bincount(self.row_of)

    def right(self, name: str) -> np.ndarray:
        evaluation = self.findings.evaluation
        return self._share(self.said[name] == evaluation.truth[evaluation.rows])

    def differing(self) -> Ints:
        """Where the answers differ more often than not, the most frequent differences first."""
        first, *others = self.said.values()
        if not others:
            raise AssessError("Rows can differ only between two models or more.")
        share = self._share(np.any([each != first for each in others], axis=0))
        return np.argsort(-share, kind="stable")[: np.count_nonzero(share > 0.5)]

    def all_wrong(self) -> Ints:
        """Where each learner is wrong more often than not, the most often wrong first."""
        best = np.max([self.right(name) for name in self.said], axis=0)
        return np.argsort(best, kind="stable")[: np.count_nonzero(best < 0.5)]

    def more_often_right(self, places: Ints) -> Ints:
        """Of two learners: 0 for the first, 1 the second, 2 neither, 3 each as often."""
        a, b = (self.right(name)[places] for name in self.said)
        return np.select([a > b, b > a, a == 0], [0, 1, 2], 3)

    def _usual(self, name: str, places: Ints) -> Ints:
        """The commonest answer; of several as common, the earliest class."""
        width = len(self.findings.evaluation.answers)
        cells, times = np.unique(self.row_of * width + self.said[name], return_counts=True)
        cells = cells[np.lexsort((-times, cells // width))]
        return cells[np.searchsorted(cells // width, places)] % width

    def frame(self, places: Ints, *, contest: bool = False) -> pd.DataFrame:
        """Each row's number, class and answers, and then its own columns."""
        evaluation, rows = self.findings.evaluation, self.rows[places]
        assert evaluation.data is not None
        words = np.array(evaluation.answers, dtype=object)
        columns = [
            ("Row", evaluation.row_numbers[rows]),
            ("True class", words[evaluation.truth[rows]]),
        ]
        columns += [(f"{name}: predicted", words[self._usual(name, places)]) for name in self.said]
        if contest and len(self.said) == 2:
            sides = np.array([*self.said, NEITHER, AS_OFTEN], dtype=object)
            title = "More often right" if self.repeated else "Right"
            columns.append((title, sides[self.more_often_right(places)]))
        if self.repeated:
            columns += [(f"{name}: share right", self.right(name)[places]) for name in self.said]
        own = evaluation.data.drop(columns=evaluation.target, errors="ignore").iloc[rows]
        return with_own_columns(columns, own)


def rows_that_differ(findings: Findings | Standings, *learners: str) -> pd.DataFrame:
    """The rows to which the learners give different classes, with the table's own columns.

    By default all the learners are compared. With repeats, a row is listed if the answers differ
    in more than half of them, beside each learner's commonest answer. Of marks, it lists the
    items whose marks differ, the largest gap first.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"truth": [*"xxyy"], "a": [*"xxyx"], "b": [*"xyyx"]})
    >>> ac.rows_that_differ(ac.summarize(ac.from_predictions(table)))[["Row", "Right"]]
       Row Right
    0    2     a
    """
    if isinstance(findings, Standings):
        return listed_items.item_frame(
            findings, listed_items.differing(findings, learners), learners
        )
    answers = RowAnswers.of(findings, learners)
    return answers.frame(answers.differing(), contest=True)


def rows_all_get_wrong(findings: Findings | Standings, *learners: str) -> pd.DataFrame:
    """The rows that every learner gets wrong, with the table's own columns.

    With repeats, a row is listed if each learner gets it wrong in more than half of them.

    Examples
    --------
    >>> import assess_core as ac, pandas as pd
    >>> table = pd.DataFrame({"truth": [*"xxyy"], "a": [*"xxyx"], "b": [*"xyyx"]})
    >>> ac.rows_all_get_wrong(ac.summarize(ac.from_predictions(table))).Row.tolist()
    [4]
    """
    if isinstance(findings, Standings):
        return listed_items.item_frame(
            findings, listed_items.all_fail(findings, learners), learners
        )
    answers = RowAnswers.of(findings, learners)
    return answers.frame(answers.all_wrong())
