"""The script model: everything in a PEX file, with names as text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from annotated_types import Interval

from ..text import DEFAULT_ENCODING
from . import opcodes as ops
from .games import Game
from .opcodes import Opcode
from .values import NONE, Value

GLOBAL, NATIVE = 1, 2  # function flags
READABLE, WRITABLE, AUTO = 1, 2, 4  # property flags
METHOD, GETTER, SETTER = 0, 1, 2  # kinds of function, as debug entries number them
CALL_KINDS = {
    ops.CALLMETHOD: METHOD,
    ops.CALLPARENT: METHOD,
    ops.CALLSTATIC: METHOD,
    ops.PROPGET: GETTER,
    ops.PROPSET: SETTER,
}

STATE = "::State"  # the variable that holds a script's state, which no script declares

# In lower case. Skyrim's compiler adds the functions to every script, and GotoState sends the events.
STATE_FUNCTIONS = ("getstate", "gotostate")
STATE_EVENTS = ("onbeginstate", "onendstate")
U16_MAX = 0xFFFF  # every count, string length and line number in a file

# pydantic holds a sidecar to these ranges.
U8 = Annotated[int, Interval(ge=0, lt=2**8)]
U16 = Annotated[int, Interval(ge=0, lt=2**16)]
U32 = Annotated[int, Interval(ge=0, lt=2**32)]
U64 = Annotated[int, Interval(ge=0, lt=2**64)]


class Instruction(NamedTuple):
    """`args` holds the fixed operands and then the variadic ones, without their count."""

    op: Opcode
    args: tuple[Value, ...]
    line: int | None = None


class TypedName(NamedTuple):
    name: str
    type: str


@dataclass(slots=True)
class Function:
    name: str  # "get" or "set" for a property's accessor
    return_type: str = "None"
    params: list[TypedName] = field(default_factory=list)
    locals: list[TypedName] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)
    flags: U8 = 0
    user_flags: U32 = 0
    doc: str = ""


@dataclass(slots=True)
class Variable:
    """A script's variable or a struct's member. Only the latter has a doc string."""

    name: str
    type: str
    default: Value = NONE
    user_flags: U32 = 0
    const: U8 = 0
    doc: str = ""


@dataclass(slots=True)
class Property:
    """Has `auto_var` if AUTO is in `flags`; otherwise a getter if READABLE is, and a setter if WRITABLE is."""

    name: str
    type: str
    flags: U8 = 0
    auto_var: str | None = None
    getter: Function | None = None
    setter: Function | None = None
    user_flags: U32 = 0
    doc: str = ""


@dataclass(slots=True)
class State:
    name: str
    functions: list[Function] = field(default_factory=list)


@dataclass(slots=True)
class Struct:
    name: str
    members: list[Variable] = field(default_factory=list)


class Site(NamedTuple):
    """Where a function stands. `name` is the property's for an accessor."""

    object: str
    state: str
    name: str
    kind: U8

    def folded(self) -> "Site":
        return Site(self.object.lower(), self.state.lower(), self.name.lower(), self.kind)

    def __str__(self) -> str:
        suffix = {GETTER: " (get)", SETTER: " (set)"}.get(self.kind, f" in state {self.state}" if self.state else "")
        return f"{self.object}.{self.name}{suffix}"


@dataclass(slots=True)
class ScriptObject:
    name: str
    parent: str = ""
    auto_state: str = ""
    structs: list[Struct] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    user_flags: U32 = 0
    const: U8 = 0
    doc: str = ""

    def functions(self) -> Iterator[tuple[Site, Function]]:
        """Every function, in the order of the file."""
        for prop in self.properties:
            for kind, accessor in ((GETTER, prop.getter), (SETTER, prop.setter)):
                if accessor:
                    yield Site(self.name, "", prop.name, kind), accessor
        for state in self.states:
            for function in state.functions:
                yield Site(self.name, state.name, function.name, METHOD), function


@dataclass(slots=True)
class PropertyGroup:
    object: str
    name: str
    properties: list[str] = field(default_factory=list)
    user_flags: U32 = 0
    doc: str = ""


@dataclass(slots=True)
class StructOrder:
    object: str
    name: str
    members: list[str] = field(default_factory=list)


@dataclass(slots=True)
class DebugInfo:
    """Line numbers are not here but on the instructions."""

    modified: U64 = 0
    groups: list[PropertyGroup] = field(default_factory=list)
    struct_orders: list[StructOrder] = field(default_factory=list)


@dataclass(slots=True)
class DebugEntry:
    """A function's turn in the debug table."""

    site: Site
    # Lines past the function's last instruction; all of them if there is no such function.
    surplus: list[U16] = field(default_factory=list)
    # Set where the file's line count differs from the instruction count: the oddity holds only at this length.
    instructions: int | None = None


@dataclass(slots=True)
class Layout:
    """How one file happened to be written. It changes the bytes, never the meaning; empty, the writer chooses."""

    strings: list[str] = field(default_factory=list)
    unused: list[U16] = field(default_factory=list)  # positions in `strings` that nothing refers to
    # For a string that the table holds more than once: the position that each reference uses, in file order.
    repeats: dict[str, list[U16]] = field(default_factory=dict)
    debug_entries: list[DebugEntry] | None = None
    # Each object's size field: whether it counts its own four bytes, or the wrong number that it holds.
    sizes: list[Literal["inclusive", "exclusive"] | U32] = field(default_factory=list)
    state_trailers: list[U16] = field(default_factory=list)
    debug_marker: Annotated[int, Interval(ge=1, lt=2**8)] = 1  # the byte that says that there is debug info
    trailing: str = ""  # bytes after the last object, in hex


@dataclass(slots=True)
class Script:
    """One PEX file. Nearly always it holds one object, which gives it its name."""

    game: Game
    version: tuple[U8, U8]
    objects: list[ScriptObject] = field(default_factory=list)
    source: str = ""
    compiled: U64 = 0
    user: str = ""
    computer: str = ""
    user_flags: list[tuple[str, U8]] = field(default_factory=list)
    debug: DebugInfo | None = None
    encoding: str = DEFAULT_ENCODING
    layout: Layout = field(default_factory=Layout)

    @property
    def name(self) -> str:
        return (self.objects[0].name if self.objects else "") or "unnamed"

    def functions(self) -> Iterator[tuple[Site, Function]]:
        for script_object in self.objects:
            yield from script_object.functions()


def is_auto_variable(variable: str) -> bool:
    """Whether it is named as compilers name the one that holds an auto property."""
    return variable.startswith("::") and variable.lower().endswith("_var")


def property_name(variable: str) -> str:
    """`Name` for `::Name_var`."""
    return variable.removeprefix("::").removesuffix("_var")
