"""The checks on labelled rows to learn from: which columns are inputs, and how rows relate."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assess_core.cache import cached_property
from assess_core.data.checks.duplicates import copies_notice, find_copies
from assess_core.data.checks.inputs import REASONS, exclusion_reason, left_out_notices
from assess_core.data.checks.leaks import FEWEST_ROWS, find_leaks, leak_question
from assess_core.data.checks.probe import probe_is_right, words_predict_class
from assess_core.data.checks.spells import depend_on_time
from assess_core.data.checks.subjects import (
    group_codes,
    grouping_notice,
    identifies_subjects,
    subject_part,
)
from assess_core.data.column_names import is_saved_index, name_words
from assess_core.data.labels import natural_order
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.reading.columns import codes_of, instants, text_of
from assess_core.data.roles import Roles
from assess_core.data.table import Codes, Kind, Table
from assess_core.errors import AssessError, Choice, Notice

SPLITTING = {"group": "groups the rows", "order": "orders the rows", "sample": "names the samples"}
# The share of gaps that each may have. An undated row counts as early, and is never validated.
_MOST_GAPS = {"group": 1.0, "order": 0.1, "sample": 0.0}
_TIME_WORDS = frozenset({"date", "datetime", "timestamp", "datum"})
# These may be a length of time too, unless the table is in their order.
_CLOCK_WORDS = frozenset({"time", "year", "quarter", "month", "week", "day", "hour", "period"})
_BIRTH_WORDS = frozenset({"birth", "born", "dob", "birthday", "birthdate", "geburtsdatum"})
_MOST_ROWS, _FEWEST_MOMENTS = 5000, 20


def split_codes(table: Table, name: str, setting: str) -> Codes:
    """A code for each row. Those of an order rise with time."""
    values = instants(table, name)
    if setting != "order" and values.dtype.kind == "f" and name in table.written:
        values = text_of(table, name)  # as numbers, 207a, 999 and very long codes would be lost
    if (gaps := int(values.isna().sum())) > _MOST_GAPS[setting] * len(values):
        raise AssessError(
            f"The column {quote(name)} {SPLITTING[setting]}, but has {count(gaps, 'gap')}. "
            "Fill those in, or choose another column.",
            setting=setting,
        )
    if values.nunique() < 2:
        raise AssessError(
            f"The column {quote(name)} {SPLITTING[setting]}, but has the same value in every row. "
            "Choose another column.",
            setting=setting,
        )
    if setting != "order":
        return group_codes(subject_part(values) if setting == "group" else values)
    if values.dtype.kind in "fM":
        return codes_of(values, sort=True) + bool(gaps)
    names = natural_order(values.dropna().unique().tolist())
    if not _sort_in_time(pd.Series(names)):
        raise AssessError(
            f"The column {quote(name)} holds words such as {quote(names[0])}, which don't say "
            "which rows are earlier. Choose a column of dates or numbers.",
            setting=setting,
        )
    return pd.Index(names).get_indexer(values) + bool(gaps)


def _sort_in_time(names: pd.Series) -> bool:
    """Week 2 comes before week 10, but the alphabet knows nothing of May and June."""
    if pd.to_numeric(names, errors="coerce").notna().all():
        return True
    if names.str.fullmatch(r"\d\d?(:\d\d){1,2}").all():  # times of day
        return True
    one_form = names.str.replace(r"\d+", "0", regex=True).nunique() == 1
    # In "Q1 2024" and "3/24", the later number may matter most.
    return one_form and not names.str.contains(r"\d\D+\d{4}|^\D*\d{1,2}[ /.'-]+\d").any()


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled rows under some roles."""

    table: Table
    truth: Codes
    unfit: Mapping[str, str]  # the key in `REASONS` of each column that is no input as it stands
    subjects: tuple[str, ...]  # the columns that could name them
    excluded_by_user: tuple[str, ...]
    split: str | None  # as `make_dataset` takes it
    roles: Roles

    @cached_property
    def _assigned(self) -> dict[str, str]:
        """What the columns with another role do."""
        roles, does = self.roles, SPLITTING | {"count": "counts the cases"}
        assigned = {getattr(roles, setting): words for setting, words in does.items()}
        assigned = {name: w for name, w in assigned.items() if name and name not in roles.include}
        for name in roles.exclude:
            by_user = name in self.excluded_by_user
            assigned.setdefault(name, "left out by you" if by_user else REASONS["leak"].brief)
        return {name: words for name, words in assigned.items() if name != roles.target}

    @cached_property
    def reasons(self) -> dict[str, str]:
        """Those of the unfit columns that have no other role, and that nobody asked for."""
        roles = self.roles
        typed = [name for name, kind in roles.types.items() if kind in ("text", "date")]
        wanted = {*roles.include, *roles.text, *roles.dates, *typed}
        return {
            name: reason
            for name, reason in self.unfit.items()
            if name not in self._assigned and (name not in wanted or reason == "empty")
        }

    @cached_property
    def left_out(self) -> dict[str, str]:
        """Why each column is no input, in brief."""
        return self._assigned | {name: REASONS[key].brief for name, key in self.reasons.items()}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Of the inputs."""
        spoken = {self.roles.target, *self.left_out}
        return {name: kind for name, kind in self.table.kinds.items() if name not in spoken}

    @cached_property
    def copies(self) -> Codes | None:
        return find_copies(self.table.frame[list(self.kinds)], self.truth) if self.kinds else None

    @cached_property
    def groups(self) -> Codes | None:
        return split_codes(self.table, name, "group") if (name := self.roles.group) else None

    @property
    def related(self) -> Codes | None:
        """Rows of one subject share a code, or else copies do."""
        return self.copies if self.groups is None else self.groups

    @cached_property
    def unrelated_rows(self) -> Codes:
        """One row of each class from each subject. Copies make any column look like a leak."""
        if self.related is None:
            return np.arange(len(self.truth))
        pairs = self.related * (self.truth.max() + 1) + self.truth
        return np.flatnonzero(~pd.Index(pairs).duplicated())

    def unused(self, reason: str) -> list[str]:
        return [name for name, key in self.reasons.items() if key == reason]


def examine(
    table: Table, truth: Codes, roles: Roles, split: str | None
) -> Callable[[Roles], Examples]:
    """Look once at each column, and return a function that makes the draft for any roles."""
    columns = {name: values for name, values in table.frame.items() if name != roles.target}
    declared = {*table.declared_unused, table.declared_weight}
    numeric = [n for n in columns if table.kinds[n] == "number" and n not in roles.exclude]
    measurements = {n: columns[n].to_numpy() for n in numeric[:20] if n not in declared}
    unfit, subjects = {}, []
    for name, values in columns.items():
        kind, index = table.kinds[name], is_saved_index(name, table.kinds)
        reason = (
            "declared" if name in declared else exclusion_reason(name, values, kind, index=index)
        )
        free = not index and name not in (roles.count, roles.order, roles.sample)
        if free and identifies_subjects(name, subject_part(values), kind, truth, measurements):
            subjects.append(name)
            reason = "id"
        if reason:
            unfit[name] = reason
    return partial(Examples, table, truth, unfit, tuple(subjects), roles.exclude, split)


def _subjects(found: Examples) -> Iterator[Notice]:
    """Leaving out the patient's name does not stop a learner recognising the patient."""
    if found.subjects and found.roles.group is None and not found.roles.sample:
        named = {name: subject_part(found.table.frame[name]) for name in found.subjects}
        notice = grouping_notice(named, "no subject is both trained and validated on")
        ordinary = {"group": "", "include": list(notice.columns)}
        yield replace(notice, choices=(*notice.choices, Choice("It is an input", ordinary)))


def _leaks(found: Examples) -> Iterator[Notice]:
    frame, truth, rows = found.table.frame, found.truth, found.unrelated_rows
    kinds: dict[str, Kind] = found.kinds | dict.fromkeys(found.unused("text"), "text")
    leaks = find_leaks(frame[list(kinds)], kinds, truth)
    if leaks and FEWEST_ROWS <= len(rows) < len(truth):
        leaks = [
            n for n in find_leaks(frame[list(kinds)].take(rows), kinds, truth[rows]) if n in leaks
        ]
    if not (leaks := [name for name in leaks if name not in found.roles.include]):
        return
    (notice,) = left_out_notices(dict.fromkeys(leaks, "leak"))
    if len(leaks) == len(kinds):
        raise AssessError(
            f"{listing(leaks)} {agree(len(leaks), 'gives', 'each give')} the class away almost "
            "without error, and there is no other input. If such values are known only once the "
            "class is, add columns that are known before.",
            choices=notice.choices,
        )
    notice = replace(notice, applied={"exclude": leaks})
    # A fine category, such as a product, may legitimately determine the class. A leak restates it.
    classes = len(np.unique(truth))
    if all(kinds[n] == "category" and frame[n].nunique() >= 3 * classes for n in leaks):
        raise leak_question(notice)
    yield notice


def _words(found: Examples) -> Iterator[Notice]:
    frame, texts = found.table.frame, found.unused("text")
    telling = [
        name for name in texts if words_predict_class(frame[name], found.truth, found.groups)
    ]
    if names := telling or (texts if not found.kinds else []):
        why = "help to predict the class" if telling else "are all that there is to learn from"
        undo = Choice(f"Leave {agree(len(names), 'it', 'them')} out", {"exclude": names})
        yield Notice(
            f"The words in {listing(names)} {why}, and were used.",
            "words",
            tuple(names),
            choices=(undo,) if found.kinds else (),
            applied={"text": names},
        )


def _any_input(found: Examples) -> list[Notice]:
    if not found.kinds:
        why = join(f"{quote(name)} ({reason})" for name, reason in found.left_out.items())
        settings = [REASONS[reason].setting for reason in found.reasons.values()]
        raise AssessError(
            f"No column is left to learn from. These were left out: {why}. Include one of them, "
            "or add columns that describe each row.",
            setting=next(filter(None, settings), "exclude" if found.roles.exclude else None),
        )
    return []


def _times(table: Table) -> Iterator[tuple[str, Codes]]:
    """The columns that say when each row was recorded."""
    for name, kind in table.kinds.items():
        words = set(name_words(name))
        dated = kind == "date" or words & _TIME_WORDS
        if (dated or words & _CLOCK_WORDS) and not words & _BIRTH_WORDS:
            with suppress(AssessError):
                order = split_codes(table, name, "order")
                if dated or (order.max() >= _FEWEST_MOMENTS and (np.diff(order) >= 0).all()):
                    yield name, order


def _time_dependence(found: Examples, order: Codes) -> str:
    truth, related = found.truth, found.related
    common = np.argsort(-np.bincount(truth))[:10]
    if depend_on_time(order, (truth[:, None] == common).astype(float), related):
        return "Rows that are close in time ({}) tend to share their class"
    rows = np.argsort(order, kind="stable")[:: len(order) // _MOST_ROWS + 1]
    features = found.table.frame[list(found.kinds)].take(rows)
    right = probe_is_right(features, found.kinds, truth[rows], len(rows) // 2)[:, None]
    drifts = depend_on_time(
        order[rows], right.astype(float), None if related is None else related[rows]
    )
    return "How well the class can be predicted changes with time ({})" if drifts else ""


def _time_order(found: Examples) -> Iterator[Notice]:
    roles = found.roles
    if roles.order is not None or roles.sample or found.split == "ordered":
        return
    for name, order in _times(found.table):
        if name in (roles.target, roles.group) or not (what := _time_dependence(found, order)):
            continue
        text = what.format(quote(name))
        later = Choice("Validate on later rows", {"scheme": "time", "order": name})
        shuffled = Choice("Shuffle the rows", {"order": ""})
        if found.split:
            text += ", so the scores of shuffled rows hold for this period and not for later ones."
            yield Notice(text, "spells", (name,), serious=True, choices=(later,))
            return
        sides = np.split(found.truth[np.argsort(order, kind="stable")], [len(order) * 7 // 10])
        if any(np.ptp(side) == 0 for side in sides):
            raise AssessError(
                f"{text}, so much that the earlier or the later rows are all of one class. "
                "Shuffled rows may then be told apart by when they were collected.",
                choices=[shuffled, later],
            )
        text += ", so the learners are trained on earlier rows and validated on later ones."
        yield Notice(text, "spells", (name,), choices=(shuffled,), applied={"order": name})
        return


def _what_is_left(found: Examples) -> Iterator[Notice]:
    yield from left_out_notices(found.reasons)
    if found.copies is not None:
        yield copies_notice(found.copies)


EXAMPLE_CHECKS = (_subjects, _leaks, _words, _any_input, _time_order, _what_is_left)
