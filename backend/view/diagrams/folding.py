"""Chooses the inlined calls that a large graph draws as one box each."""

from collections import defaultdict

from ....middle.graph import core
from ....middle.graph.ir import Graph
from ....middle.sidecar import enclosing_prefixes

_FEW_NODES = 40  # up to here, all is drawn
_MANY_NODES = 200  # past here, calls that speak or branch are folded too


def folded_calls(graph: Graph) -> dict[str, str]:
    """For each node in a folded call, the prefix that the ids of that call's nodes share."""
    if len(graph["nodes"]) <= _FEW_NODES:
        return {}
    members: dict[str, list[str]] = defaultdict(list)
    for node in graph["nodes"]:
        for prefix in enclosing_prefixes(node):
            members[prefix].append(node)
    exits: dict[str, set[str]] = defaultdict(set)
    for edge in graph["edges"]:
        for prefix in enclosing_prefixes(edge["from"]):
            if not edge["to"].startswith(prefix):
                exits[prefix].add(edge["to"])

    def is_quiet(prefix: str) -> bool:
        ops = (step["op"] for node in members[prefix] for step in graph["nodes"][node]["body"])
        return len(exits[prefix]) <= 1 and core.TEXT_OPS.isdisjoint(ops)

    def outermost(prefixes: set[str]) -> dict[str, str]:
        found = ((node, next(filter(prefixes.__contains__, enclosing_prefixes(node)), "")) for node in graph["nodes"])
        return {node: prefix for node, prefix in found if prefix}

    calls = {prefix for prefix, nodes in members.items() if len(nodes) > 1}
    folded = outermost(set(filter(is_quiet, calls)))
    boxes = len(graph["nodes"]) - len(folded) + len(set(folded.values()))
    return folded if boxes <= _MANY_NODES else outermost(calls)
