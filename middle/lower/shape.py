"""Gives code the shape that Bethesda's compiler gives it, which is the only one that decompilers can read.

Lowering emits whatever jumps are simplest. Here that code is decompiled to statements, and compiled again.
"""

import re
from collections.abc import Mapping
from functools import cached_property

from ..bytecode import opcodes as ops
from ..bytecode.script import U16_MAX, Function, Script, TypedName, is_auto_variable, property_name
from ..bytecode.values import NAME, NONE, Value, name
from ..decompile.function import restructure
from ..decompile.scope import Scope, member_types
from ..decompile.tree import (
    AND,
    NOWHERE,
    OR,
    Assign,
    Evaluate,
    Expression,
    If,
    Locked,
    Operation,
    Statement,
    While,
    evaluation_order,
)
from ..names import PAPYRUS_KEYWORDS, UniqueNames
from .code import Code, Label, identifier

_FLAG_PREFIX = re.compile("^::flag_[a-z]+_")


def shape_script(script: Script) -> None:
    for item in script.objects:
        members = member_types(item)
        for _, function in item.functions():
            shape(function, members)


def shape(function: Function, members: Mapping[str, str]) -> list[int]:
    """Replaces its code and locals. Returns the position that each instruction had before, or NOWHERE."""
    is_plain = not any(op.is_jump or args == (NONE,) for op, args, _ in function.code)
    if is_plain and not function.locals:  # as most of a story's accessors are
        return [*range(len(function.code))]
    scope = Scope.of(function, members, lambda key: key.startswith("::"))
    compiler = _Compiler(function, scope)
    compiler.block(restructure(function, scope).body)
    if max(len(compiler.code.instructions), len(compiler.code.locals)) > U16_MAX:  # only as it was does it fit a file
        return [*range(len(function.code))]
    function.code, function.locals = compiler.code.finish(), compiler.code.locals
    return compiler.origins


class _Compiler:
    def __init__(self, function: Function, scope: Scope) -> None:
        self.before, self.scope = function.code, scope
        self.params = {param.name.lower() for param in function.params}
        self.named = {value.data for _, args, _ in function.code for value in args if value.kind == NAME}
        self.code = Code(taken=(key for key in map(str.lower, self.named) if key not in scope.temporaries))
        self.code.line = next((each.line for each in function.code if each.line is not None), None)
        self.variables: dict[str, Value] = {}
        self.origins: list[int] = []
        self.busy = 0  # how many temporaries this statement and the conditions around it have taken

    @cached_property
    def names(self) -> UniqueNames:
        """For locals, which a source could not name like a variable or a property."""
        variables = [*self.named, *self.scope.own, *self.scope.members]
        properties = (property_name(variable.lower()) for variable in variables if is_auto_variable(variable))
        return UniqueNames(*variables, *properties, *PAPYRUS_KEYWORDS, separator="_")

    def block(self, statements: list[Statement]) -> None:
        busy = self.busy
        for statement in statements:
            if isinstance(statement, If):
                self._if(statement)
            elif isinstance(statement, While):
                self._while(statement)
            else:
                assert not isinstance(statement, Locked)
                self._locate(statement.at)
                if isinstance(statement, Assign):
                    self._assign(self._operand(statement.target), statement.value)
                elif isinstance(statement, Evaluate):
                    self._operand(statement.value)
                else:
                    self.code.emit(ops.RETURN, self._operand(statement.value))
                self._note(statement.at)
            self.busy = busy

    def _assign(self, target: Value, value: Expression) -> None:
        if isinstance(value, Operation) and not value.type:  # only a parent knows it, so there can be no temporary
            self._emit(value, self._operands(value), target)
        else:
            self.code.emit(ops.ASSIGN, target, self._operand(value))

    def _if(self, statement: If) -> None:
        busy, done = self.busy, Label()
        for arm in statement.arms:
            self._unless(arm.condition, arm.at, other := Label())
            self.block(arm.body)
            self._jump(done)
            self.code.place(other)
            self.busy = busy
        self.block(statement.otherwise)
        self.code.place(done)

    def _while(self, statement: While) -> None:
        self.code.place(again := Label())
        self._unless(statement.condition, statement.at, done := Label())
        self.block(statement.body)
        self._jump(again)
        self.code.place(done)

    def _unless(self, condition: Expression, at: int, label: Label) -> None:
        self._locate(at)
        self.code.jump_if(self._operand(condition), False, label)
        self._note(at)

    def _jump(self, label: Label) -> None:
        self.code.jump(label)
        self._note(NOWHERE)

    def _locate(self, at: int) -> None:
        """All of a statement is on one line, by which Champollion tells `&&` from an `If`."""
        if at != NOWHERE and self.before[at].line is not None:
            self.code.line = self.before[at].line

    def _note(self, at: int) -> None:
        self.origins += [at] * (len(self.code.instructions) - len(self.origins))

    def _temporary(self, type_name: str) -> Value:
        self.busy += 1
        return self.code.temp(type_name, str(self.busy))

    def _operand(self, expression: Expression) -> Value:
        if not isinstance(expression, Operation):
            return self._variable(expression) if expression.kind == NAME else expression
        op, code = expression.op, self.code
        if op is AND or op is OR:
            left = self._operand(expression.args[0])
            code.emit(ops.CAST, result := self._temporary("Bool"), left)
            code.jump_if(result, op is OR, settled := Label())
            code.emit(ops.CAST, result, self._operand(expression.args[1]))
            code.place(settled)
            return result
        return self._emit(expression, self._operands(expression))

    def _operands(self, expression: Operation) -> list[Value]:
        args: list[Value] = [NONE] * len(expression.args)
        late = {at: arg for at, arg in enumerate(expression.args) if isinstance(arg, Operation) and arg.is_late}
        for position in evaluation_order(expression.op, len(args)):
            args[position] = self._operand(late[position].args[0] if position in late else expression.args[position])
        for position, cast in late.items():
            args[position] = self._emit(cast, [args[position]])
        return args

    def _emit(self, operation: Operation, args: list[Value], result: Value = NONE) -> Value:
        if operation.op.dest is not None:
            result = self._temporary(operation.type or "None") if result is NONE else result
            args.insert(operation.op.dest, result)
        self.code.emit(operation.op, *args)
        if operation.at != NOWHERE:
            self._note(operation.at)
        return result

    def _variable(self, variable: Value) -> Value:
        """A temporary that is read twice, or in another statement, becomes an ordinary local."""
        key = variable.data.lower()
        if key not in self.scope.own or key in self.params:
            return variable
        if self.scope.own[key].lower() == "none":
            return self.code.temp("None")
        if key not in self.variables:
            is_temporary = key in self.scope.temporaries
            own = self.names.claim(identifier(_FLAG_PREFIX.sub("", variable.data))) if is_temporary else variable.data
            self.code.locals.append(TypedName(own, self.scope.own[key]))
            self.variables[key] = name(own)
        return self.variables[key]
