"""A plugin as a tree of groups and records, which keeps every byte of the file.

A game's master has millions of records, so nothing is decoded before it is asked for. A record holds its own bytes, and
may be kept or pickled. The members of a group are read from the file each time that they are iterated.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from .. import text
from ..bytecode.games import Game
from ..diagnostics import PexgraphError, Place, refusal
from ..limits import MAX_RECORD_BYTES, MIB
from .forms import FormId, FormIds
from .texts import StringId, Texts

RECORD_HEADER = struct.Struct("<4sIIIIHH")  # type, size of the body, flags, form id, revision, form version, spare
GROUP_HEADER = struct.Struct("<4sI4si8s")  # GRUP, size with this header, label, type, revision and spare
FIELD_HEADER = struct.Struct("<4sH")
_FORM_ID = struct.Struct("<I")

DELETED, PARTIAL, COMPRESSED = 0x20, 0x4000, 0x40000  # a record's flags
BULK = frozenset({b"LAND", b"NAVM", b"NAVI"})  # big, with no scripts; not worth unpacking
MAY_BE_PARTIAL = frozenset({b"CELL", b"WRLD", b"QUST", b"DIAL"})  # a partial one only holds its children
PLACED = frozenset(b"REFR ACHR PGRE PHZD PMIS PARW PBAR PBEA PCON PFLA".split())
STARTS_ALIAS = frozenset({b"ALST", b"ALLS", b"ALCS"})  # of a reference, a location and a collection
CUT_OFF = "a field that is cut off"

Field = tuple[bytes, bytes]  # its type and its data


class GroupType(IntEnum):
    TOP = 0  # its label is a type of record
    WORLD_CHILDREN = 1
    INTERIOR_BLOCK = 2
    INTERIOR_SUB_BLOCK = 3
    EXTERIOR_BLOCK = 4
    EXTERIOR_SUB_BLOCK = 5
    CELL_CHILDREN = 6
    TOPIC_CHILDREN = 7
    CELL_PERSISTENT_CHILDREN = 8
    CELL_TEMPORARY_CHILDREN = 9
    QUEST_CHILDREN = 10


def damaged(file: str, offset: int, message: str) -> PexgraphError:
    remedy = "the plugin is damaged: get a fresh copy, or check it in xEdit"
    return refusal("PLUGIN_DAMAGED", message, Place(file, offset=offset), remedy)


@dataclass(frozen=True, slots=True, eq=False)
class Origin:
    """The file that a record is from, and what it takes to understand that record's fields."""

    file: str
    game: Game
    form_ids: FormIds
    texts: Texts


@dataclass(slots=True)
class Record:
    """Each method raises PexgraphError, with the record's place, for what it cannot decode."""

    origin: Origin
    offset: int
    type: bytes
    flags: int
    raw_id: int  # as the file has it
    revision: int
    version: int
    spare: int
    stored: bytes  # the body, compressed if the flags say so

    @property
    def form(self) -> FormId:
        return self.origin.form_ids[self.raw_id]

    @property
    def is_placeholder(self) -> bool:
        """It has nothing for us, and replaces no earlier version."""
        return self.type in BULK or (self.type in MAY_BE_PARTIAL and self.flags & PARTIAL != 0)

    @property
    def editor_id(self) -> str:
        return next((self.string(data) for name, data in self.fields() if name == b"EDID"), "")

    def body(self) -> bytes:
        stored, is_compressed = self.stored, self.flags & COMPRESSED
        size = int.from_bytes(stored[:4], "little") if is_compressed else 0
        if size > MAX_RECORD_BYTES or len(stored) > MAX_RECORD_BYTES:
            raise self.damaged(f"more than the limit of {MAX_RECORD_BYTES // MIB} MiB")
        if not is_compressed:
            return stored
        with suppress(zlib.error):
            body = zlib.decompressobj().decompress(stored[4:], size + 1)
            if len(body) == size and len(stored) >= 4:
                return body
        raise self.damaged("compressed data that does not unpack")

    def fields(self, body: bytes | None = None) -> Iterator[Field]:
        """In the file's order, on which their meaning depends. Give the `body` if it is unpacked already."""
        body = self.body() if body is None else body
        at, end, long_size = 0, len(body), None
        while at < end:
            start = at + FIELD_HEADER.size
            name, size = FIELD_HEADER.unpack_from(body, at) if start <= end else (b"", 0)
            at = start + (size if long_size is None else long_size)
            if at > end:
                raise self.damaged(CUT_OFF)
            # An XXXX field holds the size of the next, where that needs more than 16 bits.
            long_size = int.from_bytes(body[start:at], "little") if name == b"XXXX" else None
            if long_size is None:
                yield name, body[start:at]

    def unpack(self, layout: struct.Struct, data: bytes) -> tuple[Any, ...]:
        """The numbers at the start of a field."""
        if len(data) < layout.size:
            raise self.damaged(CUT_OFF)
        return layout.unpack_from(data)

    def link(self, data: bytes) -> FormId:
        """A field that names another record."""
        return self.origin.form_ids[self.unpack(_FORM_ID, data)[0]]

    def string(self, data: bytes) -> str:
        """A field that is the same in every language, such as an editor id."""
        return self.origin.texts.name(data.partition(b"\0")[0])

    def text(self, name: bytes, data: bytes) -> str | StringId:
        """A field that players read. In a localised plugin, its type says which string table has the words."""
        return self.origin.texts.shown(self.type, name, data)

    def damaged(self, cause: str) -> PexgraphError:
        return damaged(self.origin.file, self.offset, f"this {text.decode(self.type, 'ascii')} record has {cause}")


_LABELLED_BY_PARENT = frozenset(kind for kind in GroupType if kind.name.endswith("_CHILDREN"))


@dataclass(slots=True)
class Group:
    origin: Origin
    label: bytes
    type: int  # a GroupType, in any file that a game's tools wrote
    revision: bytes
    members: "Iterable[Record | Group]"

    @property
    def parent(self) -> FormId | None:
        """The record whose children it holds: the topic of its INFOs, the cell of its references."""
        is_child = self.type in _LABELLED_BY_PARENT
        return self.origin.form_ids[int.from_bytes(self.label, "little")] if is_child else None


class Plugin(NamedTuple):
    header: Record  # TES4
    masters: list[str]
    members: Iterable[Record | Group]


def records_in(members: Iterable[Record | Group]) -> Iterator[Record]:
    """At any depth, in the file's order."""
    for member in members:
        if isinstance(member, Record):
            yield member
        else:
            yield from records_in(member.members)
