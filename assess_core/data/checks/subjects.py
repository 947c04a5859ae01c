"""Columns that name the people or things from which several rows each were taken."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.checks.spells import clustering
from assess_core.data.column_names import (
    is_id_name,
    is_saved_index,
    is_source_name,
    is_subject_name,
    name_words,
)
from assess_core.data.phrases import quote
from assess_core.data.reading.columns import codes_of
from assess_core.data.table import Codes, Kind
from assess_core.errors import Choice, Notice

UNGROUPED = Choice("The rows are unrelated", {"group": ""})
_COMPOUND = r"^([^\W\d]+[_-]?\d+)[_ ./-].+$"
_ALIKE, _VERY_ALIKE = 0.5, 0.9  # the measurements' intraclass correlation


def _class_agreement(codes: Codes, truth: Codes) -> float:
    """How far rows with the same code share a class: 0 as by chance, 1 always."""
    pairs = codes_of(codes * (truth.max() + 1) + truth)
    sizes, cells = np.bincount(codes), np.bincount(pairs)
    owner = np.zeros(len(cells), dtype=np.intp)
    owner[pairs] = codes
    shared = sizes > 1
    # Each code has one vote, so that one huge group can't decide.
    alike = np.bincount(owner, cells * (cells - 1.0))[shared] / (sizes * (sizes - 1.0))[shared]
    shares = np.bincount(truth, 1 / sizes[codes]) / len(sizes)
    chance = float(np.sum(shares**2))
    return float(alike.mean() - chance) / (1 - chance) if chance < 1 else 0.0


def _intraclass_correlation(codes: Codes, measurements: Sequence[np.ndarray]) -> float:
    """The share of the measurements' variance that lies between codes, beyond chance."""
    shares = []
    for values in measurements:
        known = ~np.isnan(values)
        groups, values = codes_of(codes[known]), values[known]
        sizes = np.bincount(groups)
        if len(values) > len(sizes) and values.var() > 0:
            within = np.sum((values - (np.bincount(groups, values) / sizes)[groups]) ** 2)
            shares.append(1 - within / (len(values) - len(sizes)) / values.var(ddof=1))
    return float(np.median(shares)) if shares else 0.0


def in_blocks(codes: Codes) -> bool:
    """Whether the rows of each code stand together, as the visits of one patient do."""
    return bool(np.count_nonzero(np.diff(codes)) <= 1.1 * codes.max(initial=0))


def identifies_subjects(
    name: str,
    values: pd.Series,
    kind: Kind,
    truth: Codes,
    measurements: Mapping[str, np.ndarray],
) -> bool:
    """Whether a column names the people or things from which several rows each were taken."""
    person, identifier = is_subject_name(name), is_id_name(name)
    if kind == "number":
        top = values.to_numpy()[:200]
        # Any count repeats its values. In a long table, look only at those that come in runs.
        if (
            not (person or identifier or len(values) < 2000 or np.mean(top[1:] == top[:-1]) >= 0.45)
            or (np.nan_to_num(top) % 1).any()
        ):
            return False
    elif kind != "category":
        return False
    elif len(values) > 50_000 and values[:: len(values) // 10_000].nunique() < (5 if person else 8):
        return False  # a sample shows that a long column has too few values
    known = values.notna().to_numpy()
    codes = codes_of(values)[known]
    sizes = np.bincount(codes)
    if len(sizes) < (5 if person else 8) or sizes[sizes > 1].sum() < 0.25 * len(codes):
        return False
    if sizes.max() > len(codes) / 3:
        return False
    coded = kind == "category" and all(
        re.search(r"[^\W\d].*\d$", t) for t in values[known].head(50)
    )
    digits = kind == "number" or values[known].head(50).str.isdigit().all()
    # A few plain words under "animal" or "customer" are kinds of subject, not subjects.
    if (person or name_words(name) == ["id"]) and (digits or coded or len(sizes) >= 10):
        return True
    planned = sizes.max() <= (3 if in_blocks(codes) else 1) * np.median(sizes)
    if kind == "number" and not identifier and not (planned and len(sizes) >= 15):
        return False
    others = [column[known] for other, column in measurements.items() if other != name]
    alike = _intraclass_correlation(codes, others)
    # Predicting the class is not enough, or every strong category would name subjects.
    many = np.sum(sizes > 1) >= max(10, 3 * len(np.unique(truth)))
    suspect = many and (identifier or coded or in_blocks(codes) or alike >= _ALIKE)
    if suspect and _class_agreement(codes, truth[known]) >= 0.9:
        return True
    if not (identifier or person or coded or digits) or len(others) < 2:
        return False
    return alike >= (_VERY_ALIKE if digits and not identifier else _ALIKE)


def relates_rows(
    name: str,
    values: pd.Series,
    frame: pd.DataFrame,
    marks: Callable[[], NDArray[np.float64]] | None,
    marked: Codes | None = None,
) -> bool:
    """By its name, or because the models do alike on the rows where it has one value.

    `marks` gives how well each model did on each row, or on those that are `marked`.
    """
    person, identifier, source = is_subject_name(name), is_id_name(name), is_source_name(name)
    if not values.head(20).equals(frame[name].head(20)):
        person = identifier = source = False  # a part of a name must show what it is by the marks
    if values.dtype.kind == "M" or is_saved_index(name, frame.columns):
        return False
    top, named = values.head(1000).dropna(), person or identifier or source
    if values.dtype.kind == "f" and not named:
        if (top % 1).any() or not in_blocks(codes_of(top)):
            return False
    elif not named and top.is_unique:
        return False
    sizes = np.bincount(codes := group_codes(values))
    if sizes[sizes > 1].sum() < 0.25 * len(codes) or sizes.max() > len(codes) / 2:
        return False
    coded = values.dtype.kind == "f" or all(re.search(r"\d", str(text)) for text in top.head(50))
    if (person and coded) or (named and len(sizes) >= (5 if source and coded else 10)):
        return True
    if marks is None or len(sizes) < (5 if identifier or source else 8 if coded else 15):
        return False
    found, codes = marks(), codes if marked is None else codes[marked]
    return bool(clustering(codes, found) or clustering(codes, found - found.mean(1, keepdims=True)))


def grouping_notice(candidates: Mapping[str, pd.Series], so: str) -> Notice:
    """Group by the column that names people, or else by the one with the fewest subjects."""
    name = min(candidates, key=lambda n: (not is_subject_name(n), candidates[n].nunique()))
    return Notice(
        f"The rows come from {candidates[name].nunique():,} subjects, named in {quote(name)}, so "
        f"{so}.",
        "repeated_subjects",
        (name,),
        choices=(UNGROUPED,),
        applied={"group": name},
    )


def subject_part(values: pd.Series) -> pd.Series:
    """Of names such as "P07_visit2" that differ in every row, the part that recurs."""
    if values.dtype != "str" or not (top := values.head(200).dropna()).is_unique:
        return values
    if not (len(top) and top.str.fullmatch(_COMPOUND).all()):
        return values
    return values.str.replace(_COMPOUND, r"\1", regex=True)


def group_codes(values: pd.Series) -> Codes:
    """A code for each subject. A row that names none is a subject of its own."""
    codes = codes_of(values)
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
