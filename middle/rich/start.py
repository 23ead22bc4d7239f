"""Where a story starts if nobody says."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..graph import ir
from . import model


def first_graph(graphs: Sequence[ir.Graph]) -> str:
    """Of flat graphs or IR: `main` or `start`, or else the first that no other leads to and that is not idle."""
    ranks = _ranks(graphs)
    return min(ranks, key=ranks.__getitem__)


def sure_start(graphs: Sequence[ir.Graph]) -> str | None:
    """The first graph, if that does not rest on the order of the graphs."""
    if len(named := [graph["id"] for graph in graphs if is_named_first(graph["id"])]) == 1:
        return named[0]
    ranks = _ranks(graphs)
    best = min(ranks.values(), default=None)
    first = [graph_id for graph_id, rank in ranks.items() if rank == best and not (rank.is_init or rank.is_entered)]
    return first[0] if len(first) == 1 else None


class _Rank(NamedTuple):
    is_init: bool
    has_other_name: bool
    is_entered: bool
    is_idle: bool


def _ranks(graphs: Sequence[ir.Graph]) -> dict[str, _Rank]:
    own = [graph for graph in graphs if not model.is_generated(graph["id"])] or graphs
    entered = {target for graph in own for target in _led_to(graph) if target != graph["id"]}
    named = ((graph["id"], graph) for graph in own)
    return {
        id_: _Rank(ir.is_init(id_), not is_named_first(id_), id_ in entered, is_idle(graph)) for id_, graph in named
    }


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
