"""How long a search may go on, and how much memory it may take."""

import time
from collections.abc import Callable

import psutil

from ...middle.limits import MIB

_BETWEEN_LOOKS = 0.1  # seconds, since asking for the memory takes a system call


class Exhausted(Exception):
    """This part of the search has had its share."""


class Budget:
    """The memory is what the process takes beyond what it had at the start. `tell` is given the seconds so far."""

    def __init__(
        self,
        seconds: float,
        megabytes: int,
        tell: Callable[[float], object] = lambda spent: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.seconds, self.bytes, self._tell, self._clock = seconds, megabytes * MIB, tell, clock
        self._process = psutil.Process()
        self._start = self._next_look = clock()
        self._memory_before = self._process.memory_info().rss
        self.allow(1, 1)

    def allow(self, time_share: float, memory_share: float) -> None:
        """Lets the search go on until it has used that much of each, in all."""
        self._deadline = self._start + time_share * self.seconds
        self._most_memory = self._memory_before + memory_share * self.bytes

    def check(self) -> None:
        """Raises Exhausted."""
        if (now := self._clock()) > self._deadline:
            raise Exhausted("time")
        if now >= self._next_look:
            self._next_look = now + _BETWEEN_LOOKS
            self._tell(now - self._start)
            if self._process.memory_info().rss > self._most_memory:
                raise Exhausted("memory")
