"""What the given scripts, and the games' own, say of each other: names, parents, variables and events."""

from collections.abc import Iterable
from typing import NamedTuple

from ...middle.bytecode.script import ScriptObject
from ...middle.bytecode.types import OBJECT, family
from ...middle.decompile.scope import member_types
from ...middle.game.game_classes import game_lineage, game_spelling
from .events import custom_events

_SPELLINGS = {word.lower(): word for word in "Bool Debug Float Game Int Math None String Utility Var".split()}  # noqa: SIM905
_NOT_FORMS = ("alias", "activemagiceffect")


class Head(NamedTuple):
    name: str
    parent: str
    properties: dict[str, str]  # the types of the variables that a child may name, by their lower-case names
    custom_events: list[str]  # that it names


def head_of(item: ScriptObject) -> Head:
    shared = {variable.name.lower(): variable.type for variable in item.variables if variable.name.startswith("::")}
    return Head(item.name, item.parent, shared, custom_events(item))


class Library:
    def __init__(self, heads: Iterable[Head] = ()) -> None:
        """Of two with one name, the first counts."""
        self.heads = {head.name.lower(): head for head in reversed([*heads])}
        self._events = sorted({event for head in self.heads.values() for event in head.custom_events})
        self._lineages: dict[str, list[str]] = {}

    def spelling(self, script: str) -> str:
        """Bethesda's compiler writes most mentions of a script in lower case."""
        key = script.lower()
        return _SPELLINGS.get(key) or game_spelling(key) or (self.heads[key].name if key in self.heads else script)

    def lineage(self, script: str) -> list[str]:
        """The script and its ancestors, as far as they are known. In lower case."""
        if script not in self._lineages:
            found: dict[str, None] = {}
            key = script.lower()
            while key in self.heads and key not in found:
                found[key], key = None, self.heads[key].parent.lower()
            self._lineages[script] = [*found, *game_lineage(key)]
        return self._lineages[script]

    def declared_events(self, script: str) -> list[str]:
        """The custom events of that script's that any given script names."""
        prefix = f"{script.lower()}_"
        named = (event for event in self._events if event.lower().startswith(prefix))
        longer = tuple(f"{key}_" for key in self.heads if key.startswith(prefix)) if self._events else ()
        own = {event.lower(): event[len(prefix) :] for event in named if not event.lower().startswith(longer)}
        return [own[key] for key in sorted(own)]

    def members(self, item: ScriptObject) -> dict[str, str]:
        inherited = (self.heads[key].properties for key in reversed(self.lineage(item.parent)) if key in self.heads)
        return {key: type_name for types in inherited for key, type_name in types.items()} | member_types(item)

    def is_implicit(self, source: str, target: str) -> bool:
        """Whether the compiler casts from the one type to the other by itself. `source` is "" if it is not known."""
        source, target = source.lower(), target.lower()
        if target in ("bool", "string", source) or (target == "scriptobject" and source != "var") or source == "none":
            return True
        if not source or target in ("float", "var"):
            return source == "int" if target == "float" else target == "var" and not source.endswith("[]")
        if not family(source) == family(target) == OBJECT:
            return False
        lineage = self.lineage(source)
        # Only ScriptObject is above a root, and no source casts from one tree to another.
        is_root = target in ("form", *_NOT_FORMS) and source != "scriptobject"
        return target in lineage or (is_root and {"form", *_NOT_FORMS}.isdisjoint(lineage))
