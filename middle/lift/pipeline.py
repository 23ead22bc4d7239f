"""The passes that take one function, alone, from its code to a small flow."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from ..bytecode import opcodes as ops
from ..bytecode.script import Function, Site
from ..bytecode.values import NONE, Value
from .analysis.facts import Asked, Known
from .calls.classify import Calls, Summary
from .calls.messages import Messages
from .form.cfg import Flow, Op, Var
from .passes.build import Locals, build, cut_joins
from .passes.dead_code import prune, straighten
from .passes.propagate import fold


class Setting(NamedTuple):
    """What is the same for a graph's own function and for all that is inlined into it."""

    graph: Locals
    messages: Messages
    summary: Callable[[Site], Summary]


class Entry(NamedTuple):
    """How a function is entered."""

    variables: Mapping[str, Var]  # by lower-case name; a parameter may be its argument's own variable
    result: Var | None
    constants: Mapping[Var, Value]
    asked: list[Var]  # the parameters that are objects of the game's choosing
    reserved: set[str]
    call: Op | None = None


def simplify(function: Function, entry: Entry, setting: Setting) -> Flow:
    scope = setting.graph.scope
    flow = build(function, entry.variables, setting.graph, entry.result, entry.call)
    cut_joins(flow)
    prune(flow, scope)
    # Flags keep their values between plays, and locals do not.
    params = {param.name.lower() for param in function.params}
    starts = {entry.variables[name.lower()]: NONE for name, _ in function.locals if name.lower() not in params}
    for var, value in {**starts, **entry.constants}.items():
        if var in flow.entry.live:
            flow.entry.ops.append(Op("pure", ops.ASSIGN, var, [scope.typed(value, var)], flow.entry.line))
    known: Known = {var: Asked(var.title.rpartition(".")[2]) for var in entry.asked if not var.about}
    flow = fold(flow, known, partial(Calls, setting.graph, setting.messages, entry.reserved, setting.summary))
    if has_own_calls(flow):
        tidy(flow, setting.graph)  # which shows the tail calls; otherwise the graph's last tidying does for all
    return flow


def has_own_calls(flow: Flow) -> bool:
    return "own" in [op.kind for block in flow.blocks for op in block.ops]


def tidy(flow: Flow, graph: Locals, is_final: bool = False) -> None:
    """A branch that goes frees its condition's work, whose going may empty another branch."""
    for _ in range(4):
        prune(flow, graph.scope, is_final)
        if not straighten(flow):
            return
    prune(flow, graph.scope, is_final)
