"""Gathers from plugins' trees the little that porting needs."""

import struct
from collections.abc import Iterable

from .content.fields import Fields, outside_components
from .content.messages import read_global, read_message
from .forms import FormId
from .records import Attachment, Records
from .tree import (
    BULK,
    COMPRESSED,
    DELETED,
    PARTIAL,
    PLACED,
    STARTS_ALIAS,
    Field,
    Plugin,
    Record,
    records_in,
)
from .vmad import AttachedScript, read_scripts

_READ_WHOLE = frozenset({b"MESG", b"GLOB"})
_U32 = struct.Struct("<I")


def extract_records(plugins: Iterable[Plugin]) -> Records:
    """`plugins` are in load order. Raises PexgraphError."""
    extractor = _Extractor()
    for plugin in plugins:
        extractor.add_plugin(plugin)
    return extractor.finish()


class _Extractor:
    def __init__(self) -> None:
        self.records = Records()
        self.scripts: dict[FormId, list[AttachedScript]] = {}

    def add_plugin(self, plugin: Plugin) -> None:
        may_override = bool(plugin.masters)
        for record in records_in(plugin.members):
            kind, flags, stored = record.type, record.flags, record.stored
            if (kind in BULK or flags & PARTIAL) and record.is_placeholder:  # most of millions are spared the call
                continue
            if may_override:
                self.forget(record.form)
            # Most of a game's records are nameless references, which end here.
            is_wanted = flags & COMPRESSED or stored[:4] == b"EDID" or kind in _READ_WHOLE or stored.find(b"VMAD") >= 0
            if is_wanted and not flags & DELETED:
                self.add_record(record)

    def forget(self, form: FormId) -> None:
        records = self.records
        tables = records.editor_ids, records.messages, records.globals, records.alias_names, records.bases, self.scripts
        for table in tables:
            table.pop(form, None)

    def add_record(self, record: Record) -> None:
        form, body = record.form, record.body()
        fields = record.fields(body)
        if body.startswith(b"EDID") and (editor_id := record.string(next(fields)[1])):
            self.records.editor_ids[form] = editor_id
        if record.type == b"MESG":
            self.records.messages[form] = read_message(Fields(record, outside_components(fields)))
        elif record.type == b"GLOB":
            self.records.globals[form] = read_global(Fields(record, outside_components(fields)))
        elif record.type == b"QUST" or record.type in PLACED or body.find(b"VMAD") >= 0:
            self.add_fields(record, fields)

    def add_fields(self, record: Record, fields: Iterable[Field]) -> None:
        form, alias = record.form, None
        for name, data in fields:
            if name == b"VMAD":
                self.scripts[form] = read_scripts(record, data)
            elif name == b"NAME" and record.type in PLACED:
                self.records.bases[form] = record.link(data)
            elif name in STARTS_ALIAS and record.type == b"QUST":
                (alias,) = record.unpack(_U32, data)
            elif name == b"ALID" and alias is not None:
                self.records.alias_names.setdefault(form, {})[alias] = record.string(data)

    def finish(self) -> Records:
        # A base without scripts is of no use, and a game has many.
        bases = self.records.bases = {form: base for form, base in self.records.bases.items() if base in self.scripts}
        by_owner = {(script.owner, script.name): script for scripts in self.scripts.values() for script in scripts}
        for form, scripts in self.scripts.items():
            for script in scripts:
                base = by_owner.get((bases[form], script.name)) if form in bases else None
                self.records.attachments.setdefault(script.name, []).append(_attachment(script, base))
        return self.records


def _attachment(script: AttachedScript, base: AttachedScript | None) -> Attachment:
    """`base` is the same script on the base object of a placed reference."""
    properties = script.over(base.properties) if base else script.properties
    scalars = {key: None if isinstance(value, list | dict) else value for key, value in properties.items()}
    return Attachment(script.owner, scalars)
