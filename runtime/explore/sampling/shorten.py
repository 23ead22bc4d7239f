"""Cuts the detours out of a path that was found by playing."""

from collections.abc import Callable

from ..model.flow import Answer
from .plays import Plays, State

Arrives = Callable[[State, list[int]], bool]  # given the state after the last answer, and the steps on the way to it


def shorten(plays: Plays, answers: list[Answer], arrives: Arrives) -> None:
    """Changes `answers` in place, and leaves them valid if it raises Exhausted. The last one stays."""
    _drop_circles(plays, answers)
    while _drop_detours(plays, answers, arrives):
        pass


def _drop_circles(plays: Plays, answers: list[Answer]) -> None:
    keys = [plays.key(state) for state in plays.along(answers[:-1])]
    last, kept, at = {key: at for at, key in enumerate(keys)}, [], 0
    while at < len(answers):
        kept.append(answers[at := last[keys[at]]])
        at += 1
    answers[:] = kept


def _drop_detours(plays: Plays, answers: list[Answer], arrives: Arrives) -> bool:
    """From the end, since what follows a cut must be played again, and is by then short."""
    states, length = plays.along(answers[:-1]), len(answers)
    end, reach = length - 1, 1
    while end > 0:
        starts = [at for at in range(end) if states[at].location == states[end].location][-reach:]
        if starts and _still_arrives(plays, states[starts[0]], answers[end:], arrives):
            del answers[starts[0] : end]
            end, reach = starts[0], 2 * len(starts)
        elif len(starts) > 1:
            reach = 1
        else:
            end, reach = end - 1, 1
    return len(answers) < length


def _still_arrives(plays: Plays, state: State, answers: list[Answer], arrives: Arrives) -> bool:
    trail: list[int] = []
    for question, arm in answers:
        if state.location[-1] != question or not plays.is_open(state, arm):
            return False
        state = plays.answer(state, arm, trail := [])
    return arrives(state, trail)
