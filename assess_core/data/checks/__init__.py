"""The one way in which checks act or ask.

A check is a function from a draft to notices. It acts by giving a notice the settings that it
`applied` and the `choices` that undo them. It asks by raising an `AssessError` with choices. It
keeps quiet about whatever the user has stated.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, TypeVar

from assess_core.data.table import Table
from assess_core.errors import Notice, merged

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

R = TypeVar("R", bound="DataclassInstance")  # the roles of one kind of table
D = TypeVar("D")


@dataclass(frozen=True, eq=False)
class Draft(Generic[R]):
    """The least that a check can look at: a table, and the roles so far."""

    table: Table
    roles: R


def in_force(roles: R, notices: Iterable[Notice]) -> R:
    """The roles with all that the notices applied."""
    for notice in notices:
        roles = replace(roles, **merged(vars(roles), notice.applied))
    return roles


def settle(
    roles: R, draft_of: Callable[[R], D], *checks: Callable[[D], Iterable[Notice]]
) -> tuple[R, D, list[Notice]]:
    """Run the checks in turn. Each sees a draft made with what the earlier ones applied."""
    draft, notices = draft_of(roles), []
    for check in checks:
        found = list(check(draft))
        notices += found
        if any(notice.applied for notice in found):
            roles = in_force(roles, found)
            draft = draft_of(roles)
    return roles, draft, notices
