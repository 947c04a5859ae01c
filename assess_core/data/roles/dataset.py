"""From a Table and the roles of its columns to a checked Dataset."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.duplicates import find_copies, row_codes
from assess_core.data.checks.inputs import (
    REASONS,
    exclusion_reason,
    identifies_subjects,
    left_out_notices,
    subject_notice,
)
from assess_core.data.checks.leaks import find_leaks
from assess_core.data.fingerprints import fingerprint
from assess_core.data.labels import default_positive, natural_order
from assess_core.data.model import Dataset, Roles
from assess_core.data.phrases import agree, count, join, listing, quote
from assess_core.data.reading.columns import (
    codes_of,
    find_column,
    instants,
    notices_about,
    require_columns,
    text_of,
    with_types,
)
from assess_core.data.roles import holdout, others
from assess_core.data.roles.targets import (
    Labels,
    check_classes,
    imbalance_notice,
    in_terms_of,
    likelier_target_notice,
    read_labels,
    unlabelled_notice,
)
from assess_core.data.table import Kind, Table
from assess_core.errors import AssessError, Notice

_SPLITTING = {"group": "groups the rows", "order": "orders the rows", "sample": "names the samples"}


def _resolve(table: Table, roles: Roles) -> Roles:
    """The roles under the table's own column names, with the class column filled in."""

    def one(setting: str) -> str | None:
        wanted = getattr(roles, setting)
        return None if wanted is None else find_column(table, wanted, setting=setting)

    def several(setting: str) -> tuple[str, ...]:
        wanted = getattr(roles, setting)
        names = [wanted] if isinstance(wanted, str) else wanted
        return tuple(dict.fromkeys(find_column(table, name, setting=setting) for name in names))

    exclude, splitting = several("exclude"), {setting: one(setting) for setting in _SPLITTING}
    assigned = {*exclude, *splitting.values(), *several("text"), *several("dates")}
    last = list(table.kinds)[-1]
    if re.fullmatch(r"column \d+", last) and table.frame[last].isna().mean() > 0.9:
        assigned.add(last)  # a remark beside the table
    free = [name for name in table.kinds if name not in assigned] or list(table.kinds)
    declared = table.declared_target if table.declared_target in free else None
    free = [name for name in free if name not in table.declared_unused] or free
    resolved = replace(
        roles,
        target=one("target") or declared or free[-1],
        exclude=exclude,
        include=several("include"),
        text=several("text"),
        dates=several("dates"),
        group=splitting["group"],
        order=splitting["order"],
        sample=splitting["sample"],
        types={find_column(table, n, setting="types"): kind for n, kind in roles.types.items()},
    )
    for setting in (*_SPLITTING, "text", "dates"):
        given = getattr(resolved, setting)
        if resolved.target in (given if isinstance(given, tuple) else (given,)):
            raise AssessError(
                f"{quote(resolved.target)} is the class column, so it can't have another role "
                "as well. Choose a different column for one of them.",
                setting=setting,
            )
    return resolved


def _choose_inputs(
    frame: pd.DataFrame, table: Table, roles: Roles, truth: NDArray[np.intp]
) -> tuple[list[str], dict[str, str], list[Notice]]:
    """The columns to learn from, why the others are not, and the notices that say so."""
    left_out = dict.fromkeys(roles.exclude, "left out by you")
    left_out |= {getattr(roles, s): does for s, does in _SPLITTING.items() if getattr(roles, s)}
    left_out.pop(str(roles.target), None)
    typed = [name for name, kind in roles.types.items() if kind in ("text", "date")]
    wanted = {*roles.include, *roles.text, *roles.dates, *typed}
    columns = {name: values for name, values in frame.items() if name != roles.target}
    unused = [n for n in table.declared_unused if n in columns and n not in {*wanted, *left_out}]
    left_out |= dict.fromkeys(unused, "marked as no input in the file")
    numeric = [name for name in columns if table.kinds[name] == "number" and name not in left_out]
    measurements = {name: columns[name].to_numpy() for name in numeric[:20]}
    text = f"The file's header marks {listing(unused)} as no input. Include a column to use it."
    reasons, notices = {}, [Notice(text, "declared", tuple(unused), "include")] if unused else []
    for name, values in columns.items():
        if name in (roles.group, roles.order, roles.sample):
            continue
        # A first column without a name, among named ones, is the index that pandas or R wrote.
        index = name == "column 1" and "column 2" not in table.kinds
        reason = exclusion_reason("index" if index else name, values, table.kinds[name])
        # Leaving out the patient's name does not stop a learner recognising the patient.
        if identifies_subjects(name, values, table.kinds[name], truth, measurements):
            dropped = name not in wanted and name not in left_out
            if dropped:
                left_out[name] = "names the subjects"
            if roles.group is None and roles.sample is None:
                notices.append(subject_notice(name, values, left_out=name in left_out))
            elif dropped:
                reasons[name] = "id"
        elif reason and name not in left_out and (name not in wanted or reason == "empty"):
            reasons[name] = reason
    if columns.keys() <= {*left_out, *reasons} and "text" in reasons.values():
        texts = tuple(name for name, reason in reasons.items() if reason == "text")
        reasons = {name: reason for name, reason in reasons.items() if name not in texts}
        text = f"With no other input to learn from, the words in {listing(texts)} were used."
        notices.append(Notice(text, "only_text", texts))
    left_out |= {name: REASONS[reason].brief for name, reason in reasons.items()}
    inputs = [name for name in columns if name not in left_out]
    if not inputs:
        why = join(f"{quote(name)} ({reason})" for name, reason in left_out.items())
        settings = [REASONS[reason].setting for reason in reasons.values()]
        raise AssessError(
            f"No column is left to learn from. These were left out: {why}. Include one of them, "
            "or add columns that describe each row.",
            setting=next(filter(None, settings), "exclude" if roles.exclude else None),
        )
    return inputs, left_out, [*notices, *left_out_notices(reasons)]


def _split_codes(
    table: Table, keep: NDArray[np.bool_], roles: Roles, setting: str
) -> NDArray[np.intp] | None:
    name = getattr(roles, setting)
    if name is None:
        return None
    values = instants(table, name)[keep]
    if setting != "order" and values.dtype.kind == "f" and values.abs().max() >= 2**53:
        values = text_of(table, name)[keep]  # as numbers, long codes lose their last digits
    if gaps := int(values.isna().sum()):
        raise AssessError(
            f"The column {quote(name)} {_SPLITTING[setting]}, but has {count(gaps, 'gap')}. "
            "Fill those in, or choose another column.",
            setting=setting,
        )
    if values.nunique() < 2:
        raise AssessError(
            f"The column {quote(name)} {_SPLITTING[setting]}, but has the same value in every row. "
            "Choose another column.",
            setting=setting,
        )
    if setting != "order" or values.dtype.kind in "fM":
        return codes_of(values, sort=setting == "order")
    names = natural_order(values.unique().tolist())
    if not _sort_in_time(pd.Series(names)):
        raise AssessError(
            f"The column {quote(name)} holds words such as {quote(names[0])}, which don't say "
            "which rows are earlier. Choose a column of dates or numbers.",
            setting=setting,
        )
    return pd.Index(names).get_indexer(values)


def _sort_in_time(names: pd.Series) -> bool:
    """Week 2 comes before week 10, but the alphabet knows nothing of May and June."""
    if pd.to_numeric(names, errors="coerce").notna().all():
        return True
    one_form = names.str.replace(r"\d+", "0", regex=True).nunique() == 1
    # In "Q1 2024" and "3/24", the later number may matter most.
    return one_form and not names.str.contains(r"\d\D+\d{4}|^\D*\d{1,2}[ /.'-]+\d").any()


def _rows(frame: pd.DataFrame, keep: NDArray[np.bool_]) -> pd.DataFrame:
    return frame if keep.all() else frame[keep].reset_index(drop=True)


def _with_test_rows(data: Dataset, frame: pd.DataFrame, table: Table, test: Table) -> Dataset:
    """Append the test file's rows to the dataset, whose own rows are those of `frame`."""
    roles, start = data.roles, len(data.truth)
    described = others.in_test_file(data.frame.drop(columns=data.kinds), table, test, data.target)
    shared_group = [g for g in [roles.group] if g and g in test.kinds]
    test = holdout.match_columns(
        table, test, [data.target, *data.kinds, *shared_group], inputs=data.kinds
    )
    labels = in_terms_of(read_labels(test, data.target, classes=data.classes), data.classes)
    keep = labels.codes >= 0
    notices = [
        *data.notices,
        *test.notices,
        *unlabelled_notice(data.target, int(np.sum(~keep)), where=" of the test file"),
        *holdout.unseen_classes_notice(data.target, labels, len(data.classes)),
    ]
    added = _rows(test.frame, keep).drop(columns=data.target)
    for name in added:
        if table.kinds[name] == "category":
            added[name] = holdout.respell(added[name], frame[name])
    for name in shared_group:
        if size := int(added[name].isin(frame[name]).sum()):
            text = (
                f"In {count(size, 'row')} of the test file, the value of {quote(name)} also occurs "
                "in the training file. A learner may recognise those subjects, so the scores can "
                "be too high for new ones. Keep each subject in one file."
            )
            notices.append(Notice(text, "test_overlap", (name,), serious=True))
    both = Labels(np.concatenate([data.truth, labels.codes[keep]]), labels.names)
    both = both.renamed(both.names)
    features = pd.concat([data.features, added[list(data.kinds)]], ignore_index=True)
    new = pd.concat([added[list(data.kinds)], _rows(described, keep)], axis=1)
    notices += holdout.overlap_notice(features, both.codes, row_codes(features, both.codes), start)

    def extended(codes: NDArray[np.intp] | None) -> NDArray[np.intp] | None:
        """Test rows are never split, so each gets a later code of its own."""
        if codes is None:
            return None
        return np.concatenate([codes, codes.max() + 1 + np.arange(len(added))])

    return replace(
        data,
        classes=both.names,
        truth=both.codes,
        features=features,
        frame=pd.concat([data.frame, new], ignore_index=True),
        row_numbers=np.concatenate([data.row_numbers, np.flatnonzero(keep) + 1]),
        notices=tuple(notices),
        groups=extended(data.groups),
        copies=extended(data.copies),
        order=extended(data.order),
        samples=extended(data.samples),
        test_start=start,
    )


def make_dataset(table: Table, roles: Roles | None = None, *, test: Table | None = None) -> Dataset:
    """Give each column its role, and check for the mistakes that make a score mislead.

    The rows of a `test` table follow those of `table`, and play no part in the choice of inputs.
    """
    require_columns(table, "a class column and at least one input")
    guessed = (roles is None or roles.target is None) and table.declared_target is None
    roles = _resolve(table, roles or Roles())
    target = str(roles.target)
    chosen_types: dict[str, Kind] = {
        **dict.fromkeys(roles.text, "text"),
        **dict.fromkeys(roles.dates, "date"),
    }
    table = with_types(table, {**roles.types, **chosen_types})
    stated = roles.types.get(target) == "category"
    labels = read_labels(table, target, literal=stated)
    class_notices = [*labels.notices, *check_classes(table, target, labels, stated=stated)]
    keep = labels.codes >= 0
    frame, truth = _rows(table.frame, keep), labels.codes[keep]
    inputs, left_out, input_notices = _choose_inputs(frame, table, roles, truth)
    features, kinds = frame[inputs], {name: table.kinds[name] for name in inputs}
    codes = row_codes(features, truth)
    copy_notices = find_copies(features, truth, codes)
    # A copy would give its twin's class away, whatever the column.
    once = ~pd.Index(codes).duplicated() if copy_notices else np.ones(len(truth), dtype=bool)
    used = [*inputs, *filter(None, (roles.group, roles.order, roles.sample))]
    whole = others.with_codes_as_text(table, left_out, (roles.group, roles.sample))
    data = Dataset(
        name=table.name,
        target=target,
        classes=labels.names,
        positive=default_positive(labels.names, truth),
        truth=truth,
        features=features,
        kinds=kinds,
        frame=_rows(whole.drop(columns=target), keep),
        row_numbers=np.flatnonzero(keep) + 1,
        fingerprint="",
        roles=roles,
        notices=(
            *notices_about(table, used, labels=[target]),
            *class_notices,
            *(likelier_target_notice(target, inputs) if guessed else ()),
            *unlabelled_notice(target, int(np.sum(~keep))),
            *imbalance_notice(target, labels),
            *input_notices,
            *find_leaks(_rows(features, once), kinds, truth[once], target),
            *copy_notices,
        ),
        groups=_split_codes(table, keep, roles, "group"),
        copies=codes if copy_notices else None,
        order=_split_codes(table, keep, roles, "order"),
        samples=_split_codes(table, keep, roles, "sample"),
        left_out=left_out,
    )
    if test is not None:
        data = _with_test_rows(data, frame, table, test)
    splits = [data.groups, data.order, data.samples]
    description = [target, data.classes, kinds, data.test_start, [s is None for s in splits]]
    columns = [
        data.truth,
        *(s for s in splits if s is not None),
        *(v for _, v in data.features.items()),
    ]
    return replace(data, fingerprint=fingerprint(description, columns))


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
