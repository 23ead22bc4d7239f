"""Runs a function's statements. What is known is worked out, and what is not is left as statements of the story."""

from collections.abc import Sequence
from typing import Protocol

from ...bytecode import opcodes as ops
from ...bytecode.script import STATE, property_name
from ...bytecode.values import FLOAT, NAME, constant, shortest
from ...bytecode.values import Value as Operand
from ...decompile import tree
from ...decompile.tree import AND, OR, Operation, evaluation_order
from ...graph.comparisons import BY_OPCODE
from ..form.logic import all_of, any_of, negate
from ..form.statements import Arm, Return, While, walk
from ..form.terms import FRACTION, Condition, Constant, is_on, read
from .arrays import Arrays
from .frame import Branch, Frame
from .slots import Slots
from .values import SCALARS, Instance, Unknown, Value

_SIGNS = {ops.IADD: "+", ops.ISUB: "-", ops.IMUL: "*", ops.IDIV: "/", ops.IMOD: "%", ops.STRCAT: "join"}
_SIGNS |= {ops.FADD: "+", ops.FSUB: "-", ops.FMUL: "*", ops.FDIV: FRACTION}
_GUARDS = (ops.LOCK_GUARDS, ops.UNLOCK_GUARDS, ops.TRY_LOCK_GUARDS)
_MAX_ROUNDS, _MAX_OPEN_ROUNDS = 300, 8  # of a loop that is unrolled; of those that a flag may cut short
_FUEL = 20_000  # statements in one loop's rounds, with all that they call


class Callee(Protocol):
    def call(self, frame: Frame, operation: Operation, args: list[Value]) -> Value:
        """Also gets and sets properties."""

    def is_idle(self, statement: tree.Simple) -> bool:
        """Whether it can be passed over, as a line that only logs can."""


class Evaluator:
    def __init__(self, slots: Slots, callee: Callee) -> None:
        self.slots, self.operators, self.arrays, self.callee = slots, slots.operators, Arrays(slots), callee
        self._statements = 0

    def block(self, frame: Frame, statements: Sequence[tree.Statement]) -> None:
        for statement in statements:
            if not frame.is_live:
                return
            self._statements += 1
            self.operators.budget.spend(1)
            if isinstance(statement, tree.If):
                self._if(frame, statement.arms, statement.otherwise)
            elif isinstance(statement, tree.While):
                self._while(frame, statement)
            elif isinstance(statement, tree.Locked):
                self.block(frame, statement.body)
            elif not self.callee.is_idle(statement):
                frame.source = frame.source_of(statement, statement.at)
                value = self.value(frame, statement.value)
                if isinstance(statement, tree.Assign):
                    self._assign(frame, statement.target.data, value)
                elif isinstance(statement, tree.Return):
                    frame.emit(Return(value))
                    frame.is_live = False

    def _assign(self, frame: Frame, name: str, value: Value) -> None:
        key = name.lower()
        if key in frame.in_loops:
            frame.emit(*frame.store(frame.in_loops[key], value))
        elif frame.has_local(key):
            type_name = frame.type_of(key)
            frame.locals[key] = frame.keep(self.operators.truth(value) if type_name == "bool" else value, name)
        elif frame.instance and key == STATE.lower():
            frame.emit(*frame.store(self.slots.state(frame.instance), value))
        elif frame.instance and (slot := self.slots.member(frame.instance, key)):
            frame.emit(*self.slots.write(slot, value))

    def _condition(self, frame: Frame, expression: tree.Expression, at: int) -> Condition:
        frame.source = frame.source_of(expression, at)
        return self.operators.truth(self.value(frame, expression))

    def _if(self, frame: Frame, arms: Sequence[tree.Arm], otherwise: Sequence[tree.Statement]) -> None:
        ways: list[Branch] = []
        for at, arm in enumerate(arms):
            written = len(frame.out)
            condition = self._condition(frame, arm.condition, arm.at)
            if ways and len(frame.out) > written:  # it has effects, which happen only if the earlier tests fail
                del frame.out[written:]
                ways.append(Branch(True, lambda rest=arms[at:]: self._if(frame, rest, otherwise)))  # type: ignore[misc]
                break
            if condition is not False:
                ways.append(Branch(condition, lambda body=arm.body: self.block(frame, body), frame.source))  # type: ignore[misc]
            if condition is True:
                break
        frame.branch([*ways, Branch(True, lambda: self.block(frame, otherwise))], "none")

    def _while(self, frame: Frame, loop: tree.While) -> None:
        written, before = len(frame.out), dict(frame.locals)
        if self._unroll(frame, loop, _MAX_OPEN_ROUNDS, self._statements + _FUEL):
            return
        del frame.out[written:]
        frame.locals, frame.is_live, outer = before, True, frame.in_loops
        frame.in_loops = dict(outer)
        changed = [name for name in _assigned(loop.body) if frame.has_local(name) and name not in outer]
        for name in changed:
            if (type_name := frame.type_of(name)) in SCALARS:
                flag = frame.in_loops[name] = frame.new_flag(name, type_name)
                frame.changing.add(flag)
                frame.emit(*frame.store(flag, frame.local(name)))
            before[name] = read(flag) if type_name in SCALARS else Unknown((name,), type_name)
        self._loop(frame, loop)
        frame.in_loops = outer

    def _loop(self, frame: Frame, loop: tree.While) -> None:
        written, out, before = len(frame.out), frame.out, dict(frame.locals)
        condition, goes_on = self._condition(frame, loop.condition, loop.at), None
        if len(out) > written:  # the test has effects, so each round ends with it
            goes_on = frame.new_flag("goes on", "bool")
            frame.emit(*frame.store(goes_on, condition))
            condition = is_on(goes_on)
        source, frame.out = frame.source, []
        frame.depth += 1
        self.block(frame, loop.body)
        if goes_on and frame.is_live:
            frame.emit(*frame.store(goes_on, self._condition(frame, loop.condition, loop.at)))
        frame.depth -= 1
        out.append(While((Arm(condition, tuple(frame.out), source),)))
        frame.out, frame.locals, frame.is_live = out, before, True

    def _unroll(self, frame: Frame, loop: tree.While, open_rounds: int, fuel: int) -> bool:
        """Whether the loop is known to end."""
        seen, written = None, len(frame.out)
        for _ in range(_MAX_ROUNDS):
            condition = self._condition(frame, loop.condition, loop.at)
            if condition is False:
                return True
            known = {name: value for name, value in frame.locals.items() if isinstance(value, Constant)}
            is_left_in_play = not isinstance(loop.condition, Operation) and any(
                isinstance(own, Return) for own in walk(tuple(frame.out[written:]))
            )
            if known == seen or is_left_in_play or self._statements > fuel:
                return False
            seen = known
            if condition is not True:
                return self._open_round(frame, loop, condition, open_rounds, fuel)
            self.block(frame, loop.body)
            if not frame.is_live:
                return True
        return False

    def _open_round(self, frame: Frame, loop: tree.While, condition: Condition, rounds: int, fuel: int) -> bool:
        """As in `While i < 4 && !found`, where only the counter is known."""
        if not (rounds and isinstance(loop.condition, Operation) and loop.condition.op is AND):
            return False
        outcomes = []

        def go_round() -> None:
            self.block(frame, loop.body)
            outcomes.append(not frame.is_live or self._unroll(frame, loop, rounds - 1, fuel))

        frame.branch([Branch(condition, go_round, frame.source), Branch(True, lambda: None)], "none")
        return all(outcomes)

    def value(self, frame: Frame, expression: tree.Expression) -> Value:
        if not isinstance(expression, Operation):
            return self._operand(frame, expression)
        op, type_name = expression.op, expression.type.lower()
        if op is AND or op is OR:
            return self._short_circuit(frame, expression)
        args = self._operands(frame, expression)
        if op in _SIGNS:
            return self.operators.calculate(_SIGNS[op], args[0], args[1], type_name or _result_type(op))
        if op in BY_OPCODE:
            return self.operators.compare(BY_OPCODE[op], *args)
        if op is ops.CAST:
            return self.operators.cast(args[0], type_name)
        if op is ops.NOT:
            return negate(self.operators.truth(args[0]))
        if op is ops.INEG or op is ops.FNEG:
            return self.operators.calculate("-", 0, args[0], type_name or _result_type(op))
        if op is ops.IS:
            return self.operators.truth(self.operators.cast(args[0], args[1]))
        if op in ops.CALLS or op is ops.PROPGET or op is ops.PROPSET:
            return self.callee.call(frame, expression, args)
        if op is ops.ASSIGN or op is ops.NOP or op in _GUARDS:  # there are no threads, so every lock is free
            return args[0] if op is ops.ASSIGN else True
        return self.arrays.run(frame, op, args, type_name)

    def _operand(self, frame: Frame, operand: Operand) -> Value:
        if operand.kind != NAME:
            value = constant(operand)
            return self.operators.cast(shortest(value), "float") if operand.kind == FLOAT else value
        key = operand.data.lower()
        if frame.has_local(key):
            return frame.local(key)
        instance: Instance | None = frame.instance
        if key == "self" or instance is None:
            return instance
        if key == STATE.lower():
            return self.slots.state(instance)
        if slot := self.slots.member(instance, key):
            return self.slots.read(slot)
        name = property_name(key)  # of a parent that was not given
        return instance.properties.get(name, Unknown((self.operators.describe(instance), name)))

    def _operands(self, frame: Frame, operation: Operation) -> list[Value]:
        args, names = operation.args, operation.op.names
        values: dict[int, Value] = {}
        for at in evaluation_order(operation.op, len(args)):
            if type(args[at]) is not Operation:
                continue
            written = len(frame.out)
            value = self.value(frame, args[at])
            if values and (later := frame.out[written:]):  # which may change what the earlier ones have read
                del frame.out[written:]
                values = {earlier: frame.keep(own) for earlier, own in values.items()}
                frame.emit(*later)
            values[at] = value
        return [
            values[at] if at in values else str(arg[1]).lower() if at in names else self.value(frame, arg)
            for at, arg in enumerate(args)
        ]

    def _short_circuit(self, frame: Frame, operation: Operation) -> Value:
        is_and = operation.op is AND
        left = self.operators.truth(self.value(frame, operation.args[0]))
        if left is (not is_and):
            return left
        written = len(frame.out)
        right = self.operators.truth(self.value(frame, operation.args[1]))
        if not (effects := frame.out[written:]) or left is is_and:
            return all_of(left, right) if is_and else any_of(left, right)
        del frame.out[written:]

        def go_on() -> Value:
            frame.emit(*effects)
            return right

        return frame.branch([Branch(left if is_and else negate(left), go_on), Branch(True, lambda: not is_and)], "bool")


def _result_type(op: ops.Opcode) -> str:
    return "int" if op.roles[1] is ops.Role.INT else "float"


def _assigned(statements: Sequence[tree.Statement]) -> dict[str, None]:
    names: dict[str, None] = {}
    for statement in statements:
        if isinstance(statement, tree.Assign):
            names[statement.target.data.lower()] = None
        for body in tree.bodies(statement):
            names |= _assigned(body)
    return names
