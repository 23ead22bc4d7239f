"""Why a graph needs a provider, with the place of each reason in the graph and in the script."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx as nx

from ....middle.bytecode.opcodes import BY_GRAPH_OP, CALLSTATIC
from ....middle.bytecode.script import Instruction
from ....middle.graph import ir
from ....middle.graph.ir import Step
from ....middle.graph.pex_steps import line_of
from ....middle.lift.status import is_required, reason_for
from ....middle.sidecar import enclosing_prefixes
from ..annotated import AnnotatedGraph
from .listing import Spot, StoryListing


class Origin(NamedTuple):
    graph: str  # of the function that has the instruction, which is another's if the node is in an inlined call
    position: int


class Reason(NamedTuple):
    what: str
    spot: Spot
    times: int = 1  # the spot is the first
    line: int | None = None
    origin: Origin | None = None
    cause: str | None = None  # the graph with the required instruction, where this one only leads on


class ReasonFinder:
    def __init__(self, graphs: Mapping[str, AnnotatedGraph]) -> None:
        """`graphs` are those of one script, since no other's are inlined."""
        self._graphs = graphs
        self._calls: nx.DiGraph[str] = nx.DiGraph()
        self._calls.add_nodes_from(graphs)
        for graph_id, item in graphs.items():
            self._calls.add_edges_from((graph_id, callee) for callee in item.callees() if callee in graphs)

    def reasons(self, item: AnnotatedGraph, listing: StoryListing) -> list[Reason]:
        """One of each kind."""
        if not (item.status and item.status.blockers):
            return []
        firsts: dict[str, tuple[str, int, Step]] = {}
        times = Counter[str]()
        for node, position, step in ir.steps(item.graph):
            if is_required(step):
                firsts.setdefault(what := reason_for(step), (node, position, step))
                times[what] += 1
        found = [
            Reason(what, listing.spot_of(node, at, step), times[what], line_of(step), self._origin(item, node, step))
            for what, (node, at, step) in firsts.items()
        ]
        return found or [Reason(each.what, Spot(each.node), cause=each.cause) for each in item.status.blockers]

    def _origin(self, item: AnnotatedGraph, node: str, step: Step) -> Origin | None:
        """An instruction keeps its line wherever it is copied to, and a script's functions share no line."""
        line, own = line_of(step), item.origins.get(node, ())
        is_copy = any(enclosing_prefixes(node))
        places = [(Origin(graph_id, at), each) for graph_id, at, each in self._code(item, own, is_copy, line)]
        alike = [origin for origin, instruction in places if _is_like(instruction, step)]
        if line is not None:
            return next(iter(alike or [origin for origin, _ in places]), None)
        # Without debug information, only the node's own instructions or a single match can be trusted.
        alike = [origin for origin in alike if is_copy or origin.position in own]
        return alike[0] if alike and (len(alike) == 1 or not is_copy) else None

    def _code(
        self, item: AnnotatedGraph, own: Sequence[int], is_copy: bool, line: int | None
    ) -> Iterator[tuple[str, int, Instruction]]:
        """The instructions on that line that the node may have come from, its own first."""
        graph_id, code = item.graph["id"], item.function.code if item.function else []
        yield from ((graph_id, at, code[at]) for at in own if code[at].line == line and not is_copy)
        called = [callee for at in own for callee in item.calls.get(at, ()) if callee in self._graphs]
        # A pack's nodes do not always know their call, so any that the function makes will do.
        layers = nx.bfs_layers(self._calls, called or [graph_id]) if is_copy else ()
        for other in dict.fromkeys([*(each for layer in layers for each in sorted(layer)), graph_id]):
            if function := self._graphs[other].function:
                yield from ((other, at, each) for at, each in enumerate(function.code) if each.line == line)


def _is_like(instruction: Instruction, step: Step) -> bool:
    args = step.get("args", {})
    name = args.get("function", args.get("property"))
    if instruction.op is not BY_GRAPH_OP.get(step["op"]):
        return False
    return name is None or str(instruction.args[instruction.op is CALLSTATIC].data).lower() == str(name).lower()
