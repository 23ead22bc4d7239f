"""Constant propagation and jump threading. It walks the blocks in order, and makes new ones.

Where edges join with different facts that a small block reads, each gets its own copy of the block. That is what unties
&& and ||, and leads a menu's buttons straight to their branches.
"""

from typing import NamedTuple

from ...bytecode.values import FALSE, TRUE, Value
from ..analysis.facts import Facts, Known, Opaque, merge, survives
from ..calls.queries import Queries
from ..calls.rewrite import Fork
from ..form.blocks import Block, Branch, Jump, Terminator
from ..form.cfg import ControlFlowGraph
from ..form.conditions import Test, is_true
from ..form.variables import Var
from ..unit import Unit
from .fold import BlockFolder

MAX_COPIED_OPS = 6  # a block up to this size may be copied, once for each edge into it
_MAX_COPIES = 12


# From a new block to one that is yet to be made: the new block's targets, its position there, and what holds along it.
_Edge = tuple[list[Block], int, Known]


class _Loop(NamedTuple):
    entries: list[Block]
    written: set[Var | None]


def propagate_constants(unit: Unit) -> None:
    unit.cfg = _Propagator(unit).run()


class _Propagator:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.cfg, self.liveness = unit, unit.cfg, unit.liveness
        self.queries = Queries(unit.scope, unit.locals, unit.arguments.live_queries)
        self.incoming: dict[Block, list[_Edge]] = {block: [] for block in self.cfg.blocks}  # until the block's turn
        self.heads = {block: Block() for block in self.cfg.loop_heads()}  # each has one copy only
        self.loops = _find_loops(self.cfg)
        self.invariants: dict[Block, Known] = {}  # by a loop's only entry: what holds all through it
        self.endings: dict[Block, tuple[Terminator, list[Block]]] = {}  # of the new blocks

    def run(self) -> ControlFlowGraph:
        params = zip(self.unit.params, self.unit.arguments.opaque, strict=True)
        known: Known = {var: Opaque(var.short_name) for var, is_opaque in params if is_opaque and not var.opaque_name}
        start = [self.cfg.entry]
        self.incoming[self.cfg.entry].append((start, 0, known))
        for block in self.cfg.blocks:
            for edges, known in self._copies(block):
                self._copy(block, edges, known)
        cfg = ControlFlowGraph(start[0], self.cfg.result)
        for block, (terminator, targets) in self.endings.items():
            cfg.end(block, terminator.retarget(targets))
        return cfg

    def _copies(self, block: Block) -> list[tuple[list[_Edge], Known]]:
        """For each copy that the block is to have: the edges into it, and what holds along them all."""
        edges = self.incoming.pop(block)
        if block in self.heads:
            known = self._invariant(block, edges)
            return [] if known is None else [(edges, known)]
        if len(edges) <= 1:
            return [(edges, known) for _, _, known in edges]
        groups: dict[object, list[_Edge]] = {}
        tested = block.terminator.tested()
        if len(block.ops) <= MAX_COPIED_OPS and (block.ops or tested):
            read = self.liveness.before(block) & {*[arg for op in block.ops for arg in op.args], *tested}
            for edge in edges:
                facts = [None if type(fact) is Opaque else fact for fact in map(edge[-1].get, read)]
                groups.setdefault(tuple(facts), []).append(edge)
        parts = list(groups.values()) if 0 < len(groups) <= _MAX_COPIES else [edges]
        return [(part, merge([known for _, _, known in part])) for part in parts]

    def _invariant(self, head: Block, edges: list[_Edge]) -> Known | None:
        """None if nothing leads to the loop any more."""
        entries, written = self.loops[head]
        if len(entries) > 1:
            return {}
        if head is entries[0] and edges:
            known = merge([known for _, _, known in edges])
            self.invariants[head] = {var: fact for var, fact in known.items() if survives(var, fact, written)}
        return self.invariants.get(entries[0])

    def _copy(self, block: Block, edges: list[_Edge], known: Known) -> None:
        folded, new = BlockFolder(self.unit, self.queries, block, known), self.heads.get(block) or Block()
        new.ops, new.line, new.origins = folded.ops, block.line, block.origins[:]
        for targets, position, _ in edges:
            targets[position] = new
        if folded.fork:
            self._fork(new, folded.fork, block.targets[0], folded.facts)
        elif type(block.terminator) is Branch:
            self._branch(new, block.terminator, folded.facts)
        elif block.targets:
            self._end(new, block.terminator, folded.facts, (block.targets[0], {}))

    def _branch(self, new: Block, old: Branch, facts: Facts) -> None:
        (yes, no), (var,) = old.targets, old.tested()
        fact = facts.of(var)
        if isinstance(fact, Value):
            self._end(new, Jump(), facts, (yes if fact.data else no, {}))
        else:
            test = fact if isinstance(fact, Test) else is_true(fact if type(fact) is Var else var)
            self._end(new, Branch(conds=(test,)), facts, (yes, {var: TRUE}), (no, {var: FALSE}))

    def _fork(self, new: Block, fork: Fork, following: Block, facts: Facts) -> None:
        """Gives each result of a menu or a roll an edge of its own, along which it is a constant."""
        outcomes = [new.beside(result) for result in fork.results]
        self.endings[new] = (fork.terminator, outcomes)
        for outcome, result in zip(outcomes, fork.results, strict=True):
            assert result.dest is not None
            facts.forget(result.dest)
            self._end(outcome, Jump(), facts, (following, {result.dest: result.args[0]}))

    def _end(self, new: Block, terminator: Terminator, facts: Facts, *edges: tuple[Block, Known]) -> None:
        """Leads a new block to what old ones become. Each comes with what else holds along that edge."""
        targets = [self.heads.get(target, target) for target, _ in edges]
        self.endings[new] = (terminator, targets)
        for position, (target, more) in enumerate(edges):
            if target in self.incoming:
                live, known = self.liveness.before(target), facts.known | more if more else facts.known
                kept = {var: known[var] for var in known.keys() & live}
                self.incoming[target].append((targets, position, kept))


def _find_loops(cfg: ControlFlowGraph) -> dict[Block, _Loop]:
    """The outermost loop of each block that is in one."""
    loops: dict[Block, _Loop] = {}
    for members in cfg.loops:
        inside = set(members)
        entries = [block for block in members if not inside.issuperset(cfg.graph.predecessors(block))]
        loops |= dict.fromkeys(members, _Loop(entries, {op.dest for block in members for op in block.ops}))
    return loops
