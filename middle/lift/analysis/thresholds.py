"""Finds the constants that a call's result is compared with, and whether comparing is all that is done with it."""

from dataclasses import dataclass, field

from ...bytecode import opcodes as ops
from ...bytecode.values import Value, constant, literal
from ..form.blocks import Block
from ..form.operations import COPIES, Compute, Op
from ..form.variables import Operand, Var
from .facts import Facts
from .liveness import Liveness

_MAX_OPS = 5000  # looked at for one call, which keeps a function full of calls linear


@dataclass
class Uses:
    thresholds: set[float] = field(default_factory=set)
    is_number: bool = False  # something else is done with it too
    is_kept: bool = False  # in a flag that outlives the function


def find_uses(result: Var, start: Block, facts: Facts, liveness: Liveness, returned: Var | None) -> Uses:
    if not result.is_local:
        return Uses(is_number=True, is_kept=True)
    uses = Uses()
    constants = {var: fact for var, fact in facts.known.items() if isinstance(fact, Value) and var is not result}
    waiting, seen, budget = [(start, frozenset([result]), constants)], set(), _MAX_OPS
    while waiting:
        block, given, constants = waiting.pop()
        holders = set(given & liveness.before(block))
        constants = {var: value for var, value in constants.items() if var in liveness.before(block)}
        state = (block, frozenset(holders), frozenset(constants.items()))
        if not holders or state in seen:
            continue
        seen.add(state)
        for op in block.ops:
            budget -= 1
            if budget < 0:
                return Uses(is_number=True)
            uses.is_number |= not _follow(op, holders, constants, uses)
            if not holders:
                break
        uses.is_number |= returned in holders
        waiting += ((target, frozenset(holders), constants) for target in block.targets)
    return uses


def _follow(op: Op, holders: set[Var], constants: dict[Var, Value], uses: Uses) -> bool:
    """Returns whether the operation does no more than copy or compare the result."""
    dest, others = op.dest, [arg for arg in op.args if arg not in holders]
    copies, is_read = op.code in COPIES, len(others) < len(op.args)
    number = _number(others[0], constants) if others else None
    if dest:
        holders.discard(dest)
        _assign(constants, dest, number if copies else None)
    if not is_read:
        return True
    if type(op) is not Compute or dest is None:
        return False
    uses.is_kept |= copies and not dest.is_local and dest.type in ("Int", "Float")
    if op.code in ops.COMPARISONS and number is not None:
        uses.thresholds.add(number)
    elif op.code is ops.NOT or (copies and dest.type == "Bool"):
        uses.thresholds.add(0)
    elif copies and dest.is_local and isinstance(source := op.args[0], Var) and dest.type in ("Float", source.type):
        holders.add(dest)
    else:
        return False
    return True


def _assign(constants: dict[Var, Value], dest: Var, number: float | None) -> None:
    if number is not None and dest.type == "Float":
        constants[dest] = literal(float(number))
    elif type(number) is int and dest.type == "Int":
        constants[dest] = literal(number)
    else:
        constants.pop(dest, None)


def _number(operand: Operand, constants: dict[Var, Value]) -> float | None:
    value = constants.get(operand) if type(operand) is Var else operand
    number = constant(value) if value else None
    return number if type(number) in (int, float) and abs(number or 0) < 2**31 else None
