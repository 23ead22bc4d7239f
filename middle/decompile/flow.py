"""A function's control-flow graph, with statements in its blocks. `&&` and `||` are expressions here, not branches."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import networkx as nx

from ..bytecode import opcodes as ops
from ..bytecode.cfg import basic_blocks
from ..bytecode.script import Instruction
from .expressions import Step, acts, exposed, never_live, rebuild, steps_of
from .scope import Scope
from .tree import (
    AND,
    MAX_EXPRESSION_DEPTH,
    NOWHERE,
    OR,
    Assign,
    Expression,
    Return,
    Simple,
    boolean,
    depth_of,
    variables,
)


@dataclass(eq=False, slots=True)
class Block:
    """With a condition it has two targets, of which the first is for true. With none, it ends in a Return."""

    start: int  # its first instruction's position
    statements: list[Simple] = field(default_factory=list)
    targets: list["Block"] = field(default_factory=list)
    condition: Expression | None = None
    at: int = NOWHERE  # its conditional jump's position

    @property
    def is_idle(self) -> bool:
        return not self.statements and len(self.targets) == 1


@dataclass(slots=True)
class Flow:
    graph: "nx.DiGraph[Block]"  # dead blocks too
    entry: Block
    end: Block  # past the last instruction


def statement_flow(code: Sequence[Instruction], scope: Scope, returns_end: bool = True) -> Flow:
    """A branch's first target is the block that it falls through to. `returns_end` is as for `basic_blocks`."""
    cuts = basic_blocks(code, returns_end=returns_end)
    blocks, end = [Block(cut.start) for cut in cuts], Block(len(code))
    steps = {end: deque[Step]()}
    for block, (start, stop, jump, following) in zip(blocks, cuts, strict=True):
        steps[block] = deque(steps_of(code[start:stop], start, scope.temporaries))
        block.targets = [blocks[target] for target in (following, jump) if target is not None]
        if not block.targets and not (returns_end and start < stop and code[stop - 1].op is ops.RETURN):
            block.targets = [end]
    graph = graph_of([*blocks, end])
    liveness = _Liveness(graph, steps)
    for block in reversed(blocks) if liveness.bits else ():
        while block in graph and _merge_short_circuit(block, graph, steps, liveness, scope):
            pass
    for block in graph:
        if own := steps[block]:
            block.statements = rebuild(own, scope, liveness.after(block))
        if len(block.targets) == 2:
            test = block.statements.pop()
            block.condition = boolean(ops.NOT, test.value) if own[-1][0] is ops.JMPT else test.value
            block.at = test.at
        elif block.targets == [end] and block.statements and type(block.statements[-1]) is Return:
            graph.remove_edge(block, block.targets.pop())
    for block in [block for block in graph if block.condition is not None and block.statements]:
        _merge_assigned_short_circuit(block, graph, code, scope)
    return Flow(graph, blocks[0], end)


def graph_of(blocks: Sequence[Block]) -> "nx.DiGraph[Block]":
    graph: nx.DiGraph[Block] = nx.DiGraph()
    graph.add_nodes_from(blocks)
    # A jump before the way on makes reverse postorder follow the code. And with a join's latest predecessor first,
    # networkx finds the dominators of a long else-if chain in linear time.
    graph.add_edges_from([(block, target) for block in reversed(blocks) for target in reversed(block.targets)])
    return graph


class _Liveness:
    """Of the few temporaries that some block reads without having written them."""

    def __init__(self, graph: "nx.DiGraph[Block]", steps: dict[Block, deque[Step]]) -> None:
        read = {block: keys for block, own in steps.items() if own and (keys := exposed(own))}
        self.bits = {key: 1 << number for number, key in enumerate(set[str]().union(*read.values()))}
        self.before = dict.fromkeys(steps, 0) | {block: self._mask(keys) for block, keys in read.items()}
        written: dict[Block, int] = {}
        waiting = deque(reversed(read))
        queued = set(waiting)
        while waiting:
            queued.remove(block := waiting.popleft())
            for earlier in graph.predecessors(block):
                if earlier not in written:
                    written[earlier] = self._mask({step[4] for step in steps[earlier] if step[4]})
                if gained := self.before[block] & ~written[earlier] & ~self.before[earlier]:
                    self.before[earlier] |= gained
                    if earlier not in queued:
                        queued.add(earlier)
                        waiting.append(earlier)

    def _mask(self, keys: set[str]) -> int:
        return sum([self.bits.get(key, 0) for key in keys])

    def after(self, block: Block) -> Callable[[str], object]:
        live = 0
        for target in block.targets:
            live |= self.before[target]
        return (lambda key: live & self.bits.get(key, 0)) if live else never_live


def _merge_short_circuit(
    block: Block, graph: "nx.DiGraph[Block]", steps: dict[Block, deque[Step]], liveness: _Liveness, scope: Scope
) -> bool:
    """Makes `t = t && right` of a jump on t around a block that does nothing but give t another value."""
    if len(block.targets) != 2:
        return False
    (right, join), (jump, (tested,), (key,), _, _, at) = block.targets, steps[block][-1]
    if right.targets != [join] or not key or join is block or right is join:
        return False
    if not liveness.before[join] & liveness.bits.get(key, 0) or scope.type_of(tested).lower() != "bool":
        return False
    if len(graph.pred[right]) != 1 or exposed(steps[right]):
        return False
    match rebuild(steps[right], scope, liveness.after(right)):
        case [Assign(target, value)] if target.data.lower() == key and depth_of(value) < MAX_EXPRESSION_DEPTH:
            steps[block][-1] = (AND if jump is ops.JMPF else OR, (tested, value), [key, None], tested, key, at)
        case _:
            return False
    graph.remove_node(right)
    block.targets = [join]
    if len(graph.pred[join]) == 1 and join.start > block.start:
        steps[join].extendleft(reversed(steps[block]))  # which is the short one, since blocks are taken last first
        steps[block], block.targets = steps[join], join.targets
        graph.remove_node(join)
        graph.add_edges_from((block, target) for target in reversed(block.targets))
    return True


def _merge_assigned_short_circuit(
    block: Block, graph: "nx.DiGraph[Block]", code: Sequence[Instruction], scope: Scope
) -> None:
    """An optimiser works out `x = a && b` in x itself. Only its line tells that from an `If x` of the author's."""
    first, (right, join), (jump, (tested, _), line) = block.statements[-1], block.targets, code[block.at]
    if type(first) is not Assign or first.target != tested or line is None or code[first.at].line != line:
        return
    match right:
        case Block(_, [Assign(target, value, at)], [following]) if target == tested and following is join:
            is_unseen = tested.data.lower() not in variables(value) and (scope.is_steady(tested) or not acts(value))
            is_shallow = max(depth_of(first.value), depth_of(value)) < MAX_EXPRESSION_DEPTH
            if is_unseen and is_shallow and len(graph.pred[right]) == 1 and scope.type_of(tested).lower() == "bool":
                first.value, first.at = boolean(AND if jump is ops.JMPF else OR, first.value, value, at=block.at), at
                block.condition, block.targets = None, [join]
                graph.remove_node(right)
