"""What translating a script's graphs means for their way back to the script."""

from collections.abc import Iterable

from ..graph import ir
from ..graph.ir import Graph
from ..sidecar import Sidecar, call_digest, graph_digest, inline_digests
from .messages import Use


def reaches_the_script(use: Use, sidecar: Sidecar) -> bool:
    """If not, the instruction stands for a call that has no such argument, as a message's text is in the plugin."""
    graph, path = use.document.graph, use.slot.path
    calls = note.calls if (note := sidecar.graphs.get(graph["id"])) else {}
    if path[0] == "edges":
        return all(graph["edges"][int(path[1])].get("id") not in call.buttons for call in calls.values())
    step = ir.at_path(graph, path[:4])
    call = calls.get(step.get("label", ""))
    return call is None or call.op != step["op"] or path[5] in call.slots


def update_digests(sidecar: Sidecar, graphs: Iterable[tuple[Graph, Graph]]) -> None:
    """So that a translation is not taken for an edit. `graphs` are each as it was, and as it is now."""
    for old, new in graphs:
        if old is new or not (note := sidecar.graphs.get(old["id"])):
            continue
        if note.digest == graph_digest(old):
            note.digest = graph_digest(new)
        before, after = (inline_digests(graph, [copy.prefix for copy in note.inlined]) for graph in (old, new))
        for copy in note.inlined:
            if copy.digest == before[copy.prefix]:
                copy.digest = after[copy.prefix]
        old_edges, new_edges = ir.edges_by_node(old), ir.edges_by_node(new)
        for node, at, step in ir.steps(old):
            call = note.calls.get(step.get("label", ""))
            if call and call.digest == call_digest(step, call, [edge for _, edge in old_edges[node]]):
                call.digest = call_digest(new["nodes"][node]["body"][at], call, [edge for _, edge in new_edges[node]])
