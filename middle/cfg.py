"""Basic blocks, and the control-flow graph over them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .opcodes import JMP, RETURN
from .script import Function, Instruction

if TYPE_CHECKING:
    import networkx as nx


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
