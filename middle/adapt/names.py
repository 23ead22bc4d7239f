"""What things are called: for readers, and in the names of flags, nodes and files."""

import re
from collections import Counter
from functools import cached_property
from itertools import count

from ..names import UniqueNames
from ..plugin.content.mod import Mod
from ..plugin.forms import AliasId, FormId
from ..plugin.vmad import Value as PropertyValue
from .form.draft import slug, words_in
from .scripts.program import Program
from .scripts.values import AliasFill, Array, Instance, Unknown, Value, owner_of

_PLAYER, _PLAYER_BASE, _MONEY = 0x14, 0x7, 0xF
_MONEY_NAMES = {"skyrim": "gold", "fallout4": "caps", "starfield": "credits"}
_FILLER = re.compile(r"^(?:[Aa]lias_?|(?:p|my|ak)(?=[A-Z]))|_?(?i:ref|script|alias|property|trigger)$")
_SAYING_NOTHING = ("quest", "main", "mainquest", "terminal", "menu")
_MAX_TEMPLATES = 8


class Names:
    def __init__(self, mod: Mod, program: Program) -> None:
        self.mod, self.program = mod, program
        master = mod.game.master.lower()
        self.player, self.player_base, self.money = (FormId(master, n) for n in (_PLAYER, _PLAYER_BASE, _MONEY))
        self._titles: dict[object, str] = {self.player: "you", self.money: _MONEY_NAMES[mod.game.name]}
        self._ids: dict[object, str] = {self.player: "player", self.money: _MONEY_NAMES[mod.game.name]}
        self._editor_ids: dict[FormId, str] = {}
        self._unique_editor_ids = UniqueNames(separator="_")
        self._labelled: dict[str, Value] = {}
        self._labels: dict[Value, str] = {}
        self._taken: set[tuple[type, str]] = {(FormId, name) for name in self._ids.values()}

    def title(self, value: Value) -> str:
        """As a player would say it."""
        value = owner_of(value)
        if not isinstance(value, FormId | AliasId | AliasFill):
            return self.id(value)
        if value not in self._titles:
            name = " ".join(self._full_name(value).split())
            is_for_players = name and ("_" not in name or " " in name)
            self._titles[value] = name if is_for_players else self.spaced(self.short(name) or self._wanted_id(value))
        return self._titles[value]

    def id(self, value: Value) -> str:
        """Short, and no other's of its kind."""
        value = owner_of(value)
        if isinstance(value, Unknown):
            return " ".join(value.words)
        if not isinstance(value, FormId | AliasId | AliasFill):
            return "a list" if isinstance(value, Array) else "nothing" if value is None else str(value)
        if value not in self._ids:
            name = slug(self._wanted_id(value))
            if (type(value), name) in self._taken:
                name += f"-{self._number(value)}"
            self._ids[value] = name
            self._taken.add((type(value), name))
        return self._ids[value]

    def label(self, value: Value) -> str:
        """Its title, with a number where something else has that title. A flag can hold this, and a text show it."""
        if (value := owner_of(value)) not in self._labels:
            title = self.title(value)
            title = title[:1].upper() + title[1:]
            labels = (f"{title} {number}" if number > 1 else title for number in count(1))
            self._labels[value] = next(label for label in labels if self._labelled.setdefault(label, value) == value)
        return self._labels[value]

    def editor_id(self, form: FormId) -> str:
        """As the names of stages' and globals' flags have it."""
        if form not in self._editor_ids:
            name = self.mod.editor_id(form) or self._hints.get(form) or f"{form.plugin[:-4]}_{form.local_id:06x}"
            self._editor_ids[form] = self._unique_editor_ids.claim(re.sub(r"\W", "_", name).lower()[:80])
        return self._editor_ids[form]

    def script(self, instance: Instance) -> str:
        chain = self.program.chain(instance.script)
        name = self.short((chain[0].name if chain else instance.script).rpartition(":")[2])
        return re.sub(r"(?i)(?<=.)_?script(?=$|effect$)", "", name)

    def short(self, editor_id: str) -> str:
        """Without the prefix that the mod gives to most."""
        for prefix in self._prefixes:
            at = editor_id.lower().find(prefix)
            if at == 0 or (at > 0 and prefix.endswith("_")):
                return (editor_id[:at] + editor_id[at + len(prefix) :]).lstrip("_") or editor_id
        return editor_id

    @staticmethod
    def spaced(name: str) -> str:
        return " ".join(words_in(re.sub(r"(?<=[a-z]{2})(?=\d)", " ", name))) or name

    def _wanted_id(self, value: FormId | AliasId | AliasFill) -> str:
        if not isinstance(value, FormId):
            alias = value.alias if isinstance(value, AliasFill) else value
            quest = self.mod.quest(alias.quest)
            own = quest.aliases.get(alias.alias) if quest else None
            if alias.quest is None:
                return "something else"
            return own.name if own and own.name else self._hints.get(alias) or f"alias {alias.alias}"
        if self.mod.type_of(value) == b"ACHR" and (name := self._full_name(value)):
            return name
        base = self.mod.base(value)
        name = self.mod.editor_id(value) or self._hints.get(value) or self.mod.editor_id(base)
        if not name:
            return f"{value.plugin[:-4]} {value.local_id:06x}"
        short = _FILLER.sub("", self.short(name)) or name
        return self._full_name(value) or name if short.lower() in _SAYING_NOTHING else short

    def _number(self, value: FormId | AliasId | AliasFill) -> str:
        if isinstance(value, FormId):
            return f"{value.local_id:x}"
        alias = value.alias if isinstance(value, AliasFill) else value
        return f"of-{self.id(alias.quest)}"

    def _full_name(self, value: FormId | AliasId | AliasFill) -> str:
        if not isinstance(value, FormId):
            return ""
        form: FormId | None = self.mod.base(value) or value
        for _ in range(_MAX_TEMPLATES):
            if (name := self.mod.full_name(form)) or self.mod.type_of(form) != b"NPC_":
                return "" if "<" in name else name
            form = self.mod.link(form, b"TPLT")
        return ""

    @cached_property
    def _prefixes(self) -> list[str]:
        found = []
        kinds = b"QUST", b"GLOB", b"MESG", b"TERM", b"TMLM", b"SCEN", b"DLBR"
        for plugin in dict.fromkeys(form.plugin for form in self.mod.own(*kinds) if self.mod.is_new(form)):
            ids = [self.mod.editor_id(form) for form in self.mod.own(*kinds) if form.plugin == plugin]
            starts = Counter(match[0].lower() for name in ids if (match := re.match(r"_*(?:[^_]+_|[A-Z][a-z]+)", name)))
            found += [start for start, count in starts.items() if count >= max(4, len(ids) / 3)]
        return sorted(found, key=len, reverse=True)

    @cached_property
    def _hints(self) -> dict[FormId | AliasId, str]:
        """What aliases and properties call the records that have no name here, such as the game's own."""
        hints: dict[FormId | AliasId, str] = {}
        for quest in filter(None, map(self.mod.quest, self.mod.own(b"QUST"))):
            for alias in quest.aliases.values():
                if alias.fill and alias.name:
                    hints.setdefault(alias.fill, alias.name)
        for instance in self.program.attached:
            spellings = {p.name.lower(): p.name for own in self.program.chain(instance.script) for p in own.properties}
            value: PropertyValue
            for name, value in instance.properties.items():
                if isinstance(value, FormId | AliasId):
                    hints.setdefault(value, spellings.get(name, name))
        return hints
