"""From a Table and the roles of its columns to a checked Dataset."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from assess_core.data.cells import fingerprint
from assess_core.data.checks import Draft, in_force, settle
from assess_core.data.checks.counts import cases_of, counted_rows
from assess_core.data.checks.slips import typing_slips
from assess_core.data.column_names import PREDICTION, says
from assess_core.data.labels import default_positive
from assess_core.data.phrases import agree, count, join, quote
from assess_core.data.predictions.truth import named_truth
from assess_core.data.reading.columns import (
    find_column,
    notices_about,
    require_columns,
    with_codes_as_text,
    with_rows,
    with_types,
)
from assess_core.data.roles import Dataset, Roles
from assess_core.data.table import Codes, Intake, Kind, Table
from assess_core.data.targets import (
    Labels,
    check_classes,
    labelled_intake,
    named_class,
    read_labels,
    reordered_labels,
    unlabelled_notice,
    with_label_sets,
)
from assess_core.data.training.checks import (
    EXAMPLE_CHECKS,
    SPLITTING,
    Examples,
    examine,
    split_codes,
)
from assess_core.data.training.held_out import with_test_rows
from assess_core.errors import AssessError, Choice, Notice

_SINGLE, _SEVERAL = ("target", "count", *SPLITTING), ("exclude", "include", "text", "dates")


def _under_own_names(table: Table, roles: Roles) -> Roles:
    def one(setting: str) -> str | None:
        wanted = getattr(roles, setting)
        return find_column(table, wanted, setting=setting) if wanted else wanted

    def several(setting: str) -> tuple[str, ...]:
        wanted = getattr(roles, setting)
        names = [wanted] if isinstance(wanted, str) else wanted
        return tuple(dict.fromkeys(find_column(table, name, setting=setting) for name in names))

    types = {find_column(table, name, setting="types"): k for name, k in roles.types.items()}
    found = {**{s: one(s) for s in _SINGLE}, **{s: several(s) for s in _SEVERAL}, "types": types}
    return replace(roles, **found)  # type: ignore[arg-type]


def _could_be_target(table: Table, roles: Roles) -> list[str]:
    """The columns that have no other role; just the one that the file declares, if it does."""
    assigned = {*roles.exclude, *roles.text, *roles.dates, *(getattr(roles, s) for s in _SINGLE)}
    last = list(table.kinds)[-1]
    if re.fullmatch(r"column \d+", last) and table.frame[last].isna().mean() > 0.9:
        assigned.add(last)  # a remark beside the table
    free = [name for name in table.kinds if name not in assigned] or list(table.kinds)
    if table.declared_target in free:
        return [table.declared_target]
    return [n for n in free if n not in (*table.declared_unused, table.declared_weight)] or free


def _target(table: Table, roles: Roles) -> str:
    return roles.target or _could_be_target(table, roles)[-1]


def _named_class(draft: Draft[Roles]) -> Iterator[Notice]:
    if not draft.roles.target:
        yield from named_class(draft.table, _could_be_target(draft.table, draft.roles))


def _finished_predictions(draft: Draft[Roles]) -> list[Notice]:
    """Ask before training a learner to predict another's predictions."""
    table, target = draft.table, _target(draft.table, draft.roles)
    if (
        not draft.roles.target
        and says(target, PREDICTION)
        and named_truth(table, list(table.kinds))
    ):
        raise AssessError(
            f"The last column, {quote(target)}, seems to hold a model's predictions. To judge "
            "those, read the table as predictions made elsewhere (`assess predictions`).",
            choices=[Choice("Learn to predict that column", {"target": target})],
        )
    return []


def _reordered_labels(draft: Draft[Roles]) -> Iterator[Notice]:
    target = _target(draft.table, draft.roles)
    return reordered_labels(draft.table, [target], draft.roles.label_sets)


def _check_one_role(roles: Roles) -> None:
    for setting in (*SPLITTING, "count", "text", "dates"):
        given = getattr(roles, setting)
        if roles.target in (given if isinstance(given, tuple) else (given,)):
            raise AssessError(
                f"{quote(roles.target)} is the class column, so it can't have another role "
                "as well. Choose a different column for one of them.",
                setting=setting,
            )


def _cases(table: Table, roles: Roles) -> tuple[Table, Codes, Labels, Intake, list[Notice]]:
    """A row for each case that has a class; the table's row that it comes from; and its class."""
    target, lines = str(roles.target), np.arange(read := len(table.frame))
    if roles.label_sets:
        table = with_label_sets(table, [target])
    if roles.count:
        table = with_rows(table, lines := np.repeat(lines, cases_of(table, roles.count)))
    stated = roles.types.get(target) == "category"
    labels = read_labels(table, target, literal=stated, roles=roles)
    check_classes(table, target, labels, stated=stated)
    if slips := [] if stated else typing_slips(table, labels, roles):
        labels = read_labels(table, target, roles=in_force(roles, slips))
        check_classes(table, target, labels, stated=stated)
    known = np.flatnonzero(labels.codes >= 0)
    notices = [*slips, *labels.notices, *unlabelled_notice(target, len(lines) - len(known))]
    table = table if len(known) == len(lines) else with_rows(table, known)
    kept = Labels(labels.codes[known], labels.names)
    return table, lines[known], kept, labelled_intake(read, lines, labels), notices


def _dataset(found: Examples, labels: Labels, lines: Codes) -> Dataset:
    table, roles, target = found.table, found.roles, str(found.roles.target)
    whole = with_codes_as_text(table, found.left_out, (roles.group, roles.sample))
    codes = {s: split_codes(table, name, s) for s in SPLITTING if (name := getattr(roles, s))}
    return Dataset(
        name=table.name,
        target=target,
        classes=labels.names,
        positive=default_positive(labels.names, labels.codes),
        truth=labels.codes,
        features=table.frame[list(found.kinds)],
        kinds=found.kinds,
        frame=whole.drop(columns=target),
        row_numbers=lines + 1,
        fingerprint="",
        roles=roles,
        groups=codes.get("group"),
        copies=found.copies,
        order=codes.get("order"),
        samples=codes.get("sample"),
        left_out=found.left_out,
    )


def make_dataset(
    table: Table, roles: Roles | None = None, *, test: Table | None = None, split: str | None = None
) -> Dataset:
    """Give each column its role, and act on or ask about what would make a score mislead.

    The rows of a `test` table follow those of `table`, and play no part in the choice of inputs.
    `split` is "shuffled" or "ordered" where the user has chosen how the rows are split.
    """
    require_columns(table, "a class column and at least one input")
    roles = _under_own_names(table, roles or Roles())
    worded: dict[str, Kind] = {
        **dict.fromkeys(roles.text, "text"),
        **dict.fromkeys(roles.dates, "date"),
    }
    _check_one_role(replace(roles, target=_target(table, roles)))
    table = with_types(table, {**roles.types, **worded})
    roles, _, about_table = settle(
        roles,
        partial(Draft, table),
        counted_rows,
        _named_class,
        _finished_predictions,
        _reordered_labels,
    )
    roles = replace(roles, target=_target(table, roles))
    table, lines, labels, intake, about_class = _cases(table, roles)
    draft_of = examine(table, labels.codes, roles, "ordered" if test else split)
    _, found, about_inputs = settle(in_force(roles, about_class), draft_of, *EXAMPLE_CHECKS)
    data = _dataset(found, labels, lines)
    naming = filter(None, (data.target, data.roles.group, data.roles.sample))
    read = notices_about(table, [*data.kinds, *filter(None, [data.roles.order])], labels=naming)
    data = replace(
        data, notices=(*read, *about_table, *about_class, *about_inputs), intakes=(intake,)
    )
    if test is not None:
        data = with_test_rows(data, table, test)
    splits = [data.groups, data.order, data.samples]
    shape = [data.target, data.classes, data.kinds, data.test_start, [s is None for s in splits]]
    columns = [
        data.truth,
        *(s for s in splits if s is not None),
        *(v for _, v in data.features.items()),
    ]
    return replace(data, fingerprint=fingerprint(shape, columns))


def parameter_count(dataset: Dataset) -> int:
    """Of a regression on the inputs. With free text there is no such number, and it gives 0."""
    if "text" in (kinds := dataset.kinds).values():
        return 0
    training = dataset.features[[n for n in kinds if kinds[n] == "category"]][: dataset.test_start]
    return len(kinds) + int((training.nunique(dropna=False) - 2).sum())


def small_class_notice(dataset: Dataset, folds: int | None) -> Notice | None:
    """Name the classes that have too few rows for every fold; without folds, for both sides."""
    sizes = np.bincount(dataset.truth[: dataset.test_start], minlength=len(dataset.classes))
    least = folds or 2
    small = [
        (n, int(size)) for n, size in zip(dataset.classes, sizes, strict=True) if 0 < size < least
    ]
    if not small:
        return None
    size, named = len(small), join(f"{quote(n)} ({count(rows, 'row')})" for n, rows in small)
    subject = f"The {agree(size, 'class', 'classes')} {named} {agree(size, 'has', 'have')}"
    if folds is None:
        text = (
            f"{subject} too few rows to learn from and to validate on, so the scores say little "
            f"about {agree(size, 'it', 'them')}. Check the spelling, collect more rows, or merge "
            "classes in the file."
        )
        return Notice(text, "small_class", (dataset.target,))
    text = (
        f"{subject} fewer rows than there are folds ({folds:,}). "
        f"{agree(size, 'It was', 'They were')} kept, but some "
        "folds test no such row, and the scores for so small a class are very uncertain. Use "
        "fewer folds, collect more rows, or merge classes in the file."
    )
    return Notice(text, "small_class", (dataset.target,), "folds")
