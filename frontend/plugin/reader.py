"""Reads from plugins (.esp, .esm, .esl) the records that scripts take their words and starting values from."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...middle import text
from ...middle.bytecode.values import shortest
from ...middle.diagnostics import PexgraphError, Place, refusal
from ...middle.limits import MAX_RECORD_BYTES, MIB
from ...middle.plugin.records import Attachment, Button, ButtonCondition, FormId, Global, Message, Records
from ..mapped import Bytes, mapped
from .conditions import read_condition
from .vmad import BadField, ScriptEntry, read_vmad

_RECORD = struct.Struct("<4sIII4xH2x")  # type, size, flags, form id, form version; a group's header is as long
_FIELD = struct.Struct("<4sH")
_DELETED, _LOCALISED, _PARTIAL, _COMPRESSED = 0x20, 0x80, 0x4000, 0x40000
_SMALL_FLAG, _MEDIUM_FLAG = 0x100, 0x400  # Starfield's
_FULL, _MEDIUM, _SMALL = "full", "medium", "small"
_LAST_SKYRIM_VERSION, _FIRST_STARFIELD_VERSION = 44, 500

_BULK = frozenset({b"LAND", b"NAVM", b"NAVI"})  # big, with no scripts; not worth unpacking
_MAY_BE_PARTIAL = frozenset({b"CELL", b"WRLD", b"QUST", b"DIAL"})  # a partial one only holds its children
_PLACED = frozenset(b"REFR ACHR PGRE PHZD PMIS PARW PBAR PBEA PCON PFLA".split())
_READ_WHOLE = frozenset({b"MESG", b"GLOB"})
_DAMAGED = "the plugin is damaged: get a fresh copy, or check it in xEdit"


def read_plugins(paths: Sequence[Path], encoding: str = text.DEFAULT_ENCODING) -> Records:
    """A later plugin overrides an earlier one, but always its own masters. Raises PexgraphError."""
    headers = {path.name.lower(): _read_header(path, encoding) for path in paths}
    loader = _Loader(encoding)
    for header in _load_order(headers):
        with mapped(header.path) as data:
            loader.load(data, header, _FormIds(header, headers, encoding))
    return loader.finish()


@dataclass(frozen=True, slots=True)
class _Header:
    path: Path
    flags: int
    version: int
    masters: list[str]

    @property
    def size_class(self) -> str:
        return _SMALL if self.flags & _SMALL_FLAG else _MEDIUM if self.flags & _MEDIUM_FLAG else _FULL


def _read_header(path: Path, encoding: str) -> _Header:
    with mapped(path) as data:
        if data[:4] != b"TES4" or data[_RECORD.size : _RECORD.size + 4] != b"HEDR":
            message = "this is not a Skyrim, Fallout 4 or Starfield plugin" if len(data) else "the file is empty"
            raise refusal("PLUGIN_BAD_HEADER", message, Place(str(path), offset=0), "give an .esp, .esm or .esl file")
        _, size, flags, _, version = _RECORD.unpack_from(data)
        try:
            fields = _fields(_body(data, _RECORD.size, size, 0))
            masters = [_string(value, encoding) for name, value in fields if name == b"MAST"]
        except (BadField, struct.error) as error:
            raise _damaged(path, b"TES4", 0, error) from None
    return _Header(path, flags, version, masters)


def _load_order(headers: dict[str, _Header]) -> Iterator[_Header]:
    waiting = dict(headers)
    for name in headers:
        stack = [waiting.pop(name)] if name in waiting else []
        while stack:
            master = next((master for master in stack[-1].masters if master.lower() in waiting), None)
            if master is None:
                yield stack.pop()
            else:
                stack.append(waiting.pop(master.lower()))


class _FormIds(dict[int, FormId]):
    """A form id in a file starts with a position in its list of masters; past the list is the file itself.

    Starfield keeps a list for each size of plugin, and only a master's own header gives its size.
    """

    def __init__(self, header: _Header, given: dict[str, _Header], encoding: str) -> None:
        self.name = header.path.name.lower()
        self.is_starfield = header.version >= _FIRST_STARFIELD_VERSION
        self.lists: dict[str, list[str]] = {_FULL: [], _MEDIUM: [], _SMALL: []}
        for master in header.masters:
            found = given.get(master.lower())
            if self.is_starfield and not found and Path(master).name == master and master.isprintable():
                with suppress(PexgraphError):
                    found = _read_header(header.path.parent / master, encoding)
            self.lists[found.size_class if found and self.is_starfield else _FULL].append(master.lower())
        self.lists[header.size_class if self.is_starfield else _FULL].append(self.name)

    def __missing__(self, raw: int) -> FormId:
        size_class, position, local_id = _FULL, raw >> 24, raw & 0xFFFFFF
        if self.is_starfield and position == 0xFE:
            size_class, position, local_id = _SMALL, local_id >> 12, raw & 0xFFF
        elif self.is_starfield and position == 0xFD:
            size_class, position, local_id = _MEDIUM, local_id >> 16, raw & 0xFFFF
        names = self.lists[size_class]
        beyond = self.name if size_class == _FULL else f"{size_class} master {position} of {self.name}"
        form = self[raw] = FormId(names[position] if position < len(names) else beyond, local_id)
        return form


def _body(data: Bytes, start: int, size: int, flags: int) -> bytes:
    if start + size > len(data):
        raise BadField("more bytes than the file has left")
    is_packed = flags & _COMPRESSED
    full_size = int.from_bytes(data[start : start + 4], "little") if is_packed else size
    if max(size, full_size) > MAX_RECORD_BYTES:
        raise BadField(f"more than the limit of {MAX_RECORD_BYTES // MIB} MiB")
    if not is_packed:
        return data[start : start + size]
    with suppress(zlib.error):
        body = zlib.decompressobj().decompress(data[start + 4 : start + size], full_size + 1)
        if len(body) == full_size:
            return body
    raise BadField("compressed data that does not unpack")


def _fields(body: bytes) -> Iterator[tuple[bytes, bytes]]:
    at, long_size = 0, None
    while at < len(body):
        name, size = _FIELD.unpack_from(body, at)
        start = at + _FIELD.size
        at = start + (size if long_size is None else long_size)
        if at > len(body):
            raise struct.error
        # An XXXX field holds the size of the next, where that needs more than 16 bits.
        long_size = int.from_bytes(body[start:at], "little") if name == b"XXXX" else None
        if long_size is None:
            yield name, body[start:at]


def _string(value: bytes, encoding: str) -> str:
    return text.decode(value.partition(b"\0")[0], encoding)


def _damaged(path: Path, kind: bytes, offset: int, error: Exception) -> PexgraphError:
    cause = error if isinstance(error, BadField) else "a field that is cut off"
    message = f"this {text.decode(kind, 'ascii')} record has {cause}"
    return refusal("PLUGIN_DAMAGED", message, Place(str(path), offset=offset), _DAMAGED)


class _Loader:
    header: _Header
    form_ids: _FormIds

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self.records = Records()
        self.scripts: dict[FormId, list[ScriptEntry]] = {}
        self.bases: dict[FormId, FormId] = {}  # of the placed references that have scripts

    def load(self, data: Bytes, header: _Header, form_ids: _FormIds) -> None:
        # A group's contents follow its header, so one pass meets every record, at any depth.
        self.header, self.form_ids = header, form_ids
        at, end, unpack, may_override = 0, len(data), _RECORD.unpack_from, bool(header.masters)
        while at < end:
            start = at + _RECORD.size
            kind, size, flags, raw_id, _ = unpack(data, at) if start <= end else (b"", 0, 0, 0, 0)
            stop = at + size if kind == b"GRUP" else start + size
            if stop > end:
                message = f"the file is cut off: what starts here would end at byte {stop:,} of {end:,}"
                raise refusal("PLUGIN_DAMAGED", message, Place(str(header.path), offset=at), _DAMAGED)
            if kind == b"GRUP":
                stop = start
            elif at and kind not in _BULK and not (flags & _PARTIAL and kind in _MAY_BE_PARTIAL):
                if may_override:
                    self.forget(form_ids[raw_id])
                # Most of a game's records are nameless references, which end here.
                is_wanted = flags & _COMPRESSED or data[start : start + 4] == b"EDID" or kind in _READ_WHOLE
                if (is_wanted or data.find(b"VMAD", start, stop) >= 0) and not flags & _DELETED:
                    try:
                        self.record(kind, form_ids[raw_id], _body(data, start, size, flags))
                    except (BadField, struct.error) as error:
                        raise _damaged(header.path, kind, at, error) from None
            at = stop

    def forget(self, form: FormId) -> None:
        records = self.records
        for table in (records.editor_ids, records.messages, records.globals, self.scripts, self.bases):
            table.pop(form, None)

    def record(self, kind: bytes, form: FormId, body: bytes) -> None:
        fields = _fields(body)
        if body.startswith(b"EDID") and (editor_id := _string(next(fields)[1], self.encoding)):
            self.records.editor_ids[form] = editor_id
        if kind == b"MESG":
            self.records.messages[form] = self.message(fields)
        elif kind == b"GLOB":
            values = dict(fields)
            (value,) = struct.unpack_from("<f", values.get(b"FLTV", bytes(4)))
            self.records.globals[form] = Global(shortest(value), values.get(b"FNAM") in (b"s", b"l", b"b"))
        elif b"VMAD" in body:
            for name, data in fields:
                if name == b"VMAD":
                    self.scripts[form] = read_vmad(data, kind, form, self.form_ids.__getitem__, self.encoding)
                elif name == b"NAME" and kind in _PLACED:
                    self.bases[form] = self.form_ids[struct.unpack_from("<I", data)[0]]

    def words(self, value: bytes) -> str | None:
        if self.header.flags & _LOCALISED:  # then the field is a key into a strings file; 0 is none
            return None if any(value) else ""
        return _string(value, self.encoding)

    def message(self, fields: Iterator[tuple[bytes, bytes]]) -> Message:
        own: dict[bytes, bytes] = {}
        buttons: list[tuple[str | None, list[ButtonCondition]]] = []
        is_skyrim, in_component = self.header.version <= _LAST_SKYRIM_VERSION, False
        for name, value in fields:
            conditions = buttons[-1][1] if buttons else []
            if in_component or name == b"BFCB":  # Starfield's components reuse the names of fields
                in_component = name != b"BFCE"
            elif name == b"ITXT":
                buttons.append((self.words(value), []))
            elif name == b"CTDA":
                conditions.append(read_condition(value, self.form_ids.__getitem__, is_skyrim))
            elif name in (b"CIS1", b"CIS2") and conditions:
                parameters, position = list(conditions[-1].parameters), int(name == b"CIS2")
                parameters[position : position + 1] = [_string(value, self.encoding)]
                conditions[-1] = replace(conditions[-1], parameters=tuple(parameters))
            else:
                own[name] = value
        is_box = bool(int.from_bytes(own.get(b"DNAM", b"")[:1]) & 1)
        body, title = self.words(own.get(b"DESC", b"")), self.words(own.get(b"FULL", b""))
        return Message(body, title, is_box, tuple(Button(label, tuple(tests)) for label, tests in buttons))

    def finish(self) -> Records:
        by_owner = {(entry.owner, entry.name): entry for entries in self.scripts.values() for entry in entries}
        for form, entries in self.scripts.items():
            for name, owner, properties, removed in entries:
                if form in self.bases and (base := by_owner.get((self.bases[form], name))):
                    cleared = set(removed)
                    properties = {
                        key: base.properties[key] for key in base.properties if key not in cleared
                    } | properties
                self.records.attachments.setdefault(name, []).append(Attachment(owner, properties))
        return self.records
