"""Adding the rows of a separate test file to a Dataset, less those that were trained on."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.cells import lookup
from assess_core.data.checks.counts import cases_of
from assess_core.data.checks.duplicates import equal_by_chance, row_codes
from assess_core.data.checks.subjects import group_codes
from assess_core.data.model import Dataset
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.columns import with_rows
from assess_core.data.roles import holdout, others
from assess_core.data.roles.matching import respell
from assess_core.data.roles.targets import Labels, in_terms_of, read_labels, unlabelled_notice
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice


def _appended(data: Dataset, table: Table, test: Table) -> Dataset:
    """With every test row that has a class."""
    roles, lines = data.roles, np.arange(len(test.frame))
    if counts := roles.count and lookup(roles.count, test.kinds):
        test = with_rows(test, lines := np.repeat(lines, cases_of(test, counts)))
    described = others.in_test_file(data.frame.drop(columns=data.kinds), table, test, data.target)
    test = holdout.match_columns(table, test, [data.target, *data.kinds], inputs=data.kinds)
    labels = read_labels(test, data.target, classes=data.classes, roles=roles)
    labels = in_terms_of(labels, data.classes)
    known = np.flatnonzero(labels.codes >= 0)
    notices = (
        *test.notices,
        *unlabelled_notice(data.target, len(lines) - len(known), where=" of the test file"),
        *holdout.unseen_classes_notice(data.target, labels, len(data.classes)),
    )
    added = test.frame[list(data.kinds)].take(known).reset_index(drop=True)
    for name in (name for name, kind in data.kinds.items() if kind == "category"):
        added[name] = respell(added[name], data.features[name])
    both = Labels(np.concatenate([data.truth, labels.codes[known]]), labels.names)
    both = both.renamed(both.names)
    new = pd.concat([added, described.take(known).reset_index(drop=True)], axis=1)
    frame = pd.concat([data.frame, new], ignore_index=True)

    def extended(codes: NDArray[np.intp] | None) -> NDArray[np.intp] | None:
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
    size, undo = int(seen.sum()), Choice("Score them all the same", {"keep_overlap": True})
    text = f"{holds} {size:,} of the {count(len(seen), 'row')} of the test file"
    if len(np.unique(data.truth[start:][~seen])) < min(2, len(np.unique(data.truth[start:]))):
        raise AssessError(
            f"{text}. A learner can simply remember those, and too few others are left. Bring a "
            "test file of new rows.",
            choices=[undo],
        )
    text += f", and {agree(size, 'that row was', 'those were')} left out."
    notice = Notice(text, "test_overlap", choices=(undo,))
    data = _only(data, np.append(np.ones(start, dtype=bool), ~seen))
    return replace(data, notices=(*data.notices, notice))
