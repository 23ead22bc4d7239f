"""A function while it is being ported: blocks of operations on variables, which the passes rewrite."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from .. import opcodes as ops
from ..cfg import loops_in
from ..ir import FlagValue, Step, Text
from ..opcodes import Opcode
from ..script import Site
from ..semantics import to_float
from ..values import Value, constant

SCALARS = {"bool": "Bool", "int": "Int", "float": "Float", "string": "String"}
_SUMS = {"Int": ops.IADD, "Float": ops.FADD}


class Scope(Enum):
    MEMBER = auto()  # a script's variable, its state, or `self`
    GAME = auto()  # a global's value, a quest's stage
    PARAMETER = auto()
    LOCAL = auto()
    TEMPORARY = auto()
    RESULT = auto()
    QUERY = auto()  # the game's answer to a question
    SINK = auto()  # takes a result that nothing reads


class Var:
    """`name` is the variable's in Papyrus, and `title` is what a flag made of it is called."""

    __slots__ = ("about", "is_fixed", "is_local", "is_scalar", "is_whole", "name", "owner", "scope", "title", "type")

    def __init__(self, scope: Scope, name: str, type_name: str, title: str = "", owner: Site | None = None) -> None:
        self.scope, self.name, self.title, self.owner = scope, name, title, owner
        self.is_scalar = type_name.lower() in SCALARS
        self.type = SCALARS.get(type_name.lower(), type_name)
        self.is_local = scope is not Scope.MEMBER and scope is not Scope.GAME
        self.is_fixed = False  # a property that no script writes, or `self`
        self.is_whole = self.type == "Int"
        self.about = ""  # for an object that the game chooses: how queries call it

    @property
    def is_object(self) -> bool:
        return not (self.is_scalar or self.type.endswith("[]") or "#" in self.type or self.type.lower() == "var")

    def __repr__(self) -> str:
        return self.title or self.name


Operand = Value | Var


class Test(NamedTuple):
    var: Var
    op: str
    value: FlagValue
    truncates: bool = False  # compares the float's whole part


class Group(NamedTuple):
    op: str  # "all" or "any"
    parts: tuple["Test | Group", ...]
    depth: int = 1


Cond = Test | Group

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "all": "any", "any": "all"}


def negate_test(test: Test) -> Test:
    """Exact, since a ported flag is always set and has one type."""
    if isinstance(test.value, bool):
        return Test(test.var, test.op, not test.value)
    return Test(test.var, _OPPOSITES[test.op], test.value, test.truncates)


def negate(cond: Cond) -> Cond:
    if isinstance(cond, Test):
        return negate_test(cond)
    return Group(_OPPOSITES[cond.op], tuple(map(negate, cond.parts)), cond.depth)


def combine(op: str, *conds: Cond) -> Cond:
    parts = tuple(part for c in conds for part in (c.parts if isinstance(c, Group) and c.op == op else (c,)))
    depth = 1 + max(part.depth if isinstance(part, Group) else 0 for part in parts)
    return Group(op, parts, depth) if len(parts) > 1 else parts[0]


def tests_in(cond: Cond) -> Iterator[Test]:
    if isinstance(cond, Test):
        yield cond
    else:
        for part in cond.parts:
            yield from tests_in(part)


class Kind(Enum):
    PURE = auto()  # only writes `dest`
    STORE = auto()  # changes an array or a struct
    CALL = auto()  # not yet sorted into one of the kinds below
    GAME = auto()  # a call into the game or of code that only feeds it, or a question about its objects
    HELPER = auto()  # a call of given code that matters only for its result, which is not the game's
    SCRIPT = auto()  # any other call of given code
    OWN = auto()  # the same, of this script on this object, which may yet be inlined
    POLL = auto()  # a call into the game that a loop waits on, where no flag can stand in for its answer
    UNBOUND = auto()  # a line, a menu or a flag's call whose arguments are not known, so it cannot be skipped
    STEP = auto()  # a call that is bound to an IR instruction
    PRESET = auto()  # sets the flag that says whether an object is there, which a provider works out anew
    ENTER = auto()  # does nothing, but keeps an inlined call's arguments computed


class Bound(NamedTuple):
    """The instruction that a call stands for."""

    step: Step
    slots: dict[str, tuple[int, int]]
    buttons: tuple[Text, ...] = ()


@dataclass(slots=True, eq=False)
class Op:
    """An instruction, with `dest` taken out of its operands."""

    kind: Kind
    code: Opcode
    dest: Var | None
    args: list[Operand]
    line: int | None = None
    origin: int | None = None  # its position in the function that is being ported
    test: Test | None = None  # what a bool result says about a flag
    bound: Bound | None = None
    callee: str = ""  # as a binding would name it
    asked: tuple[bool, ...] = ()  # for an OWN call: which arguments are objects that the game chooses
    uninlined: Kind = Kind.SCRIPT  # what an OWN call is if it stays a call
    is_asked: bool = False  # whether the result is such an object
    preset: Value | None = None  # what `dest` is set to first, for where the operation is skipped
    hides_presence: bool = False  # sets an object that is tested, to one that may or may not be there
    is_required: bool = False

    @property
    def is_read(self) -> bool:
        """Whether anything reads the result."""
        return self.dest is not None and self.dest.scope is not Scope.SINK

    def like(self, code: Opcode, dest: Var | None, *args: Operand, kind: Kind = Kind.PURE) -> "Op":
        """Another operation from the same place in the source."""
        return Op(kind, code, dest, list(args), self.line, self.origin)


def flag_change(op: Op) -> str | None:
    """The flag operation that does the same, if there is one."""
    dest, code = op.dest, op.code
    if dest is None or not dest.is_scalar or not (op.kind is Kind.PURE or op.kind is Kind.PRESET):
        return None
    if code is ops.NOT:
        return "toggle" if op.args[0] is dest and dest.type == "Bool" else None
    is_sum = code is _SUMS.get(dest.type) and op.args[0] is dest
    if not (is_sum or code is ops.ASSIGN) or not isinstance(amount := op.args[-1], Value):
        return None
    return (
        None if dest.type == "Float" and not math.isfinite(to_float(constant(amount))) else "add" if is_sum else "set"
    )


@dataclass(slots=True, eq=False)
class Region:
    """The blocks of one inlined call."""

    call: Op
    name: str
    parent: "Region | None"
    entry: "Block"
    exit: "Block | None"


@dataclass(slots=True, eq=False, repr=False)  # printing one would print every path from it
class Block:
    """With no `targets`, the function returns here, or goes on in the graph of `tail`."""

    ops: list[Op] = field(default_factory=list)
    targets: list["Block"] = field(default_factory=list)
    conds: list[Cond | None] = field(default_factory=list)  # for each target, if any has one; the first open is taken
    weights: list[float] = field(default_factory=list)
    is_choice: bool = False  # the last operation shows a button for each target
    tail: Site | None = None
    passes: tuple[Var, ...] = ()  # the parameters that `tail` gets
    region: Region | None = None
    starts: Region | None = None
    line: int | None = None
    origins: list[int] = field(default_factory=list)
    live: set[Var] = field(default_factory=set)  # on entry; the last backward analysis's answer

    def go(self, target: "Block") -> None:
        self.targets, self.conds, self.weights, self.is_choice = [target], [], [], False

    def branch(self, cond: Cond, yes: "Block", no: "Block") -> None:
        self.targets, self.conds = [yes, no], [cond, None]

    def beside(self, *ops: Op) -> "Block":
        """A new block of the same region and line."""
        return Block(list(ops), region=self.region, line=ops[0].line if ops else self.line)

    def take_exit(self, other: "Block") -> None:
        self.targets, self.conds, self.weights = other.targets, other.conds, other.weights
        self.is_choice, self.tail, self.passes = other.is_choice, other.tail, other.passes

    def split(self, at: int) -> "Block":
        """Moves the operations from `at` on, and the exit, to a new block that this one goes to."""
        rest = self.beside(*self.ops[at:])
        rest.take_exit(self)
        self.take_exit(Block(targets=[rest]))
        del self.ops[at:]
        return rest

    def tested(self) -> Iterator[Var]:
        return (test.var for cond in self.conds if cond for test in tests_in(cond))


@dataclass(slots=True, eq=False)
class Flow:
    entry: Block
    result: Var | None
    blocks: list[Block] = field(default_factory=list)  # those that can be reached, each before what follows from it
    has_loops: bool = False

    def reorder(self) -> None:
        """Must follow any change of targets."""
        self.has_loops = False
        if not self.entry.targets:
            self.blocks = [self.entry]
            return
        finished: dict[Block, bool] = {self.entry: False}
        order: list[Block] = []
        stack = [(self.entry, _successors(self.entry))]
        while stack:
            block, waiting = stack[-1]
            if not waiting:
                finished[block] = True
                order.append(stack.pop()[0])
            elif (target := waiting.pop()) not in finished:
                finished[target] = False
                stack.append((target, _successors(target)))
            elif not finished[target]:
                self.has_loops = True
        self.blocks = order[::-1]

    def entries(self) -> dict[Block, int]:
        """How many ways lead to each block."""
        counts = dict.fromkeys(self.blocks, 0)
        counts[self.entry] = 1
        for block in self.blocks:
            for target in block.targets:
                counts[target] += 1
        return counts

    def loops(self) -> list[list[Block]]:
        return loops_among(self.blocks) if self.has_loops else []

    def loop_heads(self) -> set[Block]:
        """The blocks that a later one jumps back to."""
        passed, heads = set[Block](), set[Block]()
        for block in self.blocks if self.has_loops else ():
            passed.add(block)
            heads.update(target for target in block.targets if target in passed)
        return heads

    def live_after(self, block: Block) -> set[Var]:
        """Conditions that read locals are single tests until the last pass fuses them."""
        live = set(block.passes) if block.targets or block.tail or not self.result else {self.result}
        for target in block.targets:
            live |= target.live
        for cond in block.conds:
            if isinstance(cond, Test) and cond.var.is_local:
                live.add(cond.var)
        return live

    def sweep_back(self, sweep: Callable[[Block, set[Var], bool], None]) -> None:
        """A backward analysis. `sweep` updates the set across a block, and may rewrite the block if told to."""
        if self.has_loops:
            for block in self.blocks:
                block.live = set()
            sources: dict[Block, list[Block]] = {block: [] for block in self.blocks}
            for block in self.blocks:
                for target in block.targets:
                    sources[target].append(block)
            stale = set(self.blocks)
            while stale:
                for block in reversed(self.blocks):
                    if block in stale:
                        stale.remove(block)
                        sweep(block, live := self.live_after(block), False)
                        if live != block.live:
                            block.live = live
                            stale.update(sources[block])
        for block in reversed(self.blocks):
            sweep(block, live := self.live_after(block), True)
            block.live = live


def loops_among(blocks: list[Block]) -> list[list[Block]]:
    """The outermost loops, they and their blocks in the order given."""
    order = {block: position for position, block in enumerate(blocks)}
    found = loops_in({block: [target for target in block.targets if target in order] for block in blocks})
    return sorted((sorted(loop, key=order.__getitem__) for loop in found), key=lambda loop: order[loop[0]])


def _successors(block: Block) -> list[Block]:
    # What follows an inlined call is kept even if the callee never returns, since an override might.
    return [*block.targets, block.starts.exit] if block.starts and block.starts.exit else list(block.targets)
