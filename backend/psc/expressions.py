"""Expressions and simple statements as Papyrus source, without the casts that the compiler adds by itself."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.opcodes import Opcode
from ...middle.bytecode.types import PRIMITIVES
from ...middle.bytecode.values import NAME, NONE, STRING, Value, literal
from ...middle.decompile.scope import Scope
from ...middle.decompile.tree import AND, NOWHERE, OR, STORES, Assign, Expression, Operation, Return, Simple
from .events import CUSTOM_EVENT_CALLS
from .library import Library
from .words import Warn, identifier

# How tightly an expression holds together. A cast is tighter in the grammar, but easier to read in brackets.
_CAST, _LOGIC, _COMPARISON, _SUM, _PRODUCT, _UNARY, _ATOM = range(7)
_Ranked = tuple[str, int]

_INFIXES = {
    op: (sign, rank)
    for sign, rank, opcodes in (
        ("+", _SUM, [ops.IADD, ops.FADD, ops.STRCAT]),
        ("-", _SUM, [ops.ISUB, ops.FSUB]),
        ("*", _PRODUCT, [ops.IMUL, ops.FMUL]),
        ("/", _PRODUCT, [ops.IDIV, ops.FDIV]),
        ("%", _PRODUCT, [ops.IMOD]),
        ("==", _COMPARISON, [ops.CMP_EQ]),
        ("<", _COMPARISON, [ops.CMP_LT]),
        ("<=", _COMPARISON, [ops.CMP_LE]),
        (">", _COMPARISON, [ops.CMP_GT]),
        (">=", _COMPARISON, [ops.CMP_GE]),
    )
    for op in opcodes
}
# Each with the default of its last argument, if it has one.
_ARRAY_METHODS = {
    ops.ARRAY_FIND: ("Find", literal(0)),
    ops.ARRAY_RFIND: ("RFind", literal(-1)),
    ops.ARRAY_FIND_STRUCT: ("FindStruct", literal(0)),
    ops.ARRAY_RFIND_STRUCT: ("RFindStruct", literal(-1)),
    ops.ARRAY_ADD: ("Add", literal(1)),
    ops.ARRAY_INSERT: ("Insert", None),
    ops.ARRAY_REMOVE_LAST: ("RemoveLast", None),
    ops.ARRAY_REMOVE: ("Remove", literal(1)),
    ops.ARRAY_CLEAR: ("Clear", None),
    ops.ARRAY_MATCH_STRUCTS: ("GetAllMatchingStructs", None),
}
_GUARD_WORDS = {ops.LOCK_GUARDS: "LockGuard", ops.UNLOCK_GUARDS: "UnlockGuard", ops.TRY_LOCK_GUARDS: "TryLockGuard"}
_PLAIN_TYPES = ("Bool", "Float", "Int", "None", "String")  # keywords, which no other type can be called
_BY_FORM_ID = ("getform", "getformex", "getformfromfile")
_FLOAT_ARITHMETIC = (ops.FADD, ops.FSUB, ops.FMUL, ops.FDIV)


class ExpressionPrinter:
    def __init__(
        self,
        script: str,
        scope: Scope,
        library: Library,
        spellings: Mapping[Value, str],
        hidden: Container[str],
        warn: Warn,
    ) -> None:
        """`hidden` has the lower-case names that mean a variable, and so need `self.` to mean a property."""
        self.script, self.scope, self.library = script.lower(), scope, library
        self.spellings, self.hidden, self.warn = spellings, hidden, warn
        self._types: dict[str, str] = {}

    def statement(self, statement: Simple) -> str:
        if isinstance(statement, Assign):
            return self._assignment(self.spellings[statement.target], statement.value, statement.target)
        if isinstance(statement, Return):
            is_bare = statement.value == NONE and self.scope.returns in ("none", *PRIMITIVES)
            return "Return" if is_bare else f"Return {self.value(statement.value, self.scope.returns)}"
        value = statement.value
        if isinstance(value, Operation) and value.op in STORES:
            place = self._place(value.op, value.args)
            return self._assignment(place, value.args[-1])
        return self._ranked(value)[0]

    def value(self, expression: Expression, wanted: str = "") -> str:
        """Where the compiler knows which type is wanted: an argument, a result, or the right side of `=`."""
        if isinstance(expression, Value):
            return self.spellings[expression]
        return self._ranked(self._uncast(expression, wanted))[0]

    def condition(self, expression: Expression) -> str:
        return self._ranked(self._truth(expression))[0]

    def guards(self, lock: Operation) -> str:
        return f"{_GUARD_WORDS[lock.op]} {', '.join(map(self._name, lock.args))}".rstrip()

    def type_name(self, name: str) -> str:
        if name not in self._types:
            self._types[name] = type_name(name, self.script, self.library, self.warn)
        return self._types[name]

    def _assignment(self, place: str, value: Expression, target: Value | None = None) -> str:
        value = self._uncast(value, self.scope.type_of(target) if target else "")
        if target and isinstance(value, Operation) and value.op in _INFIXES and _is_same(value.args[0], target):
            sign, rank = _INFIXES[value.op]
            if rank > _COMPARISON:
                return f"{place} {sign}= {self._ranked(self._balanced(*value.args)[1])[0]}"
        return f"{place} = {self._ranked(value)[0]}"

    def _uncast(self, expression: Expression, wanted: str = "") -> Expression:
        """`wanted` is the type of what takes it, where that is known. A Var takes any type as it is."""
        if isinstance(expression, Operation) and expression.op is ops.CAST:
            if wanted.lower() == "var" != expression.type.lower():
                return expression
            source = self.scope.type_of(expression.args[0])
            if expression.is_late and expression.type.lower() not in PRIMITIVES:
                # Bethesda's compiler casts so late only by itself, whatever the scripts that were not given say.
                if source.lower() not in self.library.lineage(expression.type):
                    return expression.args[0]
                self.warn("a variable is cast after a call that may change it, and source casts it before")
            # A cast to the same type is in the tree only where it makes a copy that matters.
            if source.lower() != expression.type.lower() and self.library.is_implicit(source, expression.type):
                return expression.args[0]
        return expression

    def _truth(self, expression: Expression) -> Expression:
        while isinstance(expression, Operation) and expression.op is ops.CAST and expression.type.lower() == "bool":
            expression = expression.args[0]
        return expression

    def _balanced(self, left: Expression, right: Expression) -> tuple[Expression, Expression]:
        """The compiler casts one side of an operator to the type of the other."""
        for side, other in ((right, left), (left, right)):
            if (bare := self._uncast(side)) is not side:
                source, target = self.scope.type_of(bare).lower(), self.scope.type_of(side).lower()
                # Between these the compilers would choose a direction by themselves, and not all the same one.
                is_doubtful = {source, target} == {"bool", "string"} or "var" in (source, target)
                if self.scope.type_of(other).lower() in (target, "") and (not is_doubtful or source == "none"):
                    return (left, bare) if side is right else (bare, right)
        return left, right

    def _operand(self, expression: Expression, least: int) -> str:
        if type(expression) is Value and expression.kind == NAME:
            return self.spellings[expression]
        text, rank = self._ranked(expression)
        return text if rank >= least else f"({text})"

    def _ranked(self, expression: Expression) -> _Ranked:
        if not isinstance(expression, Operation):
            text = self.spellings[expression]
            return text, _UNARY if text[0] == "-" else _ATOM
        op, args = expression.op, expression.args
        if op in ops.CALLS:
            return self._call(op, args), _ATOM
        if op in _INFIXES:
            return self._infix(op, _INFIXES[op][0], args)
        if op is ops.PROPGET or op is ops.ARRAY_GET or op is ops.STRUCT_GET:
            return self._place(op, args), _ATOM
        if op is ops.CAST:
            if not expression.type:
                self.warn("a cast is left out, since only a parent that was not given knows its type")
                return self._ranked(args[0])
            if args[0] == NONE and expression.type.lower() not in PRIMITIVES:
                return "None", _ATOM
            return f"{self._operand(args[0], _ATOM)} as {self.type_name(expression.type)}", _CAST
        if op is ops.NOT:
            inner = self._truth(args[0])
            if isinstance(inner, Operation) and inner.op is ops.CMP_EQ:
                return self._infix(inner.op, "!=", inner.args)
            return f"!{self._operand(inner, _ATOM)}", _UNARY
        if op is AND or op is OR:
            return f" {'&&' if op is AND else '||'} ".join([self._term(op, arg) for arg in args]), _LOGIC
        return self._rare(expression)

    def _term(self, op: Opcode, side: Expression) -> str:
        side = self._truth(side)
        return self._operand(side, _LOGIC if side[0] is op else _COMPARISON)

    def _infix(self, op: Opcode, sign: str, args: Sequence[Expression]) -> _Ranked:
        rank = _INFIXES[op][1]
        left, right = self._joined(*args) if op is ops.STRCAT else self._balanced(*args)
        if op in _FLOAT_ARITHMETIC and all(self.scope.type_of(arg).lower() == "int" for arg in args):
            left = Operation(ops.CAST, [left], "Float", NOWHERE)  # or source would work in whole numbers
        is_chain = rank > _COMPARISON and (left is args[0] or op is not ops.STRCAT)
        return f"{self._operand(left, rank + (not is_chain))} {sign} {self._operand(right, rank + 1)}", rank

    def _joined(self, left: Expression, right: Expression) -> tuple[Expression, Expression]:
        """One side of `+` must be a string for the other to become one."""
        bare = self._uncast(right)
        return (self._uncast(left), right) if bare is right else (left, bare)

    def _rare(self, operation: Operation) -> _Ranked:
        op, args = operation.op, operation.args
        if op in _ARRAY_METHODS:
            method, default = _ARRAY_METHODS[op]
            given = args[1 : -1 if args[-1] == default else None]
            return f"{self._operand(args[0], _ATOM)}.{method}({', '.join(map(self.value, given))})", _ATOM
        if op is ops.ARRAY_LENGTH:
            return f"{self._operand(args[0], _ATOM)}.Length", _ATOM
        if op is ops.INEG or op is ops.FNEG:
            return f"-{self._operand(args[0], _ATOM)}", _UNARY
        if op is ops.ARRAY_CREATE:
            return f"new {self.type_name(operation.type).removesuffix('[]')}[{self.value(args[0])}]", _CAST
        if op is ops.STRUCT_CREATE:
            return f"new {self.type_name(operation.type)}", _CAST
        if op is ops.IS:
            return f"{self._operand(args[0], _ATOM)} is {self.type_name(str(args[1][1]))}", _CAST
        if op is ops.ASSIGN:
            return self._ranked(args[0])
        self.warn(f"source has no form for this {_GUARD_WORDS[op]}, whose locks and unlocks do not pair as a block")
        return self.guards(operation), _CAST

    def _name(self, name: Any) -> str:
        return identifier(str(name[1]), self.warn)

    def _place(self, op: Opcode, args: Sequence[Expression]) -> str:
        """What can be read or assigned to."""
        if op is ops.PROPGET or op is ops.PROPSET:
            name, owner = self._name(args[0]), self._operand(args[1], _ATOM)
            return name if owner == "self" and name.lower() not in self.hidden else f"{owner}.{name}"
        whole = self._operand(args[0], _ATOM)
        return f"{whole}[{self.value(args[1])}]" if "index" in op.slots else f"{whole}.{self._name(args[1])}"

    def _call(self, op: Opcode, args: Sequence[Expression]) -> str:
        if op is ops.CALLSTATIC:
            script, name, given = str(args[0][1]), self._name(args[1]), args[2:]
            owner = "self" if script.lower() == self.script else self.type_name(script)
        elif op is ops.CALLPARENT:
            owner, name, given = "parent", self._name(args[0]), args[1:]
        else:
            owner, name, given = self._operand(args[1], _ATOM), self._name(args[0]), args[2:]
            if name.lower() in CUSTOM_EVENT_CALLS:
                given = self._with_event_name([*args[1:]], *CUSTOM_EVENT_CALLS[name.lower()])[1:]
        texts = [self.spellings[arg] if type(arg) is Value else self.value(arg) for arg in given]
        if owner == "Game" and name.lower() in _BY_FORM_ID and texts and texts[0].isdigit():
            texts[0] = f"0x{int(texts[0]):08X}"
        call = f"{name}({', '.join(texts)})"
        return call if owner == "self" else f"{owner}.{call}"

    def _with_event_name(self, args: list[Expression], sender: int, position: int) -> list[Expression]:
        """The compiler puts the name of the script that declares a custom event in front of the event's."""
        if position < len(args) and isinstance(event := args[position], Value) and event.kind == STRING:
            lineage = self.library.lineage(self.scope.type_of(self._uncast(args[sender])))
            if owner := next((each for each in lineage if event.data.lower().startswith(f"{each}_")), None):
                args[position] = literal(event.data[len(owner) + 1 :])
            elif "_" in event.data:
                self.warn(
                    f"the custom event {self.spellings[event]} may keep the prefix of a script that was not given"
                )
        return args


def type_name(name: str, script: str, library: Library, warn: Warn) -> str:
    """As the script `script` spells it, whose own structs need no prefix."""
    if name in _PLAIN_TYPES:
        return name
    element = name.removesuffix("[]")
    owner, is_struct, struct = element.partition("#")
    words = [] if is_struct and owner.lower() == script.lower() else library.spelling(owner).split(":")
    if words and words[0] in _PLAIN_TYPES and not is_struct and len(words) == 1:
        return words[0] + name[len(element) :]
    return ":".join([identifier(word, warn) for word in (*words, *[struct] * bool(is_struct))]) + name[len(element) :]


def _is_same(expression: Expression, variable: Value) -> bool:
    return (
        isinstance(expression, Value)
        and expression.kind == variable.kind
        and expression.data.lower() == variable.data.lower()
    )
