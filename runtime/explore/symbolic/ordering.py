"""A diagram is small only if flags that go together stand together, such as an option's `once` and what it sets."""

from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from statistics import fmean

import networkx as nx

from ..model.flow import Call, Checkpoint, Pass, Question, Store, Test
from ..model.machine import Machine

_LARGEST_GROUP = 8
_MAX_RUN_STEPS = 64  # steps
_ROUNDS = 20


def order_slots(machine: Machine) -> list[int]:
    """As the story changes them, and then by the FORCE heuristic: each moves to the middle of its groups."""
    steps = (machine.steps[at] for at in nx.dfs_preorder_nodes(machine.graph, 0))
    played = dropwhile(lambda step: not isinstance(step, Question), steps)  # `init` sets flags in any order
    written = (machine.store(step.operation).writes for step in played if isinstance(step, Store))
    order = list(dict.fromkeys([*written, *range(len(machine.domains))]))
    groups = {frozenset(group) for at in range(len(machine.steps)) for group in _groups(machine, at)}
    uses = Counter(slot for group in groups for slot in group)
    # A flag that goes with everything, such as the hour, would pull everything into one heap.
    groups = {frozenset(slot for slot in group if uses[slot] <= _LARGEST_GROUP) for group in groups}
    for _ in range(_ROUNDS):
        places = {slot: place for place, slot in enumerate(order)}
        pulls: dict[int, list[float]] = {slot: [] for slot in order}
        for group in (group for group in groups if len(group) > 1):
            middle = fmean(map(places.__getitem__, group))
            for slot in group:
                pulls[slot].append(middle)
        order = sorted(order, key={slot: fmean(pulls[slot] or [places[slot]]) for slot in order}.__getitem__)
    return order


def _groups(machine: Machine, at: int) -> Iterator[set[int]]:
    """What one store reads and writes; and what a branch tests, with what is written right after it."""
    step, branches = machine.steps[at], []
    if isinstance(step, Store):
        rule = machine.store(step.operation)
        yield {rule.writes, *rule.reads[:_LARGEST_GROUP]}
    elif isinstance(step, Test):
        branches = [(step.condition, step.then), (step.condition, step.otherwise)]
    elif isinstance(step, Question):
        branches = [(arm.guard or {}, arm.next) for arm in step.arms]
    for guard, following in branches:
        group = set(machine.reads(guard))
        for _ in range(_MAX_RUN_STEPS):
            step = machine.steps[following]
            if len(group) >= _LARGEST_GROUP or not isinstance(step, Pass | Checkpoint | Store | Call):
                break
            if isinstance(step, Store):
                group.add(machine.store(step.operation).writes)
            following = step.callee if isinstance(step, Call) else step.next
        if len(group) <= _LARGEST_GROUP:
            yield group
