"""Reads the `;pexgraph layout` note: a Layout as JSON, and the debug tables where the text cannot imply them."""

import json

import orjson
from pydantic import BaseModel, ConfigDict

from ...middle.bytecode.pas_syntax import NOTE, fingerprint
from ...middle.bytecode.script import U8, U16, U32, DebugEntry, Layout, PropertyGroup, Script, Site, StructOrder
from .source import PasSource
from .tree import Note


class _LayoutNote(BaseModel):
    """The note has the layout's own fields beside these tables, whose rows are lists for brevity."""

    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    layout: Layout
    debug_entries: list[tuple[str, str, str, U8, list[U16], U16 | None]] | None = None
    # Each after the fingerprint of the table that it replaces.
    groups: tuple[U32, list[tuple[str, str, list[str], U32, str]]] | None = None
    struct_orders: tuple[U32, list[tuple[str, str, list[str]]]] | None = None


def apply_layout(source: PasSource, note: Note | None, script: Script) -> None:
    if note is None:
        return
    try:
        noted = _read(note.opening.removeprefix(f"{NOTE}layout "))
    except (ValueError, TypeError, RecursionError):
        remedy = "delete the comment: the script does the same without it"
        source.fault("PAS_NOTE", "this layout comment is damaged", note.opening, remedy)
        return
    script.layout = noted.layout
    if noted.debug_entries is not None:
        script.layout.debug_entries = [DebugEntry(Site(*row[:4]), *row[4:]) for row in noted.debug_entries]
    if debug := script.debug:
        if noted.groups and noted.groups[0] == fingerprint(debug.groups):
            debug.groups = [PropertyGroup(*row) for row in noted.groups[1]]
        if noted.struct_orders and noted.struct_orders[0] == fingerprint(debug.struct_orders):
            debug.struct_orders = [StructOrder(*row) for row in noted.struct_orders[1]]


def _read(text: str) -> _LayoutNote:
    """A remark may follow the JSON."""
    fields = {**json.JSONDecoder().raw_decode(text)[0]}
    tables = {key: fields.pop(key) for key in ("debug_entries", "groups", "struct_orders") if key in fields}
    noted = _LayoutNote.model_validate_json(orjson.dumps({"layout": fields, **tables}))
    bytes.fromhex(noted.layout.trailing)  # raises ValueError
    return noted
