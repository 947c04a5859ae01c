"""From a Table of scores, for several learners on several data sets, to a ScoreTable."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assess_core.data.cells import as_arrow, lookup
from assess_core.data.column_names import LEARNER, is_id_name, name_words, plainly_called
from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.reading.columns import asked, notices_about, require_columns, text_of
from assess_core.data.reading.footers import is_summary
from assess_core.data.reading.numerals import read_numbers
from assess_core.data.roles import ScoreRoles, ScoreTable
from assess_core.data.scores.direction import lower_is_better
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice
from assess_core.options import check_choices

# Column names, without their spaces and underscores.
_DATASET = (
    *("dataset", "datasets", "datasetname", "datasetid", "keydataset", "data", "task", "taskid"),
    *("problem", "benchmark"),
)
_LEARNER_COLUMNS = (
    *("learner", "learners", "learnerid", "algorithm", "algorithms", "classifier", "classifiers"),
    *("classifiername", "model", "models", "modelname", "method", "methods", "estimator"),
    "keyscheme",
)
_SCORE = ("score", "value", "result", "accuracy", "acc", "percentcorrect", "auc", "error", "loss")
_SPLIT = ("fold", "repeat", "run", "seed", "split", "iteration", "keyrun", "keyfold")
_SUMMARY = (
    *("mean", "average", "avg", "median", "total", "sum", "best", "max", "min", "sd", "std"),
    *("rank", "meanrank", "averagerank", "avgrank"),
)
_SIZE = (
    *("n", "rows", "size", "instances", "examples", "samples", "features", "attributes"),
    "classes",
)
# "net" is left out because ImageNet is a data set.
_LEARNER_WORDS = LEARNER - {"net"} | {"ours", "proposed", *_LEARNER_COLUMNS}
_IN_COLUMNS = Choice("Each column is a learner", {"learners_in": "columns"})
_IN_ROWS = Choice("Each row is a learner", {"learners_in": "rows"})
_KEEP_ROW = Choice("Keep it", {"totals_row": "keep"})
_AS_WRITTEN = Choice("Take the scores as written", {"rescale": False})
_MANY_LEARNERS = 6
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


def _like_learners(names: Iterable[object]) -> float:
    """The share of the names that are a learner's, by one word or as a whole, like "J48"."""
    split = (name_words(str(name)) for name in names)
    return float(np.mean([bool(_LEARNER_WORDS & {*words, "".join(words)}) for words in split]))


def _is_long(table: Table, words: Sequence[str]) -> bool:
    """Whether there is a row for each pair of data set and learner."""
    learner = plainly_called(list(table.kinds), _LEARNER_COLUMNS)
    if learner in words:
        return bool(table.frame[learner].duplicated().any())
    return len(table.kinds) == 3 and len(words) == 2


def _from_long(
    table: Table, scores: pd.DataFrame, words: Sequence[str], learners_in: str | None
) -> tuple[pd.DataFrame, list[Notice]]:
    names = list(table.kinds)
    dataset, learner = plainly_called(names, _DATASET), plainly_called(words, _LEARNER_COLUMNS)
    dataset = dataset or next((name for name in words if name != learner), None)
    dataset = dataset or next(name for name in names if name != learner)
    learner = learner or next(name for name in words if name != dataset)
    named = plainly_called(names, _LEARNER_COLUMNS) or plainly_called(names, _DATASET)
    if not named and _like_learners(table.frame[dataset]) > _like_learners(table.frame[learner]):
        dataset, learner = learner, dataset
    if learners_in == "rows":
        dataset, learner = learner, dataset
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
    swap = () if named or learners_in else (replace(_IN_ROWS, label="Swap the two"),)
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
    in_doubt = swap or numeric[1:] or repeated
    return wide, [Notice(text, "long_form", choices=swap)] if in_doubt else []


def _sideways(wide: pd.DataFrame, label: str | None) -> tuple[bool, list[Notice]]:
    """Whether the rows are the learners. A table usually has more data sets than learners."""
    if label is None or wide.empty or plainly_called([label], _DATASET):
        return False, []
    lead = _like_learners(wide.index) - _like_learners(wide.columns)
    if plainly_called([label], _LEARNER_COLUMNS) or lead >= 0.5:
        text = f"The rows, such as {quote(wide.index[0])}, were taken for the learners."
        undo = (_IN_COLUMNS,)
        return True, [Notice(text, "transposed", (label,), choices=undo, applied=_IN_ROWS.settings)]
    if lead < 0 or (lead == 0 and wide.shape[1] <= len(wide)):
        return False, []
    if wide.shape[1] >= max(_MANY_LEARNERS, len(wide) + 1):
        raise AssessError(
            f"Are the learners the columns ({listing(wide.columns, most=2)}) or the rows "
            f"({listing(wide.index, most=2)})?",
            choices=(_IN_COLUMNS, _IN_ROWS),
        )
    text = f"The columns, such as {quote(wide.columns[0])}, were taken for the learners."
    return False, [Notice(text, "upright", choices=(_IN_ROWS,), applied=_IN_COLUMNS.settings)]


def _summary_notice(text: str, names: Iterable[str]) -> Notice:
    return Notice(text, "totals_row", values=tuple(names), choices=(_KEEP_ROW,))


def _from_wide(
    table: Table, scores: pd.DataFrame, words: Sequence[str], learners_in: str | None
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
    if table.options.totals_row != "keep":
        if (means := index.map(is_summary).to_numpy(bool)).any():
            text = f"The summary in the row {listing(index[means])} was left out."
            wide, notices = wide[~means], [*notices, _summary_notice(text, index[means])]
        if wide.size and _is_mean_row(wide):
            text = f"The last row, {quote(wide.index[-1])}, was left out as the mean of the others."
            wide, notices = wide[:-1], [*notices, _summary_notice(text, wide.index[-1:])]
    if (again := wide.index[wide.index.duplicated()].unique()).size:
        text = (
            f"Several rows are about {listing(again, most=3)}. They are not independent, so their "
            "mean is used."
        )
        wide = wide.groupby(level=0, sort=False).mean()
        notices.append(Notice(text, "repeated_names"))
    sideways, said = (learners_in == "rows", []) if learners_in else _sideways(wide, label)
    return (wide.T if sideways else wide).rename_axis(columns=label), [*notices, *said]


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


def _without(wide: pd.DataFrame, exclude: Sequence[str]) -> pd.DataFrame:
    found = {name: lookup(name, list(wide.columns)) for name in exclude}
    if unknown := [name for name in found if not found[name]]:
        raise AssessError(
            f"There is no learner {listing(unknown)}. The learners are {listing(wide.columns)}.",
            setting="exclude",
        )
    return wide.drop(columns=list(found.values()))


def _without_gaps(wide: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    complete, gappy = wide.notna().all(axis="columns"), list(wide.columns[wide.isna().any()])
    if not (size := int((~complete).sum())):
        return wide, []
    text = (
        f"{count(size, 'data set')} ({listing(wide.index[~complete], most=5)}) "
        f"{agree(size, 'was', 'were')} left out for all learners, because a score is missing "
        f"for {listing(gappy, most=5)}."
    )
    other = Choice("Leave out the learners with gaps", {"exclude": gappy}, listing(gappy, most=5))
    choices = (other,) if wide.shape[1] - len(gappy) >= 2 else ()
    return wide[complete], [Notice(text, "gaps", tuple(gappy), choices=choices)]


def _on_one_scale(wide: pd.DataFrame, rescale: bool | None) -> tuple[pd.DataFrame, list[Notice]]:
    """Beside columns of shares, those that are about a hundred times larger are percentages."""
    sizes = wide.abs()
    shares = sizes.max() <= 1
    if rescale is False or not shares.any():
        return wide, []
    ratios = sizes.median() / max(sizes.median()[shares].max(), 1e-12)
    large = list(wide.columns[~shares & (ratios > 10) & (sizes.min() > 1)])
    if not large:
        return wide, []
    percentages = sizes[large].max(axis=None) <= 100
    divide = Choice("Take them for percentages", {"rescale": True})
    if not (rescale or (percentages and ratios[large].between(40, 250).all())):
        choices = [divide] if percentages else []
        if wide.shape[1] - len(large) >= 2:
            choices.append(Choice("Leave them out", {"exclude": large}))
        raise AssessError(
            f"The scores of {listing(large)} are far larger than the others, which lie between 0 "
            "and 1. What are they?",
            choices=(*choices, _AS_WRITTEN),
        )
    text = f"The scores of {listing(large)} were taken for percentages, as the others are shares."
    said = Notice(
        text, "mixed_scales", tuple(large), choices=(_AS_WRITTEN,), applied=divide.settings
    )
    scaled = wide.copy()
    scaled[large] = (wide[large] / 100).round(14)
    return scaled, [] if rescale else [said]


def make_score_table(table: Table, roles: ScoreRoles | None = None) -> ScoreTable:
    """Take a table for the scores of learners on data sets."""
    check_choices(roles := roles or ScoreRoles())
    require_columns(table, "a column of scores for each learner")
    scores, notices = _read_scores(table, list(table.kinds))
    words = [name for name in table.kinds if name not in scores and table.frame[name].notna().any()]
    # A column such as "metric" that has one word all the way down says what the scores are.
    constant = {n: cells[0] for n in words if len(cells := table.frame[n].dropna().unique()) == 1}
    if _is_long(table, words):
        wide, read = _from_long(table, scores, words, roles.learners_in)
    else:
        words.sort(key=constant.__contains__)
        wide, read = _from_wide(table, scores, words, roles.learners_in)
    headings = [str(each) for each in (*constant.values(), wide.columns.name) if each]
    wide, gaps = _without_gaps(_without(wide, roles.exclude))
    if min(wide.shape) < 2:
        raise AssessError(
            f"The table has scores for {count(wide.shape[1], 'learner')} on "
            f"{count(wide.shape[0], 'data set')} without gaps, but needs two of each. "
            "Give it a row for each data set and a column for each learner."
        )
    wide, scaled = _on_one_scale(wide, roles.rescale)
    notices += [*read, *gaps, *scaled]
    titles = [*table.titles, table.name]
    if roles.higher_is_better is None and (decision := lower_is_better(wide, headings, titles)):
        notices.append(decision)
    return ScoreTable(
        table.name, tuple(wide.index), tuple(wide.columns), wide.to_numpy(float), tuple(notices)
    )
