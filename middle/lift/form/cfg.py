"""The control-flow graph of a function that is being ported."""

from collections import Counter
from collections.abc import Set

import networkx as nx

from ...digraphs import cyclic_components
from .blocks import Block, Terminator, jump
from .operations import Op
from .variables import Var

Loop = list[Block]  # a strongly connected component, in reverse postorder


class ControlFlowGraph:
    """networkx holds the blocks and edges. What is derived from them is worked out again after any change."""

    def __init__(self, entry: Block, result: Var | None) -> None:
        self.entry, self.result = entry, result
        self._graph: nx.DiGraph[Block] = nx.DiGraph()
        self._changed: dict[Block, None] = {}  # whose edges the graph has yet to be given, which is cheaper in bulk
        self._blocks: list[Block] | None = None
        self._spans: list[range] | None = None
        self._loops: list[Loop] | None = None

    def start_at(self, entry: Block) -> None:
        self.entry = entry
        self._blocks = self._spans = self._loops = None

    def end(self, block: Block, terminator: Terminator) -> None:
        """The one way to add a block or to change where it leads."""
        block.terminator, block.targets = terminator, terminator.targets
        self._changed[block] = None
        self._blocks = self._spans = self._loops = None

    def split(self, block: Block, at: int) -> Block:
        """Moves the operations from `at` on, and the terminator, to a new block that this one jumps to."""
        rest = block.beside(*block.ops[at:])
        del block.ops[at:]
        self.end(rest, block.terminator)
        self.end(block, jump(rest))
        return rest

    def merge(self, chains: list[tuple[Block, Block]], taken: Set[Block]) -> None:
        """Ends the first block of each chain as its last does. The others are `taken` into it, and the order stays."""
        order = [block for block in self.blocks if block not in taken]
        for first, last in chains:
            self.end(first, last.terminator)
        for block in taken:
            self._changed.pop(block, None)
        self._graph.remove_nodes_from(taken)
        self._blocks = order

    @property
    def graph(self) -> "nx.DiGraph[Block]":
        graph = self._graph
        if self._changed:
            if old := graph.succ:
                graph.remove_edges_from([(block, to) for block in self._changed if block in graph for to in old[block]])
            graph.add_edges_from([(block, to) for block in self._changed for to in successors(block)])
            self._changed.clear()
        if self.entry not in graph:
            graph.add_node(self.entry)
        return graph

    @property
    def blocks(self) -> list[Block]:
        """In reverse postorder. Those that the entry does not lead to are dropped here."""
        if self._blocks is None:
            graph = self.graph
            self._blocks = [*nx.dfs_postorder_nodes(graph, self.entry)][::-1]
            if len(self._blocks) < len(graph):
                graph.remove_nodes_from(set(graph).difference(self._blocks))
        return self._blocks

    @property
    def loop_spans(self) -> list[range]:
        """The stretches of `blocks` that back edges span, in order. Every loop lies within one."""
        if self._spans is None:
            self._spans = _spans_of_back_edges(self.blocks)
        return self._spans

    def loop_heads(self) -> set[Block]:
        """The targets of back edges."""
        passed, heads = set[Block](), set[Block]()
        for block in self._spanned():
            passed.add(block)
            heads |= passed.intersection(block.targets)
        return heads

    @property
    def loops(self) -> list[Loop]:
        if self._loops is None:
            self._loops = loops_among(self._spanned()) if self.loop_spans else []
        return self._loops

    def _spanned(self) -> list[Block]:
        return [block for span in self.loop_spans for block in self.blocks[span.start : span.stop]]

    def operations(self) -> list[Op]:
        return [op for block in self.blocks for op in block.ops]

    def in_degrees(self) -> Counter[Block]:
        """Two buttons that lead to one block count as two, and the function's start counts for its entry."""
        return Counter([self.entry, *[target for block in self.blocks for target in block.targets]])

    def region_exits(self) -> set[Block]:
        """The blocks at which inlined calls come back. They must stay whole, for the call to be put back."""
        return {region.exit for block in self.blocks if (region := block.starts) and region.exit}


def successors(block: Block) -> tuple[Block, ...]:
    """Last first, so that reverse postorder follows the source.

    An inlined call also leads to its exit, which is kept even if the callee never returns, since an override might.
    """
    region = block.starts
    return (region.exit, *block.targets[::-1]) if region and region.exit else block.targets[::-1]


def _spans_of_back_edges(blocks: list[Block]) -> list[range]:
    positions: dict[Block, int] = {}
    spans: list[range] = []
    for position, block in enumerate(blocks):
        positions[block] = position
        for target in block.targets:
            if target in positions:
                start = positions[target]
                while spans and spans[-1].stop > start:
                    start = min(start, spans.pop().start)
                spans.append(range(start, position + 1))
    return spans


def loops_among(blocks: list[Block]) -> list[Loop]:
    """The outermost loops that terminators close, they and their blocks in the order given."""
    order = {block: position for position, block in enumerate(blocks)}
    edges = [(block, target) for block in blocks for target in block.targets if target in order]
    if all(order[block] < order[target] for block, target in edges):
        return []
    loops = (sorted(component, key=order.__getitem__) for component in cyclic_components(edges))
    return sorted(loops, key=lambda loop: order[loop[0]])
