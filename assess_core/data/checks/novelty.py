"""Values of new rows or of a test file that training did not prepare a model for."""

from collections.abc import Iterator

import pandas as pd
from scipy.special import bdtrc

from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.profile import ColumnProfile, TableProfile
from assess_core.errors import AssessError, Choice, Notice

_FAR = 0.5  # beyond the training values, as a share of their range
_SERIOUS_SHARE = 0.2  # of the new rows
_MOST_QUOTED = 5
_TAIL, _BY_CHANCE = 0.025, 1e-6
_UNLIKELY = 0.01  # the chance that so many rows all have a gap
_SEVERAL_ROWS = 3
_FEWEST_KNOWN = 10  # fewer training values show neither a range nor all the categories


def _written(value: float | pd.Timestamp) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.10g}"


def _is_far(new: pd.Series, known: pd.Series) -> pd.Series:
    low, high = known.min(), known.max()
    return (low - new > _FAR * (high - low)) | (new - high > _FAR * (high - low))


def counts_on(new: pd.Series, column: ColumnProfile) -> bool:
    """Whether the numbers go on from where training ended, as a day's number does."""
    known = column.quantiles
    return bool(column.rising and new.min() >= known.max() and known.nunique() > 2)


def _other_scale(new: pd.Series, column: ColumnProfile, tail: float) -> bool:
    """Whether the numbers seem to be in another unit. Zero is the same in all, so it is skipped."""
    known = column.quantiles
    if counts_on(new, column):
        return False
    if known.between(1900, 2100).all() and new.between(1900, 2100).all():
        return False  # years
    if _is_far(new, known).mean() > _SERIOUS_SHARE:
        return True
    sizes, usual = new[new != 0].abs(), column.magnitudes
    if sizes.empty or usual.empty:
        return False
    if known.min() > 0 and (sizes < usual.min() / 3).mean() > (_SERIOUS_SHARE if tail else 0.5):
        return True
    low, high = usual.quantile([tail, 1 - tail])
    outside, ratio = max((sizes < low).sum(), (sizes > high).sum()), sizes.median() / usual.median()
    by_chance = bdtrc(outside - 1, len(sizes), min(tail + 1 / len(usual), 1))
    return bool(outside > len(sizes) / 2 and by_chance < _BY_CHANCE and not 2 / 3 < ratio < 1.5)


def _is_short_for(short: str, full: str) -> bool:
    initials = "".join(word[0] for word in full.replace("-", " ").split())
    spelled = short.replace(".", "")
    if len(initials) > 1:  # NY, and NYC too
        return spelled in (initials, initials + spelled[-1:])
    return full.startswith(spelled) and full.isalpha()


def _commonest_first(column: ColumnProfile) -> pd.Series:
    return column.counts.sort_values(ascending=False, kind="stable")


def _other_words(new: pd.Series, known: ColumnProfile, *, new_places: bool) -> list[str]:
    """The unknown categories, if they seem to be the known ones written in another way."""
    sizes, unseen = _commonest_first(known), new[~new.isin(known.categories)]
    words = unseen.value_counts().index[:_MOST_QUOTED].tolist()
    # As many rows are expected to have a new category as had a unique one in training.
    expected, share = (sizes == 1).sum() / known.filled, len(unseen) / len(new)
    if bdtrc(len(unseen) - 1, len(new), expected) > _BY_CHANCE:
        return []
    pairs = [(a.casefold(), b.casefold()) for a in words for b in sizes.index[:_MOST_QUOTED]]
    shortened = any(_is_short_for(a, b) or _is_short_for(b, a) for a, b in pairs)
    coded = all(a.isdigit() != b.isdigit() for a, b in pairs)
    if (shortened or coded) and share > _SERIOUS_SHARE:
        return words
    return words if share > 0.5 and not new_places else []


def _range(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(_written, (values.min(), values.max()))))


def check_likeness(new: pd.DataFrame, training: TableProfile, *, test_file: bool = False) -> None:
    """Ask before a model gets a column that seems to be written differently from training.

    In a `test_file`, a column may have none of the known categories, as a hospital's name has.
    Numbers of new rows that stay within the training range are left to the check for drift.
    """
    doubts = {}
    for name in new:
        values, known = new[name].dropna(), training.columns[name]
        if known.filled < _FEWEST_KNOWN:
            continue
        if values.empty:
            filled = known.filled / known.rows
            if len(new) >= _SEVERAL_ROWS and (1 - filled) ** len(new) < _UNLIKELY:
                doubts[name] = f"is empty, but was filled in {filled:.0%} of the training rows"
        elif known.kind == "number" and _other_scale(values, known, _TAIL * test_file):
            doubts[name] = (
                f"seems to be on another scale: it holds {_range(values)}, and held "
                f"{_range(known.quantiles)} in training"
            )
        elif known.kind == "category" and (
            words := _other_words(values, known, new_places=test_file)
        ):
            usual = listing(_commonest_first(known).index, most=_MOST_QUOTED)
            doubts[name] = f"holds {listing(words)}, but held {usual} in training"
    if doubts:
        first, *rest = doubts
        also = f" {listing(rest)} {agree(len(rest), 'differs', 'differ')} too." if rest else ""
        raise AssessError(
            f"The column {quote(first)} {doubts[first]}.{also} Write the file as the training "
            "file was written, unless these values are right.",
            choices=[Choice("Use the values as they are", {"unlike_training": "accept"})],
        )


def _unseen(name: str, new: pd.Series, known: pd.Series) -> Iterator[Notice]:
    unseen = new[new.notna() & ~new.isin(known)]
    if len(unseen):
        values = unseen.value_counts().index
        text = (
            f"In {count(len(unseen), 'row')}, the column {quote(name)} has "
            f"{agree(len(values), 'a category', 'categories')} not seen in training: "
            f"{listing(values, most=_MOST_QUOTED)}. Such a row was scored as having none of the "
            "known categories. Check the spelling."
        )
        serious = len(unseen) > _SERIOUS_SHARE * len(new)
        yield Notice(text, "unseen_category", (name,), None, serious, tuple(values[:_MOST_QUOTED]))


def _far(name: str, new: pd.Series, known: pd.Series) -> Iterator[Notice]:
    low, high, far = known.min(), known.max(), new[_is_far(new, known)]
    if len(far):
        values = tuple(map(_written, (low, high, far.iloc[0])))
        text = (
            f"In {count(len(far), 'row')}, the column {quote(name)} is far outside its range in "
            f"training, {quote(values[0])} to {quote(values[1])}: for example {quote(values[2])}. "
            "The validated score says nothing about such rows."
        )
        serious = len(far) > _SERIOUS_SHARE * len(new)
        yield Notice(text, "out_of_range", (name,), None, serious, values)


def novelty_notices(new: pd.DataFrame, training: TableProfile) -> list[Notice]:
    """Unseen categories, values far out of range, and gaps where training had few or none."""
    notices, gapped = list[Notice](), []
    for name in new:
        values, known = new[name], training.columns[name]
        if known.kind == "category":
            notices += _unseen(name, values, known.categories)
        elif known.kind != "text":
            notices += _far(name, values, known.quantiles)
        empty = len(values) > 1 and values.isna().all()
        if empty or (values.hasnans and known.filled == known.rows):
            gapped.append(name)
    if gapped:
        size, share = len(gapped), new[gapped].isna().mean().max()
        text = (
            f"The {agree(size, 'column', 'columns')} {listing(gapped)} had fewer gaps in "
            "training. Rows with gaps were scored too, with the training median for a missing "
            "number, but their predictions are less sure."
        )
        notices.append(Notice(text, "new_gaps", tuple(gapped), None, bool(share > _SERIOUS_SHARE)))
    return notices
