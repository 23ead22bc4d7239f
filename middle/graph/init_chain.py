"""`<ns>:init`, which plays every ported script's starting values in turn.

There is no call stack, so each script's graph leads back to a node of the chain. That node's name depends on the
script alone, which lets the chain be remade without touching any script's files. A writer's own `init` follows the
chain in the same graph, and can be taken out of it again.
"""

from collections.abc import Iterable
from functools import partial

from ..diagnostics import JsonPath, Place, refusal
from ..names import UniqueNames
from ..sidecar import PORTED_ENTRY
from . import ir
from .ir import Document, Edge, Graph

INIT_SUFFIX = "@-init"

CHAIN_ENTRY = "ported-scripts"


def way_back(script_init: str) -> str:
    return f"{ir.init_id(ir.namespace_of(script_init))}#{_node_after(script_init)}"


def _node_after(script_init: str) -> str:
    return "after-" + script_init.partition(":")[2].removesuffix(INIT_SUFFIX)


def init_chain(namespace: str, script_inits: Iterable[str]) -> Graph:
    inits = sorted(script_inits)
    if len(inits) >= ir.MAX_NODES:
        message = f"{len(inits):,} scripts have starting values, and one init graph can chain {ir.MAX_NODES - 1:,}"
        raise refusal("GUARD_BUDGET_EXCEEDED", message, remedy="port some of them with another --namespace")
    nodes = [CHAIN_ENTRY, *map(_node_after, inits)]
    return Graph(
        ir="1.0",
        id=ir.init_id(namespace),
        entry=CHAIN_ENTRY,
        nodes={node: {"body": []} for node in nodes},
        edges=[{"from": node, "to": f"{init}#{PORTED_ENTRY}"} for node, init in zip(nodes, inits, strict=False)],
    )


def is_init_chain(graph: Graph) -> bool:
    return graph["entry"] == CHAIN_ENTRY and graph["id"] == ir.init_id(ir.namespace_of(graph["id"]))


def chained_inits(graph: Graph) -> list[str]:
    """The scripts' graphs that this `init` leads to."""
    return sorted(filter(None, map(_linked_init, graph["edges"]))) if is_init_chain(graph) else []


def _linked_init(edge: Edge) -> str | None:
    graph_id = edge["to"].removesuffix(f"#{PORTED_ENTRY}")
    return graph_id if graph_id != edge["to"] and graph_id.endswith(INIT_SUFFIX) else None


def own_part(init: Document) -> Document | None:
    """The graph without the chain: what a writer has put after it or into it. Any other graph comes back as it is."""
    graph = init.graph
    if not is_init_chain(graph):
        return init
    links = {CHAIN_ENTRY, *map(_node_after, chained_inits(graph))}
    edges = [edge.copy() for edge in graph["edges"]]
    for edge in edges:
        if (linked := _linked_init(edge)) and _node_after(linked) in graph["nodes"]:
            edge["to"] = _node_after(linked)
    own = graph.copy()
    own["nodes"], own["edges"] = dict(graph["nodes"]), edges
    leaving = ir.edges_by_node(own)
    while own["entry"] in links and not own["nodes"][entry := own["entry"]]["body"]:
        if not leaving[entry]:
            if len(own["nodes"]) == 1:
                return None
            break
        onward = leaving[entry][0][1]
        if len(leaving[entry]) > 1 or len(onward) > 2 or onward["to"] == entry or onward["to"] not in own["nodes"]:
            break
        del own["nodes"][entry]
        own["entry"] = onward["to"]
    kept = [position for position, edge in enumerate(edges) if edge["from"] in own["nodes"]]
    own["edges"] = [edges[position] for position in kept]
    return Document(_renamed(own, {CHAIN_ENTRY}), init.file, partial(_place, init, kept))


def _place(whole: Document, edges: list[int], path: JsonPath) -> Place:
    match path:
        case ("edges", int(position), *rest) if position < len(edges):
            return whole.place("edges", edges[position], *rest)
    return whole.place(*path)


def _renamed(graph: Graph, taken: set[str]) -> Graph:
    """With other names for the nodes in `taken`."""
    unique = UniqueNames(*taken, *graph["nodes"])
    names = {node: unique.claim(node) for node in graph["nodes"] if node in taken}
    renamed = graph.copy()
    renamed["entry"] = names.get(graph["entry"], graph["entry"])
    renamed["nodes"] = {names.get(name, name): node for name, node in graph["nodes"].items()}
    renamed["edges"] = [edge.copy() for edge in graph["edges"]]
    for edge in renamed["edges"]:
        edge["from"], edge["to"] = names.get(edge["from"], edge["from"]), names.get(edge["to"], edge["to"])
    return renamed


def with_chain(namespace: str, script_inits: Iterable[str], init: Document | None) -> Document | None:
    """The namespace's `init`: these scripts' starting values, and then the writer's part of `init`."""
    inits = sorted(set(script_inits))
    own = init and own_part(init)
    if own is None:
        return Document(init_chain(namespace, inits), init.file if init else "") if inits else None
    if not inits:
        return own
    if init and chained_inits(init.graph) == inits:
        return init
    chain = init_chain(namespace, inits)
    whole = _renamed(own.graph, set(chain["nodes"]))
    whole["edges"] += [*chain["edges"], {"from": _node_after(inits[-1]), "to": whole["entry"]}]
    whole["entry"], whole["nodes"] = CHAIN_ENTRY, chain["nodes"] | whole["nodes"]
    return Document(whole, own.file, own.locate)


def with_chains(documents: list[Document], other_ids: Iterable[str] = ()) -> list[Document]:
    """Each `init` is made to chain the starting values among the documents and `other_ids`, and no others."""
    by_id = {document.graph["id"]: document for document in documents}
    inits: dict[str, list[str]] = {ir.namespace_of(d.graph["id"]): [] for d in documents if is_init_chain(d.graph)}
    for graph_id in (*by_id, *other_ids):
        if graph_id.endswith(INIT_SUFFIX):
            inits.setdefault(ir.namespace_of(graph_id), []).append(graph_id)
    made = {ir.init_id(ns): with_chain(ns, own, by_id.get(ir.init_id(ns))) for ns, own in sorted(inits.items())}
    return [document for document in (by_id | made).values() if document]
