"""Writes PEX files."""

import struct
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..middle import text
from ..middle.bytecode.script import (
    NATIVE,
    U16_MAX,
    DebugEntry,
    DebugInfo,
    Function,
    Layout,
    Property,
    PropertyGroup,
    Script,
    ScriptObject,
    Site,
    State,
    StructOrder,
    TypedName,
    Variable,
)
from ..middle.bytecode.values import BOOL, FLOAT, INT, NAME, STRING, Value
from ..middle.diagnostics import PexgraphError, Place, refusal

T = TypeVar("T")

_MAGIC = 0xFA57C0DE
_NUMBER_FORMS = {INT: "Bi", FLOAT: "BI", BOOL: "BB"}


def write_pex(script: Script, file: str = "") -> bytes:
    """Raises PexgraphError, naming `file`, for a script that the format or its game cannot hold."""
    layout = script.layout
    writer = _Writer(script, file, layout)
    body = writer.body()
    if stale := set(range(len(layout.strings))) - writer.indexes.used - set(layout.unused):
        # An edit has left strings unused. Dropping them moves the others, so everything is written again.
        kept = [string for index, string in enumerate(writer.indexes.table) if index not in stale]
        writer = _Writer(script, file, Layout(strings=kept))
        body = writer.body()
    return writer.head() + body


class _Indexes(dict[str, bytes]):
    """Each string's packed position in the table, which grows by those that it lacks."""

    def __init__(self, layout: Layout, order: str) -> None:
        self.pack = struct.Struct(order + "H").pack
        self.table = list(layout.strings)
        self.positions = {string: index for index, string in reversed(list(enumerate(self.table)))}
        self.repeats = {string: iter(indexes) for string, indexes in layout.repeats.items()}
        self.used: set[int] = set()

    def __missing__(self, string: str) -> bytes:
        index = self.positions.setdefault(string, len(self.table))
        if index == len(self.table):
            self.table.append(string)
        packed = self.pack(index & U16_MAX)  # a table that overflows is refused when it is written
        if string not in self.repeats:
            self[string] = packed
        elif self.table[(wanted := next(self.repeats[string], index)) : wanted + 1] == [string]:
            index, packed = wanted, self.pack(wanted & U16_MAX)
        self.used.add(index)
        return packed


class _Values(dict[Value, bytes]):
    def __init__(self, indexes: _Indexes, order: str) -> None:
        self.indexes, self.order = indexes, order

    def __missing__(self, value: Value) -> bytes:
        kind, data = value
        if kind in (NAME, STRING):
            packed = bytes([kind]) + self.indexes[data]
            if data in self.indexes.repeats:
                return packed
        else:
            packed = struct.pack(self.order + _NUMBER_FORMS[kind], kind, data) if kind else b"\0"
        self[value] = packed
        return packed


class _Writer:
    def __init__(self, script: Script, file: str, strings: Layout) -> None:
        self.script, self.game, self.file = script, script.game, file or script.name
        self.indexes = _Indexes(strings, self.game.byte_order)
        self.values = _Values(self.indexes, self.game.byte_order)
        self.out = bytearray()

    def too_big(self, what: str, count: int) -> PexgraphError:
        message = f"{self.script.name} has {count:,} {what}; a PEX file holds at most {U16_MAX:,}"
        return refusal("PEX_LIMIT", message, Place(self.file), "split it up")

    def require(self, supported: bool, what: str) -> None:
        if not supported:
            message = f"{self.script.name} uses {what}, which {self.game.title} does not have"
            raise refusal("PEX_WRONG_GAME", message, Place(self.file), "choose a later game with --game")

    def pack(self, form: str, *fields: int) -> None:
        self.out += struct.pack(self.game.byte_order + form, *fields)

    def strings(self, *strings: str) -> None:
        for string in strings:
            self.out += self.indexes[string]

    def count(self, count: int, what: str) -> None:
        if count > U16_MAX:
            raise self.too_big(what, count)
        self.out += self.indexes.pack(count)

    def counted(self, items: Sequence[T], write: Callable[[T], None], what: str) -> None:
        self.count(len(items), what)
        for item in items:
            write(item)

    def inline_string(self, string: str) -> None:
        try:
            raw = text.encode(string, self.script.encoding)
        except UnicodeEncodeError as error:
            message = f"{string[error.start]!r} in {string[:40]!r} cannot be written in {self.script.encoding}"
            raise refusal("TEXT_ENCODING", message, Place(self.file), "change it, or use another --encoding") from None
        self.count(len(raw), "bytes in one string")
        self.out += raw

    def head(self) -> bytes:
        """The header and the string table, which is complete only after `body`."""
        script = self.script
        self.out = bytearray()
        self.pack("IBBHQ", _MAGIC, *script.version, self.game.id, script.compiled)
        for string in (script.source, script.user, script.computer):
            self.inline_string(string)
        self.counted(self.indexes.table, self.inline_string, "different strings")
        return bytes(self.out)

    def body(self) -> bytes:
        script = self.script
        self.pack("B", script.layout.debug_marker if script.debug else 0)
        if script.debug:
            self.debug_info(script.debug)
        self.count(len(script.user_flags), "user flags")
        for name, bit in script.user_flags:
            self.strings(name)
            self.pack("B", bit)
        self.count(len(script.objects), "objects")
        for position, script_object in enumerate(script.objects):
            self.script_object(script_object, position)
        return bytes(self.out) + bytes.fromhex(script.layout.trailing)

    def debug_info(self, debug: DebugInfo) -> None:
        self.pack("Q", debug.modified)
        table = _debug_table(self.script)
        self.count(len(table), "functions")
        for entry, lines in table:
            self.strings(entry.site.object, entry.site.state, entry.site.name)
            self.pack("B", entry.site.kind)
            self.count(len(lines), f"instructions in {entry.site.name}")
            self.pack(f"{len(lines)}H", *lines)
        if self.game.has_structs:
            self.counted(debug.groups, self.property_group, "property groups")
            self.counted(debug.struct_orders, self.struct_order, "structs")

    def property_group(self, group: PropertyGroup) -> None:
        self.strings(group.object, group.name, group.doc)
        self.pack("I", group.user_flags)
        self.counted(group.properties, self.strings, "properties in a group")

    def struct_order(self, order: StructOrder) -> None:
        self.strings(order.object, order.name)
        self.counted(order.members, self.strings, "members in a struct")

    def script_object(self, item: ScriptObject, position: int) -> None:
        layout = self.script.layout
        self.strings(item.name)
        self.pack("I", 0)
        start = len(self.out)
        self.strings(item.parent, item.doc)
        self.const(item.const)
        self.pack("I", item.user_flags)
        self.strings(item.auto_state)
        self.require(self.game.has_structs or not item.structs, "structs")
        if self.game.has_structs:
            self.count(len(item.structs), "structs")
            for definition in item.structs:
                self.strings(definition.name)
                self.counted(definition.members, self.struct_member, "members in a struct")
        self.counted(item.variables, self.variable, "variables")
        self.require(self.game.has_guards or not item.guards, "guards")
        if self.game.has_guards:
            self.counted(item.guards, self.strings, "guards")
        self.counted(item.properties, self.property, "properties")
        self.counted(item.states, self.state, "states")
        if self.game.has_state_trailer:
            self.pack("H", layout.state_trailers[position] if position < len(layout.state_trailers) else 0)
        style = layout.sizes[position] if position < len(layout.sizes) else "inclusive"
        size = style if isinstance(style, int) else len(self.out) - start + 4 * (style == "inclusive")
        struct.pack_into(self.game.byte_order + "I", self.out, start - 4, size)

    def const(self, const: int) -> None:
        self.require(self.game.has_structs or not const, "const")
        if self.game.has_structs:
            self.out.append(const)

    def variable(self, variable: Variable) -> None:
        self.strings(variable.name, variable.type)
        self.pack("I", variable.user_flags)
        self.out += self.values[variable.default]
        self.const(variable.const)

    def struct_member(self, member: Variable) -> None:
        self.variable(member)
        self.strings(member.doc)

    def property(self, prop: Property) -> None:
        self.strings(prop.name, prop.type, prop.doc)
        self.pack("IB", prop.user_flags, prop.flags)
        if prop.auto_var is not None:
            self.strings(prop.auto_var)
        for accessor in (prop.getter, prop.setter):
            if accessor:
                self.function(accessor)

    def state(self, state: State) -> None:
        self.strings(state.name)
        self.count(len(state.functions), "functions in a state")
        for function in state.functions:
            self.strings(function.name)
            self.function(function)

    def typed_name(self, declared: TypedName) -> None:
        self.out += self.indexes[declared.name] + self.indexes[declared.type]

    def function(self, function: Function) -> None:
        self.strings(function.return_type, function.doc)
        self.pack("IB", function.user_flags, function.flags)
        self.counted(function.params, self.typed_name, f"parameters in {function.name}")
        self.counted(function.locals, self.typed_name, f"locals in {function.name}")
        self.count(len(function.code), f"instructions in {function.name}")
        out, values, last_opcode = self.out, self.values, self.game.last_opcode
        for op, args, _ in function.code:
            if op.code > last_opcode:
                self.require(False, f"the instruction {op.mnemonic}")
            out.append(op.code)
            if op.rest:
                fixed = len(op.slots)
                args = (*args[:fixed], Value(INT, len(args) - fixed), *args[fixed:])
            for value in args:
                out += values[value]


def _debug_table(script: Script) -> list[tuple[DebugEntry, list[int]]]:
    """The file's own entries in their order, then one for each other function that has lines."""
    waiting: dict[Site, tuple[Site, Function]] = {}
    for site, function in script.functions():
        waiting.setdefault(site.folded(), (site, function))
    table = []
    for entry in script.layout.debug_entries or []:
        found = waiting.pop(entry.site.folded(), None)
        table.append((entry, _lines(found[1], entry) if found else entry.surplus))
    is_fresh = script.layout.debug_entries is None
    for site, function in waiting.values():
        entry = DebugEntry(site)
        if (lines := _lines(function, entry)) or (is_fresh and not function.flags & NATIVE):
            table.append((entry, lines))
    return table


def _lines(function: Function, entry: DebugEntry) -> list[int]:
    """An instruction without a line takes that of the one before it, or else of the first that has one."""
    given = [instruction.line for instruction in function.code]
    is_unchanged = entry.instructions == len(given)
    while is_unchanged and given and given[-1] is None:
        given.pop()
    current = next((line for line in given if line is not None), None)
    lines = [] if current is None else [current := current if line is None else line for line in given]
    return lines + entry.surplus if is_unchanged else lines
