"""What a Papyrus expression can be worth, besides the story's own terms and conditions."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...bytecode.semantics import default
from ...plugin.forms import AliasId, FormId
from ..form.terms import BinaryOp, Condition, Flag, Group, Test, Text

Value: TypeAlias = Any  # None, a constant, a term, a condition, a FormId, an AliasId, or one of the classes below

SCALARS = ("bool", "int", "float", "string")
DYNAMIC = (Flag, BinaryOp, Test, Group)
_MAX_WORDS = 9


@dataclass(frozen=True, slots=True)
class AliasFill:
    """Whatever the game finds to fill an alias with."""

    alias: AliasId


@dataclass(eq=False, slots=True)
class Instance:
    """A script on one object."""

    owner: FormId | AliasId
    script: str  # in lower case, as are the properties' names
    properties: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Unknown:
    """An answer of the game's. It gets a flag only if it is tested, kept or shown."""

    words: tuple[str, ...]
    type: str = ""  # in lower case

    def then(self, *words: str, type_name: str) -> "Unknown":
        return Unknown((*self.words, *words)[-_MAX_WORDS:], type_name)


@dataclass(frozen=True, slots=True)
class OneOf:
    """Exactly one of the conditions holds."""

    cases: tuple[tuple[Condition, Value], ...]


@dataclass(frozen=True, slots=True)
class DynamicString:
    """A string that is put together in play."""

    text: Text


@dataclass(frozen=True, slots=True)
class Slot:
    """A place that outlasts a call: a script's variable, an element of one, or what is in an alias."""

    key: tuple[Any, ...]
    name: str = field(compare=False)
    type: str = field(compare=False)
    start: Value = field(compare=False, default=None)
    quest: FormId | None = field(compare=False, default=None)  # that resets it


@dataclass(eq=False, slots=True)
class Array:
    """Or a struct, whose keys are names. An element is a value, or a Slot."""

    items: dict[int | str, Value]
    depth: int = 0  # of the branches in which it was made. A store from within others may or may not happen
    slot: Slot | None = None  # that holds it
    version: int = 0


def start_of(type_name: str) -> Value:
    return 0 if type_name == "float" else default(type_name)


def owner_of(value: Value) -> Value:
    """The object, without the script that it is seen through."""
    return value.owner if type(value) is Instance else value


def record_of(owner: FormId | AliasId) -> FormId | None:
    """An alias is part of its quest's."""
    return owner.quest if isinstance(owner, AliasId) else owner


def cases_of(value: Value) -> tuple[tuple[Condition, Value], ...]:
    return value.cases if type(value) is OneOf else ((True, value),)


def is_same(one: Value, other: Value) -> bool:
    return one is other or (one == other and isinstance(one, bool) == isinstance(other, bool))
