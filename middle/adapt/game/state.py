"""The flags that scripts and conditions have in common: quests' progress, globals, and the state of objects."""

import re
from functools import cached_property

from ...plugin.content.quests import Alias
from ...plugin.forms import AliasId, FormId
from ..form.blocks import when
from ..form.draft import dotted
from ..form.logic import all_of, negate
from ..form.statements import Block, Set, Source
from ..form.terms import Condition, Constant, Flag, Kind, is_off, is_on, plain
from ..scripts.slots import Slots
from ..scripts.values import AliasFill, OneOf, Slot, Unknown, Value, owner_of

OPEN, DONE, FAILED = "open", "done", "failed"  # an objective, once it has been shown
NO_RANK = -1
_INITIALLY_DISABLED, _OPPOSITE_OF_PARENT = 0x800, 1
_FOR_DEBUGGING = re.compile("debug|logging|loglevel")  # a reader has no use for what such a global switches on
_MAX_ITEMS = 999_999
_MAX_LINKS = 8  # from alias to alias, and from a reference to its enable parent


class State:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.draft, self.names, self.mod = slots, slots.draft, slots.names, slots.program.mod
        self.stages_asked: dict[Value, set[Value]] = {}  # by quest: the stages that conditions and scripts name
        self.started_scenes: set[FormId] = set()  # by a script, or with their quests
        self.presence_flags: dict[Flag, None] = {}

    def home(self, quest: FormId | None) -> str:
        if quest is None:
            return ""
        return self.draft.home(quest, self.names.id(quest), self.names.title(quest), is_quest=True)

    def stage(self, quest: FormId) -> Flag:
        flag = self._of_quest(quest, "stage", f"stage.{self.names.editor_id(quest)}", 0, "stage")
        flag.is_kept = self.is_adapted(quest)
        return flag

    def stage_done(self, quest: FormId, number: int) -> Flag:
        name = f"stage.{self.names.editor_id(quest)}.done.{number}"
        return self._of_quest(quest, ("done", number), name, False, f"stage {number} is done")

    def running(self, quest: FormId) -> Flag:
        record = self.mod.quest(quest)
        start = bool(record and record.is_start_enabled)
        return self._of_quest(quest, "running", dotted("quest", self.names.id(quest), "running"), start, "running")

    def outcome(self, quest: FormId, word: str) -> Flag:
        """`word` is completed, failed or stopped."""
        return self._of_quest(quest, word, dotted("quest", self.names.id(quest), word), False, word)

    def objective(self, quest: FormId, number: int) -> Flag:
        name = dotted("objective", self.names.id(quest), number)
        return self._of_quest(quest, ("objective", number), name, "", f"objective {number}")

    def journal(self, quest: FormId) -> Flag:
        """Which entry is the latest."""
        return self._of_quest(quest, "journal", dotted("journal", self.names.id(quest)), "", "journal")

    def is_adapted(self, quest: FormId) -> bool:
        return self.mod.is_own(quest) and self.mod.quest(quest) is not None

    def _of_quest(self, quest: FormId, key: object, name: str, start: Constant, label: str) -> Flag:
        if flag := self.draft.known_flag((quest, key)):
            return flag
        kind, home = (Kind.OWN, self.home(quest)) if self.is_adapted(quest) else (Kind.WORLD, "")
        flag = self.draft.flag((quest, key), name, start, kind, f"{self.names.title(quest)}: {label}", home)
        if key != "running":
            self.slots.of_quests.setdefault(quest, {})[flag] = None
        return flag

    def playing(self, scene: FormId) -> Flag:
        kind, name = Kind.OWN if self.mod.is_own(scene) else Kind.WORLD, dotted("scene", self.names.id(scene))
        return self.draft.flag((scene, "playing"), name, False, kind, f"{self.names.title(scene)}: playing")

    def start_scene(self, scene: FormId, within: FormId | None, source: Source | None = None) -> Block:
        self.started_scenes.add(scene)
        quest = self.mod.quest_of(scene)
        return when(
            quest is None or quest == within or is_on(self.running(quest)), Set(self.playing(scene), True, source)
        )

    def global_variable(self, form: FormId) -> Flag:
        record = self.mod.global_variable(form)
        start = self.slots.operators.cast(record.value, "float") if record else 0
        kind, name = Kind.SHARED if self.mod.is_own(form) else Kind.WORLD, f"global.{self.names.editor_id(form)}"
        kind = Kind.OWN if record and _FOR_DEBUGGING.search(name) else kind
        return self.draft.flag((form, "value"), name, plain(start), kind, self.names.title(form))

    def actor(self, value: Value) -> Value:
        """An actor that is placed once is one thing, whether a record names it or its base."""
        value = owner_of(value)
        if value == self.names.player_base:
            return self.names.player
        return self._actors[value][0] if isinstance(value, FormId) and len(self._actors.get(value, ())) == 1 else value

    @cached_property
    def _actors(self) -> dict[FormId, list[FormId]]:
        found: dict[FormId, list[FormId]] = {}
        for form, record in self.mod.records.items():
            if record.type == b"ACHR" and (base := self.mod.base(form)):
                found.setdefault(base, []).append(form)
        return found

    def base(self, thing: Value) -> Value:
        thing = owner_of(thing)
        return self.names.player_base if thing == self.names.player else self.mod.base(thing) or thing

    def alias(self, alias: AliasId) -> Alias | None:
        quest = self.mod.quest(alias.quest)
        return quest.aliases.get(alias.alias) if quest else None

    def alias_slot(self, alias: AliasId, links: int = _MAX_LINKS) -> Slot:
        record, start = self.alias(alias), AliasFill(alias)
        if record and isinstance(record.fill, AliasId) and links and self.alias(record.fill):
            return self.alias_slot(record.fill, links - 1)
        if record and not record.is_found and not isinstance(record.fill, AliasId):
            start = self.actor(record.fill)
        if (
            start is None and (alias,) not in self.slots.discoveries.objects
        ):  # then something that was not given fills it
            start = AliasFill(alias)
        name = dotted("alias", self.names.id(alias.quest), self.names.title(alias))
        return Slot((alias,), name, "objectreference", start, alias.quest)

    def reference(self, value: Value) -> Value:
        """What is in an alias, or else the value itself."""
        value = owner_of(value)
        return self.slots.read(self.alias_slot(value)) if isinstance(value, AliasId) else value

    def dead(self, actor: Value) -> Flag:
        flag = self.of_thing(actor, "dead", False, Kind.SHARED, "dead")
        self.presence_flags[flag] = None
        return flag

    def disabled(self, thing: Value) -> Flag:
        record = self.mod.records.get(thing) if self.mod.base(thing) else None
        start = bool(record and record.flags & _INITIALLY_DISABLED)
        flag = self.of_thing(thing, "disabled", start, Kind.SHARED, "absent")
        self.presence_flags[flag] = None
        return flag

    def is_disabled(self, thing: Value, links: int = _MAX_LINKS) -> Condition:
        fields = self.mod.fields(thing) if self.mod.base(thing) else None
        if not (fields and links and (parent := self.mod.link(thing, b"XESP"))):
            return is_on(self.disabled(thing))
        as_parent = self.is_disabled(parent, links - 1)
        return negate(as_parent) if fields.number(b"XESP", 4, 1) & _OPPOSITE_OF_PARENT else as_parent

    def is_present(self, thing: Value) -> Condition:
        if thing == self.names.player or type(thing) in (Unknown, OneOf):
            return True
        return all_of(is_off(self.dead(thing)), negate(self.is_disabled(thing)))

    def count(self, holder: Value, item: Value) -> Flag:
        item = self.base(item)
        is_player, title = holder == self.names.player, self.names.title(item)
        name = dotted("has", "" if is_player else self.names.id(holder), self.names.id(item))
        kind = Kind.SHARED if not isinstance(item, FormId) or self.mod.is_new(item) else Kind.WORLD
        label = f"{title} that you have" if is_player else f"{title} that {self.names.title(holder)} has"
        flag = self.draft.flag((holder, "has", item), name, self._listed(holder, b"CNTO", item, 4, 0), kind, label)
        flag.bounds = 0, _MAX_ITEMS
        return flag

    def rank(self, actor: Value, faction: Value) -> Flag:
        start, title = self._listed(actor, b"SNAM", faction, 1, NO_RANK), self.names.title(faction)
        kind = Kind.SHARED if isinstance(faction, FormId) and self.mod.is_new(faction) else Kind.WORLD
        return self.of_thing(actor, "rank", start, kind, f"rank in {title} (-1 is no member)", faction)

    def _listed(self, thing: Value, field: bytes, form: Value, size: int, otherwise: int) -> int:
        """The number beside a form, in a list of its base object's."""
        fields = self.mod.fields(self.base(thing))
        for data in fields.each(field) if fields else ():
            if fields and len(data) >= 4 + size and fields.record.link(data) == form:
                return int.from_bytes(data[4 : 4 + size], "little", signed=True)
        return otherwise

    def of_thing(self, thing: Value, word: str, start: Constant, kind: Kind, label: str, *about: Value) -> Flag:
        key = thing, word, *about
        if not (flag := self.draft.known_flag(key)):
            name, title = dotted(word, *map(self.names.id, (thing, *about))), self.names.title(thing)
            flag = self.draft.flag(key, name, start, kind, f"{title}: {label}")
            if type(thing) is AliasFill and thing.alias.quest:  # each time that its quest starts, it is another
                self.slots.of_quests.setdefault(thing.alias.quest, {})[flag] = None
        return flag
