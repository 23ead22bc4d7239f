"""Whether the operands of an instruction agree in type with each other, and with what their script declares."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..diagnostics import did_you_mean
from . import opcodes as ops
from .games import Game
from .opcodes import Opcode
from .script import GLOBAL, READABLE, WRITABLE, Function, ScriptObject
from .types import ARRAY, LITERAL_TYPES, OBJECT, STRUCT, element, family, is_assignable, is_castable
from .values import INT, NAME, NULL, Value

MAX_NEW_ARRAY = 128  # elements
CAST_FIRST = "CAST it into a variable of that type first"

_STRUCT_SEARCHES = (ops.ARRAY_FIND_STRUCT, ops.ARRAY_RFIND_STRUCT)
_RESULTS = {
    **dict.fromkeys((ops.IADD, ops.ISUB, ops.IMUL, ops.IDIV, ops.IMOD, ops.INEG), "int"),
    **dict.fromkeys((ops.ARRAY_LENGTH, ops.ARRAY_FIND, ops.ARRAY_RFIND, *_STRUCT_SEARCHES), "int"),
    **dict.fromkeys((ops.FADD, ops.FSUB, ops.FMUL, ops.FDIV, ops.FNEG), "float"),
    **dict.fromkeys((*ops.COMPARISONS, ops.NOT, ops.IS, ops.TRY_LOCK_GUARDS), "bool"),
    ops.STRCAT: "string",
}
_SLOT_FAMILIES = {"array": ARRAY, "struct": STRUCT, "object": OBJECT}
_CREATED = {ops.ARRAY_CREATE: ARRAY, ops.STRUCT_CREATE: STRUCT, ops.ARRAY_MATCH_STRUCTS: ARRAY}
# For each opcode, the positions of the operands that must be of one family.
_FAMILIES = {
    op: [(at, _SLOT_FAMILIES[slot]) for at, slot in enumerate(op.slots) if slot in _SLOT_FAMILIES]
    + [(at, _CREATED[op]) for at, slot in enumerate(op.slots) if slot == "dest" and op in _CREATED]
    for op in ops.OPCODES
}


class Problem(NamedTuple):
    code: str
    message: str
    remedy: str = ""
    operand: int = 0


def described(value: Value, type_name: str | None) -> str:
    if value.kind == NAME:
        return f"the {type_name} '{value.data}'"
    return "None" if value.kind == NULL else f"a constant {LITERAL_TYPES[value.kind]}"


def fits(value: Value, type_name: str, target: str) -> bool:
    return is_assignable(type_name, target) or (value.kind == INT and target == "float")


class Declarations:
    """What a script says of its own members, by their names in lower case."""

    def __init__(self, owner: ScriptObject, game: Game) -> None:
        self.name, self.game = owner.name.lower(), game
        self.properties = {prop.name.lower(): prop for prop in owner.properties}
        self.functions = {f.name.lower(): f for state in owner.states if not state.name for f in state.functions}
        self.structs = {
            f"{owner.name}#{struct.name}".lower(): {member.name.lower(): member for member in struct.members}
            for struct in owner.structs
        }


class TypedInstruction:
    """`types` has each operand's, or None where it is not known. Such an operand agrees with anything."""

    def __init__(self, op: Opcode, args: Sequence[Value], types: Sequence[str | None]) -> None:
        self.op, self.args, self.types = op, args, types

    def problems(self, function: Function, own: Declarations) -> Iterator[Problem]:
        """After the first, the others may only be its echoes."""
        op, types = self.op, self.types
        for at, wanted in _FAMILIES[op]:
            if (found := types[at]) and found != "none" and family(found) != wanted:
                yield self._wrong(at, wanted)
        if op in _RESULTS:
            yield from self._writes(_RESULTS[op])
        if op is ops.ASSIGN:
            yield from self._reads(1, types[0])
        elif op in ops.CALLS:
            yield from self._call(own)
        elif op is ops.CAST:
            if types[0] and types[1] and not is_castable(types[1], types[0]):
                yield Problem("SCRIPT_OPERAND", f"{self._shown(1)} cannot be cast to {types[0]}", operand=1)
        elif op in ops.COMPARISONS:
            yield from self._comparison()
        elif op is ops.RETURN:
            yield from self._return(function.return_type.lower())
        elif op is ops.ARRAY_CREATE:
            yield from self._size(own.game)
        elif "array" in op.slots:
            yield from self._element()
        elif "property" in op.slots:
            yield from self._property(own)
        elif "struct" in op.slots:
            yield from self._member(own)

    def _shown(self, at: int) -> str:
        return described(self.args[at], self.types[at])

    def _wrong(self, at: int, wanted: str, remedy: str = "") -> Problem:
        message = f"{self.op.mnemonic} needs {wanted} as its '{self.op.slots[at]}', not {self._shown(at)}"
        return Problem("SCRIPT_OPERAND", message, remedy, at)

    def _misfits(self, at: int, target: str | None) -> bool:
        found = self.types[at]
        return bool(found and target and not fits(self.args[at], found, target))

    def _cast_remedy(self, at: int, target: str) -> str:
        return CAST_FIRST if self.types[at] != "none" and is_castable(self.types[at] or "", target) else ""

    def _reads(self, at: int, target: str | None) -> Iterator[Problem]:
        if target and self._misfits(at, target):
            yield self._wrong(at, f"the type {target}", self._cast_remedy(at, target))

    def _writes(self, result: str, source: str = "") -> Iterator[Problem]:
        at = self.op.slots.index("dest")
        if (found := self.types[at]) and not is_assignable(result, found):
            message = f"{source or self.op.mnemonic} gives {result}, which {self._shown(at)} cannot hold"
            yield Problem("SCRIPT_OPERAND", message, f"put the result in a variable of type {result}", at)

    def _transfer(self, type_name: str) -> Iterator[Problem]:
        """To or from an element, a property or a member of that type."""
        if "value" in self.op.slots:
            return self._reads(self.op.slots.index("value"), type_name)
        return self._writes(type_name)

    def _comparison(self) -> Iterator[Problem]:
        if self._misfits(1, self.types[2]) and self._misfits(2, self.types[1]):
            message = f"{self.op.mnemonic} cannot compare {self._shown(1)} with {self._shown(2)}"
            yield Problem("SCRIPT_OPERAND", message, "CAST one to the type of the other first", 2)

    def _return(self, declared: str) -> Iterator[Problem]:
        # A bare `return` compiles to RETURN None in a function of any type.
        if self.types[0] != "none" and self._misfits(0, declared):
            remedy = f"return a value of type {declared}, or change the function's .return"
            if declared == "none":
                remedy = "write RETURN None, or give the function a .return type"
            yield Problem("SCRIPT_TYPE", f"this returns {self._shown(0)} from a function of type {declared}", remedy)

    def _size(self, game: Game) -> Iterator[Problem]:
        kind, size = self.args[1]
        least = 1 if game.has_fixed_arrays else 0
        is_allowed = least <= size <= MAX_NEW_ARRAY if kind == INT else not game.has_fixed_arrays
        if self.types[1] and not is_allowed:
            allowed = f"{'a constant ' * game.has_fixed_arrays}from {least} to {MAX_NEW_ARRAY}"
            message = f"the size of a new array in {game.title} is {allowed}, not {size}"
            remedy = "if the script is for a later game, name it with --game" if kind == NAME or size == 0 else ""
            yield Problem("SCRIPT_ARRAY_SIZE", message, remedy, 1)

    def _element(self) -> Iterator[Problem]:
        slots = self.op.slots
        array = self.types[at := slots.index("array")]
        if not array or array == "none":
            return
        if "member" in slots:
            if family(element(array)) != STRUCT:
                yield self._wrong(at, "an array of structs")
        elif "value" in slots or self.op is ops.ARRAY_GET:
            yield from self._transfer(element(array))

    def _name(self, slot: str) -> str:
        return str(self.args[self.op.slots.index(slot)].data)

    def _property(self, own: Declarations) -> Iterator[Problem]:
        if self.types[1] == own.name and (prop := own.properties.get(self._name("property").lower())):
            needed, accessor = (READABLE, "get") if self.op is ops.PROPGET else (WRITABLE, "set")
            if prop.auto_var is None and not prop.flags & needed:
                yield Problem("SCRIPT_OPERAND", f"the property '{prop.name}' has no '{accessor}' function")
            yield from self._transfer(prop.type.lower())

    def _member(self, own: Declarations) -> Iterator[Problem]:
        struct, name = self.types[self.op.slots.index("struct")], self._name("member")
        if (members := own.structs.get(struct or "")) is None:
            return
        if member := members.get(name.lower()):
            yield from self._transfer(member.type.lower())
        else:
            remedy = did_you_mean(name, (member.name for member in members.values()))
            message = f"the struct {struct} has no member '{name}'"
            yield Problem("SCRIPT_UNDECLARED", message, remedy, self.op.slots.index("member"))

    def _call(self, own: Declarations) -> Iterator[Problem]:
        op = self.op
        script = self._name("script").lower() if op is ops.CALLSTATIC else self.types[1]
        if op is ops.CALLPARENT or script != own.name:
            return
        callee = own.functions.get(self._name("function").lower())
        if callee is None or bool(callee.flags & GLOBAL) != (op is ops.CALLSTATIC):
            return
        first = len(op.slots)
        if (given := len(self.args) - first) != len(callee.params):
            message = f"{callee.name} takes {len(callee.params)} argument{'s' * (len(callee.params) != 1)}, not {given}"
            remedy = "pass every argument: assembly has no defaults"
            yield Problem("SCRIPT_OPERAND", message, remedy * (given < len(callee.params)), op.slots.index("function"))
        for at, param in zip(range(first, len(self.args)), callee.params, strict=False):
            if self._misfits(at, wanted := param.type.lower()):
                message = f"{callee.name} needs the type {wanted} as its '{param.name}', not {self._shown(at)}"
                yield Problem("SCRIPT_OPERAND", message, self._cast_remedy(at, wanted), at)
        if self.types[first - 1] != "none":  # which throws the result away
            yield from self._writes(callee.return_type.lower(), callee.name)
