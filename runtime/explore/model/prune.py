"""Takes out of a Flow what cannot change how a play goes on, such as a flag that is only ever shown."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import networkx as nx

from ....middle.bytecode.values import INT_MAX, INT_MIN
from ....middle.digraphs import cyclic_components, reachable_from
from ....middle.graph.expressions import Assignment, Read, Truth, flag_changed, parts_of
from ....middle.graph.flags import FlagError, apply, evaluate
from ....middle.graph.ir import FlagValue
from .flow import Checkpoint, Flow, Pass, Store, Test, formulas
from .values import HORIZON, Domain, find_domains, flags_in


def prune(flow: Flow) -> set[int]:
    """Changes it in place. Returns the steps that may fault."""
    samples = {flag: [*_samples(domain, flow)] for flag, domain in find_domains(flow).items()}
    risky = {at for at, step in enumerate(flow.steps) if any(_may_fault(each, samples) for each in formulas(step))}
    needed: set[str] = set()
    sources: nx.DiGraph[str] = nx.DiGraph()
    sources.add_nodes_from(samples)
    for at, step in enumerate(flow.steps):
        if isinstance(step, Test) and step.then == step.otherwise and at not in risky:
            flow.steps[at] = Pass(step.then)
        elif isinstance(step, Store):
            changed = flag_changed(step.operation)
            sources.add_edges_from((changed, flag) for flag in flags_in(step.operation))
            needed.update([changed] * (at in risky))
        else:
            needed.update(flag for formula in formulas(step) for flag in flags_in(formula))
    needed = reachable_from(sources, needed)
    for at, step in enumerate(flow.steps):
        if isinstance(step, Store) and flag_changed(step.operation) not in needed:
            flow.steps[at] = Pass(step.next)
    _break_idle_loops(flow)
    return risky


def _break_idle_loops(flow: Flow) -> None:
    passes = {at: step for at, step in enumerate(flow.steps) if isinstance(step, Pass)}
    for loop in cyclic_components((at, step.next) for at, step in passes.items()):
        at = min(at for at in loop if not passes[at].shown)
        flow.steps[at] = Checkpoint(passes[at].next)


def _samples(domain: Domain, flow: Flow) -> Iterator[FlagValue]:
    """A value of each type that the flag can hold, and the extremes."""
    given = [flow.starting_values[domain.flag]] if domain.flag in flow.starting_values else []
    for operation in domain.stores:
        match operation:
            case {"op": "set" | "add", "value": value}:
                given.append(value)
            case {"op": "toggle"} | Assignment(_, Truth()):
                given.append(True)
            case Assignment(_, Read(_, bool() | str() as constant) | (bool() | int() | str() as constant)):
                given.append(constant)
            case Assignment():
                given += [INT_MIN, INT_MAX]
    numbers = [float(value) for value in given if not isinstance(value, bool | str)]
    yield from {type(value): value for value in given if isinstance(value, bool | str)}.values()
    yield from [number for number in numbers if not number.is_integer()][:1]
    if numbers:
        added = [0, *(each["value"] for each in domain.stores if isinstance(each, dict) and each["op"] == "add")]
        yield from (min(numbers) + HORIZON * float(min(added)), max(numbers) + HORIZON * float(max(added)))


def _may_fault(formula: Any, samples: dict[str, list[FlagValue]]) -> bool:
    if isinstance(formula, dict) and formula.get("op") in ("add", "toggle"):
        return _faults_on(partial(apply, formula), formula["flag"], samples)
    reads = (part for part in parts_of(formula) if isinstance(part, Read))
    return any(_faults_on(partial(evaluate, read), read.flag, samples) for read in reads)


def _faults_on(use: Callable[[dict[str, FlagValue]], object], flag: str, samples: dict[str, list[FlagValue]]) -> bool:
    try:
        for value in samples[flag]:
            use({flag: value})
    except FlagError:
        return True
    return False
