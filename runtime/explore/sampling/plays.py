"""One play at a time, from question to question."""

import sys
from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from ..budget import Budget
from ..model.flow import Answer, Location, Pass, Question, Stop, Store, Test
from ..model.liveness import Liveness, slots_in
from ..model.machine import FAULT, Machine, Rule

_LAP = 1024  # steps without a question
_MAX_PROBED = 1500  # answers, to show that a state has no way to an ending


class State(NamedTuple):
    """At a question or a stop; or anywhere, if the play has gone on too long without coming to one."""

    location: Location
    codes: list[int]
    goes_round: bool = False  # for ever, and without a question


class Plays:
    def __init__(self, machine: Machine, budget: Budget, most_laps: int = sys.maxsize) -> None:
        self._most_laps = most_laps
        self.machine, self.steps, self.liveness, self.budget = machine, machine.steps, Liveness(machine), budget
        self._rules: dict[int, Rule] = {}
        self._guards: dict[int, list[Rule | None]] = {}
        self._live: dict[Location, list[int]] = {}
        for at, step in enumerate(self.steps):
            if type(step) is Test:
                self._rules[at] = machine.test(step.condition)
            elif type(step) is Store:
                self._rules[at] = machine.store(step.operation)
            elif type(step) is Question:
                self._guards[at] = [None if arm.guard is None else machine.test(arm.guard) for arm in step.arms]

    def patient(self) -> "Plays":
        """For plays that are known to arrive."""
        plays = copy(self)
        plays._most_laps = sys.maxsize
        return plays

    def start(self, trail: list[int]) -> State:
        return self._run((0,), [0] * len(self.machine.domains), trail)

    def arms(self, state: State) -> list[int]:
        """Those that are open. A state that is not at a question has none."""
        guards = enumerate(self._guards.get(state.location[-1], ()))
        return [arm for arm, guard in guards if guard is None or guard.outcome(state.codes)]

    def is_open(self, state: State, arm: int) -> bool:
        guard = self._guards[state.location[-1]][arm]
        return guard is None or bool(guard.outcome(state.codes))

    def answer(self, state: State, arm: int, trail: list[int]) -> State:
        """Adds the steps on the way to `trail`. Raises Exhausted."""
        self.budget.check()
        question = self.steps[state.location[-1]]
        assert type(question) is Question
        return self._run((*state.location[:-1], question.arms[arm].next), state.codes.copy(), trail)

    def along(self, answers: list[Answer]) -> list[State]:
        """The start, and the state after each."""
        states = [self.start([])]
        for answer in answers:
            states.append(self.answer(states[-1], answer.arm, []))
        return states

    def ways(self, state: State) -> Iterator[tuple[Answer, State, list[int]]]:
        """Each open answer, with where it leads and the steps on the way."""
        for arm in self.arms(state):
            trail: list[int] = []
            yield Answer(state.location[-1], arm), self.answer(state, arm, trail), trail

    def key(self, state: State) -> tuple[object, ...]:
        """The same for states that differ only in flags which nothing can read any more."""
        if state.location not in self._live:
            self._live[state.location] = [*slots_in(self.liveness.at(state.location))]
        return state.location, *map(state.codes.__getitem__, self._live[state.location])

    def is_locked(self, state: State) -> bool:
        """True only where every play from it has been followed, and none ends."""
        if type(self.steps[state.location[-1]]) is Stop:
            return False  # a fault is a finding of its own
        seen, pending, answers = set(), deque([state]), 0
        while pending:
            step = self.steps[(state := pending.popleft()).location[-1]]
            if (step.is_ending if type(step) is Stop else type(step) is not Question and not state.goes_round) or (
                answers > _MAX_PROBED
            ):
                return False
            for _, following, _ in self.ways(state):
                answers += 1
                if (key := self.key(following)) not in seen:
                    seen.add(key)
                    (pending.append if self.arms(following) else pending.appendleft)(following)
        return True

    def _run(self, location: Location, codes: list[int], trail: list[int]) -> State:
        """Notices a circle by Brent's method: a play is compared with what it was after 1, 2, 4, 8… laps."""
        steps, rules, calls, at = self.steps, self._rules, location[:-1], location[-1]
        mark, marked = -1, None
        for lap in range(1, self._most_laps + 1):
            for _ in range(_LAP):
                trail.append(at)
                step = steps[at]
                if type(step) is Pass:
                    at = step.next
                elif type(step) is Store:
                    if (code := rules[at].outcome(codes)) == FAULT:
                        at = step.fault
                    else:
                        codes[rules[at].writes], at = code, step.next
                elif type(step) is Test:
                    truth = rules[at].outcome(codes)
                    at = step.fault if truth == FAULT else step.then if truth else step.otherwise
                elif type(step) is Question or type(step) is Stop:
                    return State((*calls, at), codes)
                else:
                    location = self.machine.flow.after((*calls, at))
                    calls, at = location[:-1], location[-1]
                if at == mark and self.key(State((*calls, at), codes)) == marked:
                    return State((*calls, at), codes, goes_round=True)
            self.budget.check()
            if lap.bit_count() == 1:
                mark, marked = at, self.key(State((*calls, at), codes))
        if type(steps[at]) in (Question, Stop):
            trail.append(at)
        return State((*calls, at), codes)
