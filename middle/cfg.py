"""Basic blocks, and the control-flow graph over them."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .opcodes import JMP, RETURN
from .script import Function, Instruction

if TYPE_CHECKING:
    import networkx as nx


T = TypeVar("T", bound=Hashable)


class BasicBlock(NamedTuple):
    """Instructions `start` to `end`, with the positions of the blocks that may follow."""

    start: int
    end: int
    jump: int | None  # where its closing jump goes
    next: int | None  # where it falls through


def basic_blocks(code: Sequence[Instruction], max_length: int | None = None) -> list[BasicBlock]:
    """Blocks in code order, dead ones too. A jump past the last instruction leads to a final, empty block."""
    leaders = {0, *range(0, len(code), max_length)} if max_length else {0}
    for index, (op, args, _) in enumerate(code):
        if op.is_jump:
            leaders.add(index + args[-1].data)
            if op is not JMP or index + 1 < len(code):
                leaders.add(index + 1)
        elif op is RETURN and index + 1 < len(code):
            leaders.add(index + 1)
    starts = sorted(leaders)
    positions = {start: position for position, start in enumerate(starts)}
    blocks = []
    for start, end in zip(starts, [*starts[1:], len(code)], strict=True):
        jump = following = None
        if start < end:
            op, args, _ = code[end - 1]
            jump = positions[end - 1 + args[-1].data] if op.is_jump else None
            following = None if op is JMP or op is RETURN else positions.get(end)
        blocks.append(BasicBlock(start, end, jump, following))
    return blocks


def control_flow_graph(function: Function) -> "nx.DiGraph[int]":
    """Nodes are the blocks' positions, 0 first. Each has its first instruction's index as `start`, and its `code`."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    for position, block in enumerate(basic_blocks(function.code)):
        graph.add_node(position, start=block.start, code=function.code[block.start : block.end])
        graph.add_edges_from((position, target) for target in (block.jump, block.next) if target is not None)
    return graph


def loops_in(successors: Mapping[T, Sequence[T]]) -> list[set[T]]:
    """The largest sets of nodes that all lead to each other. Every successor must be a key."""
    # Peeling off what no loop leads to usually leaves nothing, and then networkx need not be imported.
    entries = Counter(target for targets in successors.values() for target in targets)
    peeled = [node for node in successors if not entries[node]]
    for node in peeled:
        for target in successors[node]:
            entries[target] -= 1
            if not entries[target]:
                peeled.append(target)
    if len(peeled) == len(successors):
        return []
    import networkx as nx

    graph: nx.DiGraph[T] = nx.DiGraph()
    graph.add_edges_from((node, target) for node, targets in successors.items() if entries[node] for target in targets)
    components = nx.strongly_connected_components(graph)
    return [loop for loop in components if len(loop) > 1 or any(graph.has_edge(node, node) for node in loop)]
