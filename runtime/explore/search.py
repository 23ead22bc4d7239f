"""Runs the searches within one budget: first the exhaustive one, and the steered one if that does not finish."""

from contextlib import suppress
from functools import partial

from .budget import Budget, Exhausted
from .exhaustive import search_exhaustively
from .flow import Answer
from .liveness import Liveness
from .machine import Machine
from .outcome import Outcome
from .plays import Plays, State
from .shorten import Arrives, shorten
from .steered import Steering

_STEERED = 0.85  # the share of the time that is spent when only the paths are left to shorten


def search(machine: Machine, budget: Budget, outcome: Outcome) -> None:
    """Fills in `outcome` as it goes, so that it can be watched."""
    plays = Plays(machine, Liveness(machine), budget)
    search_exhaustively(plays, outcome)
    if outcome.is_complete:
        return
    with suppress(Exhausted):
        budget.allow(_STEERED, 0.95)
        Steering(plays, outcome).search()
    jobs: list[tuple[list[Answer], Arrives]] = [
        (path.answers, partial(_passes, at)) for at, path in outcome.paths.items() if not path.is_shortest
    ]
    jobs += ((lock.path.answers, lambda state, _: plays.is_locked(state)) for lock in outcome.softlocks.values())
    with suppress(Exhausted):
        budget.allow(1, 1)
        for answers, arrives in sorted(jobs, key=lambda job: len(job[0])):
            shorten(plays, answers, arrives)


def _passes(step: int, state: State, trail: list[int]) -> bool:
    return step in trail
