"""Finds the graph, node or flag that a user means."""

from collections.abc import Collection, Mapping

from ..middle.diagnostics import did_you_mean, refusal
from ..middle.graph.ir import Graph
from ..middle.rich.model import MARK, is_generated

_MOST_LISTED = 8


def find_graph(wanted: str, ids: Collection[str]) -> str:
    """Takes a full id or one without its namespace, in any case. Raises PexgraphError unless exactly one fits."""
    found = matching(wanted, ids) or matching(wanted.replace(":", "/"), ids)  # a script A:B has the graphs a/b.*
    if len(found) == 1:
        return found[0]
    if found:
        raise refusal("GRAPH_AMBIGUOUS", f"more than one graph is called {wanted}", remedy=f"choose {some_of(found)}")
    functions = [id_ for id_ in ids if _local(id_).startswith(f"{wanted.lower().replace(':', '/')}.")]
    remedy = f"choose {some_of(functions)}" if functions else nearest(wanted, ids)
    raise refusal("GRAPH_NOT_FOUND", f"there is no graph {wanted}", remedy=remedy or f"choose {some_of(ids)}")


def find_start(wanted: str, graphs: Mapping[str, Graph]) -> str:
    """A graph's id, or `graph#node`. A node's name is enough if only one graph has it, and no graph is called so."""
    name, mark, node = wanted.partition("#")
    nodes = [
        f"{id_}#{node}"
        for id_, graph in graphs.items()
        if not is_generated(id_)
        for node in graph["nodes"]
        if MARK not in node
    ]
    if not node:
        found = [] if mark or matching(name, graphs) else [each for each in nodes if each.partition("#")[2] == name]
        if not found:
            return find_graph(name, [graph_id for graph_id in graphs if not is_generated(graph_id)])
    else:
        graph_id = find_graph(name, graphs) if name else ""
        names = {each: each.partition("#")[2] for each in nodes if each.startswith(f"{graph_id}#") or not graph_id}
        found = [each for each in names if names[each] == node] or [
            each for each in names if names[each].lower() == node.lower()
        ]
        if not found:
            remedy = did_you_mean(node, names.values()) or f"choose {some_of({*names.values()})}"
            raise refusal("GRAPH_NOT_FOUND", f"there is no node '{node}' in {graph_id or 'the story'}", remedy=remedy)
    if len(found) > 1:
        raise refusal(
            "GRAPH_AMBIGUOUS", f"more than one node is called {node or name}", remedy=f"choose {some_of(found)}"
        )
    return found[0]


def matching(wanted: str, ids: Collection[str]) -> list[str]:
    """The ids that fit best: with their namespace before without, and in the same case before in another."""
    if wanted in ids:
        return [wanted]
    return (
        [id_ for id_ in ids if _local(id_) == wanted]
        or [id_ for id_ in ids if id_.lower() == wanted.lower()]
        or [id_ for id_ in ids if _local(id_).lower() == wanted.lower()]
    )


def nearest(wanted: str, ids: Collection[str]) -> str:
    """A "did you mean" remedy, with a namespace only if the user typed one."""
    return did_you_mean(wanted, ids if ":" in wanted else map(_local, ids))


def some_of(ids: Collection[str]) -> str:
    rest = len(ids) - _MOST_LISTED
    listed = ", ".join(sorted(ids)[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
    return listed if len(ids) == 1 else f"one of {listed}" if ids else "an input that has a graph"


def _local(qualified: str) -> str:
    return qualified.partition(":")[2]
