"""A script without its code: what porting the others needs to know about it. Keys and sets are in lower case."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import CALL_KINDS, NATIVE, STATE, Function, ScriptObject, Variable
from ...bytecode.values import NAME, STRING, Value

CHANGES_ARRAY = frozenset(
    {
        ops.ARRAY_SET,
        ops.ARRAY_ADD,
        ops.ARRAY_INSERT,
        ops.ARRAY_REMOVE,
        ops.ARRAY_REMOVE_LAST,
        ops.ARRAY_CLEAR,
        ops.STRUCT_SET,
    }
)

_NOT_IN_NAME = re.compile(r"[^\w-]")
_MAX_PART_LENGTH = 40


class Callee(NamedTuple):
    script: str  # or the variable that it is called on, where only a parent knows its type
    name: str
    kind: int
    has_result: bool


@dataclass(slots=True)
class EffectSummary:
    """What a function does, in all its states together."""

    is_native: bool = False
    calls: set[Callee] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)  # the script's variables, its own or inherited, that it mentions
    writes: set[str] = field(default_factory=set)
    changes_argument: bool = False


@dataclass(eq=False)
class Outline:
    name: str
    parent: str
    auto_state: str
    variables: dict[str, Variable]
    auto_variables: dict[str, str]  # of the auto properties
    functions: dict[tuple[str, int], EffectSummary] = field(default_factory=dict)  # by name and kind
    in_states: set[str] = field(default_factory=set)  # the functions that a named state defines
    texts: set[str] = field(default_factory=set)  # those of its calls' arguments that may look like others in a name

    @cached_property
    def written(self) -> set[str]:
        return {variable for summary in self.functions.values() for variable in summary.writes}


def outline(item: ScriptObject) -> Outline:
    variables = {variable.name.lower(): variable for variable in item.variables}
    autos = {prop.name.lower(): prop.auto_var.lower() for prop in item.properties if prop.auto_var}
    result = Outline(item.name, item.parent, item.auto_state, variables, autos)
    for site, function in item.functions():
        summary = result.functions.setdefault((site.name.lower(), site.kind), EffectSummary())
        summary.is_native |= bool(function.flags & NATIVE)
        if site.state:
            result.in_states.add(site.name.lower())
            summary.uses.add(STATE.lower())
        if function.code:
            _observe(function, result, summary)
    return result


def _observe(function: Function, script: Outline, summary: EffectSummary) -> None:
    types = {name.lower(): type_name.lower() for name, type_name in (*function.locals, *function.params)}
    written, stored, passed = set[Value](), set[Value](), list[Value]()
    calls: set[tuple[ops.Opcode, tuple[Value, ...]]] = set()
    for op, args, _ in function.code:
        if op.dest is not None:
            written.add(args[op.dest])
        elif op in CHANGES_ARRAY:
            stored.add(args[0])
        if op in CALL_KINDS:
            calls.add((op, args[:3]))
            passed += args[3:]
    script.texts.update([data.lower() for kind, data in set(passed) if kind == STRING and _is_lossy(data)])
    summary.uses |= _names(set(chain.from_iterable(map(itemgetter(1), function.code)))) - types.keys()
    summary.writes |= _names(written | stored) - types.keys()
    summary.changes_argument |= not _names(stored).isdisjoint(param.name.lower() for param in function.params)
    for op, args in calls:
        first, second = str(args[0].data).lower(), str(args[1].data).lower()
        if op is ops.CALLSTATIC:
            owner, name = first, second
        elif op is ops.CALLPARENT:
            owner, name = script.parent.lower(), first
        else:
            owner, name = types.get(second) or (script.name.lower() if second == "self" else f"@{second}"), first
        if op is ops.PROPSET and second == "self":
            summary.writes.add(script.auto_variables.get(name) or f"::{name}_var")
        has_result = op.dest is not None and types.get(str(args[op.dest].data).lower()) != "none"
        summary.calls.add(Callee(intern(owner), intern(name), CALL_KINDS[op], has_result))


def name_part(text: str) -> str:
    """A constant as a piece of a query's name."""
    return _NOT_IN_NAME.sub("_", text[:_MAX_PART_LENGTH]) or "_"


def _is_lossy(text: str) -> bool:
    return "_" in name_part(text) or len(text) >= _MAX_PART_LENGTH


def _names(values: set[Value]) -> set[str]:
    """Interned, since the outlines of a whole game are in memory at once."""
    return {intern(data.lower()) for kind, data in values if kind == NAME}
