"""What is known about local variables at one point, and what a computation adds to it."""

import math
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.semantics import FLOAT_TOLERANCE, OPERATIONS, as_type
from ...bytecode.values import FLOAT, NONE, NULL, STRING, Value, constant, literal, shortest
from ...graph.comparisons import BY_OPCODE, MIRRORED
from ..form.conditions import Test, is_true, negate_test
from ..form.operations import COPIES, Op
from ..form.variables import Operand, Var


class Sum(NamedTuple):
    """A number that is a flag's, perhaps cut to its whole part, plus a constant."""

    var: Var
    offset: float = 0
    truncates: bool = False
    rounds: bool = False  # an int that has been a float, which holds only 24 bits of it


class Opaque(NamedTuple):
    """An object that the game chooses, and how queries call it."""

    opaque_name: str
    same_as: Var | None = None  # the property that it is, under a parent's type


Fact = Value | Var | Sum | Test | Opaque  # a Var is a copy of that variable
Known = dict[Var, Fact]

_SIGNS = {ops.IADD: 1, ops.FADD: 1, ops.ISUB: -1, ops.FSUB: -1}
_MAX_FOLDED_STRING = 4000
_EXACT_FLOATS = 2**24  # whole numbers up to here are exact


def basis(fact: Fact) -> Var | None:
    """The variable whose change would make the fact untrue."""
    if type(fact) is Var:
        return None if fact.is_fixed and not fact.is_scalar else fact
    return fact.var if type(fact) is Test or type(fact) is Sum else None


class Facts:
    def __init__(self, known: Known) -> None:
        self.known: Known = {}
        self._resting_on: dict[Var, list[Var]] = {}
        self._resting_on_shared: list[Var] = []
        for var, fact in known.items():
            self.learn(var, fact)

    def learn(self, var: Var, fact: Fact) -> None:
        base = basis(fact)
        if base is not var and var.is_local:
            self.known[var] = fact
            if base:
                self._resting_on.setdefault(base, []).append(var)
                if not base.is_local:
                    self._resting_on_shared.append(var)

    def forget(self, var: Var) -> None:
        """The variable has been written."""
        self.known.pop(var, None)
        for dependent in self._resting_on.pop(var, ()):
            if dependent in self.known and basis(self.known[dependent]) is var:
                del self.known[dependent]

    def forget_shared(self) -> None:
        """Other code has run, which may have written any of the script's variables or the game's."""
        while self._resting_on_shared:
            dependent = self._resting_on_shared.pop()
            if dependent in self.known and (base := basis(self.known[dependent])) and not base.is_local:
                del self.known[dependent]

    def of(self, operand: Operand) -> Fact:
        return self.known.get(operand, operand) if type(operand) is Var else operand

    def opaque_name(self, operand: Operand) -> str:
        """How queries call an object that the game chooses; "" for anything else."""
        fact = self.known.get(operand, operand) if type(operand) is Var else None
        return fact.opaque_name if type(fact) is Var or type(fact) is Opaque else ""

    def origin(self, operand: Operand) -> Operand:
        """Sees through the cast that compilers put before every argument of a parent's type."""
        fact = self.of(operand)
        return fact.same_as if isinstance(fact, Opaque) and fact.same_as else operand

    def result(self, op: Op) -> Fact | None:
        """What a pure operation yields, in terms of constants and single variables."""
        code, dest = op.code, op.dest
        assert dest is not None
        if op.code in COPIES:
            return _converted(self.of(op.args[0]), dest)
        if not dest.is_scalar or code not in OPERATIONS:
            return None
        operands = [*map(self.of, op.args)]
        first = operands[0]
        if type(first) is Value and type(operands[-1]) is Value:
            try:
                return _typed(OPERATIONS[code](*(constant(v) for v in operands if isinstance(v, Value))), dest)
            except ZeroDivisionError:
                return None
        if code is ops.NOT:
            truth = _truth(first)
            return negate_test(truth) if truth and dest.type == "Bool" else None
        if code in BY_OPCODE and dest.type == "Bool":
            relation = BY_OPCODE[code]
            if isinstance(operands[1], Value):
                return _compared(first, relation, operands[1])
            return _compared(operands[1], MIRRORED[relation], first) if isinstance(first, Value) else None
        if code in _SIGNS and dest.type == ("Int" if code in (ops.IADD, ops.ISUB) else "Float"):
            if isinstance(operands[1], Value):
                return _added(first, _SIGNS[code], operands[1], dest)
            return _added(operands[1], 1, first, dest) if isinstance(first, Value) and _SIGNS[code] > 0 else None
        return None


def _typed(value: object, dest: Var) -> Value | None:
    converted = as_type(value, dest.type)
    is_too_long = isinstance(converted, str) and len(converted) > _MAX_FOLDED_STRING
    return (
        None if is_too_long or (isinstance(converted, float) and not math.isfinite(converted)) else literal(converted)
    )


def _converted(source: Fact, dest: Var) -> Fact | None:
    if not dest.is_scalar:
        if type(source) is not Var:
            return source if isinstance(source, Opaque) or source == NONE else None
        if source.is_fixed and source.type.lower() == dest.type.lower():
            return source
        return Opaque(source.opaque_name) if source.opaque_name else None
    if isinstance(source, Value):
        return None if source.kind == NULL and dest.type == "String" else _typed(constant(source), dest)
    if type(source) is Var and source.type == dest.type:
        return source
    if dest.type == "Bool":
        return _truth(source)
    number = _as_sum(source)
    if number is None or dest.type == "String":
        return None
    if dest.type == "Float":
        return number._replace(rounds=number.var.type == "Int")
    if _is_whole(number):
        return number
    return Sum(number.var, 0, True) if not number.offset else None


def _as_sum(fact: Fact) -> Sum | None:
    if type(fact) is Var:
        return Sum(fact) if fact.type in ("Int", "Float") else None
    return fact if isinstance(fact, Sum) else None


def _is_whole(number: Sum) -> bool:
    return (number.truncates or number.var.is_whole) and float(number.offset).is_integer()


def is_whole(fact: Fact) -> bool:
    if isinstance(fact, Value):
        return fact.kind != FLOAT or constant(fact).is_integer()
    number = _as_sum(fact)
    return number is not None and _is_whole(number)


def _number(value: Value) -> float | None:
    number = constant(value)
    if type(number) is float:
        return shortest(number) if math.isfinite(number) else None
    return number if type(number) is int else None


def _added(source: Fact, sign: int, amount: Value, dest: Var) -> Sum | None:
    number, offset = _as_sum(source), _number(amount)
    if number is None or offset is None or (number.offset and not _is_whole(number)):
        return None  # two roundings are not one
    total = number._replace(offset=number.offset + sign * offset)
    return total if abs(total.offset) < _EXACT_FLOATS and (dest.type == "Float" or _is_whole(total)) else None


def _truth(source: Fact) -> Test | None:
    if type(source) is Var and source.type in ("Bool", "String"):
        return is_true(source) if source.type == "Bool" else Test(source, "ne", "")
    if isinstance(source, Test):
        return source
    is_zero = _compared(source, "eq", literal(0))
    return is_zero and negate_test(is_zero)._replace(is_tolerant=False)


def _compared(source: Fact, relation: str, value: Value) -> Test | None:
    if isinstance(source, Test) or (type(source) is Var and source.type == "Bool"):
        truth = _truth(source)
        if truth is None or relation != "eq" or type(constant(value)) is not bool:
            return None
        return truth if value.data else negate_test(truth)
    if type(source) is Var and source.type == "String":
        return Test(source, "eq", value.data) if relation == "eq" and value.kind == STRING else None
    number, wanted = _as_sum(source), _number(value)
    if number is None or wanted is None or (number.offset and not _is_whole(number)):
        return None
    if _is_whole(number) and 0 < abs(wanted - round(wanted)) < FLOAT_TOLERANCE:
        wanted = round(wanted)
    is_rounded = number.rounds or (number.var.type == "Int") == (value.kind == FLOAT)
    if is_rounded and abs(wanted) + abs(number.offset) >= _EXACT_FLOATS:
        return None
    if number.truncates and not float(wanted).is_integer():
        return None
    return Test(number.var, relation, wanted - number.offset, number.truncates, not _is_whole(number))


def merge(incoming: list[Known]) -> Known:
    """What holds whichever edge was taken."""
    merged = dict(incoming[0])
    for known in incoming[1:]:
        for var, fact in list(merged.items()):
            other = known.get(var)
            if other is fact or (type(other) is type(fact) and other == fact):
                continue
            if not var.is_scalar and is_opaque(fact) and is_opaque(other):
                merged[var] = Opaque(var.short_name)
            else:
                del merged[var]
    return merged


def is_opaque(fact: Fact | None) -> bool:
    return isinstance(fact, (Var, Opaque)) and bool(fact.opaque_name)


def survives(var: Var, fact: Fact, written: set[Var | None]) -> bool:
    """Whether a fact holds all through a loop that writes these variables."""
    base = basis(fact)
    is_stable = base is None or (base.is_local and base.storage != "query" and base not in written)
    return var not in written and is_stable
