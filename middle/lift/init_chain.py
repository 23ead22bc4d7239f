"""`<ns>:init`, which plays every ported script's starting values in turn.

There is no call stack, so each script's graph leads back to a node of the chain. That node's name depends on the
script alone, which lets the chain be remade without touching any script's files.
"""

from collections.abc import Iterable

from ..diagnostics import refusal
from ..graph import ir
from ..graph.ir import Graph
from ..sidecar import PORTED_ENTRY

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
