"""Writes graphs as JSON, one instruction or edge a line, so that they read and diff well."""

import json
from collections.abc import Sequence

import orjson

from ..middle.diagnostics import refusal
from ..middle.graph.ir import Graph
from ..middle.rich.model import is_rich


def write_ir(graph: Graph, wrap: bool = False) -> bytes:
    """`wrap` makes it a pack entry, `{"id", "value"}`. Raises PexgraphError for a graph that is not yet IR."""
    if is_rich(graph):
        message = f"{graph['id']} has blocks, calls, declarations or expressions, which the IR has not"
        raise refusal("STORY_NOT_EXPANDED", message, remedy="give the story's documents to pexgraph.expand first")
    nodes = b",\n".join(
        b'    %b: {"body": %b}' % (orjson.dumps(node_id), _rows(node["body"], b"\n    "))
        for node_id, node in graph["nodes"].items()
    )
    graph_id = orjson.dumps(graph["id"])
    document = b'{\n  "ir": %b,\n  "id": %b,\n  "entry": %b,\n  "nodes": {\n%b\n  },\n  "edges": %b\n}' % (
        orjson.dumps(graph["ir"]),
        graph_id,
        orjson.dumps(graph["entry"]),
        nodes,
        _rows(graph["edges"], b"\n  "),
    )
    return b'{"id": %b, "value": %b}\n' % (graph_id, document) if wrap else document + b"\n"


def _rows(items: Sequence[object], margin: bytes) -> bytes:
    if not items:
        return b"[]"
    try:
        rows = [*map(orjson.dumps, items)]
    except orjson.JSONEncodeError:  # an integer past 64 bits
        rows = [json.dumps(item, ensure_ascii=False, separators=(",", ":")).encode() for item in items]
    return b"[%b  %b%b]" % (margin, (b",%b  " % margin).join(rows), margin)
