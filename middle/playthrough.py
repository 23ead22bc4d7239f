"""A playthrough: the answers of one play, and what it should show."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .diagnostics import Place
from .graph import comparisons
from .graph.ir import FlagValue

SUFFIX = ".play"
SIGNS = comparisons.SIGNS | {"eq": "="}
RELATIONS = comparisons.BY_SIGN | {"=": "eq", "＝": "eq"}

_PLAIN_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "..."})

Kind = Literal["pick", "number", "draw", "line", "absent", "closed", "expect", "end"]


class Cue(NamedTuple):
    """One line of the file."""

    kind: Kind
    place: Place = Place()
    text: str = ""  # some words, or a flag's name
    value: FlagValue = True  # the number of an option or an edge, from 1; or what the flag is compared with
    op: str = "eq"


@dataclass
class Playthrough:
    graph: str | None = None
    flags: dict[str, FlagValue] = field(default_factory=dict)
    cues: list[Cue] = field(default_factory=list)


def folded(text: str) -> str:
    """So that words match however a person has typed them."""
    return " ".join(text.translate(_PLAIN_PUNCTUATION).casefold().split())
