"""Decodes MESG records, and the GLOB records that their buttons test."""

import struct

from ...bytecode.values import shortest
from ..records import Button, Global, Message
from ..texts import StringId
from .fields import Fields

_FLOAT = struct.Struct("<f")
_IS_BOX = 1


def read_message(fields: Fields) -> Message:
    quest, (_, buttons) = fields.link(b"QNAM"), fields.split([b"ITXT"])
    return Message(
        text=_text(fields, b"DESC"),
        title=_text(fields, b"FULL"),
        is_box=bool(fields.number(b"DNAM", size=1) & _IS_BOX),
        buttons=tuple(Button(_text(own, b"ITXT"), own.conditions(quest)) for own in buttons),
    )


def read_global(fields: Fields) -> Global:
    (value,) = fields.record.unpack(_FLOAT, fields.data(b"FLTV")) if b"FLTV" in fields else (0.0,)
    return Global(shortest(value), is_whole=fields.data(b"FNAM") in (b"s", b"l", b"b"))


def _text(fields: Fields, name: bytes) -> str | StringId:
    """As it is stored: porting makes a key of one that no string table has."""
    return fields.record.text(name, fields.data(name))
