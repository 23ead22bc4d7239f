"""A story as the page's player takes it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import networkx as nx

from ....middle.bytecode.opcodes import PEX_PREFIX
from ....middle.digraphs import reachable_from
from ....middle.graph import core, ir
from ....middle.graph.ir import Json
from ....middle.graph.pex_steps import purpose_of
from ....middle.rich import model
from ....middle.rich.link import Linked
from ....middle.rich.start import targets_of
from ...story.spelling import step_text
from .packing import PackedItems, packed

_SHOWN_OTHERWISE = {*core.TEXT_OPS, core.JUMP, core.JUMP_IF, core.END, model.LABEL, model.VARY}
_LINKERS_OWN = ("origin", "target_origin")


def graphs_from(graphs: Mapping[str, ir.Graph], start: str) -> list[ir.Graph]:
    """Those that a play can get to from a graph or `graph#node`."""
    links: nx.DiGraph[str] = nx.DiGraph()
    first = [start.partition("#")[0], ir.init_id(ir.namespace_of(start))]
    links.add_nodes_from(first)
    links.add_edges_from((graph_id, other) for graph_id, graph in graphs.items() for other, _ in targets_of(graph))
    reached = reachable_from(links, first)
    return [graph for graph_id, graph in graphs.items() if graph_id in reached]


def story_part(
    story: Linked,
    graphs: Iterable[Json | PackedItems],
    texts: Mapping[str, str],
    game_flags: Collection[str] | None = None,
) -> bytes:
    """`graphs` are playable ones, and `texts` are those of the keys. Only the explorer has `game_flags`."""
    variables = [
        (flag, {"start": variable.start, "bounds": variable.bounds, "isWhole": type(variable.start) is int})
        for flag, variable in story.variables.items()
        if variable.is_declared
    ]
    part = {"graphs": iter(graphs), "variables": variables, "texts": texts}
    return packed(part if game_flags is None else part | {"gameFlags": sorted(game_flags)})


def playable_graph(flat: ir.Graph, written: ir.Graph | None = None) -> Json:
    """Given the graph as it was `written`, each instruction also says how."""
    nodes = {name: {"body": [*_body(node["body"], written)]} for name, node in flat["nodes"].items()}
    edges = [*map(_without_origin, flat["edges"])]
    return {"id": flat["id"], "entry": flat["entry"], "nodes": nodes, "edges": edges}


def _body(body: list[Any], written: ir.Graph | None) -> Iterator[Json]:
    said = None  # one statement may have become several instructions
    for step in body:
        own, origin = _without_origin(step), step.get("origin")
        if step["op"].startswith(PEX_PREFIX):  # the page provides none, so it needs only enough to name one
            args = step.get("args", {})
            own["args"] = {"function": args["function"]} if "function" in args else {}
        if "optional" not in step and (purpose := purpose_of(step["op"], step.get("args", {}))):
            own["purpose"] = purpose
        if written and origin and origin != said:
            statement = ir.at_path(written, origin)
            if statement["op"] not in _SHOWN_OTHERWISE:
                own["written"] = step_text(statement, ir.namespace_of(written["id"]))
        said = origin
        yield own


def _without_origin(part: Mapping[str, Any]) -> Json:
    return {key: value for key, value in part.items() if key not in _LINKERS_OWN}
