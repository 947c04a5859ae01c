"""Keeping slow results at hand."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from assess_core.errors import AssessError

T = TypeVar("T")


class Cache:
    """The latest outcome in each slot, refusals included. Moving a slider leaves no trail."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[Hashable, Any]] = {}

    def get(self, slot: Hashable, key: Hashable, make: Callable[[], T]) -> T:
        """The slot's value, made anew if its key has changed."""
        entry = self._slots.get(slot)
        if entry is None or entry[0] != key:
            try:
                entry = key, make()
            except AssessError as error:
                # A copy, since the traceback would keep the caller's tables alive.
                entry = key, error.after("")
            self._slots[slot] = entry
        if isinstance(entry[1], AssessError):
            raise entry[1].after("")
        return entry[1]


class cached_property(Generic[T]):
    """Python 3.12's `functools.cached_property`.

    That of 3.11 holds one lock for all instances, so one visitor's work would stall another's.
    """

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make, self.__doc__ = make, make.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._make.__name__, self._make(instance))
