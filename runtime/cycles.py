"""Notices at once that a silent play has come back to where it was, so that only one that counts need be waited out."""

from collections.abc import Callable

_FIRST_CHECKPOINT = 20_000  # steps
_MAX_LAPS = 16  # after each checkpoint; it bounds the time that comparing takes


class CycleDetector:
    """Brent's cycle detection. `state` spells out everything but the position that decides what happens next."""

    def __init__(self, state: Callable[[], str]) -> None:
        self._state, self._seen = state, ""
        self._position: object = None
        self._next_checkpoint, self._laps_left = _FIRST_CHECKPOINT, 0

    def restart(self) -> None:
        """The steps count from 0 again."""
        self._next_checkpoint, self._laps_left = _FIRST_CHECKPOINT, 0

    def forget(self) -> None:
        """Something from outside, such as a random draw, may make the next lap different."""
        self._laps_left = 0

    def repeats(self, position: object, steps: int) -> bool:
        if steps >= self._next_checkpoint:
            self._next_checkpoint, self._laps_left = 2 * steps, _MAX_LAPS
            self._position, self._seen = position, self._state()
        elif self._laps_left and position == self._position:
            self._laps_left -= 1
            return self._state() == self._seen
        return False
