"""A function as statements and expressions.

An expression means what a compiler makes of it: the operations among an operation's operands run first, in
`evaluation_order`, and a variable is read only when the operation that names it runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode, Role
from ..bytecode.values import NAME, Value

NOWHERE = -1  # the position of what no instruction stands for
MAX_EXPRESSION_DEPTH = 100  # past it a temporary stays, since everything that walks a tree recurses

# No file has these two. Each stands for a jump around its right operand.
AND, OR = (
    Opcode(-1, word, "", "", ("dest", "a", "b"), (Role.DEST, Role.ANY, Role.ANY), None) for word in ("and", "or")
)
STORES = frozenset({ops.PROPSET, ops.ARRAY_SET, ops.STRUCT_SET})  # the value is the last operand
# Where an Operation has operands that name a function, a property or the like, those that do not.
# Names come first, or else there is one, second of at most three.
_ALL = slice(None)
_VALUES = {
    op: slice(None, None, 2) if op.names == (1,) else slice(len(op.names), None) for op in ops.OPCODES if op.names
}


class Operation(NamedTuple):
    """An instruction without its destination."""

    op: Opcode
    args: Sequence["Expression"]
    type: str  # of the result; "" if it has none, or that is not known
    at: int  # the instruction's position
    depth: int = 1
    is_late: bool = False  # a cast that waits for the operands after it, as those that a compiler adds do


Expression = Operation | Value


@dataclass(slots=True)
class Assign:
    target: Value
    value: Expression
    at: int = NOWHERE


@dataclass(slots=True)
class Evaluate:
    """For its effect, if it has any."""

    value: Expression
    at: int = NOWHERE


@dataclass(slots=True)
class Return:
    value: Expression
    at: int = NOWHERE


@dataclass(slots=True)
class Arm:
    condition: Expression
    body: list["Statement"]
    at: int = NOWHERE


@dataclass(slots=True)
class If:
    arms: list[Arm]
    otherwise: list["Statement"]


@dataclass(slots=True)
class While:
    condition: Expression
    body: list["Statement"]
    at: int = NOWHERE


@dataclass(slots=True)
class Locked:
    """Holds guards until the body ends or returns. `otherwise` runs if a lock that is only tried fails."""

    lock: Operation
    body: list["Statement"]
    otherwise: list["Statement"]


Simple = Assign | Evaluate | Return
Statement = Simple | If | While | Locked


def evaluation_order(op: Opcode, count: int) -> Sequence[int]:
    """The compilers work out an assignment's right side first."""
    return (count - 1, *range(count - 1)) if op in STORES else range(count)


def depth_of(expression: Expression) -> int:
    return expression.depth if type(expression) is Operation else 0


def boolean(op: Opcode, *args: Expression, at: int = NOWHERE) -> Operation:
    return Operation(op, args, "Bool", at, 1 + max(map(depth_of, args)))


def parts(expression: Expression) -> Iterator[Expression]:
    """Itself and all that is in it, in no particular order."""
    waiting = [expression]
    while waiting:
        yield (part := waiting.pop())
        if type(part) is Operation:
            waiting += part.args


def variables(*expressions: Expression) -> set[str]:
    """Those that they read, in lower case."""
    found = set()
    waiting: list[Sequence[Any]] = [expressions]
    for operands in waiting:
        for part in operands:
            if type(part) is Operation:
                waiting.append(part.args[_VALUES.get(part.op, _ALL)])
            elif part[0] == NAME:
                found.add(part[1].lower())
    return found


def bodies(statement: Statement) -> list[list[Statement]]:
    if type(statement) is If:
        return [*(arm.body for arm in statement.arms), statement.otherwise]
    if type(statement) is Locked:
        return [statement.body, statement.otherwise]
    return [statement.body] if type(statement) is While else []


def expressions(statement: Statement) -> list[Expression]:
    """Those that are not in its bodies. An assignment's target is among them."""
    if isinstance(statement, (Evaluate, Return)):
        return [statement.value]
    if isinstance(statement, Assign):
        return [statement.value, statement.target]
    if isinstance(statement, If):
        return [arm.condition for arm in statement.arms]
    return [statement.condition] if isinstance(statement, While) else []
