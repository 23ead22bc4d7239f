"""Dead code elimination. It also writes a result straight to the variable that it was only copied to."""

from collections.abc import Container, Iterator
from functools import partial

from ...bytecode import opcodes as ops
from ...bytecode.values import Value
from ..analysis.liveness import Liveness, walk_back
from ..form.blocks import Block, Menu
from ..form.cfg import ControlFlowGraph
from ..form.operations import COPIES, Op
from ..form.variables import Var
from ..unit import Unit


def eliminate_dead_code(unit: Unit, coalesces_queries: bool = False) -> None:
    """The game's answers keep their own flags unless `coalesces_queries`, which must wait until all is inlined."""
    assigned = _assigned_locals(unit.cfg) if coalesces_queries and unit.locals.has_queries else None
    unit.liveness = Liveness(unit.cfg, partial(_sweep, unit, assigned))


def _sweep(unit: Unit, assigned: Container[Var] | None, block: Block, live: set[Var]) -> None:
    kept: list[Op] = []  # last first
    copied: Var | None = None  # the variable whose last use is a copy, which is the operation just after this one
    for op, is_read in walk_back(block, live):
        if not is_read and op.dest and op.dest.storage != "sink":
            op.dest = unit.scope.sink(op.dest.type)
        elif copied and op.dest is copied and not op.preset:
            op.dest = kept.pop().dest
        copied = None
        if op.code in COPIES:
            source, dest = op.args[0], op.dest
            if source is dest:
                continue
            if type(source) is Var and dest and source not in live and _can_coalesce(source, dest, assigned):
                copied = source
        kept.append(op)
    block.ops = kept[::-1]


def _can_coalesce(source: Var, dest: Var, assigned: Container[Var] | None) -> bool:
    is_answer = source.storage == "query" and assigned is not None and dest not in assigned
    if not (is_answer or source.storage == "temporary") or source.type.lower() != dest.type.lower():
        return False
    return dest.is_scalar or dest.storage != "result"  # an object is returned by an instruction of its own


def _assigned_locals(cfg: ControlFlowGraph) -> set[Var]:
    """No answer goes straight to these: the function's own constant would overwrite what the story has answered."""
    constants = [op.dest for op in cfg.operations() if op.code is ops.ASSIGN and isinstance(op.args[0], Value)]
    assigned = {var for var in constants if var and var.is_local and var is not cfg.result}
    return assigned and assigned.difference(_polled(cfg))


def _polled(cfg: ControlFlowGraph) -> Iterator[Var]:
    """The variables that decide whether a loop goes on. These get their answer from `polling`."""
    for loop in map(set, cfg.loops):
        if not any(type(block.terminator) is Menu for block in loop):
            leaving = (block for block in loop if not loop.issuperset(block.targets))
            yield from (var for block in leaving for var in block.terminator.tested())
