"""What a story's plugin holds. Form ids are without their place in the load order."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...bytecode.games import Game
from ...lock.model import FIRST_FORM, LAST_LIGHT_FORM
from ...names import MOD_HOST_PREFIX
from ..code import identifier

# Every version of every story has these, so saves and other mods can count on them.
QUEST, ITEM, TERMINAL, PLAYS, FIRST_BUTTON = range(FIRST_FORM, FIRST_FORM + 5)

FRAGMENT = "Fragment_Terminal_01"  # of the terminal's one item, whose number is 1


class Button(NamedTuple):
    label: str
    is_conditional: bool = False  # on the global for its position


class Message(NamedTuple):
    form: int
    text: str  # as the game wants it, with `%` doubled
    buttons: tuple[Button, ...]


class Wording(NamedTuple):
    """What a mod shows besides the story: its title, and then the phrases that a translation can give."""

    title: str
    go_on: str
    more: str
    opening: str  # in the book or holotape


@dataclass
class StoryMod:
    namespace: str
    game: Game
    encoding: str
    wording: Wording
    quest_scripts: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    was_full: bool = False  # a plugin that became light again would move in players' load orders

    @property
    def plugin(self) -> str:
        return f"PexGraph_{self.namespace}.esp"

    @property
    def stem(self) -> str:
        return identifier(self.namespace)

    @property
    def host(self) -> str:
        return MOD_HOST_PREFIX + self.stem

    @property
    def starter(self) -> str:
        """The script of the book, or of the holotape's terminal."""
        return f"PexGraphStart_{self.stem}"

    @property
    def is_light(self) -> bool:
        return not self.was_full and all(message.form <= LAST_LIGHT_FORM for message in self.messages)
