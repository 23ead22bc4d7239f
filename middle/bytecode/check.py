"""Finds what is wrong with a script that a PEX file can nevertheless hold."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..diagnostics import Diagnostic, Place, did_you_mean
from ..limits import MAX_FAULTS_PER_FILE
from .opcodes import OPCODES, Opcode, Role
from .script import GLOBAL, METHOD, Function, Property, Script, ScriptObject, Site, State, Struct, TypedName, Variable
from .values import BOOL, FLOAT, INT, NAME, NULL, STRING, Value

DECLARATION = -1  # in place of an instruction's index
MOST_COMPARED = 500  # names, for one "did you mean": each costs time

_LITERAL_TYPES = {NULL: "none", STRING: "string", INT: "int", FLOAT: "float", BOOL: "bool"}
_PRIMITIVES = frozenset({"string", "int", "float", "bool"})
_ROLE_TYPES = {Role.INT: ("int",), Role.FLOAT: ("float", "int"), Role.STRING: ("string",)}
# The role of an instruction's variadic operands; None for guards.
_REST_ROLES = {op: None if op.rest == "guards" else Role.ANY for op in OPCODES}


class Fault(NamedTuple):
    code: str
    message: str
    remedy: str
    site: Site  # for a declaration outside a function, `name` is the declaration's
    item: object  # the instruction or declaration
    instruction: int = DECLARATION
    operand: int = 0


def check_script(script: Script, place: Callable[[Site, int], Place]) -> list[Diagnostic]:
    """`place` gets a function's site and an instruction's index, or any declaration's site and DECLARATION."""
    return [
        Diagnostic(fault.code, fault.message, place(fault.site, fault.instruction), fault.remedy)
        for fault in find_faults(script)
    ]


def find_faults(script: Script) -> list[Fault]:
    faults = (fault for item in script.objects for fault in _object_faults(item))
    return list(islice(faults, MAX_FAULTS_PER_FILE))


def _repeats(
    items: Iterable[Variable | Property | State | Struct | Function | TypedName], what: str, scope: Site
) -> Iterator[Fault]:
    seen = set()
    for item in items:
        if item.name.lower() in seen:
            site = scope if isinstance(item, TypedName) else scope._replace(name=item.name)
            message = f"the {what} '{item.name}' is declared twice"
            yield Fault("SCRIPT_REPEATED", message, "rename or remove one; names ignore case", site, item)
        seen.add(item.name.lower())


def _object_faults(item: ScriptObject) -> Iterator[Fault]:
    scope = Site(item.name, "", "", METHOD)
    yield from _repeats(item.structs, "struct", scope)
    for struct in item.structs:
        yield from _repeats(struct.members, "member", scope)
    yield from _repeats(item.variables, "variable", scope)
    yield from _repeats(item.properties, "property", scope)
    yield from _repeats(item.states, "state", scope)
    for state in item.states:
        yield from _repeats(state.functions, "function", scope._replace(state=state.name))
    types = {"self": item.name.lower(), "::state": "string"}
    types |= {variable.name.lower(): variable.type.lower() for variable in item.variables}
    for prop in item.properties:
        if prop.auto_var is not None and prop.auto_var.lower() not in types:
            message = f"the property '{prop.name}' keeps its value in '{prop.auto_var}', which is not declared"
            remedy = did_you_mean(prop.auto_var, (variable.name for variable in item.variables[:MOST_COMPARED]))
            yield Fault("SCRIPT_UNDECLARED", message, remedy, scope._replace(name=prop.name), prop)
    guards = {guard.lower() for guard in item.guards}
    for site, function in item.functions():
        yield from _repeats(function.params + function.locals, "parameter or local", site)
        yield from _Scope(item, function, {} if function.flags & GLOBAL else types, guards).faults(site)


class _Scope:
    """The names that one function sees."""

    def __init__(self, owner: ScriptObject, function: Function, shared: dict[str, str], guards: set[str]) -> None:
        self.owner, self.function, self.shared, self.guards = owner, function, shared, guards
        self.own = {name.lower(): type_name.lower() for name, type_name in function.params + function.locals}

    def faults(self, site: Site) -> Iterator[Fault]:
        seen = set()  # each name is judged once in each role
        for index, instruction in enumerate(self.function.code):
            op, args, _ = instruction
            roles = op.roles
            for position, value in enumerate(args):
                role = roles[position] if position < len(roles) else _REST_ROLES[op]
                if (key := (id(role), value)) not in seen:
                    seen.add(key)
                    if problem := self.problem(op, position, role, value):
                        code, message, remedy = problem
                        yield Fault(code, f"{message}, in {site}", remedy, site, instruction, index, position)

    def problem(self, op: Opcode, position: int, role: Role | None, value: Value) -> tuple[str, str, str] | None:
        kind, data = value
        if role is Role.LABEL or (role is Role.NAME and kind in (NAME, STRING)):
            return None
        if kind != NAME:
            if kind not in _LITERAL_TYPES:  # a story flag
                return None
            found = _LITERAL_TYPES[kind]
            if role not in (Role.DEST, Role.NAME, None) and _suits(role, found):
                return None
            shown = "None" if kind == NULL else f"a constant {found}"
        elif role is None:
            if data.lower() in self.guards or self.owner.parent:
                return None
            return "SCRIPT_UNDECLARED", f"the guard '{data}' is not declared", did_you_mean(data, self.owner.guards)
        else:
            folded = data.lower()
            declared = self.own.get(folded, self.shared.get(folded))
            if declared is None:
                return self.undeclared(data)
            if _suits(role, declared):
                return None
            shown = f"the {declared} '{data}'"
        slot = op.slots[position] if position < len(op.slots) else op.rest
        wanted = role.value if role else "a guard's name"
        remedy = "CAST it into a variable of that type first" if role in _ROLE_TYPES else ""
        return "SCRIPT_OPERAND", f"{op.mnemonic} needs {wanted} as its '{slot}', not {shown}", remedy

    def undeclared(self, name: str) -> tuple[str, str, str] | None:
        function = self.function
        # Bethesda's compiler reaches straight into a parent's auto properties.
        if self.shared and self.owner.parent and name.startswith("::") and name.lower().endswith("_var"):
            return None
        names = [declared.name for declared in function.params + function.locals]
        names += [variable.name for variable in self.owner.variables] if self.shared else []
        remedy = did_you_mean(name, names[:MOST_COMPARED]) or "declare it as a parameter, local or variable"
        if not self.shared and name.lower() in {"self", *(variable.name.lower() for variable in self.owner.variables)}:
            remedy = "a global function has no self, and sees only its parameters and locals"
        return "SCRIPT_UNDECLARED", f"'{name}' is not declared", remedy


def _suits(role: Role | None, type_name: str) -> bool:
    if role is Role.REF:
        return type_name not in _PRIMITIVES
    return role not in _ROLE_TYPES or type_name in _ROLE_TYPES[role]
