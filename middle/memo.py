"""Lets an editor keep, from one check of a story to the next, what was worked out for the graphs that are the same."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """An entry is for one object, which must never change, and holds for as long as its basis is equal."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, int], tuple[object, object, Any]] = {}
        self._used: set[tuple[str, int]] = set()

    def get(self, purpose: str, subject: object, basis: object, make: Callable[[], T]) -> T:
        key = purpose, id(subject)
        self._used.add(key)
        if key not in self._entries or self._entries[key][1] != basis:
            self._entries[key] = subject, basis, make()  # the subject is held, or another could get its id
        made: T = self._entries[key][2]
        return made

    def sweep(self) -> None:
        """Forgets what has not been asked for since the last sweep; unless nothing has, as when an error came first."""
        if self._used:
            self._entries = {key: entry for key, entry in self._entries.items() if key in self._used}
            self._used = set()


class NoMemo(Memo):
    """For a command, which checks once."""

    def get(self, purpose: str, subject: object, basis: object, make: Callable[[], T]) -> T:
        return make()


NO_MEMO = NoMemo()
