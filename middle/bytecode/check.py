"""Finds what is wrong with a script that a PEX file can nevertheless hold."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..diagnostics import Diagnostic, Place, did_you_mean
from ..limits import MAX_FAULTS_PER_FILE
from .games import Game
from .opcodes import JMP, OPCODES, Opcode, Role
from .script import (
    GLOBAL,
    METHOD,
    Function,
    Property,
    Script,
    ScriptObject,
    Site,
    State,
    Struct,
    TypedName,
    Variable,
    is_auto_variable,
)
from .type_check import CAST_FIRST, Declarations, Problem, TypedInstruction, described, fits
from .types import LITERAL_TYPES, PRIMITIVES
from .values import NAME, NULL, STRING, Value

DECLARATION = -1  # in place of an instruction's index
MAX_COMPARED = 500  # names, for one "did you mean": each costs time

_ROLE_TYPES = {Role.INT: ("int",), Role.FLOAT: ("float", "int"), Role.STRING: ("string",)}
# The role of an instruction's variadic operands; None for guards.
_REST_ROLES = {op: None if op.rest == "guards" else Role.ANY for op in OPCODES}

_Types = dict[str, str | None]  # by name, in lower case; None for a name that is declared twice


class Fault(NamedTuple):
    code: str
    message: str
    remedy: str
    site: Site  # for a declaration outside a function, `name` is the declaration's
    item: object  # the instruction or declaration
    instruction: int = DECLARATION
    operand: int = 0
    setting: str = ""  # the part of a declaration that is at fault, as the grammar of .pas calls it


def check_script(script: Script, place: Callable[[Site, int], Place]) -> list[Diagnostic]:
    """`place` gets a function's site and an instruction's index, or any declaration's site and DECLARATION."""
    return [
        Diagnostic(fault.code, fault.message, place(fault.site, fault.instruction), fault.remedy)
        for fault in find_faults(script)
    ]


def find_faults(script: Script) -> list[Fault]:
    faults = (fault for item in script.objects for fault in _object_faults(item, script.game))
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


def _object_faults(item: ScriptObject, game: Game) -> Iterator[Fault]:
    scope = Site(item.name, "", "", METHOD)
    yield from _repeats(item.structs, "struct", scope)
    for struct in item.structs:
        yield from _repeats(struct.members, "member", scope)
    yield from _repeats(item.variables, "variable", scope)
    yield from _repeats(item.properties, "property", scope)
    yield from _repeats(item.states, "state", scope)
    for state in item.states:
        yield from _repeats(state.functions, "function", scope._replace(state=state.name))
    yield from _auto_state_faults(item, scope)
    for variable in (*item.variables, *(member for struct in item.structs for member in struct.members)):
        yield from _initial_value_faults(variable, scope)
    types: _Types = {"self": item.name.lower(), "::state": "string"} | _types_of(item.variables)
    for prop in item.properties:
        yield from _property_faults(prop, item, types, scope)
    guards, declarations = {guard.lower() for guard in item.guards}, Declarations(item, game)
    for site, function in item.functions():
        yield from _repeats(function.params + function.locals, "parameter or local", site)
        yield from _Scope(item, function, {} if function.flags & GLOBAL else types, guards).faults(site, declarations)


def _types_of(declared: Iterable[Variable | TypedName]) -> _Types:
    types: _Types = {}
    for item in declared:
        name = item.name.lower()
        types[name] = None if name in types else item.type.lower()
    return types


def _auto_state_faults(item: ScriptObject, scope: Site) -> Iterator[Fault]:
    if item.auto_state and all(state.name.lower() != item.auto_state.lower() for state in item.states):
        message = f"the auto state '{item.auto_state}' is not a state of {item.name}"
        remedy = did_you_mean(item.auto_state, (state.name for state in item.states[:MAX_COMPARED]))
        yield Fault("SCRIPT_UNDECLARED", message, remedy or "add that .state", scope, item, setting="auto_state")


def _initial_value_faults(variable: Variable, scope: Site) -> Iterator[Fault]:
    value = variable.default
    if value.kind == NULL or (value.kind == NAME and value.data.lower() == "none"):
        return
    type_name = variable.type.lower()
    if value.kind == NAME or not fits(value, LITERAL_TYPES[value.kind], type_name):
        shown = f"the name '{value.data}'" if value.kind == NAME else described(value, None)
        message = f"the {type_name} '{variable.name}' cannot start as {shown}"
        remedy = f"write a constant {type_name}, or None" if type_name in PRIMITIVES else "write None"
        site = scope._replace(name=variable.name)
        yield Fault("SCRIPT_TYPE", message, remedy, site, variable, setting="initial_value")


def _property_faults(prop: Property, owner: ScriptObject, types: _Types, scope: Site) -> Iterator[Fault]:
    def fault(code: str, cause: str, remedy: str, item: object = prop, setting: str = "") -> Fault:
        message = f"the property '{prop.name}' {cause}"
        return Fault(code, message, remedy, scope._replace(name=prop.name), item, setting=setting)

    wanted = prop.type.lower()
    if prop.auto_var is not None:
        if prop.auto_var.lower() not in types:
            remedy = did_you_mean(prop.auto_var, (variable.name for variable in owner.variables[:MAX_COMPARED]))
            yield fault("SCRIPT_UNDECLARED", f"keeps its value in '{prop.auto_var}', which is not declared", remedy)
        elif (found := types[prop.auto_var.lower()]) and found != wanted:
            cause = f"is of type {wanted}, and keeps its value in the {found} '{prop.auto_var}'"
            yield fault("SCRIPT_TYPE", cause, "give both the same type", setting="auto_var")
    if (getter := prop.getter) and (getter.return_type.lower() != wanted or getter.params):
        cause = f"is of type {wanted}, so its 'get' must return that and take nothing"
        yield fault("SCRIPT_TYPE", cause, f"give it .return {prop.type} and no .param", getter)
    if (setter := prop.setter) and (
        setter.return_type.lower() != "none" or [param.type.lower() for param in setter.params] != [wanted]
    ):
        cause = f"is of type {wanted}, so its 'set' must take that and return nothing"
        yield fault("SCRIPT_TYPE", cause, f"give it one .param of type {prop.type}, and .return None", setter)


class _Scope:
    """The names that one function sees."""

    def __init__(self, owner: ScriptObject, function: Function, shared: _Types, guards: set[str]) -> None:
        self.owner, self.function, self.shared, self.guards = owner, function, shared, guards
        self.own = _types_of(function.params + function.locals)

    def faults(self, site: Site, declarations: Declarations) -> Iterator[Fault]:
        judged: dict[tuple[int, Value], str | None] = {}  # each operand once in each role, with its type if it is sound
        done: set[tuple[Opcode, tuple[Value, ...]]] = set()
        for index, instruction in enumerate(self.function.code):
            op, args, _ = instruction
            if op is JMP or (op, args) in done:
                continue
            done.add((op, args))
            roles, types, problems = op.roles, [], []
            for position, value in enumerate(args):
                role = roles[position] if position < len(roles) else _REST_ROLES[op]
                if (key := (id(role), value)) not in judged:
                    problem = self.problem(op, position, role, value)
                    judged[key] = None if problem or role in (Role.NAME, None) else self.type_of(value)
                    if problem:
                        problems.append(problem._replace(operand=position))
                types.append(judged[key])
            problems += islice(TypedInstruction(op, args, types).problems(self.function, declarations), 1)
            for code, message, remedy, position in problems:
                yield Fault(code, f"{message}, in {site}", remedy, site, instruction, index, position)

    def type_of(self, value: Value) -> str | None:
        if value.kind != NAME:
            return LITERAL_TYPES.get(value.kind)
        name = value.data.lower()
        return self.own[name] if name in self.own else self.shared.get(name)

    def problem(self, op: Opcode, position: int, role: Role | None, value: Value) -> Problem | None:
        """With an operand by itself."""
        kind, data = value
        if role is Role.LABEL or (role is Role.NAME and kind in (NAME, STRING)):
            return None
        if kind == NAME and role is None:
            if data.lower() in self.guards or self.owner.parent:
                return None
            remedy = did_you_mean(data, self.owner.guards)
            return Problem("SCRIPT_UNDECLARED", f"the guard '{data}' is not declared", remedy)
        if (found := self.type_of(value)) is None:
            is_story_flag = kind != NAME
            is_declared = is_story_flag or data.lower() in self.own or data.lower() in self.shared
            return None if is_declared else self.undeclared(data)
        if (kind == NAME or role not in (Role.DEST, Role.NAME, None)) and _suits(role, found):
            return None
        slot = op.slots[position] if position < len(op.slots) else op.rest
        wanted = role.value if role else "a guard's name"
        message = f"{op.mnemonic} needs {wanted} as its '{slot}', not {described(value, found)}"
        return Problem("SCRIPT_OPERAND", message, CAST_FIRST if role in _ROLE_TYPES else "")

    def undeclared(self, name: str) -> Problem | None:
        function = self.function
        # Bethesda's compiler reaches straight into a parent's auto properties.
        if self.shared and self.owner.parent and is_auto_variable(name):
            return None
        names = [declared.name for declared in function.params + function.locals]
        names += [variable.name for variable in self.owner.variables] if self.shared else []
        remedy = did_you_mean(name, names[:MAX_COMPARED]) or "declare it as a parameter, local or variable"
        if not self.shared and name.lower() in {"self", *(variable.name.lower() for variable in self.owner.variables)}:
            remedy = "a global function has no self, and sees only its parameters and locals"
        return Problem("SCRIPT_UNDECLARED", f"'{name}' is not declared", remedy)


def _suits(role: Role | None, type_name: str) -> bool:
    if role is Role.REF:
        return type_name not in PRIMITIVES
    return role not in _ROLE_TYPES or type_name in _ROLE_TYPES[role]
