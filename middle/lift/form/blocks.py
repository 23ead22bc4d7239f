"""Basic blocks, and the terminators that end them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from ...bytecode.script import Site
from .conditions import Cond, Test, tests_in
from .operations import Op, OwnCall
from .variables import Var


@dataclass(slots=True)
class Terminator:
    """Blocks share these, so none is ever changed. They are not frozen only because that makes them slow to build."""

    targets: tuple["Block", ...] = ()

    def retarget(self, targets: Iterable["Block"]) -> Self:
        return type(self)(tuple(targets))

    def renamed(self, names: Mapping[Var, Var]) -> Self:
        return self

    def tested(self) -> list[Var]:
        return []


@dataclass(slots=True, unsafe_hash=True)
class Return(Terminator):
    """The result, if there is one, has been assigned already."""


@dataclass(slots=True, unsafe_hash=True)
class TailCall(Terminator):
    """Goes on in another function's graph, whose parameters have been assigned already."""

    callee: Site = field(kw_only=True)
    params: tuple[Var, ...] = ()


@dataclass(slots=True)
class Jump(Terminator):
    """Has one target."""


@dataclass(slots=True)
class Branch(Terminator):
    """Takes the first target whose condition holds. The last target has none."""

    conds: tuple[Cond, ...] = ()

    def retarget(self, targets: Iterable["Block"]) -> Self:
        return type(self)(tuple(targets), self.conds)

    def renamed(self, names: Mapping[Var, Var]) -> Self:
        return type(self)(self.targets, tuple(cond.renamed(names) for cond in self.conds))

    def tested(self) -> list[Var]:
        if len(self.conds) == 1 and isinstance(only := self.conds[0], Test):
            return [only.var]
        return [test.var for cond in self.conds for test in tests_in(cond)]


@dataclass(slots=True)
class Menu(Terminator):
    """The block's last operation shows a button for each target whose condition holds, or which has none."""

    conds: tuple[Cond | None, ...] = ()  # on the game's and the script's variables only

    def retarget(self, targets: Iterable["Block"]) -> Self:
        return type(self)(tuple(targets), self.conds)

    def tested(self) -> list[Var]:
        return [test.var for cond in self.conds if cond for test in tests_in(cond)]


@dataclass(slots=True)
class Roll(Terminator):
    """Takes a target at random."""

    weights: tuple[float, ...] = ()

    def retarget(self, targets: Iterable["Block"]) -> Self:
        return type(self)(tuple(targets), self.weights)


RETURN = Return()


def jump(target: "Block") -> Jump:
    return Jump((target,))


def branch(cond: Cond, yes: "Block", no: "Block") -> Branch:
    return Branch((yes, no), (cond,))


@dataclass(slots=True, eq=False)
class Region:
    """The blocks of one inlined call."""

    call: OwnCall
    name: str
    parent: "Region | None"
    entry: "Block"
    exit: "Block | None"  # None after a tail call
    copied: list[Site] = field(default_factory=list)  # the callee's versions, and what they tail-call


@dataclass(slots=True, eq=False, repr=False)
class Block:
    ops: list[Op] = field(default_factory=list)
    region: Region | None = None
    line: int | None = None
    origins: list[int] = field(default_factory=list)  # the positions of the instructions that it stands for
    starts: Region | None = None  # the inlined call whose entry this is
    # These two are set by ControlFlowGraph.end, which keeps the edges.
    terminator: Terminator = field(default=RETURN, init=False)
    targets: tuple["Block", ...] = field(default=(), init=False)

    def beside(self, *ops: Op) -> "Block":
        """A new block of the same region and line."""
        return Block([*ops], self.region, ops[0].line if ops else self.line)
