"""Keeps a function that only computes from filling the story with its workings."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

_FOR_A_COMPUTATION = 2500  # statements


class Exhausted(Exception):
    pass


class Budget:
    def __init__(self) -> None:
        self._left = math.inf

    @property
    def is_limited(self) -> bool:
        return self._left != math.inf

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise Exhausted

    @contextmanager
    def limited(self) -> Iterator[None]:
        self._left = _FOR_A_COMPUTATION
        try:
            yield
        finally:
            self._left = math.inf
