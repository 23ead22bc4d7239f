"""A story as the searches see it: numbered steps that test flags, change them, call and ask."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import networkx as nx

from ....middle.graph.expressions import Assignment, Condition
from ....middle.graph.ir import FlagValue, Json
from ...step.state import Position

Operation: TypeAlias = Json | Assignment


class Shown(NamedTuple):
    """A line, or an option of the choice at that position."""

    position: Position
    option: int | None = None


class Goal(NamedTuple):
    """A node to come to, as `graph#node`; or a flag, and how it is to compare with a value."""

    name: str
    value: FlagValue | None = None
    op: str = "eq"


class Pass(NamedTuple):
    next: int
    shown: Shown | None = None


class Checkpoint(NamedTuple):
    """A Pass that no search skips: it meets a goal, or is on a loop with no other step."""

    next: int
    goal: Goal | None = None


class Test(NamedTuple):
    condition: Condition
    then: int
    otherwise: int
    fault: int


class Store(NamedTuple):
    operation: Operation
    next: int
    fault: int


class Call(NamedTuple):
    callee: int
    next: int


class Return(NamedTuple):
    next: int  # if there is no caller


class Restart(NamedTuple):
    """The end of `init`, which forgets the callers."""

    next: int


class Arm(NamedTuple):
    guard: Condition | None  # it cannot fault
    next: int
    edge: int | None  # in the graph's `edges`; None for an option that continues
    is_listed: Condition | None  # and so has a number: while it is open or greyed


class Question(NamedTuple):
    """A choice or a draw. At least one arm is open."""

    arms: list[Arm]
    position: Position
    is_draw: bool


class Stop(NamedTuple):
    position: Position
    is_ending: bool  # or a fault


Step: TypeAlias = Pass | Checkpoint | Test | Store | Call | Return | Restart | Question | Stop
Location: TypeAlias = tuple[int, ...]  # the calls that are open, outermost first, and then the next step


class Answer(NamedTuple):
    question: int
    arm: int


@dataclass
class Flow:
    """It starts at step 0. An edge that is `once` has a flag of its own."""

    steps: list[Step] = field(default_factory=list)
    starting_values: dict[str, FlagValue] = field(default_factory=dict)
    positions: dict[int, Position] = field(default_factory=dict)  # of the steps that begin an instruction

    def after(self, location: Location) -> Location:
        """For a step that neither reads nor changes a flag."""
        step = self.steps[location[-1]]
        if type(step) is Call:
            return (*location, step.callee)
        if type(step) is Return and len(location) > 1:
            call = self.steps[location[-2]]
            assert type(call) is Call
            return (*location[:-2], call.next)
        assert isinstance(step, Pass | Checkpoint | Return | Restart)
        return (step.next,) if type(step) is Restart else (*location[:-1], step.next)

    def graph(self) -> "nx.DiGraph[int]":
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(self.steps)))
        graph.add_edges_from((at, following) for at, step in enumerate(self.steps) for following in successors(step))
        return graph

    def needs_a_path(self, number: int) -> bool:
        step = self.steps[number]
        return type(step) is Stop or (type(step) is Checkpoint and step.goal is not None)


def successors(step: Step) -> list[int]:
    """Without faults. A call leads both into its callee and past it."""
    if isinstance(step, Test):
        return [step.then, step.otherwise]
    if isinstance(step, Call):
        return [step.callee, step.next]
    if isinstance(step, Question):
        return [arm.next for arm in step.arms]
    return [] if isinstance(step, Stop) else [step.next]


def formulas(step: Step) -> Iterator[Condition | Operation]:
    """All that it works out from flags."""
    if isinstance(step, Test):
        yield step.condition
    elif isinstance(step, Store):
        yield step.operation
    elif isinstance(step, Question):
        yield from (arm.guard for arm in step.arms if arm.guard is not None)
