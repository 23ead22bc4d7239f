"""Looks back over all the states that can be reached: for the shortest paths, and for the states that cannot end."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from heapq import heappop, heappush

from ..budget import Exhausted
from ..model.flow import Answer, Location, Question, Stop, Test, formulas, successors
from ..model.machine import Machine
from ..outcome import Outcome, Path, Softlock
from ..sampling.plays import Plays, State
from .reach import Point, Reach
from .sets import Space, States
from .slicing import slice_flow

# The shares of the time and the memory after which the steered search takes over.
_FORWARD = 0.6, 0.75
_BACKWARD = 0.8, 0.75

_Sets = dict[Point, States]


def search_exhaustively(whole: Plays, outcome: Outcome) -> None:
    """Leaves out what only leads to the lines that `outcome` has already."""
    budget = whole.budget
    try:
        budget.allow(*_FORWARD)
        plays = Plays(Machine(slice_flow(whole.machine, outcome.reached, budget)), budget)
        with (
            closing(Space(plays.machine, budget)) as space,
            closing(Reach(plays.machine, plays.liveness, space, outcome)) as reach,
        ):
            reach.follow_plays()
            budget.allow(*_BACKWARD)
            review = _Review(reach, plays, whole.patient())
            review.find_paths()
            review.find_softlocks()
            review.note_shut_ways()
    except Exhausted as stop:
        outcome.ran_out_of = str(stop)
    except MemoryError:  # the table of diagrams is full
        outcome.ran_out_of = "memory"


class _Review:
    def __init__(self, reach: Reach, plays: Plays, whole: Plays) -> None:
        self.whole = whole
        self.reach, self.plays, self.space, self.outcome = reach, plays, reach.space, reach.outcome
        self.steps, self.points = plays.steps, reach.points.values()

    def find_paths(self) -> None:
        targets: dict[int, _Sets] = defaultdict(dict)
        for point in self.points:
            if self.plays.machine.flow.needs_a_path(point.step):
                targets[point.step][point] = point.reached
        self.plays.start(prologue := list[int]())
        for step, sets in targets.items():
            answers: list[Answer] = []
            if (known := self.outcome.paths.get(step)) and known.is_shortest:
                continue
            if step not in prologue:
                answers, state = self._approach(sets)
                answers.append(next(answer for answer, _, trail in self.plays.ways(state) if step in trail))
            if self.outcome.is_complete or not known or len(answers) < len(known.answers):
                self.outcome.paths[step] = self._path(answers)

    def find_softlocks(self) -> None:
        """A play that runs straight into a fault is left to that fault's finding."""
        stops = {point: step for point in self.points if type(step := self.steps[point.step]) is Stop}
        hopes = {point: point.lost for point in self.points}
        hopes |= {point: point.reached for point, stop in stops.items() if stop.is_ending}
        may_end, stopping = self._sets(), self._sets()
        for _ in self._walk_back(hopes, may_end):
            pass
        next(self._walk_back({point: point.reached for point in stops}, stopping), None)
        locked = {
            point: point.reached & ~may_end[point] & ~(self.space.nothing if point.arms else stopping[point])
            for point in self.points
        }
        if self.outcome.is_complete:
            self.outcome.softlocks.clear()  # a play can notice a softlock later than it begins
        start = self.reach.point((0,))
        if (locked[start] & self.space.at_the_start(start.live)).satisfiable():
            self.outcome.softlocks[None] = Softlock(Path([], is_shortest=True))
        fatal: dict[int, dict[tuple[Point, int], States]] = defaultdict(dict)
        for point in self.points:
            for arm, (target, taken) in point.arms.items():
                if (states := taken & may_end[point] & locked[target]).satisfiable():
                    fatal[point.step][point, arm] = states
        for question, ways in fatal.items():
            self.outcome.softlocks[question] = self._softlock(question, ways)

    def _softlock(self, question: int, fatal: dict[tuple[Point, int], States]) -> Softlock:
        sets = self._sets()
        for (point, _), states in fatal.items():
            sets[point] |= states
        answers, state = self._approach(sets)
        arm = next(arm for (point, arm), states in fatal.items() if self._has({point: states}, state))
        return Softlock(
            self._path([*answers, Answer(question, arm)]), has_other_arms=len({arm for _, arm in fatal}) > 1
        )

    def _path(self, answers: list[Answer]) -> Path:
        """Where slicing has left one arm to stand for all, the whole story may have only another open."""
        if not answers:
            return Path([], is_shortest=True)
        state = self.whole.start([])
        for at, (question, arm) in enumerate(answers):
            answers[at] = Answer(question, arm if self.whole.is_open(state, arm) else self.whole.arms(state)[0])
            if at + 1 < len(answers):
                state = self.whole.answer(state, answers[at].arm, [])
        return Path(answers, self.outcome.is_complete)

    def note_shut_ways(self) -> None:
        for point in self.points:
            step = self.steps[point.step]
            if type(step) in (Test, Question) and not self.outcome.reached.issuperset(successors(step)):
                values = self.outcome.values.setdefault(point.step, {})
                for slot in {slot for formula in formulas(step) for slot in self.plays.machine.reads(formula)}:
                    domain = self.plays.machine.domains[slot]
                    classes = (domain.members(code) for code, _ in self.space.by_code(point.reached, slot))
                    values.setdefault(domain.flag, []).extend(classes)

    def _sets(self) -> _Sets:
        return defaultdict(lambda: self.space.nothing)

    def _has(self, sets: _Sets, state: State) -> bool:
        point = self.reach.points.get(state.location)
        return point in sets and self.space.has(sets[point], point.live, state.codes)

    def _approach(self, targets: _Sets) -> tuple[list[Answer], State]:
        """The fewest answers that bring a play to the last question before those, or to one that is among them."""
        state, layers, answers = self.plays.start([]), [], []
        for layer in self._walk_back(targets, self._sets()):
            if self._has(layer, state):
                break
            layers.append(layer)
        for layer in reversed(layers):
            answer, state, _ = next(way for way in self.plays.ways(state) if self._has(layer, way[1]))
            answers.append(answer)
        return answers, state

    def _walk_back(self, targets: _Sets, found: _Sets) -> Iterator[_Sets]:
        """Adds to `found` the states that lead to those, and yields the questions among them, nearest first."""
        fresh: dict[Location, States] = {}
        queue: list[tuple[list[int], Location]] = []
        layer = self._sets()

        def add(point: Point, states: States) -> None:
            if (new := states & ~found[point]).satisfiable():
                found[point] |= new
                if point.arms:
                    layer[point] |= new
                elif point.location in fresh:
                    fresh[point.location] |= new
                else:
                    fresh[point.location] = new
                    heappush(queue, ([-rank for rank in point.rank], point.location))

        for point, states in targets.items():
            add(point, states)
        while queue or layer:
            while queue:
                location = heappop(queue)[1]
                for source, states in self._before(self.reach.points[location], fresh.pop(location)):
                    add(source, states)
            yield layer
            questions, layer = layer, self._sets()
            for question in questions.items():
                for source, states in self._before(*question):
                    add(source, states)

    def _before(self, point: Point, states: States) -> Iterator[tuple[Point, States]]:
        """Those that become these in one step."""
        self.space.check()
        for source, inflow in point.inflow.items():
            if None in inflow:
                yield source, inflow[None] & states
                continue
            slot = self.reach.slot_stored_at(source)
            for code, part in self.space.by_code(states, slot):
                if code in inflow:
                    yield source, inflow[code] & part.exists(self.space.variables(1 << slot))
