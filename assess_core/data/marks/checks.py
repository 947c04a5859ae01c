"""The checks on marks: which way they point, what a gap means, and which items are related."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.checks.subjects import UNGROUPED, relates_rows, subject_part
from assess_core.data.labels import bare_label
from assess_core.data.marks import names
from assess_core.data.marks.roles import MarkRoles, MarkTable
from assess_core.data.marks.values import MarkColumn, is_mark
from assess_core.data.phrases import count, join, listing, quote
from assess_core.data.scales import scale_of
from assess_core.data.scores.direction import DIRECTION, lower_is_better
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice

_FAULTS = frozenset(
    {"error", "errors", "wrong", "incorrect", "fail", "failed", "failure", "unsafe", "harmful"}
    | {"toxic", "toxicity", "hallucinated", "hallucination", "hallucinations", "refused"}
)
_MOST_FAILED = 0.25  # a model that lacks more of its marks may never have been given those items
_MOST_STEPS = 11
_LOOKED_AT = 500  # items
_LEAVE_OUT = Choice("Leave those items out for all", {"no_answer": "leave-out"})
_WORST = Choice("Count a missing mark as the worst", {"no_answer": "wrong"})


def word_scale(tables: Iterable[Table], roles: MarkRoles) -> Iterator[Notice]:
    """Number the steps of a scale such as poor, fair and good, alike for all the columns."""
    used: dict[str, None] = {}
    for table in tables:
        worded = (name for name, kind in table.kinds.items() if kind == "category")
        for name in (n for n in worded if not names.describes_items(n) and n not in roles.exclude):
            cells = table.frame[name].dropna()
            if cells.head(_LOOKED_AT).nunique() <= _MOST_STEPS:
                words = dict.fromkeys(map(bare_label, cells.unique()))
                used |= words if scale_of(list(words)) else {}
    places = scale_of(list(used))
    if not places or len(places) < 3 or all(map(is_mark, used)):
        return
    steps = {
        word: f"{place - min(places) + 1:g}"
        for place, word in sorted(zip(places, used, strict=True))
    }
    stated = set(map(bare_label, roles.words))
    if added := {word: step for word, step in steps.items() if word not in stated}:
        text = f"The grades count as {join(f'{step} for {quote(w)}' for w, step in added.items())}."
        yield Notice(
            text, "unknown_label", setting="words", values=(*added,), applied={"words": added}
        )


def direction(
    columns: Mapping[str, MarkColumn], marks: pd.DataFrame, titles: Sequence[str], roles: MarkRoles
) -> Iterator[Notice]:
    """Say whether lower or higher marks are better. `marks` has a column for each model."""
    if roles.lower or roles.higher_is_better is not None:
        return
    if any(each.verdicts for each in columns.values()):
        return
    faults = all(column_names.says(name, _FAULTS) for name in columns)
    passes = all(each.scale == "pass or fail" for each in columns.values())
    if faults or (not passes and all(names.cost_rank(name) is not None for name in columns)):
        yield Notice(
            f"Lower marks rank first, going by the name {listing(list(columns)[:1])}.",
            DIRECTION,
            choices=(Choice("Higher is better", {"higher_is_better": True}),),
            applied={"higher_is_better": False},
        )
    elif not passes:
        top, headings = marks.dropna().head(_LOOKED_AT), list(columns)[: len(columns) == 1]
        lower = lower_is_better(top, headings, titles) if len(top) else None
        undo = Choice("Lower is better", {"higher_is_better": False})
        yield lower or Notice("Higher marks are taken to be better.", DIRECTION, choices=(undo,))


def missing_marks(
    missing: Mapping[str, int], shares: NDArray[np.float64], roles: MarkRoles, *, fails: bool
) -> Iterator[Notice]:
    """`missing` counts each model's gaps. If `fails`, the marks are pass or fail."""
    if not missing:
        return
    counts = join((f"{size:,} of {quote(name)}" for name, size in missing.items()), most=6)
    if fails and roles.no_answer is None and shares.max() > _MOST_FAILED:
        raise AssessError(
            f"Many marks are missing ({counts}). Did they fail, or were they never marked?",
            choices=(Choice("They failed", _WORST.settings), _LEAVE_OUT),
        )
    if roles.no_answer == "wrong" or (fails and roles.no_answer is None):
        text = f"Missing marks count as {'fails' if fails else 'the worst mark'} ({counts})."
        yield Notice(text, "no_answer", choices=(_LEAVE_OUT,), applied={"no_answer": "wrong"})
    else:
        text = f"An item for which a model has no mark is left out for all (missing: {counts})."
        yield Notice(text, "gaps", choices=(_WORST,))


def unread_words(columns: Mapping[str, MarkColumn]) -> Iterator[Notice]:
    if words := tuple(dict.fromkeys(w for each in columns.values() for w in each.unread[:5]))[:5]:
        text = f"These are no marks, so they count as missing: {listing(words)}."
        names_of = tuple(name for name, each in columns.items() if each.unread)
        yield Notice(text, "unknown_label", names_of, "words", values=words)


def related_items(made: MarkTable, roles: MarkRoles) -> Iterator[Notice]:
    """Count sources, such as passages, where each gave several items."""
    if roles.group is not None or made.data is None:
        return
    free = {name: subject_part(cells) for name, cells in made.data.items()}
    related = {
        str(name): cells
        for name, cells in free.items()
        if name not in roles.exclude
        and relates_rows(str(name), cells, made.data, lambda: made.marks)
    }
    if related:
        name = min(
            related, key=lambda n: (not column_names.is_source_name(n), related[n].nunique())
        )
        text = (
            f"The items come in {count(related[name].nunique(), 'group')} by {quote(name)}. The "
            "intervals and tests allow for the items of a group being related."
        )
        undo = Choice("The items are unrelated", UNGROUPED.settings)
        yield Notice(text, "repeated_subjects", (name,), choices=(undo,), applied={"group": name})
