"""What a Papyrus variable holds at run time, besides None, bool, int, float and str."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import Any


class Array(list[Any]):
    """Arrays are shared by reference, and equal only to themselves."""


@dataclass(eq=False, slots=True)
class StructValue:
    type: str
    members: dict[str, Any]  # by lower-case name

    def __str__(self) -> str:
        return f"[{self.type}]"


@dataclass(eq=False)
class GameObject:
    """Something of the game's, such as an actor. Calls on it go to the natives."""

    type: str
    name: str = ""

    def __str__(self) -> str:
        return f"[{self.type} <{self.name}>]"


@dataclass(eq=False)
class Instance(GameObject):
    """A running script. `variables` are keyed by `variable_key`, and the state by STATE_KEY."""

    variables: MutableMapping[str, Any] = field(default_factory=dict)
    siblings: list["Instance"] = field(default_factory=list, repr=False)  # the scripts on its form, itself too

    def __eq__(self, other: object) -> bool:
        """Scripts on one form are one object."""
        return isinstance(other, Instance) and self.siblings is other.siblings

    def __hash__(self) -> int:
        return id(self.siblings)


STATE_KEY = "::state"


def variable_key(script: str, variable: str) -> str:
    return f"{script}.{variable}".lower()
