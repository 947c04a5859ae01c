"""Adding the rows of a separate test file to a Dataset, except those that were trained on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from assess_core.data.cells import as_arrow, lookup
from assess_core.data.checks.counts import cases_of
from assess_core.data.checks.duplicates import equal_by_chance, row_codes
from assess_core.data.checks.novelty import check_likeness
from assess_core.data.checks.subjects import group_codes
from assess_core.data.matching import (
    find_names,
    is_unnamed,
    read_like,
    respell,
    unsettled,
)
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.profile import TableProfile, shown_options
from assess_core.data.reading import blocks
from assess_core.data.reading.columns import notices_about, text_of, with_rows
from assess_core.data.roles import Dataset
from assess_core.data.table import Codes, Kind, Table
from assess_core.data.targets import (
    Labels,
    in_terms_of,
    labelled_intake,
    read_labels,
    unlabelled_notice,
)
from assess_core.errors import AssessError, Choice, Notice


def _cells(test: Table, name: str, kind: Kind) -> pa.Array:
    """As they were written, unless the test file's own reading has lost nothing."""
    kept = test.kinds[name] == kind and (kind == "category" or name not in test.written)
    return as_arrow(test.frame[name] if kept else text_of(test, name))


@dataclass(frozen=True)
class _Files:
    """The two tables, each with its decimal mark, which takes a pass over all its numbers."""

    table: Table
    test: Table
    profile: TableProfile  # of `table`, without columns
    test_options: ReadOptions

    @classmethod
    def of(cls, table: Table, test: Table) -> "_Files":
        return cls(table, test, TableProfile.of(table, table.frame[[]]), shown_options(test))


def _match_columns(files: _Files, needed: Sequence[str], *, inputs: Collection[str] = ()) -> Table:
    """The test file's columns under the training file's names, and read as they are there.

    The first of the `needed` columns is the class column. Those that are `inputs` must also be on
    the training file's scale.
    """
    table, test, options = files.table, files.test, files.test_options
    if (is_unnamed(table.kinds) or is_unnamed(test.kinds)) and len(table.kinds) == len(test.kinds):
        by_place = dict(zip(table.kinds, test.kinds, strict=True))
        theirs = {name: by_place[name] for name in needed}
    else:
        theirs = find_names(list(test.kinds), needed, table.kinds, subject="The test file")
    target, *rest = needed
    cells = {name: _cells(test, theirs[name], table.kinds[name]) for name in rest}
    labels = {name: test.value_labels.get(theirs[name], {}) for name in rest}
    training = files.profile.for_columns(table, table.frame[rest])
    try:
        read = read_like(training, cells, labels, options)
        doubted = [name for name in unsettled(read, options) if name in inputs]
        check_likeness(read.frame[doubted], training, test_file=True)
    except AssessError as error:
        raise error.after("Test file: ") from None
    classes = theirs[target]  # labels are matched by their spelling, so they stay as they are
    own = tuple(n for n in test.notices if n.kind != blocks.KIND or classes in n.columns)
    notices = notices_about(replace(test, notices=own), (), labels=theirs.values())
    notices += read.notices
    written = {target: test.written[classes]} if classes in test.written else {}
    return replace(
        test,
        frame=pd.concat([test.frame[classes].rename(target), read.frame], axis=1),
        kinds={target: test.kinds[classes], **read.kinds},
        written={**written, **read.written},
        declared_labels=frozenset(n for n, o in theirs.items() if o in test.declared_labels),
        notices=tuple(replace(notice, text=f"Test file: {notice.text}") for notice in notices),
    )


def _unseen_classes_notice(target: str, labels: Labels, known: int) -> list[Notice]:
    """Name the classes of the test file beyond the `known` ones of the training file."""
    unseen, sizes = labels.names[known:], labels.sizes()
    if not sizes[:known].any():
        holds = f"holds {listing(unseen)}" if unseen else "is empty"
        raise AssessError(
            f"The test file has none of the training file's classes: its class column {holds}. "
            f"Write the classes alike in both files, as {listing(labels.names[:known])}."
        )
    size = len(unseen)
    text = (
        f"The {agree(size, 'class', 'classes')} {listing(unseen)} {agree(size, 'occurs', 'occur')} "
        f"only in the test file, in {count(int(sizes[known:].sum()), 'row')}. No learner can "
        "predict a class that it never saw, so those rows count as errors. Check the spelling, "
        "or add such rows to the training file."
    )
    return [Notice(text, "unseen_class", (target,), serious=True)] if unseen else []


def _in_test_file(known: pd.DataFrame, files: _Files, target: str) -> pd.DataFrame:
    """The test file's cells in the `known` columns. A missing or unreadable column is empty."""
    table, test = files.table, files.test

    def cells(name: str) -> pd.Series:
        try:
            matched = _match_columns(files, [target, name])
        except AssessError:
            return known[name].iloc[:0].reindex(test.frame.index)
        if table.kinds[name] == "category":
            return respell(matched.frame[name], known[name])
        as_text = table.kinds[name] == "number" and known[name].dtype.kind != "f"
        return text_of(matched, name) if as_text else matched.frame[name]

    return pd.DataFrame({name: cells(name) for name in known}, index=test.frame.index)


def _appended(data: Dataset, table: Table, test: Table) -> Dataset:
    """With every test row that has a class."""
    roles, lines = data.roles, np.arange(read := len(test.frame))
    if counts := roles.count and lookup(roles.count, test.kinds):
        test = with_rows(test, lines := np.repeat(lines, cases_of(test, counts)))
    files = _Files.of(table, test)
    described = _in_test_file(data.frame.drop(columns=data.kinds), files, data.target)
    test = _match_columns(files, [data.target, *data.kinds], inputs=data.kinds)
    labels = read_labels(test, data.target, classes=data.classes, roles=roles)
    labels = in_terms_of(labels, data.classes)
    known = np.flatnonzero(labels.codes >= 0)
    notices = (
        *test.notices,
        *unlabelled_notice(data.target, len(lines) - len(known), where=" of the test file"),
        *_unseen_classes_notice(data.target, labels, len(data.classes)),
    )
    added = test.frame[list(data.kinds)].take(known).reset_index(drop=True)
    for name in (name for name, kind in data.kinds.items() if kind == "category"):
        added[name] = respell(added[name], data.features[name])
    both = Labels(np.concatenate([data.truth, labels.codes[known]]), labels.names)
    both = both.renamed(both.names)
    new = pd.concat([added, described.take(known).reset_index(drop=True)], axis=1)
    frame = pd.concat([data.frame, new], ignore_index=True)

    def extended(codes: Codes | None) -> Codes | None:
        """Test rows are never split, so each gets a later code of its own."""
        return codes if codes is None else np.append(codes, codes.max() + 1 + np.arange(len(new)))

    return replace(
        data,
        classes=both.names,
        truth=both.codes,
        features=pd.concat([data.features, added], ignore_index=True),
        frame=frame,
        row_numbers=np.append(data.row_numbers, lines[known] + 1),
        notices=(*data.notices, *notices),
        groups=group_codes(frame[roles.group]) if roles.group else None,
        copies=extended(data.copies),
        order=extended(data.order),
        samples=extended(data.samples),
        test_start=len(data.truth),
        intakes=(*data.intakes, labelled_intake(read, lines, labels)),
    )


def _trained_on(data: Dataset, start: int) -> tuple[NDArray[np.bool_], str]:
    """Which test rows a learner could simply remember, and why."""
    codes = row_codes(data.features, data.truth)
    seen = np.isin(codes[start:], codes[:start])
    same_file = np.array_equal(np.sort(codes[start:]), np.sort(codes[:start]))
    seen &= same_file or (seen.any() and not equal_by_chance(data.features, data.truth, codes))
    if (
        data.groups is None
        or not (known := np.isin(data.groups[start:], data.groups[:start])).any()
    ):
        return seen, "The training file holds"
    return seen | known, f"The training file holds the subjects ({quote(data.roles.group)}) of"


def _only(data: Dataset, keep: NDArray[np.bool_]) -> Dataset:
    by_row = ("truth", "row_numbers", "groups", "copies", "order", "samples")
    arrays = {name: each[keep] for name in by_row if (each := getattr(data, name)) is not None}
    features, frame = (each[keep].reset_index(drop=True) for each in (data.features, data.frame))
    return replace(data, features=features, frame=frame, **arrays)


def with_test_rows(data: Dataset, table: Table, test: Table) -> Dataset:
    """`table` is the one that the dataset was made from."""
    start, data = len(data.truth), _appended(data, table, test)
    seen, holds = _trained_on(data, start)
    if data.roles.keep_overlap or not seen.any():
        return data
    size, undo = int(seen.sum()), Choice("Score them anyway", {"keep_overlap": True})
    text = f"{holds} {size:,} of the {count(len(seen), 'row')} of the test file"
    if len(np.unique(data.truth[start:][~seen])) < min(2, len(np.unique(data.truth[start:]))):
        raise AssessError(
            f"{text}. A learner can simply remember those, and too few others are left. Use a "
            "test file of new rows.",
            choices=[undo],
        )
    text += f", and {agree(size, 'that row was', 'those were')} left out."
    notice = Notice(text, "test_overlap", choices=(undo,))
    lines = len(np.unique(data.row_numbers[start:][seen]))
    data = _only(data, np.append(np.ones(start, dtype=bool), ~seen))
    intakes = data.intakes[0], data.intakes[1].without(lines, "also in the training file")
    return replace(data, notices=(*data.notices, notice), intakes=intakes)
