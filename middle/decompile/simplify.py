"""Rids a flow of what only its layout put there, so that it has all the structure that it can have."""

import networkx as nx

from ..bytecode.values import NONE, Value
from .conditions import joined, negated
from .flow import Block, Flow, graph_of
from .tree import AND, MAX_EXPRESSION_DEPTH, Evaluate, Simple, depth_of


def simplify(flow: Flow, is_void: bool) -> Flow:
    """Drops dead blocks. `flow` is used up."""
    for block in flow.graph:
        block.statements = [each for each in block.statements if not _does_nothing(each)]
        if is_void and not block.targets and block.statements and block.statements[-1].value == NONE:
            block.statements, block.targets = block.statements[:-1], [flow.end]
    flow = without_idle_blocks(flow)
    graph = graph_of([*nx.dfs_preorder_nodes(flow.graph, flow.entry)])
    for block in [*nx.dfs_postorder_nodes(graph, flow.entry)]:
        while _merge_conditions(block, graph, flow.entry):
            pass
    return Flow(graph_of(sorted(graph, key=lambda block: block.start)), flow.entry, flow.end)


def _does_nothing(statement: Simple) -> bool:
    return isinstance(statement, Evaluate) and isinstance(statement.value, Value)


def without_idle_blocks(flow: Flow) -> Flow:
    """Threads jumps through the blocks that hold nothing. One stays of each loop of them."""
    onward: dict[Block, Block] = {}
    for first in flow.graph:
        block, passed = first, dict[Block, None]()
        while block.is_idle and block not in onward and block not in passed:
            passed[block], block = None, block.targets[0]
        onward |= dict.fromkeys([first, *passed], onward.get(block, block))
    kept = [block for block in flow.graph if onward[block] is block]
    for block in kept:
        block.targets = [onward[target] for target in block.targets]
    return Flow(graph_of(kept), onward[flow.entry], flow.end)


def _merge_conditions(block: Block, graph: "nx.DiGraph[Block]", entry: Block) -> bool:
    """Two tests in a row that share a target are one test."""
    for side, test in enumerate(block.targets if block.condition is not None else ()):
        shared = block.targets[1 - side]
        if test.statements or test.condition is None or shared not in test.targets or block.condition is None:
            continue
        if test in (block, shared, entry) or len(graph.pred[test]) != 1:
            continue
        if depth_of(block.condition) + depth_of(test.condition) >= MAX_EXPRESSION_DEPTH:
            continue
        is_straight = test.targets[1] is shared
        block.condition = joined(
            AND,
            negated(block.condition) if side else block.condition,
            test.condition if is_straight else negated(test.condition),
        )
        block.targets = [test.targets[0 if is_straight else 1], shared]
        graph.remove_node(test)
        graph.add_edge(block, block.targets[0])
        return True
    return False
