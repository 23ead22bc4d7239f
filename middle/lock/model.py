"""The lock file. These classes are its stored format."""

from dataclasses import dataclass, field
from typing import Annotated, Final, Literal

from annotated_types import Interval

from ..bytecode.values import INT_MAX
from ..graph.validate.constraints import Matches
from ..limits import MAX_BLOCK_DEPTH

FORMAT_VERSION: Final = 1
SUFFIX = ".pexgraph.lock"

# Release 1 numbered places from 0, so an address that its code returns must be none of ours.
FIRST_ADDRESS = 2**24
FIRST_FORM, FIRST_MESSAGE, LAST_LIGHT_FORM, LAST_FORM = 0x800, 0x810, 0xFFF, 0xFFFFFF

_NAME, _RULE = "[A-Za-z_][A-Za-z0-9_]{0,99}", "use letters, digits and _"
Name = Annotated[str, Matches(_NAME, "a Papyrus name", _RULE)]
NameOrNone = Annotated[str, Matches(f"(?:{_NAME})?", "a Papyrus name", _RULE)]
Address = Annotated[int, Interval(ge=FIRST_ADDRESS, le=INT_MAX)]

# A graph's id and a path in its flat form; or a generated flag alone.
Key = tuple[str | int, ...]


@dataclass(slots=True)
class Record:
    """What a save remembers of a `once` option or edge, or of a variation. The first four fields tell it again."""

    kind: Literal["option", "edge", "turn"]
    text: str
    id: str = ""
    effect: str = ""  # a digest of what it does
    variable: NameOrNone = ""
    gone: bool = False  # from the story, though saves may still have it


@dataclass(slots=True)
class Stop:
    """A statement at which a mod's play can be saved, or a branch that holds some."""

    kind: Literal["line", "choice", "option", "wait", "call", "branch"]
    text: str
    depth: Annotated[int, Interval(ge=0, le=2 * MAX_BLOCK_DEPTH + 2)] = 0  # an option is inside its choice
    effect: str = ""
    address: Address | None = None  # by which the play goes on after it
    forms: list[Annotated[int, Interval(ge=FIRST_MESSAGE, le=LAST_FORM)]] = field(default_factory=list)


@dataclass(slots=True)
class Lock:
    format: Literal[1]
    # For each namespace's script, a variable and a property by "FLAG TYPE", and by "FLAG" for whether it is set.
    names: dict[str, dict[str, tuple[Name, NameOrNone]]] = field(default_factory=dict)
    gone_flags: list[str] = field(default_factory=list)
    strings: dict[str, list[str]] = field(default_factory=dict)  # that each flag can hold
    records: dict[str, list[Record]] = field(default_factory=dict)  # by `graph#node`
    # The rest is a mod's.
    plugin: Literal["light", "full"] | None = None
    start: str = ""
    stops: dict[str, list[Stop]] = field(default_factory=dict)  # by `graph#node`, in written order
    gone_stops: dict[str, Address] = field(default_factory=dict)  # those whose address does not come from their name


def empty_lock() -> Lock:
    return Lock(FORMAT_VERSION)
