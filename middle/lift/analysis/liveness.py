"""Which local variables may yet be read. What only dead operations read is itself dead."""

from collections.abc import Iterator, Set
from heapq import heappop, heappush

from ..form.blocks import Block, Return, TailCall
from ..form.cfg import ControlFlowGraph
from ..form.operations import Compute, GameCompute, Op
from ..form.variables import Var

_NOTHING: frozenset[Var] = frozenset()


class Liveness:
    def __init__(self, cfg: ControlFlowGraph) -> None:
        self._result = cfg.result
        self._live_in: dict[Block, Set[Var]] = {}
        if cfg.loop_heads:
            self._solve(cfg)
        else:
            for block in reversed(cfg.blocks):
                self._update(block)

    def before(self, block: Block) -> Set[Var]:
        return self._live_in.get(block, _NOTHING)

    def after(self, block: Block) -> set[Var]:
        """Before the terminator."""
        terminator = block.terminator
        if type(terminator) is Return:
            return {self._result} if self._result else set()
        if type(terminator) is TailCall:
            return set(terminator.params)
        live = {var for var in terminator.tested() if var.is_local}
        for target in terminator.targets:
            live |= self._live_in.get(target, _NOTHING)
        return live

    def _solve(self, cfg: ControlFlowGraph) -> None:
        """A worklist that takes the latest block first, so that each loop settles before what precedes it."""
        postorder = cfg.blocks[::-1]
        positions = {block: position for position, block in enumerate(postorder)}
        heap, waiting = [*range(len(postorder))], set(postorder)
        while heap:
            waiting.remove(block := postorder[heappop(heap)])
            if self._update(block):
                for source in cfg.graph.predecessors(block):
                    if source not in waiting:
                        waiting.add(source)
                        heappush(heap, positions[source])

    def _update(self, block: Block) -> bool:
        """Returns whether what is live before the block has changed."""
        old, live = self.before(block), self.after(block)
        for _ in walk_back(block, live):
            pass
        self._live_in[block] = live
        return len(live) != len(old)  # it only grows


def walk_back(block: Block, live: set[Var]) -> Iterator[tuple[Op, bool]]:
    """Each operation that is not dead, last first, and whether its result is read.

    `live` starts as what is live after the block, and ends as what is live before it. While an operation is yielded,
    it holds what is live across that one.
    """
    for op in reversed(block.ops):
        dest, is_read = op.dest, True
        if dest is not None and dest.is_local:
            if dest in live:
                live.remove(dest)
            elif type(op) is Compute or type(op) is GameCompute:
                continue
            else:
                is_read = False
        yield op, is_read
        for arg in op.args:
            if type(arg) is Var and arg.is_local:
                live.add(arg)
        if type(op) is Compute and op.test and op.test.var.is_local:
            live.add(op.test.var)
