"""Whether graphs play on a stock engine. This looks at the graphs alone, so it holds for edited ones too."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from ..bytecode.cfg import loops_in
from ..graph import core, ir
from ..graph.conditions import verdict_on
from ..graph.ir import Edge, FlagValue, Graph, Step

Level = Literal["core", "plays", "provider"]
LEVEL_TITLES: dict[Level, str] = {
    "core": "all core",
    "plays": "plays with skipped game effects",
    "provider": "needs a provider",
}

_Spot = tuple[str, str]  # a graph and a node
_Ways = dict[_Spot, list[tuple[Edge, _Spot]]]

_MAX_LOOP_NESTING = 20
_MOST_FLAGS_TRIED = 16  # in one loop
_MOST_NODES_SEARCHED = 500  # for each countdown
_REASONS = {
    "assign": "copies a value, which flags cannot",
    "cast": "converts a value, or tests an object that the script itself sets",
    "not": "tests an object that the script itself sets",
    "cmp": "compares two values, neither of them a constant",
    "strcat": "builds a string",
    "array": "uses an array",
    "struct": "uses a struct",
    "return": "returns an object that the script itself sets",
    "jmp": "is exact bytecode",
}


class Blocker(NamedTuple):
    node: str
    what: str
    line: int | None = None


class Status(NamedTuple):
    level: Level
    blockers: list[Blocker]


def statuses(graphs: Mapping[str, Graph]) -> dict[str, Status]:
    blockers: dict[str, list[Blocker]] = {}
    skips: set[str] = set()
    callers: dict[str, list[tuple[str, str]]] = {}
    for graph_id, graph in graphs.items():
        blockers[graph_id] = []
        for node, _, step in ir.steps(graph):
            if step.get("optional"):
                skips.update(() if step["op"].startswith(core.PREFIX) else [graph_id])
            elif not step["op"].startswith(core.PREFIX):
                line = step.get("args", {}).get("line")
                blockers[graph_id].append(Blocker(node, _reason(step), line if type(line) is int else None))
        for edge in graph["edges"]:
            if "#" in edge["to"]:
                callers.setdefault(ir.split_target(graph_id, edge["to"])[0], []).append((graph_id, edge["from"]))
    for graph_id, node in _silent_loops({graph_id: graphs[graph_id] for graph_id in graphs if not blockers[graph_id]}):
        blockers[graph_id].append(Blocker(node, "may loop for ever without showing anything"))
    for target, (graph_id, node) in _spread({graph_id for graph_id in graphs if blockers[graph_id]}, callers):
        blockers[graph_id].append(Blocker(node, f"leads to {target}, which needs a provider"))
    skips.update(graph_id for _, (graph_id, _) in list(_spread(set(skips), callers)))
    return {
        graph_id: Status("provider" if found else "plays" if graph_id in skips else "core", found)
        for graph_id, found in blockers.items()
    }


def _spread(reached: set[str], callers: dict[str, list[tuple[str, str]]]) -> Iterator[tuple[str, _Spot]]:
    """Each further graph that leads to one of these, with the graph and the node by which it does."""
    waiting = sorted(reached)
    for target in waiting:
        for caller in callers.get(target, ()):
            if caller[0] not in reached:
                reached.add(caller[0])
                waiting.append(caller[0])
                yield target, caller


def _reason(step: Step) -> str:
    namespace, _, name = step["op"].partition(":")
    args = step.get("args", {})
    if namespace != "pex":
        return f"requires {step['op']}"
    if "function" in args:
        return f"calls {args['script']}.{args['function']}" if "script" in args else f"calls {args['function']}"
    if "property" in args:
        return f"{'reads' if name == 'propget' else 'sets'} the property {args['property']}"
    return next((reason for start, reason in _REASONS.items() if name.startswith(start)), "does arithmetic")


def _silent_loops(graphs: Mapping[str, Graph]) -> list[_Spot]:
    """One node of each loop that shows nothing and cannot be shown to end."""
    ways: _Ways = {}
    for graph_id, graph in graphs.items():
        for node, leaving in ir.edges_by_node(graph).items():
            if leaving and not any(step["op"] in core.TEXT_OPS for step in graph["nodes"][node]["body"]):
                ways[graph_id, node] = [(edge, ir.split_target(graph_id, edge["to"])) for _, edge in leaving]
    endless = []
    waiting = [(loop, 0) for loop in _loops(ways, set(ways))]
    while waiting:
        loop, depth = waiting.pop()
        passed = _passed_finitely(graphs, ways, loop) if depth < _MAX_LOOP_NESTING else set()
        if passed:
            waiting += ((inner, depth + 1) for inner in _loops(ways, loop - passed))
        else:
            endless.append(min(loop))
    return sorted(endless)


def _loops(ways: _Ways, among: set[_Spot]) -> list[set[_Spot]]:
    return loops_in({spot: [target for _, target in ways[spot] if target in among] for spot in among})


def _passed_finitely(graphs: Mapping[str, Graph], ways: _Ways, loop: set[_Spot]) -> set[_Spot]:
    """Nodes that a play cannot keep passing while it stays in the loop."""
    rolls = ((spot, to) for spot in loop for edge, to in ways[spot] if "weight" in edge and "when" not in edge)
    passed = {spot for spot, target in rolls if target not in loop}
    # A flag that the loop only pushes one way ends up there, and then the edges that it closes stay closed.
    tendencies: dict[str, dict[FlagValue | None, set[_Spot]]] = {}
    for spot in sorted(loop):
        is_small = len(graphs[spot[0]]["nodes"]) <= _MOST_NODES_SEARCHED
        for step in graphs[spot[0]]["nodes"][spot[1]]["body"]:
            for operation in step["args"]["ops"] if step["op"] == core.SET else ():
                value = operation.get("value")
                if operation["op"] == "add":
                    is_countdown = (
                        value == -1 and is_small and _stops_at_zero(graphs[spot[0]], spot[1], operation["flag"])
                    )
                    value = 0 if is_countdown else math.copysign(math.inf, value) if value else None
                tendencies.setdefault(operation["flag"], {}).setdefault(value, set()).add(spot)
    tested = {
        leaf["flag"]
        for spot in loop
        for edge, _ in ways[spot]
        if "when" in edge
        for leaf in ir.comparisons(edge["when"])
    }
    one_way = [(flag, *ends.popitem()) for flag, ends in tendencies.items() if len(ends) == 1 and flag in tested]
    for flag, value, writers in one_way[:_MOST_FLAGS_TRIED]:
        if value is not None:
            still_open = {spot: list(_open_ways(ways[spot], flag, value)) for spot in loop}
            passed |= writers.difference(*_loops(still_open, loop))
    return passed


def _stops_at_zero(graph: Graph, node: str, flag: str) -> bool:
    """Whether this node's `-= 1` is all that lowers the flag, and happens only when it is not zero."""
    guard = {"flag": flag, "op": "ne", "value": 0}
    is_guarded = node != graph["entry"] and all(
        edge.get("when") == guard for edge in graph["edges"] if edge["to"] == node
    )
    operations = (o for _, _, step in ir.steps(graph) if step["op"] == core.SET for o in step["args"]["ops"])
    values = [operation.get("value") for operation in operations if operation["flag"] == flag]
    return is_guarded and [value for value in values if type(value) is not int or value < 0] == [-1]


def _open_ways(ways: list[tuple[Edge, _Spot]], flag: str, value: FlagValue) -> Iterator[tuple[Edge, _Spot]]:
    is_ordered = not any("weight" in edge or edge.get("once") for edge, _ in ways)
    for edge, target in ways:
        outcome = verdict_on(edge["when"], {flag: value}) if "when" in edge else True
        if outcome is not False:
            yield edge, target
        if outcome and is_ordered:
            return
