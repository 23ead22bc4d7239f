"""Pass 2: folds temporaries, casts and constants into tests of flags, giving calls their meaning on the way.

It walks the blocks in order and makes new ones. Where ways join with different facts that a small block reads, each
way gets its own copy; that is what unties && and ||, and leads a menu's buttons straight to their branches.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.opcodes import OPCODES, Role
from ...bytecode.values import FALSE, NONE, TRUE, Value, literal
from ..analysis.facts import Asked, Fact, Facts, Known, Sum, is_asked, is_whole, merge, survives
from ..calls.classify import Calls
from ..form.cfg import Block, Flow, Kind, Op, Test, Var
from .build import MAX_COPIED_OPS

_MAX_COPIES = 12
# The operands, `dest` aside, that have to stay variables.
_REFS = {
    op: [at for at, role in enumerate(r for r in op.roles if r is not Role.DEST) if role is Role.REF] for op in OPCODES
}


_Way = tuple[Block, int, Known]  # a new block, a position among its targets, and what holds along it


class _Loop(NamedTuple):
    entries: list[Block]
    written: set[Var | None]


def fold(flow: Flow, known: Known, make_calls: Callable[["Folder"], Calls]) -> Flow:
    """`flow` must have been pruned, and is left as it is."""
    folder = Folder(flow, make_calls)
    folded = folder.run(known)
    del folder.calls  # they refer to each other, which would keep both flows alive until a collection
    return folded


class Folder:
    def __init__(self, flow: Flow, make_calls: Callable[["Folder"], Calls]) -> None:
        self.flow, self.calls = flow, make_calls(self)
        self.scope = self.calls.scope
        self.ways: dict[Block, list[_Way]] = {block: [] for block in flow.blocks}
        self.heads = {block: Block() for block in flow.loop_heads()}  # each has one copy only
        self.loops: dict[Block, _Loop] = {}
        self.in_loop: dict[Block, Known] = {}  # by a loop's only entry: what holds all through it
        self.source = self.out = flow.entry
        self.facts = Facts()

    def run(self, known: Known) -> Flow:
        start = Block(targets=[self.flow.entry])
        self.ways[self.flow.entry].append((start, 0, known))
        self._find_loops()
        for block in self.flow.blocks:
            self.source, head = block, self.heads.get(block)
            for ways, facts in self._copies(block):
                out = self.out = head or Block()
                out.line, out.origins = block.line, block.origins[:]
                for source, position, _ in ways:
                    source.targets[position] = out
                self.facts.restart(facts)
                self._fold_block(block)
        folded = Flow(start.targets[0], self.flow.result)
        folded.reorder()
        return folded

    def _find_loops(self) -> None:
        for members in self.flow.loops():
            loop = _Loop([], {op.dest for block in members for op in block.ops})
            self.loops |= dict.fromkeys(members, loop)
        for block in self.flow.blocks if self.loops else ():
            for target in block.targets:
                loop_entered = self.loops.get(target)
                if (
                    loop_entered
                    and self.loops.get(block) is not loop_entered
                    and target not in loop_entered.entries[:2]
                ):
                    loop_entered.entries.append(target)

    def _copies(self, block: Block) -> list[tuple[list[_Way], Known]]:
        ways = self.ways.pop(block)
        if block in self.heads:
            entries, written = self.loops[block]
            if len(entries) > 1:
                return [(ways, {})]
            if block is entries[0] and ways:
                merged = _merged(ways)
                self.in_loop[block] = {var: fact for var, fact in merged.items() if survives(var, fact, written)}
            return [(ways, self.in_loop[entries[0]])] if entries[0] in self.in_loop else []
        if len(ways) <= 1:
            return [(ways, ways[0][2])] if ways else []
        groups: dict[object, list[_Way]] = {}
        if len(block.ops) <= MAX_COPIED_OPS and (block.ops or block.conds):
            read = block.live & {*[arg for op in block.ops for arg in op.args if type(arg) is Var], *block.tested()}
            for way in ways:
                facts = [None if type(fact) is Asked else fact for fact in map(way[2].get, read)]
                groups.setdefault(tuple(facts), []).append(way)
        parts = list(groups.values()) if 0 < len(groups) <= _MAX_COPIES else [ways]
        return [(part, _merged(part)) for part in parts]

    def _fold_block(self, block: Block) -> None:
        known = self.facts.known
        for op in block.ops:
            args = op.args[:]
            if known:
                for at, arg in enumerate(args):
                    if type(arg) is Var and arg in known:
                        fact = known[arg]
                        if type(fact) is Var or (type(fact) is Value and at not in _REFS[op.code]):
                            args[at] = fact
            self.add(Op(op.kind, op.code, op.dest, args, op.line, op.origin))
        if self.out.targets:
            return  # a menu or a roll has made its own ways out
        cond = block.conds[0] if block.conds else None
        if type(cond) is not Test:
            self.out.targets = block.targets[:]
            for target in block.targets:
                self.leave(self.out, 0, target)
            return
        fact = self.facts.of(cond.var)
        if isinstance(fact, Value):
            self.out.go(target := block.targets[not fact.data])
            self.leave(self.out, 0, target)
            return
        self.out.branch(
            fact if isinstance(fact, Test) else Test(fact, "eq", True) if type(fact) is Var else cond,
            *block.targets,
        )
        for position, target in enumerate(block.targets):
            self.leave(self.out, position, target, cond.var, FALSE if position else TRUE)

    def leave(self, source: Block, position: int, target: Block, var: Var | None = None, value: Value = NONE) -> None:
        """Leads a new block to what an old one becomes, knowing also that `var` has `value`."""
        if target not in self.ways:
            source.targets[position] = self.heads[target]
            return
        known = self.facts.known
        kept = {}
        for live in target.live if known else ():
            if live in known:
                kept[live] = known[live]
        if var and var in target.live:
            kept[var] = value
        self.ways[target].append((source, position, kept))

    def add(self, op: Op) -> None:
        """Folds one operation, whose operands have been replaced already."""
        if op.kind == "call":
            self.calls.call(op)
        elif op.kind == "pure" and (dest := op.dest):
            fact = self.facts.result(op)
            settled = self.scope.with_constants(op) if fact is None and dest.is_scalar else None
            if settled and (fact := self.facts.result(settled)) is not None:
                self.scope.note_folded(op)
                op = settled
            if isinstance(fact, Asked):
                source = self.facts.origin(op.args[0])
                is_upcast = type(source) is Var and source.is_fixed and self.scope.program.is_a(source.type, dest.type)
                fact = Asked(fact.about, source if is_upcast and type(source) is Var else None)
            if fact is not None or not self.calls.queries.ask_about(op):
                self._compute(op, dest, fact)
        else:
            op.kind = "game" if op.kind == "store" and self.facts.about(op.args[0]) else op.kind
            self.keep(op)

    def call_out(self, op: Op, kind: Kind, fact: Fact | None = None) -> None:
        """Other code runs during any call, so what was read from the script's variables may be stale after it."""
        op.kind = kind
        self.facts.forget(None)
        self.keep(op, fact)

    def keep(self, op: Op, fact: Fact | None = None) -> None:
        self.out.ops.append(op)
        if op.dest:
            self.facts.forget(op.dest)
            if fact is not None:
                op.is_asked = is_asked(fact)
                self.facts.learn(op.dest, fact)
            if not op.dest.is_local and (presence := self.scope.presence(op.dest)):
                # On a stock engine the flag is all there is of the object, and the game is taken to have given one.
                self.keep(op.like(ops.ASSIGN, presence, literal(op.is_asked), kind="preset"))
                op.hides_presence = not (op.is_asked or fact == NONE)

    def _compute(self, op: Op, dest: Var, fact: Fact | None) -> None:
        if (
            dest.scope == "game"
            and dest.type == "Float"
            and dest.is_whole
            and not ((fact is not None and is_whole(fact)) or _is_int(op))
        ):
            self.scope.fractional.add(dest.title)
        if (
            isinstance(fact, Sum)
            and fact.var.scope == "game"
            and dest.type != fact.var.type == "Float"
            and not fact.truncates
        ):
            self.scope.truncated.add(fact.var.title)
        if isinstance(fact, (Value, Var)):
            op.code, op.args = ops.ASSIGN, [fact]
            if type(fact) is Var and dest.type == "Bool":
                op.test = Test(fact, "eq", True)
        elif isinstance(fact, Test):
            if fact.var is dest and fact.value is False:
                op.code, op.args = ops.NOT, [dest]
            else:
                op.test = fact
        elif isinstance(fact, Sum) and fact.var is dest and not fact.truncates:
            is_int = dest.type == "Int"
            op.code = ops.IADD if is_int else ops.FADD
            op.args = [dest, literal(int(fact.offset) if is_int else float(fact.offset))]
        self.keep(op, fact)


def _merged(ways: list[_Way]) -> Known:
    return ways[0][2] if len(ways) == 1 else merge([known for _, _, known in ways])


def _is_int(op: Op) -> bool:
    return op.code is ops.CAST and isinstance(op.args[0], Var) and op.args[0].type == "Int"
