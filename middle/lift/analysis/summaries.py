"""What a function's own graph shows about it, for its callers; and an order in which callees come first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx as nx

from ...bytecode import opcodes as ops
from ...bytecode.script import CALL_KINDS, Function, Site
from ...bytecode.values import SELF
from ...graph import core
from ..form.blocks import TailCall
from ..form.cfg import ControlFlowGraph
from ..form.operations import BoundCall, ScriptCall, UnboundCall, flag_change
from ..form.variables import Var
from ..program.scope import ScriptScope
from .answers import asked_flags
from .needs import Slice


class Summary(NamedTuple):
    """The defaults are what is assumed of a function by those that it is recursive with, until its turn."""

    returns_opaque: bool = False
    is_clean: bool = True  # nothing in it is required
    shows: bool = True  # it has a line or a menu
    has_steps: bool = True  # it has those, or any other instruction that a call was bound to
    # The parameters that stand between it and being clean; none if it calls code that is required anyway.
    blocking: frozenset[int] = frozenset()
    stays_exact: bool = False
    # The flags that take the game's answers in it and in the graphs that it leads to, and the prefixes of those that it
    # may read by another name.
    asks: frozenset[str] = frozenset()


NO_GRAPH = Summary(shows=False, has_steps=False)
STAYS_EXACT = Summary(is_clean=False, shows=False, has_steps=False, stays_exact=True)


def summarise(
    cfg: ControlFlowGraph, needs: Slice, params: Sequence[Var], scope: ScriptScope, others: Mapping[Site, Summary]
) -> Summary:
    operations = cfg.operations()
    required = [op for op in operations if op in needs.required and not flag_change(op)]
    steps = {op.step["op"] for op in operations if type(op) is BoundCall}
    tails = [others[block.terminator.callee] for block in cfg.blocks if type(block.terminator) is TailCall]
    has_tail = bool(tails)
    shows = has_tail or bool(steps & core.TEXT_OPS) or any(type(op) is UnboundCall for op in required)
    returns_opaque = not has_tail and all(op.is_opaque for op in operations if op.dest is cfg.result)
    read = {arg for op in required for arg in op.args}
    is_hopeless = any(type(op) is ScriptCall for op in required)
    blocking = frozenset(at for at, param in enumerate(params) if param in read and not is_hopeless)
    asks = frozenset(asked_flags(operations, cfg.result, scope)).union(*(tail.asks for tail in tails))
    return Summary(returns_opaque, not required, shows, shows or bool(steps), blocking, asks=asks)


def bottom_up(sites: Sequence[Site], scope: ScriptScope) -> list[Site]:
    """A postorder of the script's call graph, so only recursion puts a function before one that it calls."""
    calls: nx.DiGraph[Site] = nx.DiGraph()
    calls.add_nodes_from(sites)
    for versions in scope.versions.values():
        for site, function in versions.values():
            calls.add_edges_from((site, callee) for callee in _callees(function, scope))
    return [*nx.dfs_postorder_nodes(calls)]


def _callees(function: Function, scope: ScriptScope) -> Iterator[Site]:
    """A variable of the script's own type may turn out to hold `self`, so calls on those count too."""
    script = scope.object.name.lower()
    own = {SELF.data, *(name.lower() for name, kind in (*function.params, *function.locals) if kind.lower() == script)}
    for op, args in dict.fromkeys([(op, args[:2]) for op, args, _ in function.code if op in CALL_KINDS]):
        if op is not ops.CALLPARENT:
            first, second = str(args[0].data).lower(), str(args[1].data).lower()
            name, is_own = (second, first == script) if op is ops.CALLSTATIC else (first, second in own)
            if is_own:
                yield from (site for site, _ in scope.versions.get((name, CALL_KINDS[op]), {}).values())
