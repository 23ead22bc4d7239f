"""Basic blocks, the control-flow graph over them, and searches of any graph."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .opcodes import JMP, RETURN
from .script import Function, Instruction

if TYPE_CHECKING:
    import networkx as nx


T = TypeVar("T", bound=Hashable)

_MOST_SEARCHED = 60_000  # nodes, over all searches: about what importing networkx costs


class BasicBlock(NamedTuple):
    """Instructions `start` to `end`, with the positions of the blocks that may follow."""

    start: int
    end: int
    jump: int | None  # where its closing jump goes
    next: int | None  # where it falls through


def basic_blocks(code: Sequence[Instruction], max_length: int | None = None) -> list[BasicBlock]:
    """Blocks in code order, dead ones too. A jump past the last instruction leads to a final, empty block."""
    leaders = {0, *range(0, len(code), max_length)} if max_length else {0}
    for index, instruction in enumerate(code):
        if (op := instruction[0]).is_jump:
            leaders.add(index + instruction.args[-1].data)
            if op is not JMP or index + 1 < len(code):
                leaders.add(index + 1)
        elif op is RETURN and index + 1 < len(code):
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


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """Not networkx, which takes longer to import than a story takes to check."""
    found = set(starts)
    pending = list(found)
    while pending:
        for item in following(pending.pop()):
            if item not in found:
                found.add(item)
                pending.append(item)
    return found


def loops_in(successors: Mapping[T, Sequence[T]]) -> list[set[T]]:
    """The largest sets of nodes that all lead to each other. Every successor must be a key."""
    # Most graphs have a few loops or none, which plain searches find before networkx could even be imported.
    loops: list[set[T]] = []
    searched = 0
    while rest := _from_loops_on(successors):
        if (searched := searched + len(rest)) > _MOST_SEARCHED:
            return loops + _many_loops_in(rest)
        first = next(iter(rest))
        sources: dict[T, list[T]] = {node: [] for node in reachable([first], rest.__getitem__)}
        for node in sources:
            for target in rest[node]:
                sources[target].append(node)
        found = reachable([first], sources.__getitem__)
        if sources[first]:
            loops.append(found)
        successors = {node: [to for to in rest[node] if to not in found] for node in rest if node not in found}
    return loops


def _many_loops_in(successors: Mapping[T, Sequence[T]]) -> list[set[T]]:
    import networkx as nx

    graph: nx.DiGraph[T] = nx.DiGraph()
    graph.add_edges_from((node, target) for node, targets in successors.items() for target in targets)
    components = nx.strongly_connected_components(graph)
    return [loop for loop in components if len(loop) > 1 or any(graph.has_edge(node, node) for node in loop)]


def _from_loops_on(successors: Mapping[T, Sequence[T]]) -> dict[T, Sequence[T]]:
    """The graph without the nodes that no loop leads to."""
    entries = dict.fromkeys(successors, 0)
    for targets in successors.values():
        for target in targets:
            entries[target] += 1
    peeled = [node for node, count in entries.items() if not count]
    for node in peeled:
        for target in successors[node]:
            entries[target] -= 1
            if not entries[target]:
                peeled.append(target)
    return {node: successors[node] for node, count in entries.items() if count}
