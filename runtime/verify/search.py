"""Chooses the trials for one function: random ones, and then others that differ from those in one draw.

These put a value just below, at and just above each thing that it is compared with, and make each jump go its other
way. That takes branches which chance would not, and tells `>` from `>=`.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from ...middle.bytecode.semantics import FLOAT_TOLERANCE
from ..objects import GameObject, Instance
from .draws import Trial
from .tracer import Comparing, Spot, Tracer

_PATIENCE, _MAX_RUNS = 2, 10  # random trials, times the runs asked for: without a new branch, and in all
_MAX_FOR_EACH_BRANCH = 6  # directed trials
# The search ends when the original has taken this many steps in all: for each run asked for, and for each branch too.
_STEPS, _STEPS_FOR_EACH_BRANCH = 500, 40
_FEWEST_RUNS = 3  # of a function that has no branch
_REVISITED = 3  # comparisons before a new branch, since in `a > 1 and b` the first shows only when the second holds
_REPEATS = (5, 0, 5, 5, 40, 0)  # in turn; the early trials, from which most others are made, keep loops short
_FLOAT_STEP = 10 * FLOAT_TOLERANCE
_ROLL_STEP = 0.0011


class Search:
    def __init__(self, seed: str, runs: int, branches: int) -> None:
        """`branches` are those of all the functions that are watched."""
        self._seed, self._runs, self._branches = seed, runs, branches
        self.taken: set[tuple[Spot, bool]] = set()
        self._waiting: deque[Trial] = deque()
        self._seen: set[object] = set()  # trials, and the tests that trials were made for
        self._budget = _MAX_RUNS * runs + _MAX_FOR_EACH_BRANCH * branches
        self._steps_left = runs * (_STEPS + _STEPS_FOR_EACH_BRANCH * branches)

    def trials(self) -> Iterator[tuple[Trial, bool]]:
        """Each with whether it is worth comparing even if it takes no new branch."""
        run, last = 0, self._runs
        fewest = self._runs if self._branches else min(self._runs, _FEWEST_RUNS)
        while run < fewest or (self._steps_left > 0 and run < (self._runs if self._is_covered() else last)):
            run, taken = run + 1, len(self.taken)
            yield Trial(f"{self._seed} {run}", _REPEATS[(run - 1) % len(_REPEATS)]), run <= self._runs
            if len(self.taken) > taken:
                last = min(run + _PATIENCE * self._runs, _MAX_RUNS * self._runs)
            while self._waiting and self._budget and self._steps_left > 0:
                self._budget -= 1
                yield self._waiting.popleft(), True

    def _is_covered(self) -> bool:
        return len(self.taken) >= self._branches

    def learn(self, trial: Trial, tracer: Tracer) -> bool:
        """From a run of the original. Returns whether it took a new branch."""
        taken, made = len(self.taken), tracer.game.draws.made
        self._steps_left -= tracer.steps
        recent: deque[Comparing] = deque(maxlen=_REVISITED)
        for test in tracer.tests.values():
            if isinstance(test, Comparing):
                recent.append(test)
            elif (test.spot, test.truth) not in self.taken:
                self.taken.add((test.spot, test.truth))
                self._surround(trial, recent, made)
                if test.key and (test.spot, not test.truth) not in self.taken:
                    self._add(trial, test.key, [_opposite(made[test.key])])
            if isinstance(test, Comparing) and self._is_new(test.spot):
                self._surround(trial, [test], made)
        for flag, value in filter(self._is_new, tracer.game.button_tests):
            self._add(trial, flag, [True, False] if isinstance(value, bool) else _around(0, 0, value))
        return len(self.taken) > taken

    def try_weights(self, trial: Trial, key: str, node: object, weights: Sequence[float]) -> None:
        """Rolls on either side of each point at which a graph changes from one edge to the next."""
        if self._is_new((node, bool(trial.repeats))):
            total = sum(weights)
            step = min(_ROLL_STEP, min(weights) / total / 3)
            self._add(trial, key, [at / total + side for at in accumulate(weights[:-1]) for side in (-step, step)])

    def _surround(self, trial: Trial, tests: Iterable[Comparing], made: Mapping[str, Any]) -> None:
        for _, key, value, other in tests:
            self._add(trial, key, (new for new in _around(made[key], value, other) if new != made[key]))

    def _add(self, trial: Trial, key: str, values: Iterable[Any]) -> None:
        self._waiting += filter(self._is_new, (trial.fixing(key, value) for value in values))

    def _is_new(self, item: object) -> bool:
        known = len(self._seen)
        self._seen.add(item)
        return len(self._seen) > known


def _around(drawn: Any, value: Any, other: Any) -> list[Any]:
    """What to draw in its place, so that the `value` that comes of it is equal to `other`, or nearly."""
    if type(drawn) in (int, float) and type(value) in (int, float) and type(other) in (int, float):
        if not abs(at := drawn + other - value) < 2**30:
            return []
        if type(drawn) is int or type(value) is int:
            return [math.floor(at) + step for step in (-1, 0, 1)]
        near = max(_FLOAT_STEP, abs(at) / 10**5)
        return [at - near, at, at + near] + [at + 1] * float(at).is_integer()
    if isinstance(drawn, str) and isinstance(other, str):
        return [other, "other"]
    if isinstance(other, GameObject) and not isinstance(other, Instance):
        return [other.name, True] if drawn is None or isinstance(drawn, GameObject) else []
    return [_opposite(drawn)]


def _opposite(drawn: Any) -> Any:
    """In truth. For an object, True draws a new one."""
    if isinstance(drawn, str):
        return "" if drawn else "other"
    return (not drawn) if drawn is None or isinstance(drawn, int | float) else None
