"""Values of new rows that training did not prepare a model for."""

from collections.abc import Iterator, Mapping

import pandas as pd

from assess_core.data.phrases import agree, count, listing, quote
from assess_core.data.table import Kind
from assess_core.errors import Notice

FAR = 0.5  # beyond the training values, as a share of their range
_SERIOUS_SHARE = 0.2  # of the new rows
_MOST_QUOTED = 5


def _written(value: float | pd.Timestamp) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.10g}"


def _unseen(name: str, new: pd.Series, known: pd.Series) -> Iterator[Notice]:
    unseen = new[new.notna() & ~new.isin(known.unique())]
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
    low, high = known.min(), known.max()
    far = new[(low - new > FAR * (high - low)) | (new - high > FAR * (high - low))]
    if len(far):
        values = tuple(map(_written, (low, high, far.iloc[0])))
        text = (
            f"In {count(len(far), 'row')}, the column {quote(name)} is far outside its range in "
            f"training, {quote(values[0])} to {quote(values[1])}: for example {quote(values[2])}. "
            "The validated score says nothing about such rows. Check the units."
        )
        serious = len(far) > _SERIOUS_SHARE * len(new)
        yield Notice(text, "out_of_range", (name,), None, serious, values)


def novelty_notices(
    new: pd.DataFrame, training: pd.DataFrame, kinds: Mapping[str, Kind]
) -> list[Notice]:
    """Unseen categories, values far out of range, and gaps where training had few or none."""
    notices, gapped = list[Notice](), []
    for name in new:
        values, known = new[name], training[name]
        if kinds[name] == "category":
            notices += _unseen(name, values, known)
        elif kinds[name] != "text":
            notices += _far(name, values, known)
        empty = len(values) > 1 and values.isna().all()
        if empty or (values.hasnans and not known.hasnans):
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
