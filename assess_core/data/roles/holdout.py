"""A separate test file: matching it to the training file, and what can be wrong with it."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from assess_core.data.phrases import agree, count, listing
from assess_core.data.reading.columns import lookup, notices_about, with_types
from assess_core.data.roles.targets import Labels, in_terms_of
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice


def is_unnamed(table: Table) -> bool:
    return all(name == f"column {place}" for place, name in enumerate(table.kinds, start=1))


def match_columns(table: Table, test: Table, needed: Sequence[str]) -> Table:
    """The test file's columns under the training file's names, and of the same kinds.

    The first of the `needed` columns is the class column.
    """
    if (is_unnamed(table) or is_unnamed(test)) and len(table.kinds) == len(test.kinds):
        by_place = dict(zip(table.kinds, test.kinds, strict=True))
        found: dict[str, str | None] = {name: by_place[name] for name in needed}
    else:
        found = {name: name if name in test.kinds else lookup(name, test.kinds) for name in needed}
    if absent := [name for name, other in found.items() if other is None]:
        raise AssessError(
            f"The test file has no {agree(len(absent), 'column', 'columns')} {listing(absent)}. "
            f"Its columns are {listing(test.kinds, most=40)}. Give both files the same columns, "
            "or leave out those that one lacks."
        )
    theirs = {name: other for name, other in found.items() if other is not None}
    unlike = {o: table.kinds[n] for n, o in theirs.items() if table.kinds[n] != test.kinds[o]}
    unlike.pop(theirs[needed[0]], None)  # labels are matched by their spelling
    try:
        test = with_types(test, unlike)
        notices = notices_about(test, list(theirs.values())[1:], labels=[theirs[needed[0]]])
    except AssessError as error:
        raise error.after("Test file: ") from None
    return replace(
        test,
        frame=pd.DataFrame({name: test.frame[other] for name, other in theirs.items()}),
        kinds={name: test.kinds[other] for name, other in theirs.items()},
        written={n: test.written[o] for n, o in theirs.items() if o in test.written},
        declared_labels=frozenset(n for n, o in theirs.items() if o in test.declared_labels),
        notices=tuple(replace(notice, text=f"Test file: {notice.text}") for notice in notices),
    )


def respell(values: pd.Series, known: pd.Series) -> pd.Series:
    """The test file's categories in the spelling of the training file."""
    codes, names = pd.factorize(values)
    labels = in_terms_of(Labels(codes, tuple(names)), known.dropna().unique().tolist())
    return pd.Series(pd.array(labels.names, dtype="str").take(labels.codes, allow_fill=True))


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
