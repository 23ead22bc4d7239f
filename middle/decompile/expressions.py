"""Rebuilds the expressions of straight code, by putting each temporary's value where it is read."""

from collections.abc import Callable, Container, Iterable, Sequence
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

# An instruction: its opcode; its operands without the destination, and the temporary that each is, if it is one; the
# destination, likewise; and its position. A conditional jump has only its value. AND's right operand is an expression.
Step = tuple[Opcode, Sequence[Any], list[str | None], Value | None, str | None, int]

_ARITHMETIC = frozenset({*OPERATIONS, ops.ASSIGN, ops.CAST, ops.IS, AND, OR})
_READS = _ARITHMETIC | {ops.ARRAY_GET, ops.ARRAY_LENGTH, ops.ARRAY_FIND, ops.ARRAY_RFIND, ops.STRUCT_GET}
_MAX_OPERANDS = 520  # a function has 511 parameters at most, and the work grows with their square
_UNREAD, _READ_ONCE, _KEPT = range(3)
never_live = frozenset[str]().__contains__
_new = tuple.__new__  # in the hot loop, at a third of the cost of a NamedTuple's own


def steps_of(code: Iterable[Sequence[Any]], start: int, temporaries: Container[str]) -> list[Step]:
    """`start` is the position of the first instruction."""
    steps: list[Step] = []
    for at, (op, args, _) in enumerate(code, start):
        if op is ops.JMP or op is ops.NOP:
            continue
        operands = list(args[:1] if op.is_jump else args)
        keys = [key if kind == NAME and (key := data.lower()) in temporaries else None for kind, data in operands]
        if op.dest is None:
            steps.append((op, operands, keys, None, None, at))
        else:
            steps.append((op, operands, keys, operands.pop(op.dest), keys.pop(op.dest), at))
    return steps


def exposed(steps: Iterable[Step]) -> set[str]:
    """The temporaries that are read before they are written."""
    read: set[str] = set()
    written: set[str | None] = {None}
    for _, _, keys, _, result, _ in steps:
        if not written.issuperset(keys):
            read.update(key for key in keys if key and key not in written)
        written.add(result)
    return read


def rebuild(steps: Sequence[Step], scope: Scope, is_live_after: Callable[[str], object]) -> list[Simple]:
    """A conditional jump comes out as an Evaluate of its condition."""
    statements: list[Simple] = []
    waiting: list[str] = []  # the temporaries of the last statements, if they are each read once
    fates = _fates(steps, is_live_after)
    for op, args, keys, target, key, at in steps:
        fate, depth = fates.pop(), 0
        if waiting and waiting[-1] in keys and len(args) < _MAX_OPERANDS:
            args = list(args)
            if len(waiting) == 1:  # as mostly, so there is no order to mind
                inner = args[keys.index(waiting.pop())] = statements.pop().value
                depth = inner.depth if type(inner) is Operation else 0
            else:
                depth = _substitute(op, args, [*keys], statements, waiting, scope)
        if target is None or not (key or target[0] in (NAME, FLAG)):
            if op is ops.RETURN:
                statements.append(Return(args[0], at))
            else:
                statements.append(Evaluate(args[0] if op.is_jump else Operation(op, args, "", at, depth + 1), at))
            waiting.clear()
            continue
        type_name = scope.own[key] if key else scope.type_of(target)
        if op is ops.ASSIGN or op is ops.CAST:
            value = args[0]
            # An assignment converts too, which would be lost with its temporary.
            if op is ops.CAST or (fate == _READ_ONCE and type_name.lower() in PRIMITIVES):
                source = scope.type_of(value).lower()
                if source != type_name.lower() if source else op is ops.CAST:
                    value = _new(Operation, (ops.CAST, args, type_name, at, depth := depth + 1, False))
        else:
            depth = max(depth, depth_of(args[1])) if op is AND or op is OR else depth
            value = _new(Operation, (op, args, type_name, at, depth := depth + 1, False))
        statements.append(Evaluate(value, at) if fate == _UNREAD else Assign(target, value, at))
        if key and fate == _READ_ONCE and depth < MAX_EXPRESSION_DEPTH:
            waiting.append(key)
        elif waiting:
            waiting.clear()
    return statements


def _fates(steps: Sequence[Step], is_live_after: Callable[[str], object]) -> list[int]:
    """What becomes of each step's result, the last step's first."""
    fates = []
    reads: dict[str, int] = {}  # by the steps that follow, until one writes it
    overwritten: set[str] = set()
    for _, _, keys, _, result, _ in reversed(steps):
        fate = _KEPT
        if result:
            count = reads.pop(result, 0)
            if count < _KEPT and (result in overwritten or not is_live_after(result)):
                fate = count
            overwritten.add(result)
        fates.append(fate)
        for key in keys:
            if key:
                reads[key] = reads.get(key, 0) + 1
    return fates


def _substitute(
    op: Opcode, args: list[Any], keys: list[str | None], statements: list[Simple], waiting: list[str], scope: Scope
) -> int:
    """Moves the values of the last statements into `args`. Returns the greatest depth among them."""
    casts: dict[int, Operation] = {}  # of variables, just before the instruction
    filled: list[int] = []
    rank, depth = evaluation_order(op, len(args)).index, 0
    while waiting and waiting[-1] in keys:
        position, assigned = keys.index(waiting[-1]), cast(Assign, statements[-1])
        value = assigned.value
        crossed = [other for other in filled if rank(other) < rank(position)] if filled else ()
        # Caprica works out a call's object last.
        is_excused = crossed and op is ops.CALLMETHOD and scope.is_one_line(assigned.at, args[1])
        if crossed and not all((is_excused and other == 1) or _commute(value, args[other], scope) for other in crossed):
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
