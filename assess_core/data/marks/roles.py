"""What the user can state about a table of marks, and what is read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assess_core.data.phrases import listing
from assess_core.data.roles import Exclude, Group, Names
from assess_core.data.table import Codes, Intake
from assess_core.errors import Notice
from assess_core.options import Option

_column = partial(Option, metavar="COL")
MOST_MODELS = 200


@dataclass(frozen=True)
class MarkRoles:
    """What each column of a table of marks is. The user states any, and Assess the rest."""

    models: Annotated[
        Names, _column("A column of marks. By default all that are alike.", flag="model")
    ] = ()
    model_columns: Annotated[
        Names,
        _column(
            'Names the model, where models stand one under another; "" for none.',
            flag="model-column",
        ),
    ] = ()
    item_keys: Annotated[
        Names,
        _column(
            'Names the item, where tries or models list it again; "" for none.', flag="row-key"
        ),
    ] = ()
    group: Group = None
    cost: Annotated[
        str | None,
        _column('The cost or time of each answer, or of any one model\'s answers; "" for none.'),
    ] = None
    lower: Annotated[Names, _column("Lower marks are better, in this column and its rivals.")] = ()
    higher_is_better: Annotated[
        bool | None,
        Option(
            "By default higher is, unless the names say otherwise.",
            flag="higher-is-better/--lower-is-better",
        ),
    ] = None
    exclude: Exclude = ()
    words: Annotated[
        Mapping[str, str],
        Option("The number that each word stands for.", flag="map", metavar="WORD=MARK"),
    ] = field(default_factory=dict)
    no_answer: Annotated[
        str | None,
        Option(
            "What a missing mark does. By default it is a fail; among grades and numbers, its item "
            "is left out.",
            choices={"leave-out": "Leave the item out for all", "wrong": "Count it as the worst"},
        ),
    ] = None


@dataclass(frozen=True)
class MarkLayout:
    """Every column's role, stated or proposed."""

    marks: tuple[str, ...]
    model_columns: tuple[str, ...] = ()
    item_keys: tuple[str, ...] = ()
    tries: str | None = None
    costs: tuple[str, ...] = ()
    group: str | None = None

    @property
    def parts(self) -> list[tuple[str, str]]:
        """Each role that some column has, in words."""
        roles = {
            "Marks": self.marks,
            "Model names": self.model_columns,
            "Items": self.item_keys,
            "Tries": [self.tries] if self.tries else (),
            "Cost": self.costs,
            "Related items": [self.group] if self.group else (),
        }
        return [(role, listing(names, most=6)) for role, names in roles.items() if names]


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkTable:
    """Every model's mark on every item. The matrices are items by models."""

    name: str
    models: tuple[str, ...]
    marks: NDArray[np.float64]  # the mean of the tries
    pass_or_fail: bool  # each try is 1 or 0, or one half for a part
    higher_is_better: bool = True
    tries: Codes | None = None  # None if each item was tried once, as is the next
    try_variances: NDArray[np.float64] | None = None  # NaN for an item with one try
    costs: NDArray[np.float64] | None = None  # of one try; NaN where it is unknown
    cost_name: str = ""
    groups: Codes | None = None  # for each item, as is the next
    row_numbers: Codes  # where the item first stands in the table, from 1
    data: pd.DataFrame | None = None  # the columns that describe the items
    notices: tuple[Notice, ...] = ()
    intake: Intake | None = None  # counted in items
