"""Which flags can still be read at each location. A set of slots is an int, with a bit for each."""

from collections import deque
from collections.abc import Iterable, Iterator

import networkx as nx

from .flow import Call, Location, Restart, Return, Store, formulas, successors
from .machine import Machine

_ALL = -1


class Liveness:
    """Each step has a summary of the way from it to its `return`, so what is live depends on who has called."""

    def __init__(self, machine: Machine) -> None:
        self._machine, steps = machine, machine.steps
        self._read = [0] * len(steps)  # before being written
        self._kept = [0] * len(steps)  # not written on some way
        effects = {at: self._effect(at) for at in nx.dfs_postorder_nodes(machine.graph, 0)}
        pending, queued = deque(effects), set(effects)
        while pending:
            queued.remove(at := pending.popleft())
            summary = self._summary(at, *effects[at])
            if summary != (self._read[at], self._kept[at]):
                self._read[at], self._kept[at] = summary
                earlier = [each for each in machine.graph.predecessors(at) if each in effects and each not in queued]
                pending += earlier
                queued.update(earlier)

    def at(self, location: Location) -> int:
        live = 0
        for call in location[:-1]:
            following = successors(self._machine.steps[call])[-1]
            live = self._read[following] | self._kept[following] & live
        return self._read[location[-1]] | self._kept[location[-1]] & live

    def _effect(self, at: int) -> tuple[int, int]:
        """What the step reads and overwrites. A counter that only feeds itself is not read."""
        step = self._machine.steps[at]
        if not isinstance(step, Store):
            return mask(slot for formula in formulas(step) for slot in self._machine.reads(formula)), 0
        rule = self._machine.store(step.operation)
        reads, own = mask(rule.reads), 1 << rule.writes
        return reads if at in self._machine.risky else reads & ~own, own & ~reads

    def _summary(self, at: int, reads: int, overwrites: int) -> tuple[int, int]:
        step = self._machine.steps[at]
        if isinstance(step, Call):
            through = self._kept[step.callee]
            return self._read[step.callee] | through & self._read[step.next], through & self._kept[step.next]
        if isinstance(step, Return | Restart):
            return self._read[step.next], _ALL if isinstance(step, Return) else 0
        read = kept = 0
        for following in successors(step):
            read, kept = read | self._read[following], kept | self._kept[following]
        return reads | read & ~overwrites, kept & ~overwrites


def mask(slots: Iterable[int]) -> int:
    return sum(1 << slot for slot in set(slots))


def slots_in(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
