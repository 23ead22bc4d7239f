"""The lock file. These classes are its stored format."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Interval

from ..bytecode.values import INT_MAX
from ..graph.constraints import Matches

FORMAT_VERSION = 1
SUFFIX = ".pexgraph.lock"

# Release 1 numbered places from 0, so an address that its code returns must be none of ours.
FIRST_ADDRESS = 2**24
FIRST_FORM, FIRST_MESSAGE, LAST_LIGHT_FORM, LAST_FORM = 0x800, 0x810, 0xFFF, 0xFFFFFF

Kind = Literal["line", "choice", "option", "edge", "wait", "call", "turn"]
_NAME, _RULE = "[A-Za-z_][A-Za-z0-9_]{0,99}", "use letters, digits and _"
Name = Annotated[str, Matches(_NAME, "a Papyrus name", _RULE)]
NameOrNone = Annotated[str, Matches(f"(?:{_NAME})?", "a Papyrus name", _RULE)]


@dataclass(slots=True)
class Entry:
    """One statement of a node. The first five fields are what it is known again by."""

    kind: Kind
    text: str
    part: str = ""  # the block that it is in
    id: str = ""
    effect: str = ""  # a digest of what an option or edge does
    variable: NameOrNone = ""  # a `once` record, or a variation's turn
    address: Annotated[int, Interval(ge=FIRST_ADDRESS, le=INT_MAX)] | None = None  # where a mod goes on after it
    forms: list[Annotated[int, Interval(ge=FIRST_MESSAGE, le=LAST_FORM)]] = field(default_factory=list)
    gone: bool = False  # from the story, though saves may still have its record


@dataclass(slots=True)
class Lock:
    format: Literal[1]
    plugin: Literal["light", "full"] | None = None  # None until the story is compiled to a mod
    # For each namespace's script, a variable and a property by "FLAG TYPE", and by "FLAG" for whether it is set.
    names: dict[str, dict[str, tuple[Name, NameOrNone]]] = field(default_factory=dict)
    spellings: dict[str, list[str]] = field(default_factory=dict)  # each flag's strings that differ only in case
    nodes: dict[str, list[Entry]] = field(default_factory=dict)  # by `graph#node`, in written order


def empty_lock() -> Lock:
    return Lock(format=1)
