"""A separate test file: matching it to the training file, and what can be wrong with it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from assess_core.data.checks.novelty import check_likeness
from assess_core.data.fingerprints import as_arrow
from assess_core.data.phrases import agree, count, listing
from assess_core.data.reading import blocks
from assess_core.data.reading.columns import notices_about, text_of
from assess_core.data.roles.matching import (
    decimal_mark,
    find_names,
    is_unnamed,
    read_like,
    unsettled,
)
from assess_core.data.roles.targets import Labels
from assess_core.data.table import Kind, Table
from assess_core.errors import AssessError, Notice


def _cells(test: Table, name: str, kind: Kind) -> pa.Array:
    """As they were written, unless the test file's own reading has lost nothing."""
    kept = test.kinds[name] == kind and (kind == "category" or name not in test.written)
    return as_arrow(test.frame[name] if kept else text_of(test, name))


def match_columns(
    table: Table, test: Table, needed: Sequence[str], *, inputs: Collection[str] = ()
) -> Table:
    """The test file's columns under the training file's names, and read as they are there.

    The first of the `needed` columns is the class column. Those that are `inputs` must also be on
    the training file's scale.
    """
    if (is_unnamed(table) or is_unnamed(test)) and len(table.kinds) == len(test.kinds):
        by_place = dict(zip(table.kinds, test.kinds, strict=True))
        theirs = {name: by_place[name] for name in needed}
    else:
        theirs = find_names(list(test.kinds), needed, table, subject="The test file")
    target, *rest = needed
    cells = {name: _cells(test, theirs[name], table.kinds[name]) for name in rest}
    labels = {name: test.value_labels.get(theirs[name], {}) for name in rest}
    options = replace(test.options, decimal=test.options.decimal or decimal_mark(test))
    try:
        read = read_like(table, cells, labels, options)
        doubted = [name for name in unsettled(read, options) if name in inputs]
        check_likeness(read.frame[doubted], table.frame, table.kinds, new_places=True)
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


def unseen_classes_notice(target: str, labels: Labels, known: int) -> list[Notice]:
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
