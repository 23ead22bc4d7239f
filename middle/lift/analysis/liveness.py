"""Which local variables may yet be read. What only dead operations read is itself dead."""

from collections import deque
from collections.abc import Callable, Iterator, Set
from heapq import heappop, heappush

from ..form.blocks import Block, Jump, Return, TailCall
from ..form.cfg import ControlFlowGraph
from ..form.operations import Compute, GameCompute, Op
from ..form.variables import Var

_NOTHING: frozenset[Var] = frozenset()


class Liveness:
    def __init__(self, cfg: ControlFlowGraph, visit: Callable[[Block, set[Var]], None] | None = None) -> None:
        """`visit` walks back through each block once, with what is finally live after it, as `walk_back` does."""
        self._result = cfg.result
        self._live_in: dict[Block, Set[Var]] = {}
        blocks, spans, visit = cfg.blocks, {span[-1]: span for span in cfg.loop_spans}, visit or _walk_back
        for position in reversed(range(len(blocks))):
            if span := spans.get(position):
                self._solve(cfg, blocks[span.start : span.stop][::-1])
            live = self.after(block := blocks[position])
            if block.ops:
                visit(block, live)
            self._live_in.setdefault(block, live)

    def before(self, block: Block) -> Set[Var]:
        return self._live_in.get(block, _NOTHING)

    def after(self, block: Block) -> set[Var]:
        """Before the terminator."""
        terminator = block.terminator
        if type(terminator) is Return:
            return {self._result} if self._result else set()
        if type(terminator) is TailCall:
            return set(terminator.params)
        live: set[Var] = set()
        for target in block.targets:
            live |= self._live_in.get(target, _NOTHING)
        if type(terminator) is not Jump:
            for var in terminator.tested():
                if var.is_local:
                    live.add(var)
        return live

    def _solve(self, cfg: ControlFlowGraph, postorder: list[Block]) -> None:
        """A worklist that takes the latest block first, so that each loop settles before what precedes it."""
        positions, graph = {block: position for position, block in enumerate(postorder)}, cfg.graph
        heap, settled = [*range(len(postorder))], set[Block]()
        while heap:
            settled.add(block := postorder[heappop(heap)])
            old, live = self.before(block), self.after(block)
            _walk_back(block, live)
            self._live_in[block] = live
            if len(live) != len(old):  # it only grows
                for source in settled.intersection(graph.predecessors(block)):
                    settled.remove(source)
                    heappush(heap, positions[source])


def _walk_back(block: Block, live: set[Var]) -> None:
    deque(walk_back(block, live), maxlen=0)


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
