"""Rebuilds the expressions of straight code, by putting each temporary's value where it is read."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from ..bytecode.semantics import OPERATIONS
from ..bytecode.types import PRIMITIVES
from ..bytecode.values import FLAG, NAME, Value
from .scope import Scope
from .tree import (
    AND,
    MAX_EXPRESSION_DEPTH,
    OR,
    STORES,
    Assign,
    Evaluate,
    Expression,
    Operation,
    Return,
    Simple,
    depth_of,
    evaluation_order,
    parts,
)

# An instruction with its position. A conditional jump has only its value, and AND's right operand is an expression.
Step = tuple[Opcode, Sequence[Any], int]

_ARITHMETIC = frozenset({*OPERATIONS, ops.ASSIGN, ops.CAST, ops.IS, AND, OR})
_READS = _ARITHMETIC | {ops.ARRAY_GET, ops.ARRAY_LENGTH, ops.ARRAY_FIND, ops.ARRAY_RFIND, ops.STRUCT_GET}
_MOST_OPERANDS = 520  # a function has 511 parameters at most, and the work grows with their square
_UNREAD, _READ_ONCE, _KEPT = range(3)
_new = tuple.__new__  # in the hot loop, at a third of the cost of a NamedTuple's own


def uses(steps: Iterable[Step], temporaries: set[str]) -> tuple[set[str], set[str]]:
    """The temporaries that are read before they are written, and those that are written."""
    read: set[str] = set()
    written: set[str] = set()
    for op, args, _ in steps:
        result = None
        for position, arg in enumerate(args):
            if arg[0] == NAME and (key := arg[1].lower()) in temporaries:
                if position == op.dest:
                    result = key
                elif key not in written:
                    read.add(key)
        if result:
            written.add(result)
    return read, written


def rebuild(steps: Sequence[Step], scope: Scope, is_live_after: Callable[[str], object]) -> list[Simple]:
    """A conditional jump comes out as an Evaluate of its condition."""
    statements: list[Simple] = []
    waiting: list[str] = []  # the temporaries of the last statements, if they are each read once
    for (op, operands, at), fate in zip(steps, _fates(steps, scope.temporaries, is_live_after), strict=True):
        args = list(operands)
        target = None if op.dest is None else args.pop(op.dest)
        depth = _substitute(op, args, statements, waiting, scope) if waiting and len(args) < _MOST_OPERANDS else 0
        if target is None or target[0] not in (NAME, FLAG):
            if op is ops.RETURN:
                statements.append(Return(args[0], at))
            else:
                statements.append(Evaluate(args[0] if op.is_jump else Operation(op, args, "", at, depth + 1), at))
            waiting.clear()
            continue
        type_name = scope.type_of(target)
        if op is ops.ASSIGN or op is ops.CAST:
            source = scope.type_of(value := args[0]).lower()
            # An assignment converts too, which would be lost with its temporary.
            converts = op is ops.CAST or (fate == _READ_ONCE and source and type_name.lower() in PRIMITIVES)
            if converts and (source != type_name.lower() or not source):
                value = Operation(ops.CAST, args, type_name, at, depth + 1)
        else:
            depth = max(depth, depth_of(args[1])) if op is AND or op is OR else depth
            value = _new(Operation, (op, args, type_name, at, depth + 1, False))
        statements.append(Evaluate(value, at) if fate == _UNREAD else Assign(target, value, at))
        if fate == _READ_ONCE and depth_of(value) < MAX_EXPRESSION_DEPTH:
            waiting.append(target.data.lower())
        else:
            waiting.clear()
    return statements


def _fates(steps: Sequence[Step], temporaries: set[str], is_live_after: Callable[[str], object]) -> list[int]:
    """What becomes of each step's result."""
    fates = []
    reads: dict[str, int] = {}  # by the steps that follow, until one writes it
    overwritten: set[str] = set()
    for op, args, _ in reversed(steps):
        fate, dest = _KEPT, op.dest
        if dest is not None and args[dest][0] == NAME and (key := args[dest][1].lower()) in temporaries:
            count = reads.pop(key, 0)
            if count < _KEPT and (key in overwritten or not is_live_after(key)):
                fate = count
            overwritten.add(key)
        fates.append(fate)
        for position, arg in enumerate(args):
            if arg[0] == NAME and position != dest and (key := arg[1].lower()) in temporaries:
                reads[key] = reads.get(key, 0) + 1
    return fates[::-1]


def _substitute(op: Opcode, args: list[Any], statements: list[Simple], waiting: list[str], scope: Scope) -> int:
    """Moves the values of the last statements into `args`. Returns the greatest depth among them."""
    keys = [arg[1].lower() if arg[0] == NAME else None for arg in args]
    if waiting[-1] not in keys:
        return 0
    if len(waiting) == 1:  # as mostly, so there is no order to mind
        value = args[keys.index(waiting.pop())] = statements.pop().value
        return depth_of(value)
    casts: dict[int, Operation] = {}  # of variables, just before the instruction
    filled: list[int] = []
    rank, depth = evaluation_order(op, len(args)).index, 0
    while waiting and waiting[-1] in keys:
        position, assigned = keys.index(waiting[-1]), cast(Assign, statements[-1])
        value = assigned.value
        crossed = (other for other in filled if rank(other) < rank(position))
        if op is ops.CALLMETHOD and scope.is_one_line(assigned.at, args[1]):
            crossed = (other for other in crossed if other != 1)  # Caprica works out a call's object last
        if not all(_commute(value, args[other], scope) for other in crossed):
            break
        if isinstance(value, Value) and not all(_commute(value, args[other], scope) for other in filled):
            # Named as it is, the variable would be read after the call that may change it.
            copy = ops.ASSIGN if op in STORES and rank(position) == 0 else ops.CAST
            value = Operation(copy, [value], scope.type_of(assigned.target), assigned.at)
        elif (
            isinstance(value, Operation)
            and value.op is ops.CAST
            and not filled
            and position not in casts
            and isinstance(value.args[0], Value)
        ):
            casts[position], value = value, value.args[0]
            args[position], keys[position] = value, value.data.lower() if value.kind == NAME else None
            del statements[-1], waiting[-1]
            continue
        args[position], keys[position], depth = value, None, max(depth, depth_of(value))
        filled.append(position)
        del statements[-1], waiting[-1]
    for position, (_, _, type_name, at, *_) in casts.items():
        is_late = not _is_fixed(args[position], scope) and any(
            rank(other) > rank(position) and acts(args[other]) for other in filled
        )
        args[position] = Operation(ops.CAST, [args[position]], type_name, at, depth_of(args[position]) + 1, is_late)
    return depth + bool(casts)


def _is_fixed(expression: Expression, scope: Scope) -> bool:
    """Whether no later call can change what a cast of it gives."""
    is_value = isinstance(expression, Operation) or scope.is_steady(expression)
    return is_value and not scope.type_of(expression).endswith("[]")


def acts(expression: Expression) -> bool:
    """Whether it may do more than read."""
    return any(part.op not in _READS for part in parts(expression) if isinstance(part, Operation))


def _commute(one: Expression, other: Expression, scope: Scope) -> bool:
    """Whether it makes no difference which is worked out first."""

    def is_local(expression: Expression) -> bool:
        return all(_is_local(part, scope) for part in parts(expression))

    return is_local(one) or is_local(other) or not (acts(one) or acts(other))


def _is_local(part: Expression, scope: Scope) -> bool:
    if not isinstance(part, Operation):
        return scope.is_steady(part)
    return part.op in _ARITHMETIC and not scope.type_of(part.args[0]).endswith("[]")  # a call may fill an array
