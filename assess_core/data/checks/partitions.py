"""A column that marks the rows on which the models were trained."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from assess_core.data.checks.settling import Draft
from assess_core.data.labels import yes_or_no
from assess_core.data.phrases import agree, count, quote
from assess_core.data.reading.columns import name_words
from assess_core.data.roles import PredictionRoles
from assess_core.data.table import Table
from assess_core.errors import AssessError, Choice, Notice

_TRAINING = {"train", "training", "trained", "trn", "learn", "learning", "fit", "insample"}
_TRAINING |= {"derivation", "development", "partind"}
_HELD_OUT = {"test", "testing", "tst", "holdout", "heldout", "outofsample"}
_VALIDATION = {"val", "valid", "validate", "validation", "dev", "eval", "evaluation", "external"}
_ASIDE = {"set", "data", "split", "row", "rows", "is", "used", "for", "flag", "was", "cohort", "on"}


def _plain(text: str) -> str:
    """The one word that is left of "Training set", "1_Training" or "is_train"."""
    words = "".join(w for w in name_words(text) if w not in _ASIDE and not w.isdigit())
    return re.sub(r"^in(?=tr|te)|(?<=train)sample$|(?<=test)sample$", "", words)


def _marks(table: Table, name: str) -> list[object]:
    """The values in the column that mark a training row, if it is a column of such marks."""
    if table.frame[name].head(1000).nunique() > 5 or table.kinds[name] == "date":
        return []
    values, called = table.frame[name].dropna().unique().tolist(), _plain(name)
    # A plain "test" of yes and no is more likely a diagnostic one, and "training" a course.
    flag = called in _TRAINING | _HELD_OUT and name.casefold() not in ("test", "training", "fit")
    if flag and len(values) == 2 and all(yes_or_no(value) is not None for value in values):
        return [value for value in values if yes_or_no(value) == (called in _TRAINING)]
    words = {value: _plain(value) for value in values[:6] if isinstance(value, str)}
    # A "train" may also be a way to travel.
    rest_blank = len(values) == 1 and table.frame[name].hasnans
    if not (rest_blank or set(words.values()) & (_HELD_OUT | _VALIDATION)) or len(values) > 5:
        return []
    return [value for value, word in words.items() if word in _TRAINING]


def training_rows_of(table: Table, name: str) -> NDArray[np.bool_]:
    if not (marks := _marks(table, name)):
        raise AssessError(
            f"The column {quote(name)} marks no row as a training row. Write “train” for those "
            "rows and “test” for the others, or choose another column.",
            setting="partition",
        )
    return table.frame[name].isin(marks).to_numpy()


def training_rows(draft: Draft[PredictionRoles]) -> Iterator[Notice]:
    """Leave out the rows that the models were trained on."""
    table, roles = draft.table, draft.roles
    if roles.partition is not None:
        return
    spoken = [roles.target, *roles.include, *roles.models]
    if name := next((n for n in table.kinds if n not in spoken and _marks(table, n)), None):
        size = int(training_rows_of(table, name).sum())
        yield Notice(
            f"The column {quote(name)} marks {count(size, 'training row')}, which "
            f"{agree(size, 'was', 'were')} left out: a model can simply remember such rows.",
            "training_rows",
            (name,),
            choices=(Choice("Score them too", {"partition": "", "exclude": [name]}),),
            applied={"partition": name},
        )
