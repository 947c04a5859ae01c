"""From a Table of predictions made elsewhere to Predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.inputs import exclusion_reason, is_id_name, is_subject_name
from assess_core.data.labels import default_positive, natural_order
from assess_core.data.limits import MAX_CLASSES
from assess_core.data.model import ModelOutput, Predictions, Table
from assess_core.data.phrases import agree, count, join, quote
from assess_core.data.reading.columns import (
    codes_of,
    find_column,
    lookup,
    name_words,
    notices_about,
    plainly_called,
    require_columns,
)
from assess_core.data.roles.outputs import (
    SCORE_WORDS,
    Source,
    Unsuitable,
    column_source,
    per_class_sources,
    sums_to_one,
)
from assess_core.data.roles.prediction_notices import (
    dependence_notices,
    fold_notices,
    model_notices,
)
from assess_core.data.roles.targets import check_classes, read_labels
from assess_core.errors import AssessError, Notice

# Names without their spaces and underscores, the plainest first.
_TRUTH = (
    *("truth", "groundtruth", "ytrue", "truey", "true", "truelabel", "truelabels", "trueclass"),
    *("actual", "actuals", "actuallabel", "actualclass", "yactual", "ytest", "gold", "goldlabel"),
    *("goldstandard", "gt", "observed", "obs", "reference", "expected", "target", "label"),
    *("labels", "class", "outcome", "y", "diagnosis"),
)
_FOLD = (
    "fold",
    "folds",
    "cvfold",
    "kfold",
    "foldid",
    "foldno",
    "foldnumber",
    "foldindex",
    "foldidx",
    "testfold",
    "outerfold",
    "resample",
)
_REPEAT = (
    "repeat",
    "repeats",
    "rep",
    "repetition",
    "repeatid",
    "repeatno",
    "cvrepeat",
    "run",
    "iteration",
)
_WEIGHT = ("weight", "weights", "sampleweight")


def looks_like_predictions(table: Table) -> bool:
    """Whether a column is named as the truth, which only makes sense beside predictions."""
    return plainly_called(list(table.kinds), _TRUTH[: _TRUTH.index("gt")]) is not None


def _default_target(table: Table, columns: Sequence[str]) -> str:
    prefixed = [c for c in columns if name_words(c)[:1] in (["true"], ["actual"], ["truth"])]
    prefixed = [name for name in prefixed if table.frame[name].head(100).nunique() < 50]
    return plainly_called(columns, _TRUTH) or (prefixed[0] if len(prefixed) == 1 else columns[-1])


def _chosen_sources(
    table: Table, models: Sequence[str], columns: Sequence[str], classes: Sequence[str]
) -> list[Source]:
    """The models that the user named: by a column, or by what their columns' names share."""
    families = per_class_sources(table, columns, classes)
    sources: dict[str, Source] = {}
    for wanted in models:
        family = None if lookup(wanted, table.kinds) else lookup(wanted, [s.name for s in families])
        name = family or find_column(table, wanted, setting="models")
        if not family and name not in columns:
            raise AssessError(
                f"The column {quote(name)} holds the truth or the folds, so it can't be a model "
                "as well. Choose another.",
                setting="models",
            )
        try:
            found = (s for s in families if (s.name == name if family else name in s.columns))
            source = next(found, None) or column_source(table, name, classes)
        except Unsuitable as reason:
            raise AssessError(
                f"The column {quote(name)} can't be a model's predictions: it {reason}. Write the "
                "predictions as the truth is written, or choose other columns.",
                setting="models",
            ) from None
        sources.setdefault(source.name, source)
    return list(sources.values())


def _is_id(table: Table, name: str, *, alone: bool) -> bool:
    """Whether numbers name the rows. Ranks are scores, though they look much the same."""
    values = table.frame[name].dropna()
    if (values.head(100) % 1).any() or not SCORE_WORDS.isdisjoint(name_words(name)):
        return False
    if is_id_name(name) or is_subject_name(name) or name == "column 1":
        return True
    first = name == next(iter(table.kinds)) and exclusion_reason(name, values, "number") == "id"
    return not alone and (first or (len(values) > 3 and bool((values.diff()[1:] == 1).all())))


def _found_sources(
    table: Table, columns: Sequence[str], classes: Sequence[str], target: str
) -> tuple[list[Source], list[Notice]]:
    """Every suitable column as a model, and a notice of the others."""
    families = {s.columns[0]: s for s in per_class_sources(table, columns, classes)}
    claimed = {name for source in families.values() for name in source.columns}
    sources, reasons = [], {}
    quoted: tuple[str, ...] = ()
    for name in columns:
        if name in claimed:
            sources += [families[name]] if name in families else []
            continue
        try:
            if plainly_called([name], _WEIGHT):
                raise Unsuitable("looks like weights, and every row counts the same here")
            source = column_source(table, name, classes)
            if source.labels is None and _is_id(table, name, alone=len(columns) == 1):
                raise Unsuitable("looks like an ID")
            sources.append(source)
        except Unsuitable as reason:
            is_id = exclusion_reason(name, table.frame[name], table.kinds[name]) == "id"
            reasons[name] = "looks like an ID" if is_id else str(reason)
            quoted += reason.values
    why = "; ".join([f"{quote(name)} {reason}" for name, reason in reasons.items()][:8])
    why += f"; and {len(reasons) - 8:,} more" if len(reasons) > 8 else ""
    if not sources:
        raise AssessError(
            f"No column holds predictions of {quote(target)}{': ' if why else ''}{why}. Check that "
            "this is the column with the truth, and write the predictions as the truth is written.",
            setting="target",
        )
    text = (
        f"Not taken for a model's predictions: {why}. If that is wrong, choose the models yourself."
    )
    return sources, [
        Notice(text, "not_a_model", tuple(reasons), "models", values=quoted)
    ] if reasons else []


def _output(
    source: Source,
    frame: pd.DataFrame,
    keep: NDArray[np.bool_],
    classes: Sequence[str],
    true: Sequence[str],
    name: str,
) -> ModelOutput:
    if source.labels is not None:
        kept = source.labels.only(keep)
        return ModelOutput(name, kept.renamed(kept.names, classes).codes, None, False)
    values = frame[list(source.columns)].to_numpy()
    if len(source.columns) > 1:
        probabilities = sums_to_one(values)
    else:
        probabilities = bool(values.min() >= 0 and values.max() <= 1)
        if not source.score_classes:
            return ModelOutput(name, None, values[:, 0], probabilities)
    scores = np.full(
        (len(values), len(classes)), 0.0 if probabilities else -np.abs(values).max() - 1
    )
    scores[:, [classes.index(label) for label in source.score_classes]] = values
    if len(source.columns) > 1:
        return ModelOutput(name, scores.argmax(axis=1), scores, probabilities)
    # A lone score speaks against the other class as much as for its own.
    (other,) = set(true) - set(source.score_classes)
    scores[:, classes.index(other)] = (1 if probabilities else 0) - values[:, 0]
    return ModelOutput(name, None, scores, probabilities)


def make_predictions(
    table: Table,
    *,
    target: str | None = None,
    models: Sequence[str] | None = None,
    fold: str | None = None,
) -> Predictions:
    """Take a table for the truth and the output of some models. What is not named is worked out."""
    require_columns(table, "the truth and at least one model's predictions")
    models = [models] if isinstance(models, str) else list(models or ())
    target = None if target is None else find_column(table, target, setting="target")
    taken = {target, *(lookup(name, table.kinds) for name in models)}
    free = [name for name in table.kinds if name not in taken]
    if fold is None:
        fold = plainly_called(free, _FOLD)
    else:
        fold = find_column(table, fold, setting="fold")
        if fold == target or table.frame[fold].nunique() < 2:
            raise AssessError(
                f"The column {quote(fold)} can't name the folds: that needs a column other than "
                "the truth, with at least two values. Choose another.",
                setting="fold",
            )
    repeat = plainly_called([name for name in free if name != fold], _REPEAT)
    columns = [name for name in table.kinds if name not in (fold, repeat)]
    target = target or _default_target(
        table, [n for n in columns if n not in taken] or list(table.kinds)
    )
    columns = [name for name in columns if name != target]
    # Repeats without folds are splits all the same, as in a repeated hold-out.
    splits = [name for name in (fold, repeat) if name and table.frame[name].nunique() > 1]
    fold, repeat = [*splits, None, None][:2]

    labels = read_labels(table, target)
    notices = [*labels.notices, *check_classes(table, target, labels, can_state=False)]
    if models:
        sources = _chosen_sources(table, models, columns, labels.names)
    else:
        sources, unused = _found_sources(table, columns, labels.names, target)
        notices += unused

    gaps = {target: labels.codes < 0} | {
        name: table.frame[name].isna().to_numpy() for name in splits
    }
    for source in sources:
        for name in source.columns:
            gaps[name] = (
                source.labels.codes < 0 if source.labels else table.frame[name].isna().to_numpy()
            )
    keep = ~np.logical_or.reduce(list(gaps.values()))
    frame, kept = table.frame, labels
    if size := int(np.sum(~keep)):
        frame, kept = table.frame[keep].reset_index(drop=True), labels.only(keep)
        where = {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}
        counts = join(f"{rows:,} in {quote(name)}" for name, rows in where.items())
        if len(kept.names) < 2:
            raise AssessError(
                f"Without the rows that have gaps ({counts}), fewer than two classes are left. "
                "Fill in the gaps, or leave out the models that have them.",
                setting="models",
            )
        text = (
            f"{count(size, 'row')} with a gap {agree(size, 'was', 'were')} left out for all models "
            f"alike ({counts}). Fill in the gaps to use {agree(size, 'it', 'them')}."
        )
        notices.append(Notice(text, "gaps", tuple(where)))

    said = [s.labels.only(keep).names if s.labels else s.score_classes for s in sources]
    # Labels that are never true come last, so that a pair of true classes stays the first two.
    strays = {label for names in said for label in names} - set(kept.names)
    classes = (*natural_order(kept.names), *natural_order(strays))
    if len(classes) > MAX_CLASSES:
        raise AssessError(
            f"The truth and the predictions hold more than the limit of {MAX_CLASSES} classes. "
            "Check that the right columns are taken for models.",
            setting="models",
        )
    truth = kept.renamed(kept.names, classes).codes
    # Rows with a gap count here: otherwise one empty cell could turn every lone score round.
    known = labels.renamed([n if n in kept.names else None for n in labels.names], classes).codes
    positive, outputs = default_positive(classes[: len(kept.names)], known[known >= 0]), []
    for source in sources:
        clash = len(source.columns) > 1 and sum(s.name == source.name for s in sources) > 1
        model = _output(
            source,
            frame,
            keep,
            classes,
            kept.names,
            f"{source.name} ({source.columns[0]}, …)" if clash else source.name,
        )
        outputs.append(model)
        notices += model_notices(source, model, classes, kept.names, positive)

    scored = [name for s in sources if s.labels is None for name in s.columns]
    spare = [name for name in columns if name not in gaps]
    return Predictions(
        name=table.name,
        target=target,
        classes=tuple(classes),
        positive=positive,
        truth=truth,
        models=tuple(outputs),
        frame=frame,
        row_numbers=np.flatnonzero(keep) + 1,
        notices=(
            *notices_about(table, scored, labels=gaps),
            *notices,
            *fold_notices(frame, fold, repeat),
            *dependence_notices(frame, spare, repeats=repeat is not None),
        ),
        folds=codes_of(frame[fold], sort=True) if fold else None,
        repeats=codes_of(frame[repeat], sort=True) if repeat else None,
    )
