"""What must be true of a function after any pass. A fault here is a bug in pexgraph, whatever the input."""

from collections.abc import Iterator

from ...bytecode.opcodes import Role
from ..form.blocks import Block, Branch, Jump, Menu, Region, Return, Roll, Terminator
from ..form.cfg import ControlFlowGraph, successors
from ..form.conditions import is_true
from ..form.operations import BoundCall, Compute, Op, UnresolvedCall
from .liveness import Liveness


def faults(cfg: ControlFlowGraph, liveness: Liveness, forbidden: tuple[type[Op], ...]) -> Iterator[str]:
    """`liveness` is what the next pass would be given. Blocks are numbered as the printer numbers them."""
    seen: set[Op] = set()
    fresh = Liveness(cfg)
    for position, block in enumerate(cfg.blocks):
        found = [*_edge_faults(cfg, block), *_terminator_faults(block)]
        if UnresolvedCall not in forbidden and not _is_as_built(block.terminator):
            found.append("until `propagate`, a block can only return, jump, or branch on a bool's being true")
        if not fresh.after(block) <= liveness.after(block):
            found.append("the liveness that was kept is out of date")
        for op in block.ops:
            found += _operation_faults(op, forbidden)
            if op in seen:
                found.append(f"one {op.code.name} stands in two places")
            seen.add(op)
        yield from (f"b{position}: {fault}" for fault in found)


def _edge_faults(cfg: ControlFlowGraph, block: Block) -> Iterator[str]:
    is_held = [*cfg.graph.successors(block)] == [*dict.fromkeys(successors(block))]
    if not is_held or block.targets != block.terminator.targets:
        yield "its edges are not its terminator's"
    for target in block.targets:
        outermost = target.region.parent if target.region and target.starts else target.region
        if outermost not in _enclosing(block.region):
            yield "it leads into the middle of an inlined call"


def _enclosing(region: Region | None) -> list[Region | None]:
    return [region, *_enclosing(region.parent)] if region else [None]


def _terminator_faults(block: Block) -> Iterator[str]:
    terminator = block.terminator
    match terminator:
        case Jump():
            wanted = 1
        case Branch(conds=conds):
            wanted = max(len(conds), 1) + 1
        case Menu(conds=per_target) | Roll(weights=per_target):
            wanted = max(len(per_target), 1)
        case _:
            wanted = 0
    if len(terminator.targets) != wanted:
        yield f"its {type(terminator).__name__} has {len(terminator.targets)} targets, and needs {wanted}"
    if type(terminator) is Roll and not all(weight > 0 for weight in terminator.weights):
        yield "a weight is not above zero"
    yield from (f"it tests {var}, which no flag can hold" for var in terminator.tested() if not var.is_scalar)
    menus = [(at, len(op.buttons)) for at, op in enumerate(block.ops) if type(op) is BoundCall and op.buttons]
    if menus != ([(len(block.ops) - 1, wanted)] if type(terminator) is Menu else []):
        yield "a menu must be its last operation, with a target for each button"


def _is_as_built(terminator: Terminator) -> bool:
    if type(terminator) is Branch:
        return len(terminator.conds) == 1 and terminator.conds == tuple(map(is_true, terminator.tested()))
    return type(terminator) in (Return, Jump)


def _operation_faults(op: Op, forbidden: tuple[type[Op], ...]) -> Iterator[str]:
    code = op.code
    if isinstance(op, forbidden):
        yield f"an earlier pass should have left no {type(op).__name__}"
    if (op.dest is None) != (code.dest is None):
        yield f"{code.name} {'needs a' if op.dest is None else 'has no'} destination"
    wanted = sum(role is not Role.DEST for role in code.roles)
    if len(op.args) < wanted or (type(op) is Compute and len(op.args) > wanted):
        yield f"{code.name} has {len(op.args)} operands, and needs {wanted}"
