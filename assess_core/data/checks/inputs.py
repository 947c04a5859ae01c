"""Which columns are fit to learn from, and which name the subjects that rows come from."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.phrases import agree, listing, quote
from assess_core.data.reading.columns import codes_of, name_words
from assess_core.data.table import Kind
from assess_core.errors import Notice

_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "identifier", "mrn", "rowid", "rownames"})
_SERIAL_WORDS = frozenset({"no", "nr", "num", "number", "code", "key", "ref", "name"})
_ROW_WORDS = frozenset(
    {"index", "idx", "row", "record", "case", "sample", "serial", "obs", "unnamed"}
)
_SUBJECTS = frozenset(
    {"patient", "subject", "subj", "participant", "person", "individual", "respondent", "pid"}
    | {"speaker", "writer", "author", "user", "customer", "client", "student", "pupil", "donor"}
    | {"animal", "mouse", "rat", "volunteer", "employee", "player"}
    | {"proband", "paziente", "paciente"}
)


@dataclass(frozen=True)
class Reason:
    """Why a column is left out: in brief, and as a sentence about one column or several."""

    brief: str
    one: str
    several: str
    remedy: str = ""
    setting: str | None = None


REASONS = {
    "empty": Reason("empty", "is empty", "are empty"),
    "constant": Reason(
        "the same in every row",
        "has the same value in every row",
        "each have the same value in every row",
    ),
    "id": Reason(
        "an ID",
        "looks like an ID, which names a row without describing it,",
        "look like IDs, which name a row without describing it,",
        "If that is wrong, include {it} as an input.",
        "include",
    ),
    "many_categories": Reason(
        "too many different values",
        "has a different value in most rows",
        "have a different value in most rows",
        "To learn from {it} all the same, include {it} as an input.",
        "include",
    ),
    "text": Reason(
        "free text",
        "holds free text",
        "hold free text",
        "To learn from the words, use {it} as text.",
        "text",
    ),
    "date": Reason(
        "dates",
        "holds dates",
        "hold dates",
        "To learn from the dates, use {it} as a date input.",
        "dates",
    ),
}


def is_id_name(name: str) -> bool:
    """Whether a name such as "sample_id" or "Record no." says that the column identifies."""
    words = [word for word in name_words(name) if not word.isdigit()] or [""]
    if words[0] in _ID_WORDS or words[-1] in _ID_WORDS or name.strip() == "#":
        return True
    things = _ROW_WORDS | _SUBJECTS
    if len(words) == 1:
        return words[0] in _ROW_WORDS | _SERIAL_WORDS or words[0].removesuffix("id") in things
    return words[0] in things and words[-1] in _SERIAL_WORDS | {"index"}


def is_subject_name(name: str) -> bool:
    """Whether a name such as "patient" or "speaker_id" says whom a row comes from."""
    words = [word for word in name_words(name) if word not in _ID_WORDS | _SERIAL_WORDS]
    return len(words) == 1 and words[0].removesuffix("id") in _SUBJECTS | {"p"} and words != ["p"]


def _whole(numbers: np.ndarray) -> bool:
    return bool((numbers[:50] % 1 == 0).all() and (numbers == np.rint(numbers)).all())


def _is_running_number(numbers: np.ndarray) -> bool:
    """Whole numbers that count the rows, in any order and with some missing or pasted twice."""
    if len(numbers) < 10 or np.ptp(numbers) < 0.5 * len(numbers) - 1:
        return False
    different = pd.unique(numbers)
    steps, span = np.diff(different), np.ptp(different) + 1
    if len(different) < max(10, len(numbers) / 2):
        return False
    if (steps == steps[0]).all():
        return True
    if len(different) < max(20, 0.95 * len(numbers)):
        return False
    in_order = bool((steps > 0).all() or (steps < 0).all())
    return bool(span <= (10 if in_order else 2 if len(different) > 40 else 1) * len(different))


def exclusion_reason(name: str, values: pd.Series, kind: Kind) -> str | None:
    """The key of the reason to leave a column out, if there is one."""
    if kind == "number":
        numbers = values.to_numpy()
        gaps = np.isnan(numbers)
        known = numbers[~gaps] if gaps.any() else numbers
        if not len(known):
            return "empty"
        if known.min() == known.max():  # a tick or a gap still tells rows apart
            return "constant" if len(known) == len(numbers) else None
        if not _whole(known):
            return None
        named = is_id_name(name) or is_subject_name(name)
        if named and len(pd.unique(known)) > max(len(known) / 2, 4):
            return "id"
        return "id" if _is_running_number(known) else None
    filled, different = int(values.count()), values.nunique()
    if not filled:
        return "empty"
    if different == 1 and filled == len(values):
        return "constant"
    if kind != "category":
        return kind
    if different > max(filled / 2, 4) and (is_id_name(name) or is_subject_name(name)):
        return "id"
    if different == filled >= 10:
        return "id"
    return "many_categories" if different > max(filled / 2, 20) else None


def left_out_notices(reasons: Mapping[str, str]) -> list[Notice]:
    """One notice for each reason, naming all its columns."""
    columns = defaultdict(list)
    for name, key in reasons.items():
        columns[key].append(name)
    notices = []
    for key, names in columns.items():
        reason, size = REASONS[key], len(names)
        text = (
            f"The {agree(size, 'column', 'columns')} {listing(names)} "
            f"{agree(size, reason.one + ' and was', reason.several + ' and were')} left out. "
            + reason.remedy.format(it=agree(size, "it", "them"))
        )
        notices.append(Notice(text.strip(), key, tuple(names), reason.setting))
    return notices


def _class_agreement(codes: NDArray[np.intp], truth: NDArray[np.intp]) -> float:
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


def _intraclass_correlation(codes: NDArray[np.intp], measurements: Sequence[np.ndarray]) -> float:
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


def _in_blocks(codes: NDArray[np.intp]) -> bool:
    """Whether the rows of each code stand together, as the visits of one patient do."""
    return bool(np.count_nonzero(np.diff(codes)) <= 1.1 * codes.max())


def identifies_subjects(
    name: str,
    values: pd.Series,
    kind: Kind,
    truth: NDArray[np.intp],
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
    coded = kind == "category" and all(re.search(r"\d$", text) for text in values[known].head(50))
    # A few plain words under "animal" or "customer" are kinds of subject, not subjects.
    if (person or name_words(name) == ["id"]) and (kind == "number" or coded or len(sizes) >= 10):
        return True
    planned = sizes.max() <= (3 if _in_blocks(codes) else 1) * np.median(sizes)
    if kind == "number" and not identifier and not (planned and len(sizes) >= 15):
        return False
    classes = len(np.unique(truth))
    # Postcodes and lists of ticked boxes are judged like numbers: telling the class is not enough.
    worded = kind == "category" and not values[known].head(50).str.fullmatch(r"[\d,]+").all()
    many = np.sum(sizes > 1) >= max(10, 3 * classes) and (worded or identifier)
    if many and _class_agreement(codes, truth[known]) >= 0.9:
        return True
    if not (identifier or person or coded or kind == "number"):
        return False
    others = [column[known] for other, column in measurements.items() if other != name]
    return len(others) >= 2 and _intraclass_correlation(codes, others) >= (
        0.9 if kind == "number" and not identifier else 0.5
    )


def subject_notice(name: str, values: pd.Series, *, left_out: bool) -> Notice:
    """Warn that ordinary folds would reward recognising the subject."""
    text = (
        f"The column {quote(name)} seems to name {values.nunique():,} subjects, such as people or "
        f"specimens, with several rows each{', and is not an input' if left_out else ''}. "
        "With rows of one subject in both training and testing, a learner can score well just by "
        "recognising the subject. For a fair score on new subjects, group the folds by this column."
    )
    return Notice(text, "repeated_subjects", (name,), "group", serious=True)
