"""The plugin of a story's mod. Numbers that have no name here are those that real plugins have in their place."""

import hashlib
import struct
from typing import NamedTuple

from ...middle import text
from ...middle.bytecode.games import FALLOUT4, MAX_BUTTONS, SKYRIM, Game
from ...middle.lower.mod import model
from ...middle.lower.mod.model import Message, StoryMod
from ...middle.plugin.tree import RECORD_HEADER, Field
from .records import record, sized, top_group, u16, u32

_OWN = 0x01000000  # after the one master
_LIGHT = 0x200
_STARTS_ENABLED_AND_RUNS_ONCE = 0x0111  # without the latter, OnInit would give the item twice
_GET_GLOBAL_VALUE = 74
_SEAL = b"A story made with pexgraph. File checksum "
_BLANK_SEAL = _SEAL + b"0" * 16
_SEAL_OF_GROUPS = b"A story made with pexgraph. Checksum "  # in older plugins, and does not cover their header


class _Dialect(NamedTuple):
    master: str
    header_version: float
    form_version: int
    vmad_version: int


_DIALECTS = {SKYRIM: _Dialect(SKYRIM.master, 1.7, 44, 5), FALLOUT4: _Dialect(FALLOUT4.master, 0.95, 131, 6)}
GAMES = tuple(_DIALECTS)


def master_of(game: Game) -> str:
    return _DIALECTS[game].master


def write_plugin(mod: StoryMod) -> bytes:
    data = _Writer(mod).plugin()
    return data.replace(_BLANK_SEAL, _SEAL + _checksum(data), 1)


def is_as_written(data: bytes) -> bool:
    """Whether pexgraph wrote this plugin, and nobody has saved over it."""
    end_of_header = RECORD_HEADER.size + int.from_bytes(data[4:8], "little")
    if (start := data.find(_SEAL, 0, end_of_header)) < 0:
        return _SEAL_OF_GROUPS + _checksum(data[end_of_header:]) + b"\0" in data[:end_of_header]
    end = start + len(_BLANK_SEAL)
    return data[start:end] == _SEAL + _checksum(data[:start] + _BLANK_SEAL + data[end:])


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:16].encode()


class _Writer:
    def __init__(self, mod: StoryMod) -> None:
        self.mod, self.dialect = mod, _DIALECTS[mod.game]

    def plugin(self) -> bytes:
        mod, dialect = self.mod, self.dialect
        buttons = (self._global(model.FIRST_BUTTON + at, f"Button{at}") for at in range(MAX_BUTTONS))
        starters = [[self._book()]] if mod.game is SKYRIM else [[self._holotape()], [self._terminal()]]
        groups = [[self._global(model.PLAYS, "Plays"), *buttons], *starters, [self._quest()]]
        groups += filter(None, [[*map(self._message, sorted(mod.messages))]])
        body, count = b"".join(map(top_group, groups)), sum(1 + len(records) for records in groups)
        last = max((message.form for message in mod.messages), default=model.FIRST_BUTTON + MAX_BUTTONS)
        fields = [
            (b"HEDR", struct.pack("<fII", dialect.header_version, count, last + 1)),
            (b"CNAM", self._text("pexgraph")),
            (b"SNAM", _BLANK_SEAL + b"\0"),
            (b"MAST", self._text(dialect.master)),
            (b"DATA", bytes(8)),
        ]
        return record(b"TES4", 0, fields, dialect.form_version, _LIGHT * mod.is_light) + body

    def _text(self, words: str) -> bytes:
        return text.encode(words, self.mod.encoding) + b"\0"

    def _record(self, kind: bytes, form: int, role: str, *fields: Field, flags: int = 0) -> bytes:
        editor_id = b"EDID", self._text(f"PexGraph_{self.mod.stem}_{role}")
        return record(kind, _OWN | form, [editor_id, *fields], self.dialect.form_version, flags)

    def _scripts(self, *names: str) -> bytes:
        """With no properties."""
        return u16(self.dialect.vmad_version) + u16(2) + u16(len(names)) + b"".join(map(_script, names))

    def _global(self, form: int, role: str) -> bytes:
        return self._record(b"GLOB", form, role, (b"FNAM", b"f"), (b"FLTV", struct.pack("<f", 0)))

    def _quest(self) -> bytes:
        scripts, data = self._scripts(*self.mod.quest_scripts), u16(_STARTS_ENABLED_AND_RUNS_ONCE) + bytes(10)
        fields = (b"VMAD", scripts), (b"DNAM", data), (b"NEXT", b""), (b"ANAM", u32(0))
        return self._record(b"QUST", model.QUEST, "Quest", *fields)

    def _book(self) -> bytes:
        return self._record(
            b"BOOK",
            model.ITEM,
            "Book",
            (b"VMAD", self._scripts(self.mod.starter)),
            (b"OBND", bytes(12)),
            (b"FULL", self._text(self.mod.wording.title)),
            (b"MODL", self._text(r"Clutter\Books\BasicBook06.nif")),
            (b"DESC", self._text(self.mod.wording.opening)),
            (b"DATA", struct.pack("<4xiIf", -1, 0, 0)),  # it teaches nothing, and has no value or weight
            (b"INAM", u32(0x000153F9)),  # its picture in the inventory
            (b"CNAM", self._text("")),
        )

    def _holotape(self) -> bytes:
        return self._record(
            b"NOTE",
            model.ITEM,
            "Holotape",
            (b"OBND", bytes(12)),
            (b"FULL", self._text(self.mod.wording.title)),
            (b"MODL", self._text(r"Props\Holotape_Prop.nif")),
            (b"DNAM", b"\3"),  # it runs a terminal
            (b"DATA", bytes(8)),
            (b"SNAM", u32(_OWN | model.TERMINAL)),
        )

    def _terminal(self) -> bytes:
        starter, wording, item = self.mod.starter, self.mod.wording, u16(1)
        fragments = b"\3" + _script(starter) + u16(1) + item + u16(0) + b"\1" + sized(starter) + sized(model.FRAGMENT)
        return self._record(
            b"TERM",
            model.TERMINAL,
            "Terminal",
            (b"VMAD", self._scripts() + fragments),
            (b"OBND", bytes(12)),
            (b"WNAM", self._text(wording.title)),
            (b"FULL", self._text(wording.title)),
            (b"PNAM", b"\xcc\x4c\x33\0"),
            (b"FNAM", u16(0)),
            (b"MNAM", u32(0x40000001)),
            (b"WBDT", b"\0"),
            (b"SNAM", bytes(20) + b"\xff" * 4),
            (b"ISIZ", u32(1)),
            (b"ITXT", self._text(wording.go_on)),
            (b"RNAM", self._text(wording.opening)),
            (b"ANAM", b"\6"),  # picking it redraws the page
            (b"ITID", item),
        )

    def _message(self, message: Message) -> bytes:
        fields = [(b"DESC", self._text(message.text)), (b"INAM", u32(0)), (b"DNAM", u32(1))]  # a box
        for position, (label, is_conditional) in enumerate(message.buttons):
            setting = _OWN | model.FIRST_BUTTON + position
            is_one = struct.pack("<4xfH2xI12xi", 1, _GET_GLOBAL_VALUE, setting, -1)
            fields += [(b"ITXT", self._text(label)), *[(b"CTDA", is_one)] * is_conditional]
        return self._record(b"MESG", message.form, f"{message.form:04X}", *fields)


def _script(name: str) -> bytes:
    return sized(name) + b"\0" + u16(0)
