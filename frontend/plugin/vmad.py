"""Reads a record's VMAD field: the scripts attached to it, with their properties' values."""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from ...middle import text
from ...middle.bytecode.values import shortest
from ...middle.limits import MAX_NESTING
from ...middle.plugin.records import AliasId, FormId, PropertyValue

_U8, _U16, _U32 = struct.Struct("<B"), struct.Struct("<H"), struct.Struct("<I")
_I32, _F32 = struct.Struct("<i"), struct.Struct("<f")
_OBJECT, _STRING, _INT, _FLOAT, _BOOL, _VAR, _STRUCT = range(1, 8)
_ARRAY = 10  # plus the element's type
_REMOVED = 2  # a bit in the status of a script or property
# From Fallout 4 on, these records' fragments have a script with properties, after this many bytes.
_FRAGMENT_HEADERS = {b"INFO": 2, b"PACK": 2, b"SCEN": 2, b"PERK": 1, b"TERM": 1, b"TMLM": 1}
_FALLOUT4_VERSION = 6


class BadField(Exception):
    """A field holds something impossible. The argument says what."""


class ScriptEntry(NamedTuple):
    name: str  # in lower case, as are the properties'
    owner: FormId | AliasId
    properties: dict[str, PropertyValue]
    removed: list[str]  # properties of the base object's script that a placed reference clears


def read_vmad(
    data: bytes, kind: bytes, owner: FormId, form_id: Callable[[int], FormId], encoding: str
) -> list[ScriptEntry]:
    """`kind` is the record's type. Raises BadField, or struct.error if the field ends early."""
    reader = _Reader(data, form_id, encoding)
    reader.scripts(owner)
    if reader.at < len(data):
        if kind == b"QUST":
            reader.quest_fragments(owner)
        elif kind in _FRAGMENT_HEADERS and reader.version >= _FALLOUT4_VERSION:
            reader.at += _FRAGMENT_HEADERS[kind]
            reader.script(reader.string(), owner)
    return reader.entries


class _Reader:
    version: int
    object_format: int

    def __init__(self, data: bytes, form_id: Callable[[int], FormId], encoding: str) -> None:
        self.data, self.form_id, self.encoding = data, form_id, encoding
        self.at = 0
        self.entries: list[ScriptEntry] = []

    def number(self, form: struct.Struct) -> Any:
        self.at += form.size
        return form.unpack_from(self.data, self.at - form.size)[0]

    def string(self) -> str:
        start = self.at + 2
        self.at = start + _U16.unpack_from(self.data, self.at)[0]
        if self.at > len(self.data):
            raise struct.error
        return text.decode(self.data[start : self.at], self.encoding)

    def is_removed(self) -> bool:
        return self.version >= 4 and bool(self.number(_U8) & _REMOVED)  # earlier versions have no status byte

    def scripts(self, owner: FormId | AliasId) -> None:
        self.version, self.object_format = self.number(_U16), self.number(_U16)
        for _ in range(self.number(_U16)):
            self.script(self.string(), owner)

    def script(self, name: str, owner: FormId | AliasId) -> None:
        entry, is_removed = ScriptEntry(name.lower(), owner, {}, []), self.is_removed()
        for _ in range(self.number(_U16)):
            key, is_cleared, value = self.property(0)
            if is_cleared:
                entry.removed.append(key)
            else:
                entry.properties[key] = value
        if name and not is_removed:
            self.entries.append(entry)

    def property(self, depth: int) -> tuple[str, bool, PropertyValue]:
        name, kind = self.string().lower(), self.number(_U8)
        return name, self.is_removed(), self.value(kind, depth)

    def value(self, kind: int, depth: int) -> PropertyValue:
        if kind == _OBJECT:
            return self.object()
        if kind == _STRING:
            return self.string()
        if kind == _INT:
            return int(self.number(_I32))
        if kind == _FLOAT:
            return shortest(self.number(_F32))
        if kind == _BOOL:
            return bool(self.number(_U8))
        if depth > MAX_NESTING:
            raise BadField(f"structs nested more than {MAX_NESTING} deep")
        if kind == _STRUCT:
            for _ in range(self.number(_U32)):
                self.property(depth + 1)
        elif kind == _ARRAY + _VAR:
            self.number(_U32)  # a count, with no elements
        elif _ARRAY + _OBJECT <= kind <= _ARRAY + _STRUCT:
            for _ in range(self.number(_U32)):
                self.value(kind - _ARRAY, depth + 1)
        elif kind not in (0, _VAR):
            raise BadField(f"a script property of the unknown type {kind}")
        return None

    def object(self) -> FormId | AliasId | None:
        if self.object_format == 1:
            form, alias = struct.unpack_from("<Ih2x", self.data, self.at)
        else:
            alias, form = struct.unpack_from("<2xhI", self.data, self.at)
        self.at += 8
        if not form:
            return None
        return self.form_id(form) if alias < 0 else AliasId(self.form_id(form), alias)

    def quest_fragments(self, quest: FormId) -> None:
        self.at += 1
        count, name = self.number(_U16), self.string()
        if name and self.version >= _FALLOUT4_VERSION:
            self.script(name, quest)
        for _ in range(count):
            self.at += 9  # the stage and its log entry; then the names of the script and the function
            self.string()
            self.string()
        outer_format = self.object_format
        for _ in range(self.number(_U16) if self.at < len(self.data) else 0):
            self.object_format = outer_format
            self.scripts(self.object() or quest)
