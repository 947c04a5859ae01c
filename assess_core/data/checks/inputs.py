"""Which columns are fit to learn from."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assess_core.data.column_names import is_identifier
from assess_core.data.phrases import agree, listing
from assess_core.data.table import Kind
from assess_core.errors import Choice, Notice


@dataclass(frozen=True)
class Reason:
    """Why a column is left out: in brief, and as a sentence about one column or several."""

    brief: str
    one: str
    several: str
    setting: str = "include"  # that makes it an input all the same


REASONS = {
    "empty": Reason("empty", "is empty", "are empty", ""),
    "constant": Reason(
        "the same in every row",
        "has the same value in every row",
        "each have the same value in every row",
        "",
    ),
    "id": Reason("an ID", "looks like an ID", "look like IDs"),
    "many_categories": Reason(
        "too many different values",
        "has a different value in most rows",
        "have a different value in most rows",
    ),
    "text": Reason(
        "free text",
        "holds free text that does not predict the class",
        "hold free text that does not predict the class",
        "text",
    ),
    "date": Reason("dates", "holds dates", "hold dates", "dates"),
    "declared": Reason(
        "marked as no input in the file",
        "is marked as no input in the file",
        "are marked as no input in the file",
    ),
    "leak": Reason(
        "gives the class away",
        "gives the class away almost without error",
        "each give the class away almost without error",
    ),
}


def _whole(numbers: np.ndarray) -> bool:
    return bool((numbers[:50] % 1 == 0).all() and (numbers == np.rint(numbers)).all())


def _is_running_number(numbers: np.ndarray) -> bool:
    """Whole numbers that count the rows, in any order and with some missing or pasted twice."""
    if len(numbers) < 10 or np.ptp(numbers) < 0.5 * len(numbers) - 1:
        return False
    different = pd.unique(numbers)
    steps, span = np.diff(different), np.ptp(different) + 1
    if len(different) < max(10, len(numbers) / 2):
        return False
    if (steps == steps[0]).all():
        return True
    if len(different) < max(20, 0.95 * len(numbers)):
        return False
    in_order = bool((steps > 0).all() or (steps < 0).all())
    return bool(span <= (10 if in_order else 2 if len(different) > 40 else 1) * len(different))


def _counts_again(numbers: np.ndarray) -> bool:
    """Whether they count from the start in each of several tables that were put together."""
    different, times = np.unique(numbers, return_counts=True)
    from_start = different[0] in (0, 1) and (np.diff(different) == 1).all()
    return bool(from_start and len(different) >= 10 and (np.diff(times) <= 0).all())


def exclusion_reason(
    name: str, values: pd.Series, kind: Kind, *, index: bool = False
) -> str | None:
    """The key of the reason to leave a column out, if any. It may be known for a saved `index`."""
    if kind == "number":
        numbers = values.to_numpy()
        gaps = np.isnan(numbers)
        known = numbers[~gaps] if gaps.any() else numbers
        if not len(known):
            return "empty"
        if known.min() == known.max():  # a tick or a gap still tells rows apart
            return "constant" if len(known) == len(numbers) else None
        if not _whole(known):
            return None
        named = is_identifier(name)
        if index or (
            named and (len(pd.unique(known)) > max(len(known) / 2, 4) or _counts_again(known))
        ):
            return "id"
        return "id" if _is_running_number(known) else None
    filled, different = int(values.count()), values.nunique()
    if not filled:
        return "empty"
    if different == 1 and filled == len(values):
        return "constant"
    if kind != "category":
        return "id" if index and kind == "text" else kind
    if different > max(filled / 2, 4) and (index or is_identifier(name)):
        return "id"
    if different == filled >= 10:
        return "id"
    return "many_categories" if different > max(filled / 2, 20) else None


def left_out_notices(reasons: Mapping[str, str]) -> list[Notice]:
    """One notice for each reason, naming all its columns."""
    columns = defaultdict(list)
    for name, key in reasons.items():
        columns[key].append(name)
    notices = []
    for key, names in columns.items():
        reason, size = REASONS[key], len(names)
        text = (
            f"The {agree(size, 'column', 'columns')} {listing(names)} "
            f"{agree(size, reason.one + ' and was', reason.several + ' and were')} left out."
        )
        undo = Choice(f"Use {agree(size, 'it', 'them')} anyway", {reason.setting: names})
        notices.append(Notice(text, key, tuple(names), choices=(undo,) if reason.setting else ()))
    return notices
