"""Runs the searches within one budget."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from .budget import Budget, Exhausted
from .model.flow import Answer
from .model.machine import Machine
from .outcome import Outcome
from .sampling.plays import Plays, State
from .sampling.shorten import Arrives, shorten
from .sampling.steered import Steering
from .symbolic.exhaustive import search_exhaustively

_MAX_LAPS = 128  # without a question; past that, a play is left to the exhaustive search

# In answers without anything new.
_SCOUTING_PATIENCE = 10_000
_PATIENCE_AFTER_ALL = 50_000  # every line has been seen, but there may be faults and softlocks left


def search(machine: Machine, budget: Budget, outcome: Outcome) -> Plays:
    """Fills in `outcome` as it goes, so that it can be watched. Returns the means to play its paths."""
    plays = Plays(machine, budget, _MAX_LAPS)
    steering = Steering(plays, outcome)

    def within(time_share: float, memory_share: float, phase: Callable[[], None]) -> None:
        budget.allow(time_share, memory_share)
        with suppress(Exhausted):
            phase()

    # The more lines these first plays show, the fewer flags the exhaustive search has to follow.
    within(0.2, 0.25, partial(steering.search, _SCOUTING_PATIENCE, 0))
    search_exhaustively(plays, outcome)
    if not outcome.is_complete:
        within(0.9, 0.95, partial(steering.search, math.inf, _PATIENCE_AFTER_ALL))
        within(1, 1, partial(_shorten_paths, plays, outcome))
    budget.allow(math.inf, math.inf)
    return plays


def _shorten_paths(plays: Plays, outcome: Outcome) -> None:
    jobs: list[tuple[list[Answer], Arrives]] = [
        (path.answers, partial(_passes, at)) for at, path in outcome.paths.items() if not path.is_shortest
    ]
    jobs += ((lock.path.answers, lambda state, _: plays.is_locked(state)) for lock in outcome.softlocks.values())
    for answers, arrives in sorted(jobs, key=lambda job: len(job[0])):
        shorten(plays, answers, arrives)


def _passes(step: int, state: State, trail: list[int]) -> bool:
    return step in trail
