"""Addresses and form ids. Each comes from a name, so most stay the same even if the lock file is lost."""

from collections.abc import Iterable
from itertools import chain

from ..bytecode.values import INT_MAX
from ..names import digest
from .model import FIRST_ADDRESS, FIRST_MESSAGE, LAST_LIGHT_FORM


def _within(name: str, first: int, last: int) -> int:
    return first + int(digest(name, 12), 16) % (last - first + 1)


def address_of(name: str) -> int:
    return _within(name, FIRST_ADDRESS, INT_MAX)


class Addresses:
    def __init__(self) -> None:
        self.taken: set[int] = set()

    def claim(self, name: str, pinned: int | None = None) -> int:
        address = pinned or address_of(name)
        while address in self.taken:
            address = address_of(f"{name} {address}")
        self.taken.add(address)
        return address


class FormIds:
    """Those of a light plugin while it has room, and then the ones above."""

    def __init__(self, pinned: Iterable[int]) -> None:
        self.taken = set(pinned)
        self._room = sum(form not in self.taken for form in range(FIRST_MESSAGE, LAST_LIGHT_FORM + 1))
        self._above = LAST_LIGHT_FORM + 1

    def claim(self, name: str) -> int:
        if self._room:
            self._room -= 1
            wanted = _within(name, FIRST_MESSAGE, LAST_LIGHT_FORM)
            tried = chain(range(wanted, LAST_LIGHT_FORM + 1), range(FIRST_MESSAGE, wanted))
            form = next(form for form in tried if form not in self.taken)
        else:
            while self._above in self.taken:
                self._above += 1
            form = self._above
        self.taken.add(form)
        return form
