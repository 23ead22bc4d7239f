"""Finds by dominators where each block belongs in nested code: in which loop, and after which statement."""

from collections import Counter, defaultdict
from collections.abc import Collection

import networkx as nx

from .flow import Block, Flow

MAX_DEPTH = 64  # of blocks within blocks
_MANY_BLOCKS = 5000
_MAX_REACH = 25_000_000  # some seconds
_MAX_ROUNDS = 4
_FLAT_DEPTH = 16


class TooDeep(Exception):
    pass


class Regions:
    """`cases` are blocks that are reached only through a dispatch loop around everything. Raises TooDeep."""

    def __init__(self, flow: Flow, cases: Collection[Block] = ()) -> None:
        self.cases = cases
        graph, self.root = _dispatched(flow, cases) if cases else (flow.graph, flow.entry)
        self.order = [block for block in nx.dfs_postorder_nodes(graph, self.root) if block is not flow.end][::-1]
        self.numbers = numbers = {block: number for number, block in enumerate(self.order)}
        self.latches: dict[Block, list[Block]] = defaultdict(list)  # by the loop's header
        arrivals: Counter[Block] = Counter()
        for block in self.order:
            for target in block.targets:
                if target is flow.end or target in cases:
                    continue
                if numbers[target] <= numbers[block]:
                    self.latches[target].append(block)
                else:
                    arrivals[target] += 1
        self.irreducible: dict[Block, None] = {}  # the headers of loops that have another way in
        self.joins = {block for block, count in arrivals.items() if count > 1}.union(cases)
        self.loops: dict[Block, tuple[Block, ...]] = {}  # the headers of those around a block, outermost first
        self.inside: dict[Block, list[Block]] = defaultdict(list)  # the joins that follow a block's own code
        self.after: dict[Block, list[Block]] = defaultdict(list)  # those that follow a header's loop
        self._find_loops(graph)
        if not self.irreducible:  # or networkx may need a round for each block
            if len(graph) > _MANY_BLOCKS and self._reach(graph) > _MAX_REACH:
                raise TooDeep
            self._place_joins(nx.immediate_dominators(graph, self.root))

    def _reach(self, graph: "nx.DiGraph[Block]") -> int:
        """How far apart the ways into each block are, in all. Finding dominators takes about as many steps."""
        sources = ([self.numbers[each] for each in graph.pred[block] if each in self.numbers] for block in self.order)
        return sum(max(numbers) - min(numbers) for numbers in sources if numbers)

    def _find_loops(self, graph: "nx.DiGraph[Block]") -> None:
        """Inner loops first, so that an outer one takes each of them in at a step."""
        headers: dict[Block, Block] = {}  # the innermost around a block, other than itself
        for header in sorted(self.latches, key=self.numbers.__getitem__, reverse=True):
            waiting = list(self.latches[header])
            while waiting:
                block, depth = waiting.pop(), 0
                while block in headers:
                    block, depth = headers[block], depth + 1
                if depth > MAX_DEPTH:
                    raise TooDeep
                if self.numbers[block] < self.numbers[header]:
                    self.irreducible[header] = None
                elif block is not header:
                    headers[block] = header
                    waiting += (earlier for earlier in graph.predecessors(block) if earlier in self.numbers)
        for block in self.order if self.latches and not self.irreducible else ():
            around = self.loops[headers[block]] if block in headers else ()
            self.loops[block] = (*around, block) if block in self.latches else around
            if len(around) > MAX_DEPTH:
                raise TooDeep

    def _place_joins(self, dominators: dict[Block, Block]) -> None:
        for block in self.order:
            if block in self.joins:
                left = self.loops_left(dominators[block], block)
                (self.after[left[0]] if left else self.inside[dominators[block]]).append(block)

    def loops_left(self, block: Block, target: Block) -> list[Block]:
        """The headers of the loops that the one is in and the other is not, outermost first."""
        return [header for header in self.loops.get(block, ()) if header not in self.loops.get(target, ())]


def find_regions(flow: Flow) -> Regions:
    """With a dispatch loop only if some loop has two ways in. Raises TooDeep."""
    regions = Regions(flow)
    for _ in range(_MAX_ROUNDS):
        if not regions.irreducible:
            return regions
        # A case within a loop is a second way into that loop, so this may take another round.
        regions = Regions(flow, dict.fromkeys([flow.entry, *regions.cases, *regions.irreducible]))
    return Regions(flow, dict.fromkeys([*regions.cases, *regions.latches])) if regions.irreducible else regions


def flat_regions(flow: Flow) -> Regions:
    """Every join is a case, and so is a block under too many branches."""
    cases, depths = {flow.entry: None}, dict[Block, int]()
    for earlier, block in nx.dfs_edges(flow.graph, flow.entry):
        depths[block] = depths.get(earlier, 0) + (earlier.condition is not None)
        is_join = len(flow.graph.pred[block]) > 1 or earlier.targets.count(block) > 1
        if block is not flow.end and (is_join or depths[block] > _FLAT_DEPTH):
            cases[block], depths[block] = None, 0
    return Regions(flow, cases)


def _dispatched(flow: Flow, cases: Collection[Block]) -> "tuple[nx.DiGraph[Block], Block]":
    graph, root = flow.graph.copy(), Block(-1)
    graph.remove_edges_from([*graph.in_edges(cases), *graph.in_edges([flow.end])])
    graph.add_edges_from((root, case) for case in sorted(cases, key=lambda case: -case.start))
    return graph, root
