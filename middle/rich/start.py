"""Where a story starts if nobody says."""

from collections.abc import Iterator, Sequence

from ..graph import ir
from . import model


def first_graph(graphs: Sequence[ir.Graph]) -> str:
    """Of flat graphs or IR: `main` or `start`, or else the first that no other leads to and that is not idle."""
    own = [graph for graph in graphs if not model.is_generated(graph["id"])] or graphs
    entered = {target for graph in own for target in _led_to(graph) if target != graph["id"]}

    def rank(graph: ir.Graph) -> tuple[bool, ...]:
        return graph["id"].endswith(":init"), not is_named_first(graph["id"]), graph["id"] in entered, is_idle(graph)

    return min(own, key=rank)["id"]


def is_named_first(graph_id: str) -> bool:
    return graph_id.partition(":")[2] in ("main", "start")


def is_idle(graph: ir.Graph) -> bool:
    """As one is that has only declarations."""
    nodes = [node for name, node in graph["nodes"].items() if model.MARK not in name]
    return len(nodes) == 1 and not nodes[0]["body"] and all(model.MARK in edge["from"] for edge in graph["edges"])


def targets_of(graph: ir.Graph) -> Iterator[tuple[str, str]]:
    """The graph and node of each edge and call."""
    targets = [edge["to"] for edge in graph["edges"]]
    targets += (step["args"]["to"] for _, _, step in ir.steps(graph) if step["op"] == model.CALL)
    return (ir.split_target(graph["id"], target) for target in targets)


def _led_to(graph: ir.Graph) -> Iterator[str]:
    """An edge to a generated node is the way back from a call, or to the way back."""
    return (graph_id for graph_id, node in targets_of(graph) if model.MARK not in node)
