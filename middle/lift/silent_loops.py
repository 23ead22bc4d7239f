"""Finds the loops of graphs that show nothing, and cannot be shown to end."""

import math
from collections.abc import Iterator, Mapping

from ..digraphs import cyclic_components
from ..graph import core, ir
from ..graph.conditions import flag_tests
from ..graph.ir import Edge, FlagValue, Graph, Json
from ..graph.satisfiability import partial_value

_Node = tuple[str, str]  # the ids of a graph and of a node in it
_Edges = dict[_Node, list[tuple[Edge, _Node]]]

_MAX_LOOP_NESTING = 20
_MAX_FLAGS_TRIED = 16  # in one loop
_MAX_NODES_SEARCHED = 500  # for each countdown


def silent_loops(graphs: Mapping[str, Graph]) -> list[_Node]:
    """One node of each."""
    edges: _Edges = {}
    for graph_id, graph in graphs.items():
        for node, leaving in ir.edges_by_node(graph).items() if graph["edges"] else ():
            if leaving and not any(step["op"] in core.TEXT_OPS for step in graph["nodes"][node]["body"]):
                edges[graph_id, node] = [(edge, ir.split_target(graph_id, edge["to"])) for _, edge in leaving]
    endless = []
    waiting = [(loop, 0) for loop in _loops(edges, set(edges))]
    while waiting:
        loop, depth = waiting.pop()
        passed = _passed_finitely(graphs, edges, loop) if depth < _MAX_LOOP_NESTING else set()
        if passed:
            waiting += ((inner, depth + 1) for inner in _loops(edges, loop - passed))
        else:
            endless.append(min(loop))
    return sorted(endless)


def _loops(edges: _Edges, among: set[_Node]) -> list[set[_Node]]:
    return cyclic_components((place, target) for place in among for _, target in edges[place] if target in among)


def _passed_finitely(graphs: Mapping[str, Graph], edges: _Edges, loop: set[_Node]) -> set[_Node]:
    """Nodes that a play cannot keep passing while it stays in the loop."""
    rolls = ((place, to) for place in loop for edge, to in edges[place] if "weight" in edge and "when" not in edge)
    passed = {place for place, target in rolls if target not in loop}
    # A flag that the loop only pushes one way ends up there, and then the edges that it closes stay closed.
    tendencies = _tendencies(graphs, loop)
    tested = {
        leaf["flag"]
        for place in loop
        for edge, _ in edges[place]
        if "when" in edge
        for leaf in flag_tests(edge["when"])
    }
    one_way = [(flag, *ends.popitem()) for flag, ends in tendencies.items() if len(ends) == 1 and flag in tested]
    for flag, value, writers in one_way[:_MAX_FLAGS_TRIED]:
        if value is not None:
            still_open = {place: list(_open_edges(edges[place], flag, value)) for place in loop}
            passed |= writers.difference(*_loops(still_open, loop))
    return passed


def _tendencies(graphs: Mapping[str, Graph], loop: set[_Node]) -> dict[str, dict[FlagValue | None, set[_Node]]]:
    """For each flag that the loop writes: the values that it is pushed towards, each with the nodes that push."""
    tendencies: dict[str, dict[FlagValue | None, set[_Node]]] = {}
    for graph_id, node in sorted(loop):
        for step in graphs[graph_id]["nodes"][node]["body"]:
            for operation in ir.operations(step):
                value = _pushed_towards(operation, graphs[graph_id], node)
                tendencies.setdefault(operation["flag"], {}).setdefault(value, set()).add((graph_id, node))
    return tendencies


def _pushed_towards(operation: Json, graph: Graph, node: str) -> FlagValue | None:
    """Where the operation leaves its flag if it runs again and again. None if there is no such value."""
    if operation["op"] != "add":
        return operation.get("value")
    amount = operation["value"]
    if amount == -1 and len(graph["nodes"]) <= _MAX_NODES_SEARCHED and _stops_at_zero(graph, node, operation["flag"]):
        return 0
    return math.copysign(math.inf, amount) if amount else None


def _stops_at_zero(graph: Graph, node: str, flag: str) -> bool:
    """Whether this node's `-= 1` is all that lowers the flag, and happens only when it is not zero."""
    guard = {"flag": flag, "op": "ne", "value": 0}
    is_guarded = node != graph["entry"] and all(
        edge.get("when") == guard for edge in graph["edges"] if edge["to"] == node
    )
    operations = (o for _, _, step in ir.steps(graph) for o in ir.operations(step))
    values = [operation.get("value") for operation in operations if operation["flag"] == flag]
    return is_guarded and [value for value in values if type(value) is not int or value < 0] == [-1]


def _open_edges(edges: list[tuple[Edge, _Node]], flag: str, value: FlagValue) -> Iterator[tuple[Edge, _Node]]:
    is_ordered = not any("weight" in edge or edge.get("once") for edge, _ in edges)
    for edge, target in edges:
        outcome = partial_value(edge["when"], {flag: value}) if "when" in edge else True
        if outcome is not False:
            yield edge, target
        if outcome and is_ordered:
            return
