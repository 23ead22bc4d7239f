"""Decodes a record's VMAD field: the scripts attached to it, and the fragments of Papyrus that it runs."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..bytecode.values import shortest
from ..limits import MAX_NESTING
from .forms import AliasId, FormId
from .tree import CUT_OFF, Record

_U8, _U16, _U32 = struct.Struct("<B"), struct.Struct("<H"), struct.Struct("<I")
_I32, _F32 = struct.Struct("<i"), struct.Struct("<f")
_OBJECT_1, _OBJECT_2 = struct.Struct("<Ih2x"), struct.Struct("<2xhI")  # by object format
_STAGE, _PHASE, _ITEM = struct.Struct("<H2xI"), struct.Struct("<BB3x"), struct.Struct("<H2x")
_OBJECT, _STRING, _INT, _FLOAT, _BOOL, _VAR, _STRUCT = range(1, 8)
_ARRAY = 10  # plus the element's type
_REMOVED = 2  # a bit in the status of a script or property
_FIRST_VERSION_WITH_STATUS, _FALLOUT4_VERSION = 4, 6

# A byte of flags says which of these have a fragment, from its lowest bit up.
_EVENTS = {b"INFO": ("begin", "end"), b"SCEN": ("begin", "end"), b"PACK": ("begin", "end", "change")}
_PHASE_EVENTS = ("phase start", "phase completion")
_WITH_ITEMS = frozenset({b"PERK", b"TERM", b"TMLM"})

# A list is an array, and a dict a struct. None is an object that is not filled in, or a var.
Value = FormId | AliasId | bool | int | float | str | list["Value"] | dict[str, "Value"] | None


class AttachedScript(NamedTuple):
    name: str  # in lower case, as are the properties'
    owner: FormId | AliasId
    properties: dict[str, Value]
    cleared: list[str]  # properties of the base object's script that a placed reference clears

    def over(self, base: dict[str, Value]) -> dict[str, Value]:
        """The properties of a placed reference's script, given those that it has on the base object."""
        cleared = set(self.cleared)
        return {key: value for key, value in base.items() if key not in cleared} | self.properties


class Fragment(NamedTuple):
    """A function that the game calls when something happens to a record."""

    script: str
    function: str
    event: str  # "begin", "end", "change", "stage", "phase start", "phase completion" or "item"
    number: int | None = None  # the stage; the phase, from 0; a terminal item's ITID, or a perk entry's fragment index
    log_entry: int | None = None  # its position in the stage


def read_scripts(record: Record, vmad: bytes) -> list[AttachedScript]:
    """The record's own, its aliases', and from Fallout 4 on the one that has its fragments. Raises PexgraphError."""
    reader = _Reader(record, vmad)
    reader.script_list(record.form)
    if reader.has_more() and record.type == b"QUST":
        reader.stage_fragments()
        reader.aliases()
    elif reader.has_more() and reader.version >= _FALLOUT4_VERSION and record.type in (*_EVENTS, *_WITH_ITEMS):
        reader.fragment_header()
    return reader.scripts


def read_fragments(record: Record, vmad: bytes) -> list[Fragment]:
    """Raises PexgraphError."""
    reader = _Reader(record, vmad)
    reader.script_list(record.form)
    if not reader.has_more():
        return []
    if record.type == b"QUST":
        return reader.stage_fragments()
    if record.type in _WITH_ITEMS:
        return reader.item_fragments()
    if record.type not in _EVENTS:
        return []
    fragments = reader.event_fragments()
    return fragments + reader.phase_fragments() if record.type == b"SCEN" else fragments


class _Reader:
    version: int
    object_format: int

    def __init__(self, record: Record, data: bytes) -> None:
        self.record, self.data, self.at = record, data, 0
        self.scripts: list[AttachedScript] = []

    def has_more(self) -> bool:
        return self.at < len(self.data)

    def numbers(self, layout: struct.Struct) -> tuple[Any, ...]:
        start = self.at
        self.at = start + layout.size
        if self.at > len(self.data):
            raise self.record.damaged(CUT_OFF)
        return layout.unpack_from(self.data, start)

    def count(self, layout: struct.Struct = _U16) -> range:
        return range(self.numbers(layout)[0])

    def string(self) -> str:
        return self.record.origin.texts.name(self.sized())

    def sized(self) -> bytes:
        (size,) = self.numbers(_U16)
        start = self.at
        self.at = start + size
        if self.at > len(self.data):
            raise self.record.damaged(CUT_OFF)
        return self.data[start : self.at]

    def is_removed(self) -> bool:
        return self.version >= _FIRST_VERSION_WITH_STATUS and bool(self.numbers(_U8)[0] & _REMOVED)

    def script_list(self, owner: FormId | AliasId) -> None:
        (self.version,), (self.object_format,) = self.numbers(_U16), self.numbers(_U16)
        for _ in self.count():
            self.script(self.string(), owner)

    def script(self, name: str, owner: FormId | AliasId) -> None:
        script, is_removed = AttachedScript(name.lower(), owner, {}, []), self.is_removed()
        for _ in self.count():
            key, is_cleared, value = self.property(0)
            if is_cleared:
                script.cleared.append(key)
            else:
                script.properties[key] = value
        if name and not is_removed:
            self.scripts.append(script)

    def property(self, depth: int) -> tuple[str, bool, Value]:
        name, (kind,) = self.string().lower(), self.numbers(_U8)
        return name, self.is_removed(), self.value(kind, depth)

    def value(self, kind: int, depth: int) -> Value:
        if kind == _OBJECT:
            return self.object()
        if kind == _STRING:
            return self.record.origin.texts.value(self.sized())
        if kind == _INT:
            return int(self.numbers(_I32)[0])
        if kind == _FLOAT:
            return shortest(self.numbers(_F32)[0])
        if kind == _BOOL:
            return bool(self.numbers(_U8)[0])
        if depth > MAX_NESTING:
            raise self.record.damaged(f"structs nested more than {MAX_NESTING} deep")
        if kind == _STRUCT:
            members = (self.property(depth + 1) for _ in self.count(_U32))
            return {name: value for name, is_cleared, value in members if not is_cleared}
        if kind == _ARRAY + _VAR:
            self.count(_U32)  # with no elements after it
        elif _ARRAY + _OBJECT <= kind <= _ARRAY + _STRUCT:
            return [self.value(kind - _ARRAY, depth + 1) for _ in self.count(_U32)]
        elif kind not in (0, _VAR):
            raise self.record.damaged(f"a script property of the unknown type {kind}")
        return None

    def object(self) -> FormId | AliasId | None:
        raw_id, alias = self.numbers(_OBJECT_1) if self.object_format == 1 else self.numbers(_OBJECT_2)[::-1]
        if not raw_id:
            return None
        form = self.record.origin.form_ids[raw_id]
        return form if alias < 0 else AliasId(form, alias)

    def aliases(self) -> None:
        outer_format = self.object_format
        for _ in self.count() if self.has_more() else ():
            self.object_format = outer_format
            self.script_list(self.object() or self.record.form)

    def fragment_header(self) -> int:
        """Reads up to the fragments of any record but a quest. Returns its flags, if it has some."""
        self.numbers(_U8)  # a version
        flags: int = self.numbers(_U8)[0] if self.record.type in _EVENTS else 0
        name = self.string()
        if self.version >= _FALLOUT4_VERSION:
            self.script(name, self.record.form)
        return flags

    def call(self) -> tuple[str, str]:
        """A fragment's script and function."""
        self.numbers(_U8)  # of unknown use
        return self.string(), self.string()

    def stage_fragments(self) -> list[Fragment]:
        self.numbers(_U8)  # a version
        count, name = self.count(), self.string()
        if name and self.version >= _FALLOUT4_VERSION:
            self.script(name, self.record.form)
        places = (self.numbers(_STAGE) for _ in count)
        return [Fragment(*self.call(), "stage", stage, log_entry) for stage, log_entry in places]

    def event_fragments(self) -> list[Fragment]:
        events = _events(self.fragment_header(), _EVENTS[self.record.type])
        return [Fragment(*self.call(), event) for event in events]

    def phase_fragments(self) -> list[Fragment]:
        fragments = []
        for _ in self.count():
            (flags, phase), call = self.numbers(_PHASE), self.call()
            fragments += [Fragment(*call, event, phase) for event in _events(flags, _PHASE_EVENTS)]
        return fragments

    def item_fragments(self) -> list[Fragment]:
        self.fragment_header()
        items = (self.numbers(_ITEM)[0] for _ in self.count())
        return [Fragment(*self.call(), "item", item) for item in items]


def _events(flags: int, names: tuple[str, ...]) -> Iterator[str]:
    """A bit of unknown meaning has its fragment too."""
    return (names[bit] if bit < len(names) else f"event {bit}" for bit in range(8) if flags >> bit & 1)
