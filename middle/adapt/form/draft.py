"""A story that is being made: its flags and routines by their keys, and what its hub is to offer."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from ...names import WORLD_GRAPH, UniqueNames, shorten
from ...plugin.forms import AliasId
from .statements import Routine, Statement
from .terms import Condition, Constant, Flag, Kind

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W\dA-Z_]+\d*|\d+")
MAIN, WORLD, SHARED = "main", WORLD_GRAPH, "shared"
# The graphs that are named after nothing in the mod, and what each is about.
FIXED_FILES = {
    MAIN: "The game's loop. A play starts here.",
    WORLD: "What the game would decide, and the hub's menu for changing it.",
    "talk": "Each speaker's greeting and menu of topics. The lines are in their quests' files.",
    "journal": "What the hub shows as the journal.",
    SHARED: "Functions that several files use.",
    "unused": "Words that nothing in the mod can show. No play from main comes here.",
}

_MAX_NAME_LENGTH = 96


class Section(Enum):
    TALK = auto()
    ACT = auto()
    JOURNAL = auto()
    WORLD = auto()


@dataclass(eq=False)
class Offer:
    """An option of the hub."""

    section: Section
    label: str
    routine: Routine
    condition: Condition = True
    presence: Condition = True  # that its object is there, and alive
    group: str = ""  # a heading, for when there are many
    assumed: str = ""  # why, if nothing given says that it can happen
    record: str = ""
    is_event: bool = False  # its routine is its own, and it is offered only while that would change something
    own_flags: list[Flag] = field(default_factory=list)  # a change to these is no reason to offer it
    aliases: list[AliasId] = field(default_factory=list)  # that its object is in


class Draft:
    def __init__(self) -> None:
        self.offers: list[Offer] = []
        self._flags: dict[object, Flag] = {}
        self._routines: dict[Hashable, Routine] = {}
        self._unbuilt: deque[tuple[Routine, Callable[[], Iterable[Statement]]]] = deque()
        self._spellings: dict[str, str] = {}
        self._homes: dict[Hashable, str] = {}
        self._home_names = UniqueNames(*FIXED_FILES, "init")
        self.origin: object = ""  # the statement or record that is being read
        self.titles: dict[str, str] = {}  # of files
        self.quest_homes: set[str] = set()

    def flag(self, key: object, name: str, start: Constant, kind: Kind, label: str = "", home: str = "") -> Flag:
        """Names are made unique when the story is printed, since most flags never get that far."""
        if key not in self._flags:
            self._flags[key] = Flag(name, self.spelling(start) if isinstance(start, str) else start, kind, label, home)
            self._flags[key].origin = str(self.origin)
        return self._flags[key]

    def known_flag(self, key: object) -> Flag | None:
        return self._flags.get(key)

    def known_routine(self, key: Hashable) -> Routine | None:
        return self._routines.get(key)

    def routine(
        self, key: Hashable, name: str, home: str, build: Callable[[], Iterable[Statement]], rank: int = 0
    ) -> Routine:
        """It is built later, so routines may call each other in circles. One with a `rank` is pinned."""
        if key not in self._routines:
            self._routines[key] = Routine(name, home, is_pinned=bool(rank), rank=rank)
            self._unbuilt.append((self._routines[key], build))
        return self._routines[key]

    def routines(self) -> list[Routine]:
        return [*self._routines.values(), *(offer.routine for offer in self.offers)]

    def build(self) -> None:
        while self._unbuilt:
            routine, build = self._unbuilt.popleft()
            routine.body = tuple(build())

    def home(self, key: Hashable, name: str, title: str, is_quest: bool = False) -> str:
        if key not in self._homes:
            home = self._homes[key] = self._home_names.claim(slug(name, 48))
            self.titles[home] = title
            if is_quest:
                self.quest_homes.add(home)
        return self._homes[key]

    def spelling(self, text: str) -> str:
        """Papyrus compares strings without case, and a story with it."""
        return self._spellings.setdefault(text.lower(), text)


def words_in(name: str) -> list[str]:
    """`M10SilverHunt_Ref` has M10, Silver, Hunt and Ref."""
    return _WORD.findall(name.replace("'", "").replace("’", ""))


@lru_cache(2**14)
def slug(name: str, longest: int = 40) -> str:
    text = "-".join(words_in(name)).lower()
    return (text[: longest + 1].rpartition("-")[0] or text[:longest] if len(text) > longest else text) or "unnamed"


@lru_cache(2**14, typed=True)
def dotted(*parts: object) -> str:
    """A flag's name."""
    return shorten(".".join(slug(str(part)) for part in parts if part != ""), _MAX_NAME_LENGTH)
