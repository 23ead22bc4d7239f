"""Finds every state that a play can get to, as a set of them for each location."""

from collections import defaultdict
from dataclasses import dataclass, field
from heapq import heappop, heappush

import networkx as nx

from ..model.flow import Location, Pass, Question, Stop, Store, Test
from ..model.liveness import Liveness
from ..model.machine import FAULT, Machine
from ..outcome import Outcome
from .sets import Space, States


@dataclass(eq=False)
class Point:
    """What is known of one location. No point is at a Pass."""

    location: Location
    rank: tuple[int, ...]
    live: int
    reached: States
    waiting: States  # to go on from here
    lost: States  # not followed, since a flag has no room for another value
    # The states at each point that lead here, by the code that they store on the way.
    inflow: "dict[Point, dict[int | None, States]]" = field(default_factory=lambda: defaultdict(dict))
    arms: "dict[int, tuple[Point, States]]" = field(default_factory=dict)  # where each leads, and who has taken it

    @property
    def step(self) -> int:
        return self.location[-1]


class Reach:
    """Not breadth first: the states within some number of answers are an irregular set, with a far larger diagram.

    Each arm is given all that the arms before it have brought back, so a hub of any size is done in a few laps.
    """

    def __init__(self, machine: Machine, liveness: Liveness, space: Space, outcome: Outcome) -> None:
        self.machine, self.steps, self.liveness, self.space = machine, machine.steps, liveness, space
        self.outcome = outcome
        self.points: dict[Location, Point] = {}
        self._aliases: dict[Location, Point] = {}
        self._chapters, self._ranks = _order(machine)
        self._running: list[tuple[tuple[int, ...], Location]] = []
        self._asking: list[tuple[int, int, tuple[int, ...], Location]] = []  # by chapter, lap and rank
        self._turn: tuple[int, int, tuple[int, ...]] = (0, 0, ())

    def follow_plays(self) -> None:
        """Raises Exhausted."""
        start = self.point((0,))
        self._arrive(start, self.space.at_the_start(start.live))
        self._run()
        while self._asking:
            chapter, lap, rank, location = heappop(self._asking)
            self._turn = chapter, lap, rank
            self._ask(self.points[location])

    def close(self) -> None:
        """The points lead to each other, and would hold the diagrams until the collector came by."""
        for point in self.points.values():
            point.__dict__.clear()

    def point(self, location: Location) -> Point:
        if location not in self._aliases:
            *calls, at = location
            while type(step := self.steps[at]) is Pass:
                self.outcome.reached.add(at)
                at = step.next
            self.outcome.reached.add(at)
            if (real := (*calls, at)) not in self.points:
                self.space.check_depth(live := self.liveness.at(real))
                rank, nothing = tuple(self._ranks[each] for each in real), self.space.nothing
                self.points[real] = Point(real, rank, live, nothing, nothing, nothing)
            self._aliases[location] = self.points[real]
        return self._aliases[location]

    def slot_stored_at(self, point: Point) -> int:
        step = self.steps[point.step]
        assert type(step) is Store
        return self.machine.store(step.operation).writes

    def _ask(self, point: Point) -> None:
        """Its `waiting` stays as it is meanwhile, which keeps it out of the queue."""
        question, asked = self.steps[point.step], None
        assert type(question) is Question
        while asked != point.reached:
            asked = point.reached
            for number, arm in enumerate(question.arms):
                states = point.waiting if arm.guard is None else self.space.split(arm.guard, point.waiting)[0]
                taken = point.arms[number][1] if number in point.arms else self.space.nothing
                if target := self._move(point, states & ~taken, (*point.location[:-1], arm.next)):
                    point.arms[number] = target, taken | states
                    self._run()
        point.waiting = self.space.nothing

    def _run(self) -> None:
        """Until every play has come to a question or a stop."""
        while self._running:
            self.space.check()
            point = self.points[heappop(self._running)[1]]
            step, calls = self.steps[point.step], point.location[:-1]
            states, point.waiting = point.waiting, self.space.nothing
            if type(step) is Test:
                true, false, fault = self.space.split(step.condition, states)
                self._move(point, true, (*calls, step.then))
                self._move(point, false, (*calls, step.otherwise))
                self._move(point, fault, (step.fault,))
            elif type(step) is Store:
                self._store(point, step, states)
            elif type(step) is not Stop:
                self._move(point, states, self.machine.flow.after(point.location))

    def _store(self, point: Point, step: Store, states: States) -> None:
        slot, following = self.slot_stored_at(point), (*point.location[:-1], step.next)
        is_kept = self.liveness.at(following) >> slot & 1
        if not is_kept and point.step not in self.machine.risky:
            self._move(point, states, following)
            return
        for code, part in self.space.by_stored_code(step.operation, states):
            if code == FAULT or not is_kept:
                self._move(point, part, (step.fault,) if code == FAULT else following)
            elif self.space.has_room(slot, code):
                self._move(point, part, following, code)
            else:
                self.space.crowded.add(slot)
                self.outcome.unbounded.add(self.machine.domains[slot].flag)
                point.lost |= part

    def _move(self, source: Point, states: States, location: Location, stored: int | None = None) -> Point | None:
        if not states.satisfiable():
            return None
        target = self.point(location)
        inflow = target.inflow[source]
        inflow[stored] = inflow[stored] | states if stored in inflow else states
        overwritten = 0 if stored is None else 1 << self.slot_stored_at(source)
        if dead := source.live & (overwritten | ~target.live):
            states = states.exists(self.space.variables(dead))
        if stored is not None:
            states &= self.space.holding(self.slot_stored_at(source), stored)
        self._arrive(target, states)
        return target

    def _arrive(self, point: Point, states: States) -> None:
        if (new := states & ~point.reached).satisfiable():
            if not point.waiting.satisfiable():
                self._enqueue(point)
            point.reached |= new
            point.waiting |= new

    def _enqueue(self, point: Point) -> None:
        if type(self.steps[point.step]) is Question:
            chapter, (_, lap, rank) = self._chapters[point.location[0]], self._turn
            lap = lap + (point.rank < rank) if chapter == self._turn[0] else 0
            heappush(self._asking, (chapter, lap, point.rank, point.location))
        else:
            heappush(self._running, (point.rank, point.location))


def _order(machine: Machine) -> tuple[dict[int, int], dict[int, int]]:
    """Each step's chapter, which is its strongly connected component in topological order; and its rank."""
    graph = machine.graph
    components = nx.condensation(graph)
    order = {component: at for at, component in enumerate(nx.topological_sort(components))}
    chapters = {step: order[component] for step, component in components.graph["mapping"].items()}
    return chapters, {step: -at for at, step in enumerate(nx.dfs_postorder_nodes(graph))}  # reverse postorder
