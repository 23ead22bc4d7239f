"""Nested code in the making, in which a way out is still a Goto."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .flow import Block
from .tree import Expression, Simple


@dataclass(slots=True)
class Goto:
    """Always the last of its body, so control falls out of all that is around it until it gets to the target.

    If other code lies on the way, the Goto must return, or else set the state variable by which that code is skipped.
    """

    target: Block
    fate: Literal["falls", "returns", "sets"] = "falls"


@dataclass(slots=True)
class Branch:
    arms: deque[tuple[Expression, deque["Piece"], int]]  # each with its condition's position
    otherwise: deque["Piece"]


@dataclass(slots=True)
class Loop:
    condition: Expression | None
    body: deque["Piece"]
    at: int
    state: Block | None = None  # if it can be broken out of: it goes on while the state variable names this header


@dataclass(slots=True)
class Case:
    """Runs if the state variable names the block."""

    block: Block
    body: deque["Piece"]


Piece = Simple | Goto | Branch | Loop | Case


@dataclass(slots=True)
class Fragment:
    pieces: deque[Piece] = field(default_factory=deque)
    exits: set[Block] = field(default_factory=set)  # where control may be bound for when it falls off the end
    gotos: dict[Block, list[Goto]] = field(default_factory=dict)  # those of them that still only fall
    depth: int = 0
    size: int = 0
    has_loop: bool = False
    has_state: bool = False

    @classmethod
    def goto(cls, target: Block) -> "Fragment":
        goto = Goto(target)
        return cls(deque([goto]), {target}, {target: [goto]})

    @property
    def is_bare(self) -> bool:
        return not self.size

    @property
    def chain_depth(self) -> int:
        """Above 0 if it is one Branch, which can go on another's else-if chain."""
        return self.depth if len(self.pieces) == 1 and type(self.pieces[0]) is Branch else 0

    def prepend(self, statements: Sequence[Piece]) -> None:
        self.pieces.extendleft(reversed(statements))
        self.size += len(statements)

    def extend(self, other: "Fragment") -> None:
        """Uses the other up. Here and below the smaller goes into the larger, or long functions would be quadratic."""
        if len(other.pieces) > len(self.pieces):
            other.pieces.extendleft(reversed(self.pieces))
            self.pieces = other.pieces
        else:
            self.pieces += other.pieces
        self.absorb(other)

    def absorb(self, other: "Fragment", depth: int = 0) -> None:
        """Takes over all of the other but its pieces, which the caller has put `depth` levels down."""
        if len(other.exits) > len(self.exits):
            self.exits, other.exits = other.exits, self.exits
        self.exits |= other.exits
        if len(other.gotos) > len(self.gotos):
            self.gotos, other.gotos = other.gotos, self.gotos
        for target, gotos in other.gotos.items():
            if (own := self.gotos.setdefault(target, gotos)) is not gotos:
                fewer, more = (own, gotos) if len(own) < len(gotos) else (gotos, own)
                more += fewer
                self.gotos[target] = more
        self.depth, self.size = max(self.depth, other.depth + depth), self.size + other.size + depth
        self.has_loop |= other.has_loop
        self.has_state |= other.has_state

    def arrive(self, target: Block) -> None:
        self.exits.discard(target)
        self.gotos.pop(target, None)

    def return_instead(self, target: Block) -> None:
        for goto in self.gotos[target]:
            goto.fate = "returns"
        self.arrive(target)

    def set_state(self) -> None:
        for gotos in self.gotos.values():
            for goto in gotos:
                goto.fate = "sets"
        self.gotos, self.has_state = {}, True
