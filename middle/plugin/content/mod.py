"""A mod's plugins as one table of records, with those of the masters that were found."""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from typing import Any, TypeVar

from ...bytecode.games import SKYRIM, STARFIELD, Game
from ...diagnostics import Diagnostic, PexgraphError, warning
from ..forms import FormId
from ..records import Global, Message
from ..tree import COMPRESSED, DELETED, PLACED, Group, Plugin, Record
from ..vmad import AttachedScript, Fragment, read_fragments, read_scripts
from .dialogue import Branch, Info, Topic, in_order, read_branch, read_info, read_topic
from .fields import Fields
from .messages import read_global, read_message
from .quests import Quest, read_quest
from .scenes import Scene, read_scene
from .terminals import Terminal, read_terminal

T = TypeVar("T")


class Mod:
    """A damaged record is named in `warnings`, and then counts as absent."""

    def __init__(self, plugins: Iterable[Plugin], own_files: Container[str], warnings: list[Diagnostic]) -> None:
        """`plugins` are in load order. Those whose lower-case names are not in `own_files` only supply facts."""
        self.warnings = warnings
        self.game: Game = SKYRIM
        self.plugins: list[Plugin] = []
        self.records: dict[FormId, Record] = {}
        self.parents: dict[FormId, FormId] = {}  # an INFO's topic, a reference's cell
        self._own: dict[bytes, dict[FormId, None]] = {}
        self._decoded: dict[tuple[Any, FormId], Any] = {}
        self.own_files = own_files
        for plugin in plugins:
            origin = plugin.header.origin
            self.plugins.append(plugin)
            self.game = origin.game
            self._add(plugin.members, None, origin.form_ids.name in own_files)

    def _add(self, members: Iterable[Record | Group], parent: FormId | None, is_own: bool) -> None:
        try:
            for member in members:
                if isinstance(member, Group):
                    self._add(member.members, member.parent or parent, is_own)
                elif not member.is_placeholder:
                    self._add_record(member, parent, is_own)
        except PexgraphError as error:
            self._warn(error, "the rest of its group")

    def _add_record(self, record: Record, parent: FormId | None, is_own: bool) -> None:
        is_nameless = record.type == b"REFR" and not (record.flags & COMPRESSED or record.stored.startswith(b"EDID"))
        if is_nameless and not is_own:  # most of a game's records
            return
        form = record.form
        if record.flags & DELETED:
            self.records.pop(form, None)
            self._own.get(record.type, {}).pop(form, None)
            return
        self.records[form] = record
        if parent:
            self.parents[form] = parent
        if is_own:
            self._own.setdefault(record.type, {})[form] = None

    def _warn(self, error: PexgraphError, what: str) -> None:
        for fault in error.diagnostics:
            said = warning(fault.code, f"{fault.message}; {what} is left out", fault.place, fault.remedy)
            if said not in self.warnings:
                self.warnings.append(said)

    def own(self, *types: bytes) -> list[FormId]:
        """The records of those types, or of any, that the mod defines or overrides."""
        return [form for kind in types or self._own for form in self._own.get(kind, ())]

    def is_own(self, form: object) -> bool:
        return form in self._own.get(self.type_of(form), ())

    def is_new(self, form: FormId) -> bool:
        return form.plugin in self.own_files

    def type_of(self, form: object) -> bytes:
        return self.records[form].type if isinstance(form, FormId) and form in self.records else b""

    def place(self, form: FormId) -> str:
        """As a modder would look it up."""
        kind = self.type_of(form).decode("ascii", "replace")
        return " ".join(filter(None, [kind, self.editor_id(form), f"[{form.local_id:06X}]"]))

    def read(self, form: object, reader: Callable[[Fields], T], *types: bytes) -> T | None:
        """None if there is no such record of one of those types."""
        if not isinstance(form, FormId) or form not in self.records or (types and self.type_of(form) not in types):
            return None
        key = reader, form
        if key not in self._decoded:
            try:
                fields = Fields(self.records[form]) if reader is _fields else self.read(form, _fields)
                self._decoded[key] = fields and reader(fields)
            except PexgraphError as error:
                self._warn(error, f"what it has for {form.local_id:06X}")
                self._decoded[key] = None
        decoded: T | None = self._decoded[key]
        return decoded

    def fields(self, form: object) -> Fields | None:
        return self.read(form, _fields)

    def link(self, form: object, name: bytes) -> FormId | None:
        return next(iter(self.links(form, name)), None)

    def links(self, form: object, name: bytes) -> list[FormId]:
        fields = self.fields(form)
        return [fields.record.link(data) for data in fields.each(name) if data[3:] and any(data[:4])] if fields else []

    def editor_id(self, form: object) -> str:
        return self.read(form, _editor_id) or ""

    def full_name(self, form: object) -> str:
        return self.read(form, _full_name) or ""

    def base(self, form: object) -> FormId | None:
        return self.link(form, b"NAME") if self.type_of(form) in PLACED else None

    def scripts(self, form: object) -> list[AttachedScript]:
        """With those of a quest's aliases."""
        record = self.records.get(form) if isinstance(form, FormId) else None
        may_have = record and (record.flags & COMPRESSED or b"VMAD" in record.stored)
        return (self.read(form, _scripts) or []) if may_have else []

    def fragments(self, form: FormId) -> list[Fragment]:
        return self.read(form, _fragments) or []

    def quest(self, form: object) -> Quest | None:
        return self.read(form, read_quest, b"QUST")

    def branch(self, form: object) -> Branch | None:
        return self.read(form, read_branch, b"DLBR")

    def topic(self, form: object) -> Topic | None:
        return self.read(form, read_topic, b"DIAL")

    def info(self, form: object) -> Info | None:
        return self.read(form, self._info, b"INFO")

    def scene(self, form: object) -> Scene | None:
        return self.read(form, read_scene, b"SCEN")

    def terminal(self, form: object) -> Terminal | None:
        return self.read(form, read_terminal, b"TMLM" if self.game is STARFIELD else b"TERM")

    def message(self, form: object) -> Message | None:
        return self.read(form, read_message, b"MESG")

    def global_variable(self, form: object) -> Global | None:
        return self.read(form, read_global, b"GLOB")

    def book(self, form: object) -> str:
        return self.read(form, _description, b"BOOK") or ""

    def quest_of(self, form: FormId) -> FormId | None:
        """That a topic, an INFO, a scene, a package or a message belongs to."""
        kind = self.type_of(form)
        if kind in (b"INFO", b"SCEN"):
            owner = self.topic(self.parents.get(form)) if kind == b"INFO" else self.scene(form)
            return owner.quest if owner else None
        return form if kind == b"QUST" else self.link(form, b"QNAM") if kind in (b"DIAL", b"PACK", b"MESG") else None

    @cached_property
    def infos(self) -> dict[FormId, list[Info]]:
        """The mod's own, by topic."""
        found: dict[FormId, list[Info]] = {}
        for info in filter(None, map(self.info, self.own(b"INFO"))):
            if info.form in self.parents:
                found.setdefault(self.parents[info.form], []).append(info)
        return {topic: in_order(infos) for topic, infos in found.items()}

    @cached_property
    def placed(self) -> dict[FormId, list[FormId]]:
        """The mod's own references, by their base object."""
        found: dict[FormId, list[FormId]] = {}
        for form in self.own(*sorted(PLACED)):
            if base := self.base(form):
                found.setdefault(base, []).append(form)
        return found

    def _info(self, fields: Fields) -> Info:
        return read_info(fields, self.quest_of(fields.record.form))


def _fields(fields: Fields) -> Fields:
    return fields


def _editor_id(fields: Fields) -> str:
    return fields.string(b"EDID")


def _full_name(fields: Fields) -> str:
    return fields.text(b"FULL")


def _description(fields: Fields) -> str:
    return fields.text(b"DESC")


def _scripts(fields: Fields) -> list[AttachedScript]:
    return read_scripts(fields.record, fields.data(b"VMAD")) if b"VMAD" in fields else []


def _fragments(fields: Fields) -> list[Fragment]:
    return read_fragments(fields.record, fields.data(b"VMAD")) if b"VMAD" in fields else []
