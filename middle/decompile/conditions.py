"""Negates and joins conditions, of which only the truth counts."""

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from .scope import Scope
from .tree import AND, OR, Expression, Operation, boolean

_OPPOSITES = {ops.CMP_LT: ops.CMP_GE, ops.CMP_GE: ops.CMP_LT, ops.CMP_GT: ops.CMP_LE, ops.CMP_LE: ops.CMP_GT}


def negated(condition: Expression) -> Expression:
    if isinstance(condition, Operation):
        if condition.op is ops.NOT:
            return condition.args[0]
        if condition.op is AND or condition.op is OR:
            return boolean(OR if condition.op is AND else AND, *map(negated, condition.args), at=condition.at)
    return boolean(ops.NOT, condition)


def joined(op: Opcode, left: Expression, right: Expression) -> Operation:
    """Grouped to the left, as a source's `a && b && c` is."""
    if isinstance(right, Operation) and right.op is op:
        return boolean(op, joined(op, left, right.args[0]), right.args[1], at=right.at)
    return boolean(op, left, right)


def negativity(condition: Expression) -> int:
    """Above zero if its negation has fewer `!`."""
    if not isinstance(condition, Operation):
        return -1
    if condition.op is AND or condition.op is OR:
        return sum(map(negativity, condition.args))
    return 1 if condition.op is ops.NOT else -1


def simplified(condition: Expression, scope: Scope) -> Expression:
    """With `a >= b` for `!(a < b)`, which is the same only for whole numbers."""
    match condition:
        case Operation(op, args) if op is AND or op is OR:
            return condition._replace(args=[simplified(arg, scope) for arg in args])
        case Operation(ops.NOT, [Operation(op, args) as test]) if op in _OPPOSITES:
            if all(scope.type_of(arg).lower() == "int" for arg in args):
                return test._replace(op=_OPPOSITES[op])
    return condition
