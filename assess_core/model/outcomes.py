"""What a new file says beside the inputs: the true classes, and their dates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assess_core.data.cells import as_arrow, recoded
from assess_core.data.column_names import name_words
from assess_core.data.phrases import count, listing, quote
from assess_core.data.reading.dates import first_days, read_dates
from assess_core.data.roles import Roles
from assess_core.data.table import Table
from assess_core.data.targets import in_terms_of, read_labels
from assess_core.errors import AssessError, Notice
from assess_core.model.columns import InputColumns
from assess_core.stats.results import Ints

_MOST_UNKNOWN = 0.05  # of the outcomes; with more left out, the rest may be a biased pick
_FEWEST_TO_DOUBT = 10
_BIRTH = {"birth", "birthdate", "birthday", "born", "dob"}
_LEAST_DATED = 0.9  # a date that only some rows have may follow from their class


@dataclass(frozen=True, eq=False)
class Outcomes:
    truth: Ints  # for each scored row; -1 where it is not known
    dates: Mapping[str, pd.Series]  # the columns that they can be divided by, the latest first


def read_truth(
    text: pd.Series, known: InputColumns, value_labels: Mapping[str, str]
) -> tuple[Ints | None, list[Notice]]:
    """None if the class column cannot judge the model. That never stops the scoring."""
    name, classes = known.target, known.classes

    def notice(said: str, values: tuple[str, ...] = (), *, serious: bool = False) -> list[Notice]:
        full = f"The class column {quote(name)} {said}"
        return [Notice(full, "has_class", (name,), serious=serious, values=values)]

    meanings = {code: label for code, label in value_labels.items() if label in classes}
    table = Table("", pd.DataFrame({name: recoded(text, meanings)}), {name: "category"}, "")
    try:
        labels = read_labels(
            table, name, classes=classes, roles=Roles(same_labels=known.same_labels)
        )
    except AssessError:
        return None, notice("has too many different values, so it was not scored.", serious=True)
    labels = in_terms_of(labels, classes)
    sizes, strange = labels.sizes(), labels.names[len(classes) :][:5]
    truth = np.where(labels.codes < len(classes), labels.codes, -1)
    unknown, usable = int(sizes[len(classes) :].sum()), int(sizes[: len(classes)].sum())
    holds = f"holds {listing(strange)} in {count(unknown, 'row')}"
    if unknown > max(_MOST_UNKNOWN * sizes.sum(), 1) or (unknown and not usable):
        advice = f"Write the outcomes as {listing(classes)}, and leave an unknown one empty."
        return None, notice(f"{holds}, so it was not scored. {advice}", strange, serious=True)
    if not usable:
        return None, notice("is empty, so there are no outcomes to score.")
    if np.count_nonzero(sizes) == 1 and min(usable, len(truth) - usable) >= _FEWEST_TO_DOUBT:
        only = f"holds only {quote(classes[sizes.argmax()])} and gaps, so it was not scored."
        return None, notice(f"{only} Fill in the other outcomes too.", serious=True)
    if unknown:
        return truth, notice(
            f"{holds}. That is no class, so it was left out of the score.", strange
        )
    return truth, notice("was copied and scored. The model did not see it.")


def _dates(
    others: Mapping[str, pd.Series], order: str | None, notices: list[Notice]
) -> Iterator[tuple[str, pd.Series]]:
    for name, cells in others.items():
        if _BIRTH & {*name_words(name)}:
            continue
        if cells.dtype.kind == "M":
            yield name, cells
        elif read := read_dates(name, as_arrow(first_days(cells)), order):
            doubts = [each for each in read.notices if each.kind == "date_order"]
            notices += doubts
            if not doubts:
                yield name, read.values


def read_outcomes(
    truth: Ints, others: Mapping[str, pd.Series], order: str | None
) -> tuple[Outcomes, list[Notice]]:
    """`others` are the columns that may hold dates, as dates or as text."""
    notices: list[Notice] = []
    found = _dates(others, order, notices)
    dates = {name: each for name, each in found if each[truth >= 0].notna().mean() >= _LEAST_DATED}
    latest = sorted(dates, key=lambda name: dates[name].median(), reverse=True)
    return Outcomes(truth, {name: dates[name] for name in latest}), notices
