"""Takes out of a Flow whatever only chooses among lines that have already been seen.

Most of a story's states come from such flags: the turn of a variation, a first visit, a question that has been asked.
"""

from collections.abc import Set

import networkx as nx

from ....middle.digraphs import reachable_from
from ..budget import Budget
from ..model.flow import Arm, Call, Flow, Pass, Question, Return, Store, Test, formulas
from ..model.machine import Machine

_NEVER: dict[str, list[object]] = {"any": []}


def slice_flow(machine: Machine, seen: Set[int], budget: Budget) -> Flow:
    """Its steps and arms keep their numbers. Raises Exhausted."""
    silent = nx.subgraph_view(machine.graph, filter_edge=lambda at, _: type(machine.steps[at]) is not Question)
    order = list(nx.dfs_postorder_nodes(silent))
    sources: nx.DiGraph[int] = nx.DiGraph()
    sources.add_nodes_from(range(len(machine.domains)))
    for rule in (machine.store(step.operation) for step in machine.steps if type(step) is Store):
        sources.add_edges_from((rule.writes, slot) for slot in rule.reads)
    needed: set[int] = set()
    while True:
        budget.check()
        flow = _without_flavour(machine, _joins(machine, order, seen, needed))
        deciding = (step for at, step in enumerate(flow.steps) if type(step) is not Store or at in machine.risky)
        read = {slot for step in deciding for formula in formulas(step) for slot in machine.reads(formula)}
        if read <= needed:
            return flow
        needed = reachable_from(sources, needed | read)


def _joins(machine: Machine, order: list[int], seen: Set[int], needed: set[int]) -> list[int]:
    """For each step, one that every play from it comes to with nothing of account on the way."""
    joins = list(range(len(order)))
    for at in order:
        step = machine.steps[at]
        if type(step) is Pass:
            is_idle = not step.shown or at in seen
        elif type(step) is Store:
            is_idle = machine.store(step.operation).writes not in needed and at not in machine.risky
        elif type(step) is Call:
            is_idle = type(machine.steps[joins[step.callee]]) is Return
        else:
            if type(step) is Test and joins[step.then] == joins[step.otherwise] and at not in machine.risky:
                joins[at] = joins[step.then]
            continue
        if is_idle:
            joins[at] = joins[step.next]
    return joins


def _without_flavour(machine: Machine, joins: list[int]) -> Flow:
    flow = Flow(machine.steps.copy(), machine.flow.starting_values)
    for at, step in enumerate(machine.steps):
        if type(step) is Test and joins[at] != at:
            flow.steps[at] = Pass(joins[at])
        elif type(step) is Question:
            flow.steps[at] = step._replace(arms=_telling_arms(step, at, joins))
    return flow


def _telling_arms(question: Question, at: int, joins: list[int]) -> list[Arm]:
    """Shuts those that only come back, or only do what one that is always open does."""
    arms = question.arms
    if len({joins[arm.next] for arm in arms}) == 1:
        return [arms[0]._replace(guard=None)]  # it stands for whichever is open
    certain = {joins[arm.next] for arm in arms if arm.guard is None}
    idle = certain | {at} if certain else set()
    return [arm._replace(guard=_NEVER) if arm.guard and joins[arm.next] in idle else arm for arm in arms]
