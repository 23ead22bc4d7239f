"""The lines and options that no play has shown, grouped by the shut way that they lie behind."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ...middle.graph import core, ir
from ...middle.graph.expressions import Condition
from ...middle.graph.ir import Graph
from ...middle.graph.spelling import literal_text
from ...middle.rich.model import is_generated
from ..step.state import Position
from .model.flow import Call, Pass, Question, Shown, Test, successors
from .model.machine import Machine
from .model.values import Value, flags_in
from .outcome import Outcome

_MAX_LISTED = 4  # values of a flag, and flags


class Unshown(NamedTuple):
    items: list[Shown]
    cause: str


def showable(graphs: Iterable[Graph]) -> Iterator[Shown]:
    for graph in graphs:
        for node, at, step in ir.steps(graph):
            if step["op"] == core.SAY:
                yield Shown(Position(graph["id"], node, at))
            elif step["op"] == core.CHOICE:
                options = range(len(step["args"]["options"]))
                yield from (Shown(Position(graph["id"], node, at), option) for option in options)


def shown_at(machine: Machine, steps: Iterable[int]) -> Iterator[Shown]:
    return (step.shown for at in steps if type(step := machine.steps[at]) is Pass and step.shown)


def group_unshown(items: list[Shown], machine: Machine, outcome: Outcome) -> list[Unshown]:
    """After a complete search."""
    left, visited, groups = dict.fromkeys(items, True), set(outcome.reached), []
    for at in sorted(outcome.reached):
        for way, first in enumerate(successors(machine.steps[at])):
            if behind := [item for item in shown_at(machine, _walk(machine, first, visited)) if left.pop(item, False)]:
                groups.append(Unshown(behind, _cause(machine, outcome, at, way)))
    by_node = groupby(left, key=lambda item: item.position.place)
    return groups + [Unshown([*in_node], "nothing leads there from the start") for _, in_node in by_node]


def _walk(machine: Machine, first: int, visited: set[int]) -> Iterator[int]:
    pending = [first]
    while pending:
        if (at := pending.pop()) not in visited:
            visited.add(at)
            yield at
            pending += reversed(successors(machine.steps[at]))


def _cause(machine: Machine, outcome: Outcome, at: int, way: int) -> str:
    step = machine.steps[at]
    if isinstance(step, Call):
        return "the call before it never returns"
    guard: Condition | None = None
    if isinstance(step, Test | Question):
        guard = step.condition if isinstance(step, Test) else step.arms[way].guard
    if guard is None or at not in outcome.values:
        return "no play gets past what comes before it"
    facts = [fact for flag in flags_in(guard) if (fact := _fact(flag, outcome.values[at].get(flag, [None])))]
    if facts:
        return f"where the way to it is decided, {' and '.join(facts[:_MAX_LISTED])}"
    return "where the way to it is decided, the flags never allow it"


def _fact(flag: str, classes: list[set[Value] | None]) -> str:
    """What a flag can be, unless that is anything."""
    if None in classes or is_generated(flag):
        return ""
    values = [*{literal_text(value): value for members in classes for value in members or ()}.values()]
    words, name = sorted(map(literal_text, values)), flag.partition(":")[2]
    numbers = sorted(value for value in values if value is not None and not isinstance(value, bool | str))
    is_exact = all(len(members or ()) == 1 for members in classes)  # or some of these may never get there
    if len(numbers) == len(values) > 1 + is_exact:
        return f"{name} is at least {literal_text(numbers[0])} and at most {literal_text(numbers[-1])}"
    if not is_exact or len(words) > _MAX_LISTED or words == ["false", "true"]:
        return ""
    return f"{name} is {'always' if len(words) == 1 else 'only ever'} {' or '.join(words)}"
