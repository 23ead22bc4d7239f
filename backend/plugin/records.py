"""The container: fields, records and groups."""

import struct
from collections.abc import Iterable, Sequence

from ...middle.plugin.tree import FIELD_HEADER, GROUP_HEADER, RECORD_HEADER, Field, GroupType

_LONGEST_FIELD = 0xFFFF


def u16(number: int) -> bytes:
    return struct.pack("<H", number)


def u32(number: int) -> bytes:
    return struct.pack("<I", number)


def sized(text: str) -> bytes:
    """As VMAD has its strings."""
    return u16(len(text.encode())) + text.encode()


def record(kind: bytes, form_id: int, fields: Iterable[Field], version: int, flags: int = 0) -> bytes:
    body = b"".join(map(_field, fields))
    return RECORD_HEADER.pack(kind, len(body), flags, form_id, 0, version, 0) + body


def _field(field: Field) -> bytes:
    name, data = field
    if len(data) > _LONGEST_FIELD:
        return _field((b"XXXX", u32(len(data)))) + FIELD_HEADER.pack(name, 0) + data
    return FIELD_HEADER.pack(name, len(data)) + data


def top_group(records: Sequence[bytes]) -> bytes:
    """Of one type."""
    body = b"".join(records)
    return GROUP_HEADER.pack(b"GRUP", GROUP_HEADER.size + len(body), records[0][:4], GroupType.TOP, bytes(8)) + body
