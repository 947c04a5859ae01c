"""What only the drawn splits show: a whole class on one side, or related rows on both."""

from collections.abc import Sequence

import numpy as np

from assess_core.data.model import Dataset
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.errors import Notice
from assess_core.experiment.splitting import Split
from assess_core.stats.results import Ints

_SERIOUS_SHARE = 0.02  # of the predictions, that no learner could get right
_REMEDY = (
    "Check whether the rows are sorted or grouped by class, and choose another scheme or bring "
    "more rows."
)


def class_coverage_notices(data: Dataset, splits: Sequence[Split]) -> list[Notice]:
    """A class that a training set lacks, or validation rows of one class only."""

    def sizes(rows: Ints | slice) -> Ints:
        return np.bincount(data.truth[rows], minlength=len(data.classes))

    whole, notices = sizes(slice(None)), []
    validated, untaught = np.zeros_like(whole), np.zeros_like(whole)
    for split in splits:
        tested = sizes(split.validation_rows)
        validated += tested
        untaught += tested * (sizes(split.training_rows) == 0)
    # A class of one row, and one that only a test file has, get notices of their own.
    untaught *= (whole > 1) & (data.test_start is None)
    if untaught.any():
        names = [data.classes[place] for place in np.flatnonzero(untaught)]
        text = (
            f"The {agree(len(names), 'class', 'classes')} {listing(names)} had to be predicted "
            f"without a single training row of {agree(len(names), 'it', 'them')}. No learner can "
            f"do that, which makes {count(untaught.sum(), 'error')} in "
            f"{count(validated.sum(), 'prediction')}. {_REMEDY}"
        )
        serious = bool(untaught.sum() > _SERIOUS_SHARE * validated.sum())
        notices.append(Notice(text, "untaught_class", (data.target,), serious=serious))
    if np.count_nonzero(validated) == 1:
        text = (
            f"Every validation row is of the class {quote(data.classes[validated.argmax()])}, so "
            f"the scores say nothing of the other classes. {_REMEDY}"
        )
        notices.append(Notice(text, "one_class_validated", (data.target,), serious=True))
    return notices


def overlap_notices(data: Dataset, split: Split) -> list[Notice]:
    """A cut in time cannot keep copies or groups on one side, as the other schemes do."""
    ties = (
        (data.copies, "a copy of a training row", "Remove the copies if they are a mistake."),
        (
            data.groups,
            f"of a group in {quote(data.roles.group)} that was also trained on",
            "To judge the learners on new groups, choose another scheme.",
        ),
    )
    notices, earlier, later = [], split.training_rows, split.validation_rows
    for codes, what, remedy in ties:
        if codes is not None and (size := np.isin(codes[later], codes[earlier]).sum()):
            text = (
                f"In {size:,} of the {count(len(later), 'later row')}, the row is {what}. A "
                f"learner may recognise it, so the scores can be too high. {remedy}"
            )
            notices.append(Notice(text, "test_overlap", serious=True))
    return notices
