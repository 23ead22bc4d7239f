"""The control-flow graph of a function that is being ported."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import networkx as nx

from ...digraphs import cyclic_components
from .blocks import Block, Terminator, jump
from .operations import Op
from .variables import Var

Loop = list[Block]  # a strongly connected component, in reverse postorder

_DERIVED = ("blocks", "loop_heads", "loops")


class ControlFlowGraph:
    """networkx holds the blocks and edges. What is derived from them is worked out again after any change."""

    def __init__(self, entry: Block, result: Var | None) -> None:
        self.graph: nx.DiGraph[Block] = nx.DiGraph()
        self.result = result
        self.start_at(entry)

    def start_at(self, entry: Block) -> None:
        self.entry = entry
        self.graph.add_node(entry)
        self._invalidate()

    def end(self, block: Block, terminator: Terminator) -> None:
        """The one way to add a block or to change where it leads."""
        block.terminator = terminator
        if block in self.graph:
            for old in [*self.graph.successors(block)]:
                self.graph.remove_edge(block, old)
        for target in successors(block):
            self.graph.add_edge(block, target)
        self._invalidate()

    def split(self, block: Block, at: int) -> Block:
        """Moves the operations from `at` on, and the terminator, to a new block that this one jumps to."""
        rest = block.beside(*block.ops[at:])
        del block.ops[at:]
        self.end(rest, block.terminator)
        self.end(block, jump(rest))
        return rest

    def _invalidate(self) -> None:
        if "blocks" in self.__dict__:  # the others are derived from it
            for name in _DERIVED:
                self.__dict__.pop(name, None)

    @cached_property
    def blocks(self) -> list[Block]:
        """In reverse postorder. Those that the entry does not lead to are dropped here."""
        if len(self.graph) == 1:
            return [self.entry]
        order = [*nx.dfs_postorder_nodes(self.graph, self.entry)]
        if len(order) < len(self.graph):
            self.graph.remove_nodes_from(set(self.graph).difference(order))
        return order[::-1]

    @cached_property
    def loop_heads(self) -> set[Block]:
        """The targets of back edges."""
        passed, heads = set[Block](), set[Block]()
        for block in self.blocks:
            passed.add(block)
            if not passed.isdisjoint(block.targets):
                heads |= passed.intersection(block.targets)
        return heads

    @cached_property
    def loops(self) -> list[Loop]:
        return loops_among(self.blocks) if self.loop_heads else []

    def operations(self) -> Iterator[Op]:
        return (op for block in self.blocks for op in block.ops)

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


def loops_among(blocks: list[Block]) -> list[Loop]:
    """The outermost loops that terminators close, they and their blocks in the order given."""
    order = {block: position for position, block in enumerate(blocks)}
    edges = ((block, target) for block in blocks for target in block.targets if target in order)
    loops = (sorted(component, key=order.__getitem__) for component in cyclic_components(edges))
    return sorted(loops, key=lambda loop: order[loop[0]])
