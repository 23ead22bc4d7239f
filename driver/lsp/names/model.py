"""The names in one file."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from lsprotocol.types import SymbolKind

from ...frontend.story.syntax.tree import Line, Span

Kind = Literal["graph", "node", "label", "flag"]
Role = Literal["declaration", "write", "read"]


class Symbol(NamedTuple):
    """Its path starts with a graph's or flag's full id. A node's has its graph's, and a label's its node's."""

    kind: Kind
    path: tuple[str, ...]

    @property
    def name(self) -> str:
        """Without a namespace."""
        return self.path[-1] if len(self.path) > 1 else self.path[0].partition(":")[2]

    def __str__(self) -> str:
        return f"the {self.kind} '{self.name}'"


class Word(NamedTuple):
    """A token that holds a name, perhaps with a namespace or graph before it or a node after it."""

    span: Span
    before: str = ""
    after: str = ""


class Mention(NamedTuple):
    symbol: Symbol
    role: Role
    span: Span  # of the name alone; or of the whole word, if that has escapes
    word: Word
    otherwise: Symbol | None = None  # what a bare `call` or `visits` means if the story has no `symbol`
    line: Line | None = None  # of a declaration in a story


class Entry(NamedTuple):
    """Of the outline."""

    name: str
    kind: SymbolKind
    span: Span  # of the name
    extent: Span
    children: "list[Entry]"


@dataclass
class Names:
    mentions: list[Mention] = field(default_factory=list)  # in the order of their lines
    outline: list[Entry] = field(default_factory=list)
    scopes: list[tuple[int, tuple[str, ...]]] = field(default_factory=list)  # each first line, and the path from there
    unread: list[int] | None = field(default_factory=list)  # the lines that may hide a name; None if any may
    speakers: set[str] = field(default_factory=set)
    extension_words: dict[str, int] = field(default_factory=dict)  # arguments that could be flags, with their lines

    def scope_at(self, line: int) -> tuple[str, ...]:
        at = bisect_right(self.scopes, line, key=lambda scope: scope[0])
        return self.scopes[at - 1][1] if at else ()

    def mention_at(self, line: int, column: int) -> Mention | None:
        """A namespace counts as a part of the name after it."""
        words = [
            mention
            for mention in self.mentions
            if (word := mention.word.span).line == line and word.column <= column <= word.end_column
        ]
        return next(
            (mention for mention in reversed(words) if mention.span.column <= column), words[0] if words else None
        )

    @cached_property
    def declarations(self) -> dict[Symbol, Mention]:
        """The first of each."""
        found: dict[Symbol, Mention] = {}
        for mention in self.mentions:
            if mention.role == "declaration":
                found.setdefault(mention.symbol, mention)
        return found
