"""A function while it is being ported: blocks of operations on variables, which the passes rewrite."""

import math
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, final

from ...bytecode import opcodes as ops
from ...bytecode.cfg import loops_in
from ...bytecode.opcodes import Opcode
from ...bytecode.script import Site
from ...bytecode.semantics import to_float
from ...bytecode.values import Value, constant
from ...graph.ir import FlagValue, Step, Text

SCALARS = {"bool": "Bool", "int": "Int", "float": "Float", "string": "String"}
_NOTHING: "frozenset[Var]" = frozenset()
_SUMS = {"Int": ops.IADD, "Float": ops.FADD}


# Strings, since the passes compare them for every operation, and an Enum's members are slow to reach.
Scope = Literal[
    "member",  # a script's variable, its state, or `self`
    "game",  # a global's value, a quest's stage
    "parameter",
    "local",
    "temporary",
    "result",
    "query",  # the game's answer to a question
    "sink",  # takes a result that nothing reads
]


@final
class Var:
    """`name` is the variable's in Papyrus, and `title` is what a flag made of it is called."""

    __slots__ = ("about", "is_fixed", "is_local", "is_scalar", "is_whole", "name", "owner", "scope", "title", "type")

    def __init__(self, scope: Scope, name: str, type_name: str, title: str = "", owner: Site | None = None) -> None:
        self.scope, self.name, self.title, self.owner = scope, name, title, owner
        scalar = SCALARS.get(type_name.lower())
        self.type, self.is_scalar = scalar or type_name, scalar is not None
        self.is_local = scope != "member" and scope != "game"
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


Kind = Literal[
    "pure",  # only writes `dest`
    "store",  # changes an array or a struct
    "call",  # not yet sorted into one of the kinds below
    "game",  # a call into the game or of code that only feeds it, or a question about its objects
    "helper",  # a call of given code that matters only for its result, which is not the game's
    "script",  # any other call of given code
    "own",  # the same, of this script on this object, which may yet be inlined
    "poll",  # a call into the game that a loop waits on, where no flag can stand in for its answer
    "unbound",  # a line, a menu or a flag's call whose arguments are not known, so it cannot be skipped
    "step",  # a call that is bound to an IR instruction
    "preset",  # sets the flag that says whether an object is there, which a provider works out anew
    "enter",  # does nothing, but keeps an inlined call's arguments computed
]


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
    asked: tuple[bool, ...] = ()  # for an "own" call: which arguments are objects that the game chooses
    uninlined: Kind = "script"  # what an "own" call is if it stays a call
    is_asked: bool = False  # whether the result is such an object
    preset: Value | None = None  # what `dest` is set to first, for where the operation is skipped
    hides_presence: bool = False  # sets an object that is tested, to one that may or may not be there
    is_required: bool = False

    @property
    def is_read(self) -> bool:
        """Whether anything reads the result."""
        return self.dest is not None and self.dest.scope != "sink"

    def like(self, code: Opcode, dest: Var | None, *args: Operand, kind: Kind = "pure") -> "Op":
        """Another operation from the same place in the source."""
        return Op(kind, code, dest, list(args), self.line, self.origin)


def flag_change(op: Op) -> str | None:
    """The flag operation that does the same, if there is one."""
    dest, code = op.dest, op.code
    if dest is None or not dest.is_scalar or not (op.kind == "pure" or op.kind == "preset"):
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


class Block:
    """With no `targets`, the function returns here, or goes on in the graph of `tail`."""

    __slots__ = (
        "conds",
        "is_choice",
        "line",
        "live",
        "ops",
        "origins",
        "passes",
        "region",
        "starts",
        "tail",
        "targets",
        "weights",
    )

    def __init__(
        self,
        ops: list[Op] | None = None,
        targets: list["Block"] | None = None,
        region: Region | None = None,
        line: int | None = None,
    ) -> None:
        self.ops, self.targets, self.region, self.line = ops or [], targets or [], region, line
        self.conds: list[Cond | None] = []  # for each target, if any has one; the first open is taken
        self.weights: list[float] = []
        self.is_choice = False  # the last operation shows a button for each target
        self.tail: Site | None = None
        self.passes: tuple[Var, ...] = ()  # the parameters that `tail` gets
        self.starts: Region | None = None
        self.origins: list[int] = []
        self.live: Set[Var] = _NOTHING  # on entry; the last backward analysis's answer

    def leave_for(self, tail: Site, params: list[Var]) -> None:
        self.take_exit(Block())
        self.tail, self.passes = tail, tuple(params)

    def go(self, target: "Block") -> None:
        self.targets, self.conds, self.weights, self.is_choice = [target], [], [], False

    def branch(self, cond: Cond, yes: "Block", no: "Block") -> None:
        self.targets, self.conds = [yes, no], [cond, None]

    def beside(self, *ops: Op) -> "Block":
        """A new block of the same region and line."""
        return Block(list(ops), None, self.region, ops[0].line if ops else self.line)

    def take_exit(self, other: "Block") -> None:
        self.targets, self.conds, self.weights = other.targets, other.conds, other.weights
        self.is_choice, self.tail, self.passes = other.is_choice, other.tail, other.passes

    def split(self, at: int) -> "Block":
        """Moves the operations from `at` on, and the exit, to a new block that this one goes to."""
        rest = self.beside(*self.ops[at:])
        rest.take_exit(self)
        self.go(rest)
        self.tail, self.passes = None, ()
        del self.ops[at:]
        return rest

    def tested(self) -> list[Var]:
        found = []
        for cond in self.conds:
            if isinstance(cond, Test):
                found.append(cond.var)
            elif cond:
                found += (test.var for test in tests_in(cond))
        return found


@dataclass(slots=True, eq=False)
class Flow:
    entry: Block
    result: Var | None
    blocks: list[Block] = field(default_factory=list)  # those that can be reached, each before what follows from it
    has_loops: bool = False
    _loops: list[list[Block]] | None = None

    def reorder(self) -> None:
        """Must follow any change of targets."""
        self.has_loops, self._loops = False, None
        if not self.entry.targets:
            self.blocks = [self.entry]
            return
        finished: dict[Block, bool] = {self.entry: False}
        order: list[Block] = []
        stack = [(self.entry, _successors(self.entry))]
        while stack:
            for target in stack[-1][1]:
                if target not in finished:
                    finished[target] = False
                    stack.append((target, _successors(target) if target.starts else reversed(target.targets)))
                    break
                if not finished[target]:
                    self.has_loops = True
            else:
                order.append(block := stack.pop()[0])
                finished[block] = True
        order.reverse()
        self.blocks = order

    def drop(self, joined: set[Block]) -> None:
        """Forgets blocks that have become part of the ones before them, which leaves the order as it is."""
        self.blocks, self._loops = [block for block in self.blocks if block not in joined], None

    def entries(self) -> dict[Block, int]:
        """How many ways lead to each block."""
        counts = dict.fromkeys(self.blocks, 0)
        counts[self.entry] = 1
        for block in self.blocks:
            for target in block.targets:
                counts[target] += 1
        return counts

    def loops(self) -> list[list[Block]]:
        if not self.has_loops:
            return []
        if self._loops is None:
            self._loops = [loop for span in self._spans_jumped_over() for loop in loops_among(span)]
        return self._loops

    def _spans_jumped_over(self) -> list[list[Block]]:
        """A loop lies within the blocks that its backward jumps pass over, so only those need searching."""
        positions: dict[Block, int] = {}
        spans: list[tuple[int, int]] = []
        for end, block in enumerate(self.blocks):
            positions[block] = end
            for target in block.targets:
                if (start := positions.get(target)) is not None:
                    while spans and spans[-1][1] >= start:
                        start = min(start, spans.pop()[0])
                    spans.append((start, end))
        return [self.blocks[start : end + 1] for start, end in spans]

    def loop_heads(self) -> set[Block]:
        """The blocks that a later one jumps back to."""
        if not self.has_loops:
            return set()
        passed, heads = set[Block](), set[Block]()
        for block in self.blocks:
            passed.add(block)
            heads.update(target for target in block.targets if target in passed)
        return heads

    def live_after(self, block: Block) -> set[Var]:
        """Conditions that read locals are single tests until the last pass fuses them."""
        if not block.targets:
            return set(block.passes) if block.tail or not self.result else {self.result}
        live: set[Var] = set()
        for target in block.targets:
            live |= target.live
        for cond in block.conds:
            if type(cond) is Test and cond.var.is_local:
                live.add(cond.var)
        return live

    def sweep_back(self, sweep: Callable[[Block, set[Var], bool], None]) -> None:
        """A backward analysis. `sweep` updates the set across a block, and may rewrite the block if told to."""
        spans = {span[-1]: span for span in self._spans_jumped_over()} if self.has_loops else {}
        for block in reversed(self.blocks):
            if block in spans:
                self._settle(spans[block], sweep)
            block_live = self.live_after(block)
            if block.ops:
                sweep(block, block_live, True)
            block.live = block_live

    def _settle(self, span: list[Block], sweep: Callable[[Block, set[Var], bool], None]) -> None:
        sources: dict[Block, list[Block]] = {}
        for block in span:
            block.live = _NOTHING
            for target in block.targets:
                sources.setdefault(target, []).append(block)
        stale = set(span)
        while stale:
            for block in reversed(span):
                if block in stale:
                    stale.remove(block)
                    sweep(block, live := self.live_after(block), False)
                    if live != block.live:
                        block.live = live
                        stale.update(sources.get(block, ()))


def loops_among(blocks: list[Block]) -> list[list[Block]]:
    """The outermost loops, they and their blocks in the order given."""
    order = {block: position for position, block in enumerate(blocks)}
    found = loops_in({block: [target for target in block.targets if target in order] for block in blocks})
    return sorted((sorted(loop, key=order.__getitem__) for loop in found), key=lambda loop: order[loop[0]])


def _successors(block: Block) -> Iterator[Block]:
    # What follows an inlined call is kept even if the callee never returns, since an override might.
    return reversed([*block.targets, block.starts.exit] if block.starts and block.starts.exit else block.targets)
