"""A function's code as a tree of statements that does the same."""

from collections.abc import Container
from typing import NamedTuple

from ..bytecode.script import Function, TypedName
from ..bytecode.values import NAME, name
from ..digraphs import reachable_from
from ..names import UniqueNames
from .expressions import never_live, rebuild, steps_of
from .finish import Finisher
from .flow import Block, Flow, statement_flow
from .fragments import Fragment
from .regions import Regions, TooDeep, find_regions, flat_regions
from .scope import Scope
from .simplify import simplify
from .structure import Structurer
from .tree import Statement

_STATE = "nextStep"


class Decompiled(NamedTuple):
    body: list[Statement]
    state: TypedName | None = None  # a local that was added, where no `If` and `While` alone give the flow
    is_flat: bool = False  # they may give it, but it is too deep or too long to be nested
    dead: tuple[Block, ...] = ()  # what no path reaches, and the body lacks


def decompile(function: Function, scope: Scope) -> Decompiled:
    """As its author wrote it, if a compiler made the code, down to an empty `Else` or a line after a `Return`."""
    code = function.code
    if not any(instruction[0].is_jump for instruction in code):
        return Decompiled([*rebuild(steps_of(code, 0, scope.temporaries), scope, never_live)])
    flow = statement_flow(code, scope, returns_end=False)
    try:
        regions = Regions(flow)
        if not regions.irreducible:
            fragment = (structurer := Structurer(flow, regions, keeps_layout=True)).run()
            if not (fragment.has_state or structurer.adds_returns):
                body = Finisher(name(_STATE), (), scope, keeps_layout=True).statements(fragment.pieces)
                return Decompiled(body, dead=_dead(flow, regions.numbers))
    except TooDeep:
        pass
    return restructure(function, scope)


def restructure(function: Function, scope: Scope) -> Decompiled:
    """By its flow alone, whatever order its code is in."""
    flow = statement_flow(function.code, scope)
    dead = _dead(flow, reachable_from(flow.graph, [flow.entry]))
    flow, is_flat = simplify(flow, scope.returns == "none"), False
    if flow.entry is flow.end:
        return Decompiled([], dead=dead)
    try:
        regions = find_regions(flow)
        fragment = _nested(flow, regions)
    except TooDeep:
        regions, is_flat = flat_regions(flow), True
        fragment = _nested(flow, regions)
    state = _state_variable(function, scope) if fragment.has_state else None
    finisher = Finisher(name(state.name if state else _STATE), regions.order, scope, keeps_layout=False)
    return Decompiled(finisher.statements(fragment.pieces), state, is_flat, dead)


def _nested(flow: Flow, regions: Regions) -> Fragment:
    return Structurer(flow, regions, keeps_layout=False).run()


def _dead(flow: Flow, live: Container[Block]) -> tuple[Block, ...]:
    return tuple(block for block in flow.graph if block not in live and (block.statements or block.condition))


def _state_variable(function: Function, scope: Scope) -> TypedName:
    """Enters it in the scope."""
    named = (value.data for _, args, _ in function.code for value in args if value.kind == NAME)
    state = TypedName(UniqueNames(*scope.own, *scope.members, *named, separator="").claim(_STATE), "Int")
    scope.own[state.name.lower()] = state.type
    return state
