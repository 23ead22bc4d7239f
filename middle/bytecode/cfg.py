"""Basic blocks, and the control-flow graph over them."""

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx

from .opcodes import JMP, RETURN
from .script import Function, Instruction


class BasicBlock(NamedTuple):
    """Instructions `start` to `end`, with the positions of the blocks that may follow."""

    start: int
    end: int
    jump: int | None  # where its closing jump goes
    next: int | None  # where it falls through


def basic_blocks(
    code: Sequence[Instruction], max_length: int | None = None, returns_end: bool = True
) -> list[BasicBlock]:
    """Blocks in code order, dead ones too. A jump past the last instruction leads to a final, empty block.

    Without `returns_end`, a return falls through like any other statement, as it does on the page of a source.
    """
    ending = RETURN if returns_end else None
    leaders = {0, *range(0, len(code), max_length)} if max_length else {0}
    for index, instruction in enumerate(code):
        if (op := instruction[0]).is_jump:
            leaders.add(index + instruction.args[-1].data)
            if op is not JMP or index + 1 < len(code):
                leaders.add(index + 1)
        elif op is ending and index + 1 < len(code):
            leaders.add(index + 1)
    if len(leaders) == 1 and not (code and code[-1].op.is_jump):
        return [BasicBlock(0, len(code), None, None)]
    starts = sorted(leaders)
    positions = {start: position for position, start in enumerate(starts)}
    blocks = []
    for start, end in zip(starts, [*starts[1:], len(code)], strict=True):
        jump = following = None
        if start < end:
            op, args, _ = code[end - 1]
            jump = positions[end - 1 + args[-1].data] if op.is_jump else None
            following = None if op is JMP or op is ending else positions.get(end)
        blocks.append(BasicBlock(start, end, jump, following))
    return blocks


def control_flow_graph(function: Function) -> "nx.DiGraph[int]":
    """Nodes are the blocks' positions, 0 first. Each has its first instruction's index as `start`, and its `code`."""
    return block_graph(function.code, basic_blocks(function.code))


def block_graph(code: Sequence[Instruction], blocks: Sequence[BasicBlock]) -> "nx.DiGraph[int]":
    """An edge has `jumps` or `falls`, or both where a jump leads to the next instruction. A jump's comes first."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    for position, block in enumerate(blocks):
        graph.add_node(position, start=block.start, code=code[block.start : block.end])
    for position, block in enumerate(blocks):
        if block.jump is not None:
            graph.add_edge(position, block.jump, jumps=True)
        if block.next is not None:
            graph.add_edge(position, block.next, falls=True)
    return graph
