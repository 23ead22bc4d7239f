"""A callee is simplified once for each set of arguments that tells it something, and copied from there."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from ....bytecode.script import Function, Site
from ...analysis.call_sites import CallSite
from ...form.blocks import Block
from ...form.locals import Locals
from ...form.operations import Op
from ...form.variables import Var
from ...unit import Arguments, ScriptContext, Unit


class Copy(NamedTuple):
    blocks: list[Block]  # the entry first
    call_sites: Mapping[Op, CallSite]


def copy_callee(caller: Unit, call: Op, site: Site, function: Function, arguments: Arguments) -> Copy:
    """Adds the blocks to the caller's graph, on the caller's variables. They take their origin from the call."""
    callee, origin = _simplified(caller.script, site, function, arguments), call.origin or 0
    names = caller.locals.adopt(callee.locals, site, function)
    names.update(zip(_borrowed(callee.arguments), _borrowed(arguments), strict=True))
    operations = {op: op.copy() for op in callee.cfg.operations()}
    for op in operations.values():
        op.rename(names)
        op.origin = None if op.origin is None else origin
    blocks = {
        block: Block([operations[op] for op in block.ops], None, block.line, [origin] if block.origins else [])
        for block in callee.cfg.blocks
    }
    for block, copy in blocks.items():
        if block.targets:
            caller.cfg.end(copy, block.terminator.renamed(names).retarget(blocks[target] for target in block.targets))
    return Copy([*blocks.values()], {operations[op]: place for op, place in callee.call_sites.of.items()})


def _simplified(script: ScriptContext, site: Site, function: Function, arguments: Arguments) -> Unit:
    alike = script.callees.setdefault((site, _shape(arguments)), [])
    passes_answer = any(var.storage == "query" for var in _borrowed(arguments))  # its call sites name that flag
    for unit in alike:
        if not (unit.locals.has_queries or passes_answer) or _query_names(unit.arguments) == _query_names(arguments):
            return unit
    locals_ = Locals()
    alike.append(unit := Unit(site, function, locals_.inlined(site, function), arguments, locals_, script))
    script.simplify(unit)
    return unit


def _borrowed(arguments: Arguments) -> list[Var]:
    """The caller's own variables that the callee uses, each once."""
    operands = (*arguments.known, arguments.result)
    return [*dict.fromkeys(var for var in operands if type(var) is Var and var.is_local)]


def _shape(arguments: Arguments) -> Hashable:
    """Constants and the script's variables count as themselves. Of the caller's, only their kind counts."""
    kinds: dict[object, Hashable] = {var: (at, var.storage, var.type) for at, var in enumerate(_borrowed(arguments))}
    return *(kinds.get(operand, operand) for operand in (*arguments.known, arguments.result)), arguments.opaque


def _query_names(arguments: Arguments) -> tuple[list[str], frozenset[str]]:
    """What else goes into the names of the callee's queries."""
    return [var.short_name for var in _borrowed(arguments) if var in arguments.known], arguments.live_queries
