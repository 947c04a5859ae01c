"""What only the drawn splits show: a whole class on one side, or errors that cluster in time."""

from collections.abc import Sequence

import numpy as np

from assess_core.data.checks.spells import STRETCHES, errors_run_in_spells, periods
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.roles import Dataset
from assess_core.errors import Notice
from assess_core.experiment.splitting import RowStructure, Split
from assess_core.stats.results import Bools, Ints

_SERIOUS_SHARE = 0.02  # of the predictions, that no learner could get right
_REMEDY = (
    "Check whether the rows are sorted or grouped by class, and choose another scheme or add "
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


def unused_rows_notices(rows: int, split: Split) -> list[Notice]:
    """The rows that were dropped to keep groups and copies on one side of a cut in time."""
    size = rows - split.training_size - len(split.validation_rows)
    text = (
        f"{count(size, 'row')} {agree(size, 'was', 'were')} not used, so that no group or copy "
        "stands on both sides of the cut in time."
    )
    return [Notice(text, "unused_rows")] if size else []


def time_blocks(structure: RowStructure, later: Ints, right: Sequence[Bools]) -> Ints | None:
    """Stretches of time to count as groups, where the errors on later rows cluster in time.

    Rows that are already in groups keep those groups.
    """
    if structure.order is None or structure.unit_count < 0.9 * len(structure):
        return None
    order, marks = structure.order[later], np.column_stack(right).astype(float)
    if not errors_run_in_spells(order, marks):
        return None
    blocks = np.full(len(structure), STRETCHES)
    blocks[later] = periods(order, STRETCHES)
    return blocks if np.ptp(blocks[later]) else None
