"""Reads PEX files."""

import struct
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from ..middle import text
from ..middle.bytecode.games import GAMES, Game
from ..middle.bytecode.opcodes import OPCODES
from ..middle.bytecode.script import (
    AUTO,
    GETTER,
    METHOD,
    READABLE,
    SETTER,
    WRITABLE,
    DebugEntry,
    DebugInfo,
    Function,
    Instruction,
    Property,
    PropertyGroup,
    Script,
    ScriptObject,
    Site,
    State,
    Struct,
    StructOrder,
    TypedName,
    Variable,
)
from ..middle.bytecode.values import BOOL, FLOAT, INT, NAME, NONE, NULL, STRING, Value
from ..middle.diagnostics import PexgraphError, Place, refusal

T = TypeVar("T")

_BYTE_ORDERS = {bytes.fromhex("FA57C0DE"): ">", bytes.fromhex("DEC057FA"): "<"}
_VALUE_SIZES = [1, 3, 3, 5, 5, 2] + [1] * 250  # by type byte, which they include
_INDEXES = (NAME, STRING)  # into the string table
_DAMAGED = "the file is damaged: get a fresh copy, or compile it again"


def read_pex(data: bytes, file: str = "<pex>", encoding: str = text.DEFAULT_ENCODING) -> Script:
    """Raises PexgraphError, with the byte offset, for a file that is not well formed."""
    return _Reader(data, file, encoding).script()


def read_pex_head(data: bytes, file: str, encoding: str) -> ScriptObject | None:
    """Its first object, no further than the variables, in a fraction of the time. Raises as `read_pex` does."""
    return next(iter(_Reader(data, file, encoding).script(is_head_only=True).objects), None)


class _BadValue(Exception):
    """Carries a fault out of a cache, which does not know the offset: (code, message)."""


class _Strings(dict[int, str]):
    """The string table. Its keys are the positions that have been referred to."""

    def __init__(self, table: list[str]) -> None:
        self.table = table
        self.repeats: dict[str, list[int]] = {}
        if len(set(table)) < len(table):
            self.repeats = {string: [] for string, count in Counter(table).items() if count > 1}

    def __missing__(self, index: int) -> str:
        if index >= len(self.table):
            raise _BadValue("PEX_BAD_STRING", f"string index {index} is out of range: there are {len(self.table)}")
        string = self.table[index]
        if string in self.repeats:
            self.repeats[string].append(index)
        else:
            self[index] = string
        return string


class _Values(dict[bytes, Value]):
    """Values by their bytes. A script uses the same few again and again, so each is decoded once."""

    def __init__(self, strings: _Strings, byte_order: str) -> None:
        self.strings = strings
        self.order: Literal["big", "little"] = "big" if byte_order == ">" else "little"

    def __missing__(self, raw: bytes) -> Value:
        kind = raw[0]
        if len(raw) < _VALUE_SIZES[kind]:
            raise IndexError
        if kind in _INDEXES:
            index = int.from_bytes(raw[1:], self.order)
            value = tuple.__new__(Value, (kind, self.strings[index]))
            if index not in self.strings:
                return value  # a repeated string: every reference must be seen
        elif kind in (NULL, INT, FLOAT, BOOL):
            value = NONE if kind == NULL else Value(kind, int.from_bytes(raw[1:], self.order, signed=kind == INT))
        else:
            raise _BadValue("PEX_BAD_VALUE", f"unknown value type {kind}")
        self[raw] = value
        return value


class _Reader:
    game: Game
    strings: _Strings
    values: _Values

    def __init__(self, data: bytes, file: str, encoding: str) -> None:
        self.data, self.file, self.encoding = data, file, encoding
        self.at = 4
        self.section = "the header"
        self.lines: dict[Site, tuple[DebugEntry, tuple[int, ...]]] = {}
        if data[:4] not in _BYTE_ORDERS:
            if any(magic.startswith(data) for magic in _BYTE_ORDERS):
                raise self.cut_off()
            message = f"this is not a PEX file: it starts with {data[:4].hex(' ').upper()}, not the magic FA 57 C0 DE"
            raise self.fault("PEX_BAD_MAGIC", message, 0, "give a compiled Papyrus script")
        self.order = _BYTE_ORDERS[data[:4]]
        self.unpack_u16, self.unpack_u32 = (struct.Struct(self.order + form).unpack_from for form in "HI")

    def fault(self, code: str, message: str, offset: int, remedy: str = _DAMAGED) -> PexgraphError:
        return refusal(code, message, Place(self.file, offset=offset), remedy)

    def cut_off(self) -> PexgraphError:
        message = f"the file is cut off: it ends in {self.section}" if self.data else "the file is empty"
        return self.fault("PEX_CUT_OFF", message, len(self.data))

    def script(self, is_head_only: bool = False) -> Script:
        try:
            script = self.header()
            self.section = "the string table"
            self.strings = _Strings(self.inline_strings(self.u16()))
            self.values = _Values(self.strings, self.order)
            self.section = "the debug info"
            self.debug_info(script)
            self.section = "the user flags"
            script.user_flags = self.counted(lambda: (self.string(), self.u8()))
            self.section = "the objects"
            if is_head_only:
                script.objects = [self.head(self.object_start()[0])] if self.u16() else []
                return script
            script.objects = self.counted(lambda: self.script_object(script))
        except (IndexError, struct.error):
            raise self.cut_off() from None
        except _BadValue as bad:
            raise self.fault(bad.args[0], f"{bad.args[1]}, in {self.section}", self.at) from None
        layout = script.layout
        layout.strings, layout.repeats = self.strings.table, self.strings.repeats
        used = self.strings.keys() | {index for indexes in layout.repeats.values() for index in indexes}
        layout.unused = [index for index in range(len(layout.strings)) if index not in used]
        layout.trailing = self.data[self.at :].hex()
        return script

    def fields(self, form: str) -> tuple[Any, ...]:
        fields = struct.unpack_from(self.order + form, self.data, self.at)
        self.at += struct.calcsize(self.order + form)
        return fields

    def u8(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def u16(self) -> int:
        number: int = self.unpack_u16(self.data, self.at)[0]
        self.at += 2
        return number

    def u32(self) -> int:
        number: int = self.unpack_u32(self.data, self.at)[0]
        self.at += 4
        return number

    def counted(self, read: Callable[[], T]) -> list[T]:
        return [read() for _ in range(self.u16())]

    def inline_strings(self, count: int) -> list[str]:
        data, end, unpack, strings = self.data, self.at, self.unpack_u16, []
        for _ in range(count):
            start = end + 2
            end = start + unpack(data, end)[0]
            strings.append(text.decode(data[start:end], self.encoding))
        if end > len(data):
            raise IndexError
        self.at = end
        return strings

    def string(self) -> str:
        string = self.strings[self.unpack_u16(self.data, self.at)[0]]
        self.at += 2
        return string

    def value(self) -> Value:
        end = self.at + _VALUE_SIZES[self.data[self.at]]
        value = self.values[self.data[self.at : end]]
        self.at = end
        return value

    def header(self) -> Script:
        major, minor, game_id, compiled = self.fields("BBHQ")
        game = next((game for game in GAMES.values() if (game.id, game.byte_order) == (game_id, self.order)), None)
        remedy = "pexgraph reads Skyrim, Fallout 4, Fallout 76 and Starfield scripts"
        if game is None:
            order = "big" if self.order == ">" else "little"
            raise self.fault("PEX_UNKNOWN_GAME", f"no game has the id {game_id} in a {order}-endian file", 6, remedy)
        if major != game.version[0]:
            raise self.fault("PEX_UNKNOWN_GAME", f"unknown PEX version {major}.{minor}", 4, remedy)
        self.game = game
        source, user, computer = self.inline_strings(3)
        return Script(game, (major, minor), [], source, compiled, user, computer, encoding=self.encoding)

    def debug_info(self, script: Script) -> None:
        marker = self.u8()
        if not marker:
            return
        script.layout.debug_marker = marker
        script.debug = DebugInfo(self.fields("Q")[0])
        script.layout.debug_entries = self.counted(self.debug_entry)
        if self.game.has_structs:
            script.debug.groups = self.counted(self.property_group)
            script.debug.struct_orders = self.counted(
                lambda: StructOrder(self.string(), self.string(), self.counted(self.string))
            )

    def debug_entry(self) -> DebugEntry:
        site = Site(self.string(), self.string(), self.string(), self.u8())
        lines = self.fields(f"{self.u16()}H")
        entry = DebugEntry(site, list(lines))
        self.lines.setdefault(site.folded(), (entry, lines))
        return entry

    def property_group(self) -> PropertyGroup:
        owner, name, doc, user_flags = self.string(), self.string(), self.string(), self.u32()
        return PropertyGroup(owner, name, self.counted(self.string), user_flags, doc)

    def object_start(self) -> tuple[str, int]:
        """Its name and size."""
        return self.string(), self.u32()

    def head(self, name: str) -> ScriptObject:
        result = ScriptObject(name)
        result.parent, result.doc = self.string(), self.string()
        result.const = self.const()
        result.user_flags, result.auto_state = self.u32(), self.string()
        self.section = "the variables"
        if self.game.has_structs:
            result.structs = self.counted(lambda: Struct(self.string(), self.counted(self.struct_member)))
        result.variables = self.counted(self.variable)
        return result

    def script_object(self, script: Script) -> ScriptObject:
        (name, size), start = self.object_start(), self.at
        result = self.head(name)
        if self.game.has_guards:
            result.guards = self.counted(self.string)
        result.properties = self.counted(lambda: self.property(result.name))
        result.states = self.counted(lambda: self.state(result.name))
        if self.game.has_state_trailer:
            script.layout.state_trailers.append(self.u16())
        length = self.at - start
        script.layout.sizes.append("inclusive" if size == length + 4 else "exclusive" if size == length else size)
        return result

    def const(self) -> int:
        return self.u8() if self.game.has_structs else 0

    def variable(self) -> Variable:
        name, type_name, user_flags = self.string(), self.string(), self.u32()
        return Variable(name, type_name, self.value(), user_flags, self.const())

    def struct_member(self) -> Variable:
        member = self.variable()
        member.doc = self.string()
        return member

    def property(self, owner: str) -> Property:
        self.section = "the properties"
        result = Property(self.string(), self.string(), doc=self.string(), user_flags=self.u32(), flags=self.u8())
        if result.flags & AUTO:
            result.auto_var = self.string()
            return result
        if result.flags & READABLE:
            result.getter = self.function("get", Site(owner, "", result.name, GETTER))
        if result.flags & WRITABLE:
            result.setter = self.function("set", Site(owner, "", result.name, SETTER))
        return result

    def state(self, owner: str) -> State:
        self.section = "the states"
        state = State(self.string())
        for _ in range(self.u16()):
            name = self.string()
            state.functions.append(self.function(name, Site(owner, state.name, name, METHOD)))
        return state

    def typed_names(self) -> list[TypedName]:
        return [tuple.__new__(TypedName, (self.string(), self.string())) for _ in range(self.u16())]

    def function(self, name: str, site: Site) -> Function:
        self.section = f"function {site.name}"
        result = Function(name, self.string(), doc=self.string(), user_flags=self.u32(), flags=self.u8())
        result.params, result.locals = self.typed_names(), self.typed_names()
        count = self.u16()
        entry, lines = self.lines.pop(site.folded(), (None, ()))
        if entry:
            entry.surplus = entry.surplus[count:]
            entry.instructions = count if len(lines) != count else None
        result.code = self.code(count, lines)
        return result

    def code(self, count: int, lines: tuple[int, ...]) -> list[Instruction]:
        # The hot loop of every command, so `value` is written out in it.
        data, at, values, sizes, last_opcode = self.data, self.at, self.values, _VALUE_SIZES, self.game.last_opcode
        code: list[Instruction] = []
        line_count, new = len(lines), tuple.__new__
        try:
            for index in range(count):
                start = at
                if data[at] > last_opcode:
                    raise _BadValue("PEX_BAD_OPCODE", f"unknown opcode 0x{data[at]:02X} for {self.game.title}")
                op = OPCODES[data[at]]
                at += 1
                args = []
                for _ in op.slots:
                    end = at + sizes[data[at]]
                    args.append(values[data[at:end]])
                    at = end
                if op.rest:
                    kind, extra = values[data[at : at + sizes[data[at]]]]
                    if kind != INT or extra < 0:
                        raise _BadValue("PEX_BAD_VALUE", "an argument count is not a whole number from 0 up")
                    at += 5
                    for _ in range(extra):
                        end = at + sizes[data[at]]
                        args.append(values[data[at:end]])
                        at = end
                elif op.is_jump:
                    kind, distance = args[-1]
                    if kind != INT or not 0 <= index + distance <= count:
                        at = start
                        where = f"by {distance}" if kind == INT else "by something that is not a number"
                        raise _BadValue("PEX_BAD_JUMP", f"instruction {index} of {count} jumps out of range, {where}")
                code.append(new(Instruction, (op, tuple(args), lines[index] if index < line_count else None)))
        finally:
            self.at = at
        return code
