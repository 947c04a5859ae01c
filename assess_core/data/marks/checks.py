"""The checks on marks: which way they point, what a gap means, and which items are related."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data import column_names
from assess_core.data.checks.subjects import UNGROUPED, relates_rows, subject_part
from assess_core.data.labels import NEGATIONS, bare_label
from assess_core.data.marks import names
from assess_core.data.marks.roles import MarkRoles, MarkTable
from assess_core.data.marks.values import MOST_UNREAD, MarkColumn, mark_of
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
_MOST_STEPS = 13
_LOOKED_AT = 500  # items
LEAVE_OUT = Choice("Leave those items out for all", {"no_answer": "leave-out"})
_WORST = Choice("Count a missing mark as the worst", {"no_answer": "wrong"})


def word_scale(tables: Iterable[Table], roles: MarkRoles) -> Iterator[Notice]:
    """Number the steps of a scale such as poor, fair and good, alike for all the columns."""
    columns = [
        dict.fromkeys(map(bare_label, table.frame[name].dropna().unique()))
        for table in tables
        for name, kind in table.kinds.items()
        if kind == "category" and not names.describes_items(name) and name not in roles.exclude
        if table.frame[name].head(_LOOKED_AT).nunique() <= _MOST_STEPS
    ]
    used = {word: None for words in columns if scale_of(list(words)) for word in words}
    for words in columns:  # a column of A and B is a scale only beside one that has an F
        used |= words if used and scale_of(list(used | words)) else {}
    places = scale_of(list(used))
    own = np.array(list(map(mark_of, used)))  # right, partly right and wrong have marks already
    if not places or len(places) < 3 or len({*own[~np.isnan(own)]}) == len(used):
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


def _check_one_scale(marks: pd.DataFrame) -> None:
    """One model's marks may be shares, and another's percentages."""
    tops = marks.max()
    shares, percentages = tops.index[(tops > 0) & (tops <= 1)], tops.index[tops.between(20, 100)]
    if len(shares) and len(percentages):
        raise AssessError(
            f"The marks of {listing(shares, most=3)} go up to 1, and those of "
            f"{listing(percentages, most=3)} up to {tops.max():g}. Put them all on one scale.",
            choices=(Choice("They are on one scale", {"higher_is_better": True}),),
        )


def on_one_footing(columns: Mapping[str, MarkColumn]) -> tuple[dict[str, MarkColumn], list[Notice]]:
    """Marks out of different totals, such as 4/5 and 6/10, become shares."""
    totals = {name: each.out_of for name, each in columns.items() if each.out_of is not None}
    if len({total for own in totals.values() for total in pd.unique(own[own > 0])}) < 2:
        return dict(columns), []
    shares = {n: replace(columns[n], values=columns[n].values / own) for n, own in totals.items()}
    text = "The marks are out of different totals, so each counts as its share of the total."
    return {**columns, **shares}, [Notice(text, "unknown_label", tuple(totals))]


def direction(
    columns: Mapping[str, MarkColumn], marks: pd.DataFrame, titles: Sequence[str], roles: MarkRoles
) -> Iterator[Notice]:
    """Say whether lower or higher marks are better. `marks` has a column for each model."""
    if roles.lower or roles.higher_is_better is not None:
        return
    if any(each.verdicts for each in columns.values()):
        return
    # "no_hallucination" and "error_free" are the opposite of a fault.
    turned = any(column_names.says(name, NEGATIONS | {"free", "without"}) for name in columns)
    faults = not turned and all(column_names.says(name, _FAULTS) for name in columns)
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
        named = len(top) and not turned
        lower = lower_is_better(top, headings, titles, percentages=False) if named else None
        if not lower:
            _check_one_scale(marks)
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
            choices=(Choice("They failed", _WORST.settings), LEAVE_OUT),
        )
    if roles.no_answer == "wrong" or (fails and roles.no_answer is None):
        text = f"Missing marks count as {'fails' if fails else 'the worst mark'} ({counts})."
        yield Notice(text, "no_answer", choices=(LEAVE_OUT,), applied={"no_answer": "wrong"})
    else:
        text = f"An item for which a model has no mark is left out for all (missing: {counts})."
        yield Notice(text, "gaps", choices=(_WORST,))


def unread_words(columns: Mapping[str, MarkColumn], roles: MarkRoles) -> Iterator[Notice]:
    if not (unread := {name: each.unread[:5] for name, each in columns.items() if each.unread}):
        return
    words = tuple(dict.fromkeys(word for each in unread.values() for word in each))[:5]
    if roles.no_answer is None and max(e.unread_share for e in columns.values()) > MOST_UNREAD:
        raise AssessError(
            f"Many cells hold {listing(words)}, which Assess does not know as a mark. What do "
            "they count as?",
            setting="words",
            choices=(Choice("The worst mark", _WORST.settings), LEAVE_OUT),
        )
    text = f"Counted as missing, since Assess does not know them as marks: {listing(words)}."
    yield Notice(text, "unknown_label", tuple(unread), "words", values=words)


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
