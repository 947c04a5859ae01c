"""From a Table of scores, for several learners on several data sets, to a ScoreTable."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from assess_core.data.checks.inputs import is_id_name
from assess_core.data.fingerprints import as_arrow
from assess_core.data.model import ScoreTable
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import (
    asked,
    notices_about,
    plainly_called,
    require_columns,
    text_of,
)
from assess_core.data.reading.footers import is_summary
from assess_core.data.reading.numerals import read_numbers
from assess_core.data.table import Table
from assess_core.errors import AssessError, Notice

# Column names, without their spaces and underscores.
_DATASET = (
    *("dataset", "datasets", "datasetname", "datasetid", "keydataset", "data", "task", "taskid"),
    *("problem", "benchmark"),
)
_LEARNER = (
    *("learner", "learners", "learnerid", "algorithm", "algorithms", "classifier", "classifiers"),
    *("classifiername", "model", "models", "modelname", "method", "methods", "estimator"),
    "keyscheme",
)
_SCORE = ("score", "value", "result", "accuracy", "acc", "percentcorrect", "auc", "error")
_SPLIT = ("fold", "repeat", "run", "seed", "split", "iteration", "keyrun", "keyfold")
_SUMMARY = (
    *("mean", "average", "avg", "median", "total", "sum", "best", "max", "min", "sd", "std"),
    *("rank", "meanrank", "averagerank", "avgrank"),
)
_SIZE = (
    *("n", "rows", "size", "instances", "examples", "samples", "features", "attributes"),
    "classes",
)
_LOWER_IS_BETTER = re.compile(
    r"(?<![a-z])(err(ors?)?|(log)?loss(es)?|costs?|brier|r?mse|mae|ranks?)(?:rates?|(?![a-z]))"
    r"|misclassifi|incorrect",
    re.IGNORECASE,
)
LOWER_SEEMS_BETTER = "direction"  # the kind of its notice
# What papers print after a score: its standard deviation, or a mark of significance.
_SUFFIX = r"(?<=[\d%])\s*(?:(?:±|\+/-|\+-)\s*[\d.,]+\s*%?|\(\s*[\d.,]+\s*%?\))?\s*[*†•◦v]*$"


def _read_scores(table: Table, names: Sequence[str]) -> tuple[pd.DataFrame, list[Notice]]:
    """Those of the columns that hold scores, all on one scale."""
    written = {name: table.written.get(name) for name in names if table.kinds[name] == "number"}
    written |= {name: text_of(table, name) for name in names if name not in written}
    texts = {
        name: text.str.replace(_SUFFIX, "", regex=True)
        for name, text in written.items()
        if text is not None
    }
    cells = {name: as_arrow(text) for name, text in texts.items()}
    numbers = read_numbers(cells, decimal=table.options.decimal, insist=True)
    columns, notices = {}, notices_about(table, set(written) - set(texts))
    for name in names:
        if name not in texts:
            columns[name] = table.frame[name]
        elif np.isfinite(values := numbers[name].values).sum() > texts[name].count() / 2:
            columns[name] = pd.Series(np.where(np.isfinite(values), values, np.nan))
            notices += numbers[name].notices
    asked(n for n in table.notices if n.kind == "mixed_units" and n.columns[0] in columns)
    signs = {name: texts[name].str.endswith("%", na=False) for name in columns if name in texts}
    if any(signed.any() for signed in signs.values()):
        # Beside 92.3%, a bare 91.0 is a percentage too, and a bare 0.91 is a share.
        for name, column in columns.items():
            bare = ~signs.get(name, pd.Series(False, index=column.index))
            if (column[bare].abs() > 1).any():
                columns[name] = column.mask(bare, (column / 100).round(14))
    return pd.DataFrame(columns).dropna(axis="columns", how="all"), notices


def _is_long(table: Table, words: Sequence[str]) -> bool:
    """Whether there is a row for each pair of data set and learner."""
    learner = plainly_called(list(table.kinds), _LEARNER)
    if learner in words:
        return bool(table.frame[learner].duplicated().any())
    return len(table.kinds) == 3 and len(words) == 2


def _from_long(
    table: Table, scores: pd.DataFrame, words: Sequence[str]
) -> tuple[pd.DataFrame, list[Notice]]:
    names = list(table.kinds)
    dataset, learner = plainly_called(names, _DATASET), plainly_called(words, _LEARNER)
    dataset = dataset or next((name for name in words if name != learner), None)
    dataset = dataset or next(name for name in names if name != learner)
    learner = learner or next(name for name in words if name != dataset)
    numeric = [n for n in scores if n not in (dataset, learner) and not plainly_called([n], _SPLIT)]
    if not numeric:
        raise AssessError("No column holds scores. Add one beside the data set and the learner.")
    score = plainly_called(numeric, _SCORE) or numeric[-1]
    keys = [text_of(table, dataset), text_of(table, learner)]
    if any(key.isna().any() for key in keys):
        raise AssessError(
            f"Some rows have a gap in {quote(dataset)} or {quote(learner)}. Fill it in."
        )
    text = (
        f"The data sets were taken from the column {quote(dataset)}, the learners from "
        f"{quote(learner)} and the scores from {quote(score)}."
    )
    guessed = len(numeric) > 1 or not (
        plainly_called(names, _LEARNER) or plainly_called(names, _DATASET)
    )
    cells = scores[score].groupby(keys, sort=False)
    if repeated := cells.size().max() > 1:
        for name in words:
            varies = table.frame[name].groupby(keys).nunique().max() > 1
            if varies and not plainly_called([name], _SPLIT):
                raise AssessError(
                    "A learner has several scores on one data set, which differ in "
                    f"{quote(name)}. Keep the rows of one value of that column."
                )
        text += " Where a learner has several scores on one data set, their mean is used."
    wide = cells.mean().unstack().reindex(index=keys[0].unique(), columns=keys[1].unique())
    wide.columns.name = score
    return wide, [Notice(text, "long_form")] if guessed or repeated else []


def _from_wide(
    table: Table, scores: pd.DataFrame, words: Sequence[str]
) -> tuple[pd.DataFrame, list[Notice]]:
    names, notices = list(table.kinds), []
    first = table.frame[names[0]]
    counts_rows = (
        table.kinds[names[0]] == "number"
        and first.iloc[0] in (0, 1)
        and (first.diff()[1:] == 1).all()
    )
    label = plainly_called(names, _DATASET) or next(iter(words), None)
    label = label or (names[0] if counts_rows or is_id_name(names[0]) else None)
    numbered = pd.Series([f"data set {number}" for number in range(1, len(first) + 1)])
    index = numbered if label is None else text_of(table, label).fillna(numbered)
    spare = [
        name
        for name in names
        if name != label
        and (
            name not in scores
            or plainly_called([name], (*_SUMMARY, *_SPLIT, *_SIZE))
            or (name == names[0] and (counts_rows or is_id_name(name)))
        )
    ]
    if spare:
        text = (
            f"{agree(len(spare), 'The column', 'The columns')} {listing(spare)} "
            f"{agree(len(spare), 'was', 'were')} left out, as not holding a learner's scores."
        )
        notices.append(Notice(text, "not_a_learner", tuple(spare)))
    wide = scores.drop(columns=[*spare, label], errors="ignore").set_axis(index)
    if label and plainly_called([label], _LEARNER):
        text = f"The rows were taken for learners, since their names stand under {quote(label)}."
        return wide.T, [*notices, Notice(text, "transposed", (label,))]
    if table.options.totals_row != "keep" and (means := index.map(is_summary).to_numpy(bool)).any():
        text = f"The summary in the row {listing(index[means])} is no data set, and was left out."
        notices.append(Notice(text, "totals_row", setting="totals_row", values=(*index[means],)))
        wide, index = wide[~means], index[~means]
    if index.duplicated().any():
        text = (
            f"Several rows are about {listing(index[index.duplicated()].unique(), most=3)}. Rows "
            "of one data set are not independent, so their mean is used."
        )
        wide, notices = (
            wide.groupby(level=0, sort=False).mean(),
            [*notices, Notice(text, "repeated_names")],
        )
    return wide, notices


def _is_mean_row(wide: pd.DataFrame) -> bool:
    """Whether the last row is the mean of the others, to the digits that it shows."""
    last, above = wide.iloc[-1].to_numpy(), wide.iloc[:-1]
    if len(above) < 3 or np.isnan(last).any():
        return False
    digits = next(
        (d for d in range(12) if np.allclose(last, last.round(d), rtol=0, atol=1e-13)), 12
    )
    slack = 0.51 * 10.0**-digits
    close = np.abs(above.mean().to_numpy() - last) <= slack
    # In a table of coarse or near-equal scores, a row can be that close by chance.
    chance = np.prod(slack / np.maximum(above.std().fillna(0).to_numpy(), slack))
    return bool(close.all() and chance < 0.02)


def _direction_notices(table: Table, wide: pd.DataFrame) -> list[Notice]:
    """A name such as "error": that of the file, of the scores, or in that of every learner."""
    names = [table.name, wide.columns.name or next(iter(table.kinds))]
    if wide.size and all(map(_LOWER_IS_BETTER.search, map(str, wide.columns))):
        names.append(wide.columns[0])
    if name := next(filter(_LOWER_IS_BETTER.search, names), None):
        text = (
            f"The name {quote(name)} suggests that lower scores are better, but the learners were "
            "ranked with the highest score first. If these are errors or losses, say that lower "
            "is better: tick it under the table, or add --lower-is-better."
        )
        return [Notice(text, LOWER_SEEMS_BETTER, (name,), "lower_is_better", serious=True)]
    return []


def make_score_table(table: Table) -> ScoreTable:
    """Take a table for the scores of learners (columns) on data sets (rows), or its long form."""
    require_columns(table, "a column of scores for each learner")
    scores, notices = _read_scores(table, list(table.kinds))
    words = [name for name in table.kinds if name not in scores and table.frame[name].notna().any()]
    long = _is_long(table, words)
    wide, said = (_from_long if long else _from_wide)(table, scores, words)
    notices += [*said, *_direction_notices(table, wide)]
    if not long and table.options.totals_row != "keep" and wide.size and _is_mean_row(wide):
        text = (
            f"The last row, {quote(wide.index[-1])}, is the mean of the others and was left out. "
            "If it is a data set, choose to keep the last row."
        )
        notices.append(Notice(text, "totals_row", setting="totals_row", values=(wide.index[-1],)))
        wide = wide.iloc[:-1]
    complete = wide.notna().all(axis="columns")
    if size := int((~complete).sum()):
        gappy = wide.columns[wide.isna().any()]
        text = (
            f"{count(size, 'data set')} ({listing(wide.index[~complete], most=5)}) "
            f"{agree(size, 'was', 'were')} left out for all learners alike, for want of a score "
            f"from {listing(gappy, most=5)}. Fill in the gaps, or remove a learner that has many."
        )
        wide, notices = wide[complete], [*notices, Notice(text, "gaps", tuple(gappy))]
    if min(wide.shape) < 2:
        raise AssessError(
            f"The table has scores for {count(wide.shape[1], 'learner')} on "
            f"{count(wide.shape[0], 'data set')} without gaps, but needs two of each. "
            "Give it a row for each data set and a column for each learner."
        )
    shares = wide.abs().max() <= 1
    if shares.any() and (wide.abs().median() > 10).any():
        text = (
            f"The scores of {listing(wide.columns[shares])} lie between 0 and 1, while others are "
            "far larger. If those are percentages, write all scores on one scale."
        )
        notices.append(Notice(text, "mixed_scales", tuple(wide.columns[shares]), serious=True))
    return ScoreTable(
        table.name, tuple(wide.index), tuple(wide.columns), wide.to_numpy(float), tuple(notices)
    )
